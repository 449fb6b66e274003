// A Lifecycle, a server and a sidecar in memory, on simulated time.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "server/agones/lifecycle.hpp"

namespace kerf::agones {

using namespace std::chrono_literals;

enum class CallResult : std::uint8_t { kAnswered, kRefused, kAnswerLost };

class Pod {
 public:
  using State = GameServer::State;
  using Kind = Call::Kind;

  explicit Pod(const Terms& terms = {.allocation_time = 30s, .collect_time = 60s, .max_rooms = 2000})
      : lifecycle{terms, [this](const LogLine& line) { log += line.message + '\n'; }} {}

  void run_for(Duration time) {
    for (const Instant end = now + time; now < end; now += 50ms) step();
  }

  /// Does what a GameServerAllocation that adds a room does.
  void allocate() {
    cluster.state = State::kAllocated;
    cluster.last_allocated += '+';
    ++cluster.rooms->count;
  }

  /// Asks for a room, which opens once the Lifecycle allows it.
  void want_room() { ++wanted_; }
  void restart_sidecar() { queued_ = {}; }
  [[nodiscard]] std::int64_t rooms() const { return cluster.rooms->count; }

  GameServer cluster{.address = "203.0.113.7",
                     .ports = {{"game-tcp", 7001}, {"game-udp", 7412}},
                     .rooms = Counter{0, 10},
                     .players = Counter{0, 100}};
  Activity activity;
  Duration answer_time{};
  Duration queue_time = 1s;
  bool counter_shows_queue = true;
  std::function<CallResult(const Call&)> call_result = [](const Call&) { return CallResult::kAnswered; };

  Instant now{1000h};
  std::string log;
  std::map<Kind, int> calls;
  int opened_unprotected = 0;
  Lifecycle lifecycle;

 private:
  struct Queued {
    std::optional<Instant> due;
    std::optional<State> state;
    std::int64_t rooms = 0;
    std::optional<std::int64_t> capacity;
    std::optional<std::int64_t> players;
  };

  void step() {
    if (queued_.due && now >= *queued_.due) apply(std::exchange(queued_, {}));
    activity.room_wanted = wanted_ > 0;
    lifecycle.observe(activity, now);
    if (answer_ && now >= answer_at_) lifecycle.handle_outcome(*std::exchange(answer_, {}), now);
    if (lifecycle.health_report_due(now)) ++calls[Kind::kHealth];
    if (const std::optional<Call> call = lifecycle.next_call(now)) {
      ++calls[call->kind];
      const CallResult result = call_result(*call);
      if (result != CallResult::kRefused) answer_ = perform(*call);
      if (result != CallResult::kAnswered) answer_ = Outcome{.error = "no answer"};
      answer_at_ = now + answer_time;
    }
    for (; wanted_ > 0 && lifecycle.rooms_may_open(); --wanted_) {
      ++activity.rooms;
      ++activity.rooms_opened;
      if (cluster.state != State::kAllocated || queued_.state == State::kReady) ++opened_unprotected;
    }
  }

  [[nodiscard]] Counter rooms_after(const Queued& changes) const {
    const std::int64_t capacity = changes.capacity.value_or(cluster.rooms->capacity);
    return {std::clamp<std::int64_t>(rooms() + changes.rooms, 0, capacity), capacity};
  }

  Outcome perform(const Call& call) {
    if (call.kind == Kind::kRead) return {.game_server = cluster};
    if (call.kind == Kind::kReadWithRooms)
      return {.game_server = cluster, .rooms = rooms_after(counter_shows_queue ? queued_ : Queued{})};
    if (call.kind == Kind::kLookUp) return {.address = Address::parse_ip("198.51.100.9")};
    if (call.kind == Kind::kReady) queued_.state = State::kReady;
    if (call.kind == Kind::kAllocate) queued_.state = State::kAllocated;
    if (call.kind == Kind::kShutdown) queued_.state = State::kEnding;
    if (call.kind == Kind::kAddRooms) queued_.rooms += call.amount;
    if (call.kind == Kind::kSetRoomCapacity) queued_.capacity = call.amount;
    if (call.kind == Kind::kSetPlayers) queued_.players = call.amount;
    queued_.due = queued_.due.value_or(now + queue_time);
    return {};
  }

  void apply(const Queued& changes) {
    if (cluster.rooms) cluster.rooms = rooms_after(changes);
    if (changes.players) cluster.players->count = *changes.players;
    if (!changes.state || cluster.state == State::kEnding) return;
    cluster.state = *changes.state;
    if (cluster.state == State::kAllocated) cluster.last_allocated += '+';
  }

  Queued queued_;
  std::optional<Outcome> answer_;
  Instant answer_at_;
  int wanted_ = 0;
};

}  // namespace kerf::agones
