#include "client_sim/load/swarm.hpp"

#include <sys/resource.h>

namespace kerf::sim {
namespace {

constexpr std::size_t kJoinThreads = 16;                      // At 100 ms a join, 160 joins a second.
constexpr Duration kStartPatience = std::chrono::seconds{2};  // For a server that was started a moment ago.
constexpr Duration kJoinPatience = std::chrono::seconds{30};  // For a server that limits the rate of joins.
constexpr Duration kEndPatience = std::chrono::seconds{12};   // A timeout and a rejoin, with time to spare.
constexpr Duration kUrgentPatience = std::chrono::seconds{3};
constexpr Duration kTicketLife = std::chrono::seconds{15};  // Half of a token's.

void raise_file_limit(std::size_t bots, std::size_t threads) {
  const rlim_t needed = bots + 5 * threads + 4 * kJoinThreads + 64;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  // All the way, since bots that are leaving have sockets too.
  limit.rlim_cur = limit.rlim_max;
  if (limit.rlim_max >= needed && setrlimit(RLIMIT_NOFILE, &limit) == 0) return;
  throw BadSetup{std::to_string(bots) + " bots need " + std::to_string(needed) +
                 " open files, but the hard limit is " + std::to_string(limit.rlim_max) +
                 ": raise it (ulimit -Hn as root, LimitNOFILE for systemd, --ulimit nofile for Docker)"};
}

JoinTicket join_first(Door& door, const Place& place) {
  const Instant give_up_at = std::chrono::steady_clock::now() + kStartPatience;
  for (;;) {
    JoinAnswer answer = door.join(place, door.first_call(place));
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

}  // namespace

Swarm::Swarm(Plan plan) : plan_{std::move(plan)}, luck_{plan_.seed} {
  raise_file_limit(plan_.most_bots(), plan_.threads);
  for (const Group& group : plan_.groups) {
    Door& door = doors_.emplace_back(group, luck_.bits());
    for (const Role role : {Role::kPlayer, Role::kSpectator}) {
      Squad& squad = squads_.emplace_back(Squad{doors_.size() - 1, role});
      if ((role == Role::kPlayer) == (group.spectators < 1)) squad.first = join_first(door, {role});
    }
    const bool has_websockets = group.transport == Transport::kWebSocket;
    websockets_.push_back(has_websockets ? http_locate(join_url(group.server, "/v1/play")) : HttpPlace{});
    link_delay_ = std::max(link_delay_, 4 * (group.up.latency + group.down.latency));
  }
}

void Swarm::start(Instant now) {
  started_at_ = now;
  joins_.emplace(kJoinThreads);
  while (threads_.size() < plan_.threads) threads_.push_back(std::make_unique<BotThread>());
}

// Bots post to the pool and the pool to the bots, so both must be still before either goes.
Swarm::~Swarm() {
  for (const auto& thread : threads_) thread->halt();
  joins_.reset();
}

void Swarm::resize(std::size_t bots) {
  if (bots == size_) return;
  raise_file_limit(bots, plan_.threads);
  size_ = bots;
  const std::vector<Headcount> counts = plan_.share_out(bots);
  for (Squad& squad : squads_) {
    const Headcount& count = counts[squad.group];
    doors_[squad.group].expect_players(count.players);
    const std::size_t wanted = squad.role == Role::kPlayer ? count.players : count.spectators;
    while (squad.size < wanted) recruit(squad, squad.size++);
    while (squad.size > wanted) assign(squad, --squad.size, std::nullopt);
  }
}

void Swarm::replace_one() {
  std::size_t number = luck_.below(size_);
  for (Squad& squad : squads_) {
    if (number < squad.size) {
      recruit(squad, number);
      return;
    }
    number -= squad.size;
  }
}

void Swarm::recruit(Squad& squad, std::size_t number) {
  if (number == squad.generations.size()) squad.generations.push_back(0);
  const Place place{squad.role, number, squad.generations[number]++};
  const Group& group = plan_.groups[squad.group];
  Door& door = doors_[squad.group];
  if (std::chrono::steady_clock::now() > started_at_ + kTicketLife) squad.first.reset();
  BotSetup setup{.client = {.join = door.first_call(place),
                            .ticket = std::exchange(squad.first, std::nullopt),
                            .choice = {.encoding = group.encoding},
                            .patience = {.join = kJoinPatience},
                            .transport = group.transport},
                 .seed = luck_.seed(),
                 .skill = luck_.between(group.least_skill, group.most_skill),
                 .strokes_per_second = group.strokes_per_second};
  const auto joiner = [this, &door, place](const JoinCall& call, std::function<void(JoinAnswer)> answer) {
    joins_->post([&door, place, call, answer = std::move(answer)] { answer(door.join(place, call)); });
  };
  const HttpPlace* websocket = group.transport == Transport::kWebSocket ? &websockets_[squad.group] : nullptr;
  assign(squad, number,
         BotThread::Recruit{std::move(setup), {group.up, group.down, started_at_}, joiner, websocket});
}

void Swarm::assign(const Squad& squad, std::size_t number, std::optional<BotThread::Recruit> next) {
  const BotThread::Slot slot{number * squads_.size() + static_cast<std::size_t>(&squad - squads_.data())};
  threads_[(number + squad.group) % threads_.size()]->assign(slot, std::move(next),
                                                             kEndPatience + link_delay_);
}

void Swarm::stop(bool is_urgent) {
  for (const auto& thread : threads_)
    thread->stop_bots((is_urgent ? kUrgentPatience : kEndPatience) + link_delay_);
}

BotThread::View Swarm::view() const {
  BotThread::View all{.done = true};
  for (const auto& thread : threads_) {
    const BotThread::View view = thread->view();
    all.figures += view.figures;
    all.done = all.done && view.done;
    if (all.scoreboard.empty()) all.scoreboard = view.scoreboard;
  }
  return all;
}

}  // namespace kerf::sim
