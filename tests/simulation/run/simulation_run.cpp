#include "tests/simulation/run/simulation_run.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "server/game/mode.hpp"
#include "tests/simulation/run/auditor.hpp"

namespace kerf::test {
namespace {

constexpr Duration kRunLength = 5min;
constexpr Duration kAuditPeriod = 250ms;
constexpr UnixSeconds kSecondsPerDay = 24 * 3600;
constexpr std::size_t kMaxBots = 8;

class SimulationRun {
 public:
  explicit SimulationRun(std::uint64_t seed)
      : luck_{seed},
        world_{{.seed = seed,
                .shards = 2,
                .pairs_ticks = seed % 2 == 1,
                .retention = {.max_age = 14 * kSecondsPerDay}}},
        faulty_disk_{luck_.happens(0.5)} {}

  void run() {
    while (world_.now() - start_ < kRunLength) {
      act();
      watch_for(luck_.wait(2s));
    }
    repair_disk();
    if (!world_.server_is_up()) start_server();
    for (SimBot* bot : bots_) bot->bot().stop(world_.now(), 1min);
    while (!bots_.empty()) watch_for(1s);
    watch_for(2s);
    auditor_.check_stop(world_.stop_server(), true);
    auditor_.check_storage(!faulty_disk_);
  }

  [[nodiscard]] SimulationReport report(std::string failure) const {
    SimulationReport report{std::move(failure), auditor_.counts(), auditor_.trace()};
    report.counts.crashes = crashes_;
    report.counts.faults = faults_;
    return report;
  }

  [[nodiscard]] Duration elapsed() const { return world_.now() - start_; }

 private:
  void watch_for(Duration time) {
    for (Duration left = time; left > 0s; left -= kAuditPeriod) {
      world_.run_for(std::min(left, kAuditPeriod));
      auditor_.check_rooms();
      std::erase_if(bots_, [this](SimBot* bot) {
        auditor_.check_bot(*bot);
        if (!bot->done()) return false;
        dismiss(*bot);
        return true;
      });
    }
  }

  void act() {
    if (world_.now() > repair_at_) repair_disk();
    if (!world_.server_is_up()) {
      ++crashes_;
      watch_for(luck_.happens(0.9) ? luck_.between(1ms, 3s) : luck_.between(3s, 70s));
      repair_disk();
      if (luck_.happens(0.25)) restore_stale_index();
      start_server();
    }
    const double pick = luck_.share();
    if (pick < 0.45)
      add_bot();
    else if (pick < 0.50)
      open_managed_room();
    else if (pick < 0.62)
      disturb_bot();
    else if (pick < 0.67)
      end_server();
    else if (pick < 0.70 && faulty_disk_)
      break_disk();
    else if (pick > 0.98)
      rare_fault();
    else if (pick > 0.96)
      command_and_crash();
    else
      auditor_.collect();
  }

  // Mostly light arenas with short rounds, since the faults sought lie at the ends of rounds and connections.
  std::string pick_arena() {
    const double pick = luck_.share();
    if (pick < 0.2) return "relay";
    if (pick < 0.99) return pick < 0.5 ? "toss" : pick < 0.7 ? "plank" : pick < 0.87 ? "teams" : "mobile";
    return pick < 0.998 ? "frenzy" : pick < 0.9992 ? "quarry" : pick < 0.9998 ? "sandbox" : "pile";
  }

  sim::LinkProfile pick_link() {
    sim::LinkProfile link;
    if (luck_.happens(0.2)) return link;
    link.loss = luck_.between(0.0, 0.25);
    link.burst_loss = luck_.happens(0.3) ? 0.05 : 0;
    link.duplicate = luck_.between(0.0, 0.05);
    link.reorder = luck_.between(0.0, 0.05);
    link.latency = luck_.between(0ms, 150ms);
    link.jitter = luck_.between(0ms, link.latency / 3);
    if (luck_.happens(0.1)) link.kbps = luck_.between(48.0, 300.0);
    if (luck_.happens(0.3))
      link.outages.push_back({luck_.between(0s, 30s), luck_.between(200ms, 12s), luck_.between(25s, 90s)});
    if (luck_.happens(0.2)) link.address_changes.push_back({luck_.between(0s, 30s), luck_.between(2s, 40s)});
    link.blocks_udp = luck_.happens(0.05);
    return link;
  }

