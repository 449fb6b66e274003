#include "kerf/client_sim/load/swarm.hpp"

#include <sys/resource.h>

namespace kerf::sim {
namespace {

constexpr std::size_t kJoinThreads = 16;                      // At 100 ms a join, 160 joins a second.
constexpr Duration kStartPatience = std::chrono::seconds{2};  // For a server that was started a moment ago.
constexpr Duration kJoinPatience = std::chrono::seconds{30};  // For a server that limits the rate of joins.

void raise_file_limit(const Plan& plan) {
  const rlim_t needed = plan.bots() + 2 * plan.threads + 4 * kJoinThreads + 64;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed) return;
  const rlimit raised{needed, limit.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) return;
  throw BadSetup{std::to_string(plan.bots()) + " bots need " + std::to_string(needed) +
                 " open files, but the hard limit is " + std::to_string(limit.rlim_max) +
                 ": raise it (ulimit -Hn as root, LimitNOFILE for systemd, --ulimit nofile for Docker)"};
}

}  // namespace

Swarm::Swarm(Plan plan) : plan_{std::move(plan)}, door_{plan_} {
  raise_file_limit(plan_);
  first_ = join_first();
}

void Swarm::start(Instant now) {
  started_at_ = now;
  joins_.emplace(std::min(kJoinThreads, plan_.bots()));
  while (threads_.size() < std::min(plan_.threads, plan_.bots()))
    threads_.push_back(std::make_unique<BotThread>());
  Luck seeds{plan_.seed};
  for (std::size_t bot = 0; bot < plan_.bots(); ++bot)
    launch(bot, seeds.seed(), std::exchange(first_, std::nullopt));
}

// Bots post to the pool and the pool to the bots, so both must be still before either goes.
Swarm::~Swarm() {
  for (const auto& thread : threads_) thread->halt();
  joins_.reset();
}

JoinTicket Swarm::join_first() {
  const Instant give_up_at = std::chrono::steady_clock::now() + kStartPatience;
  for (;;) {
    JoinAnswer answer = door_.join(0, door_.first_call(0));
    if (auto* ticket = std::get_if<JoinTicket>(&answer)) return std::move(*ticket);
    const JoinFailure& failure = std::get<JoinFailure>(answer);
    if (failure.error == "token_required") {
      throw BadSetup{"the server lets players in by token only: give --admin and --admin-token-file"};
    }
    if (!failure.may_pass() || std::chrono::steady_clock::now() >= give_up_at) {
      throw BadSetup{failure.status == 0 ? failure.message : "cannot join: " + failure.message};
    }
    std::this_thread::sleep_for(kStartPatience / 10);
  }
}

void Swarm::launch(std::size_t bot, std::uint64_t seed, std::optional<JoinTicket> ticket) {
  BotSetup setup{.client = {.join = door_.first_call(bot),
                            .ticket = std::move(ticket),
                            .choice = {.encoding = plan_.encoding},
                            .patience = {.join = kJoinPatience}},
                 .seed = seed,
                 .skill = plan_.skill,
                 .strokes_per_second = plan_.strokes_per_second};
  const auto joiner = [this, bot](const JoinCall& call, std::function<void(JoinAnswer)> answer) {
    joins_->post([this, bot, call, answer = std::move(answer)] { answer(door_.join(bot, call)); });
  };
  threads_[bot % threads_.size()]->add(std::move(setup), {plan_.up, plan_.down, started_at_}, joiner);
}

void Swarm::stop(Duration patience) {
  for (const auto& thread : threads_) thread->stop_bots(patience);
}

BotThread::View Swarm::view() const {
  BotThread::View all{.done = true};
  for (const auto& thread : threads_) {
    const BotThread::View view = thread->view();
    all.figures += view.figures;
    all.done = all.done && view.done;
    if (thread == threads_.front()) all.scoreboard = view.scoreboard;
  }
  return all;
}

}  // namespace kerf::sim