  void add_bot(std::optional<JoinTicket> ticket = std::nullopt) {
    if (bots_.size() >= kMaxBots) return;
    sim::BotSetup setup{.client = {{"bot", pick_arena()}, std::move(ticket)}};
    if (luck_.happens(0.1)) setup.client.join.role = Role::kSpectator;
    if (luck_.happens(0.3))
      setup.client.choice.encoding = luck_.happens(0.5) ? Encoding::kPlain : Encoding::kPacked;
    setup.client.transport = luck_.happens(0.15) ? Transport::kWebSocket : Transport::kAuto;
    setup.client.predict = luck_.happens(0.3);
    setup.strokes_per_second = luck_.between(0.2, 3.0);
    const sim::LinkProfile up = pick_link();
    const sim::LinkProfile down = luck_.happens(0.7) ? up : pick_link();
    bots_.push_back(&world_.add_bot(std::move(setup), up, down));
  }

  void open_managed_room() {
    const std::string id = "cup-" + std::to_string(++managed_rooms_);
    const RoomTerms terms{.rounds = static_cast<std::uint32_t>(1 + luck_.below(3)),
                          .deadline = ticks_in(luck_.between(0.0, 5.0)),
                          .latecomers = luck_.happens(0.5),
                          .patience = 10 * kTicksPerSecond};
    if (world_.front().open_managed(id, pick_arena(), terms, world_.now()).index() != 0) return;
    for (std::size_t account = luck_.below(3); account > 0; --account) {
      const JoinAnswer answer = world_.admit(id, {.account = std::to_string(account)});
      if (const auto* ticket = std::get_if<JoinTicket>(&answer)) add_bot(*ticket);
    }
  }

  void disturb_bot() {
    if (bots_.empty()) return;
    SimBot& bot = *bots_[luck_.below(bots_.size())];
    const double pick = luck_.share();
    if (pick < 0.6) {
      bot.bot().stop(world_.now(), 1min);
    } else if (pick < 0.8) {
      std::erase(bots_, &bot);
      dismiss(bot);
    } else if (pick < 0.92) {
      world_.ask(bot.room(), request::Kick{bot.player(), "out"});
    } else {
      world_.ask(bot.room(), request::Close{.message = "closed"});
    }
  }

  // What the operator is told is done must outlive the worst end that the disk may meet.
  void command_and_crash() {
    if (bots_.empty()) return;
    SimBot& bot = *bots_[luck_.below(bots_.size())];
    const std::string id = bot.room();
    const PlayerId player = bot.player();
    const bool closes = luck_.happens(0.5);
    const World::LaterAnswer answer = closes ? world_.ask(id, request::Close{.message = "closed"})
                                             : world_.ask(id, request::Kick{player, "out"});
    world_.run_until([&] { return answer->has_value(); }, 4s);
    if (!world_.server_is_up() || !*answer || !std::holds_alternative<Done>(**answer)) return;
    count(Fault::kCrashAfterCommand);
    crash_and_start(faulty_disk_ ? MemoryDisk::Crash::kPowerCut : MemoryDisk::Crash::kKill,
                    [this] { repair_disk(); });
    auditor_.check_gone(id, closes ? std::nullopt : std::optional{player});
  }

  void dismiss(SimBot& bot) {
    auditor_.retire(bot);
    world_.remove(bot);
  }

  void end_server() {
    const auto kind =
        faulty_disk_ && luck_.happens(0.5) ? MemoryDisk::Crash::kPowerCut : MemoryDisk::Crash::kKill;
    const double pick = luck_.share();
    if (pick < 0.2)
      auditor_.check_stop(world_.stop_server(), !faulty_disk_ && !crash_planned_);
    else if (pick < 0.4)
      world_.crash(kind);
    else
      plan_crash(kind);
  }

  void plan_crash(MemoryDisk::Crash kind) {
    world_.disk().crash_after(luck_.below(60), kind);
    crash_planned_ = true;
  }

  void cancel_crash() {
    world_.disk().cancel_crash();
    crash_planned_ = false;
  }

  void start_server() {
    crash_planned_ = false;
    world_.disk().restart();
    auditor_.check_before_start();
    world_.start_server();
  }

  void crash_and_start(MemoryDisk::Crash kind, const std::function<void()>& while_down) {
    ++crashes_;
    world_.crash(kind);
    while_down();
    watch_for(1ms);
    start_server();
  }

  void count(Fault fault) { ++faults_.at(raw(fault)); }

  // As a backup that was made during play has it: cut anywhere, or missing.
  void restore_stale_index() {
    const std::vector<std::string> paths = world_.disk().paths();
    if (std::ranges::find(paths, "results.index") == paths.end()) return;
    count(Fault::kStaleIndex);
    Bytes index = world_.disk().contents("results.index");
    index.resize(luck_.below(index.size() + 1));
    world_.disk().put("results.index", index);
    if (luck_.happens(0.2)) world_.disk().erase("results.index");
  }

  // Each starts from a sound disk, so that what follows has one cause.
  void rare_fault() {
    repair_disk();
    cancel_crash();
    watch_for(1100ms);
    // A run has only a few of these, so they come in turn, and the rarest first.
    const std::size_t pick = faulty_disk_ ? (3 + rare_faults_++) % 6 : (2 + rare_faults_++) % 3;
    if (pick < 2)
      jump_clock();
    else if (pick == 2)
      delete_files();
    else if (pick == 3)
      stop_on_full_disk();
    else if (pick == 4)
      tear_slots();
    else
      fail_replay_sync();
  }

  void jump_clock() {
    count(Fault::kClockJump);
    const auto days = static_cast<UnixSeconds>(15 + luck_.below(400));
    world_.clock_offset += (luck_.happens(0.5) ? days : -days) * kSecondsPerDay;
  }

  void delete_files() {
    count(Fault::kDeletedFiles);
    constexpr std::array<std::string_view, 3> kPrefixes{"checkpoints/", "checkpoints/arenas/", "replays/"};
    world_.disk().erase(kPrefixes.at(luck_.below(faulty_disk_ ? 3 : 2)));
    if (luck_.happens(0.5)) world_.disk().erase("results.index");
    if (luck_.happens(0.5)) world_.disk().erase("results.reserve");
    crash_and_expect_rooms([] {});
  }

  void tear_slots() {
    count(Fault::kTornSlots);
    crash_and_expect_rooms([this] {
      world_.disk().crash(MemoryDisk::Crash::kPowerCut);
      for (const std::string& path : world_.disk().paths()) {
        if (path.ends_with(".0") || path.ends_with(".1")) world_.disk().put(path, Bytes(100));
      }
    });
  }

  // The server first gets time to notice deleted files, and every room to write a checkpoint.
  void crash_and_expect_rooms(const std::function<void()>& while_down) {
    const std::set<RoomKey> before = auditor_.open_rooms();
    watch_for(3s);
    const std::set<RoomKey> after = auditor_.open_rooms();
    crash_and_start(MemoryDisk::Crash::kKill, while_down);
    auditor_.check_resumed(std::ranges::count_if(after, [&](RoomKey room) { return before.contains(room); }));
  }

  void stop_on_full_disk() {
    count(Fault::kStopOnFullDisk);
    world_.disk().set_capacity(0);
    watch_for(luck_.between(3s, 15s));
    auditor_.check_stop(world_.stop_server(), true);
  }

  void fail_replay_sync() {
    count(Fault::kFailedSync);
    world_.disk().fail_next_sync("replays/");
  }

  void break_disk() {
    repair_at_ = world_.now() + luck_.between(1s, 25s);
    const double pick = luck_.share();
    if (pick < 0.25)
      world_.disk().set_read_only(true);
    else if (pick < 0.5)
      world_.disk().set_capacity(world_.disk().used() + luck_.below(20'000));
    else if (pick < 0.75)
      world_.disk().set_failing(luck_.between(0.0, 0.5));
    else
      world_.disk_stalled = true;
  }

  void repair_disk() {
    if (world_.now() - start_ >= kRunLength) cancel_crash();
    world_.disk().set_read_only(false);
    world_.disk().set_capacity(std::nullopt);
    world_.disk().set_failing(0);
    world_.disk_stalled = false;
  }

  sim::Random luck_;
  World world_;
  bool faulty_disk_;  // Without, every replay must prove its result.
  Auditor auditor_{world_};
  Instant start_ = world_.now();
  Instant repair_at_;
  std::vector<SimBot*> bots_;
  std::uint64_t managed_rooms_ = 0;
  std::size_t rare_faults_ = 0;
  std::uint64_t crashes_ = 0;
  bool crash_planned_ = false;
  std::array<std::uint64_t, kFaultNames.size()> faults_{};
};

}  // namespace

SimulationCounts& SimulationCounts::operator+=(const SimulationCounts& other) {
  match_ticks += other.match_ticks;
  results += other.results;
  results_seen += other.results_seen;
  replays_proved += other.replays_proved;
  mirrors_compared += other.mirrors_compared;
  strokes += other.strokes;
  rejoins += other.rejoins;
  crashes += other.crashes;
  for (std::size_t i = 0; i < faults.size(); ++i) faults.at(i) += other.faults.at(i);
  return *this;
}

SimulationReport run_simulation(std::uint64_t seed) {
  SimulationRun simulation{seed};
  try {
    simulation.run();
  } catch (const std::exception& error) {
    return simulation.report("seed " + std::to_string(seed) + ", after " +
                             std::to_string(simulation.elapsed() / 1ms) + " ms: " + error.what() +
                             " (again: ./run soak 0 " + std::to_string(seed) + ")");
  }
  return simulation.report("");
}

}  // namespace kerf::test
