#include "kerf/server/host/shard.hpp"

#include <algorithm>

namespace kerf {
namespace {

// Further behind than this, as after a pause of the whole machine, the time is let go: running that many
// ticks at once would be no game, and would keep the server late for longer.
constexpr Duration kMaxCatchUp = std::chrono::milliseconds{250};
constexpr Duration kLoadPeriod = std::chrono::milliseconds{500};

// Whatever a mode throws ends its own room, and no other. This gives what it said.
template <typename Act>
std::optional<std::string> error_from(Act act) {
  try {
    act();
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "something that is no std::exception was thrown";
  }
}

template <typename Act>
void guarded(Room& room, Act act) {
  if (const std::optional<std::string> error = error_from(act)) room.fail(*error);
}

}  // namespace

Shard::Shard(ShardWiring wiring)
    : wiring_{std::move(wiring)},
      context_{stats_,
               wiring_.archive,
               wiring_.date,
               wiring_.random,
               [this](LogLine line) {
                 for_front_.emplace_back([log = wiring_.log, said = std::move(line)](Instant) { log(said); });
               },
               this} {}

Shard::~Shard() = default;

void Shard::open(const std::variant<RoomSpec, Resumption>& origin, RoomWatcher watcher, Instant now) {
  if (!next_turn()) due_ = load_since_ = now;
  std::unique_ptr<Room> room;
  const auto make = [&](const auto& from) { room = std::make_unique<Room>(from, context_); };
  if (const std::optional<std::string> error = error_from([&] { std::visit(make, origin); })) {
    stats_.room_failures.add();
    context_.log({LogLevel::kError, "a room could not be opened: " + *error});
    for_front_.push_back(std::move(watcher.on_close));
    return;
  }
  const RoomKey key = room->spec().key;
  if (draining_) room->drain();
  Hosted& hosted = rooms_[key] = {std::move(room), std::move(watcher)};
  std::ranges::min_element(turns_, {}, &std::vector<Hosted*>::size)->push_back(&hosted);
}

const Room* Shard::find(RoomKey key) const {
  const auto found = rooms_.find(key);
  return found == rooms_.end() || found->second.room->closed() ? nullptr : found->second.room.get();
}

void Shard::visit(RoomKey key, const std::function<Task(Room*)>& visit) {
  for_front_.push_back(visit(find(key) ? rooms_.at(key).room.get() : nullptr));
}

void Shard::attach(Arrival arrival, Instant now) {
  if (!next_turn()) due_ = load_since_ = now;
  const SeatId seat = arrival.seat;
  Hosted* hosted = find(seat.room) ? &rooms_.at(seat.room) : nullptr;
  const auto index = static_cast<std::uint32_t>(hosted ? hosted->connections.size() : 0);
  std::optional<Goodbye> refusal = arrival.refusal;
  if (hosted == nullptr)
    refusal = stopped_ ? Goodbye{GoodbyeReason::kRestarting, "the server is restarting"}
                       : Goodbye{GoodbyeReason::kRoomClosed, "the room has closed"};
  Attached& attached = connections_[arrival.id];
  attached.connection = std::make_unique<Connection>(
      std::move(arrival), index, ConnectionContext{wiring_.datagrams, stats_, for_front_}, now);
  Connection& connection = *attached.connection;
  if (refusal) {
    connection.session().end(refusal->reason, refusal->message);
    leavers_.push_back(&connection);
    return;
  }
  attached.room = hosted->room.get();
  hosted->connections.push_back(&connection);
  hosted->room->attach(seat, connection.session());
}

void Shard::receive(ConnectionId id, std::span<std::uint8_t> bytes, Instant now) {
  const auto found = connections_.find(id);
  if (found == connections_.end()) {
    stats_.dropped.at(raw(netcode::Drop::kUnknownSender)).add();
    return;
  }
  Connection& connection = *found->second.connection;
  if (!connection.receive(bytes, now) || found->second.room == nullptr) return;
  found->second.room->listen(connection.seat().player, now);
  stats_.bad_messages.add(connection.session().take_bad_messages());
  stats_.resyncs.add(connection.session().take_resyncs());
}

void Shard::hang_up(ConnectionId id) {
  if (const auto found = connections_.find(id); found != connections_.end())
    found->second.connection->hang_up();
}

void Shard::drain() {
  draining_ = true;
  for (const auto& turn : turns_) {
    for (Hosted* hosted : turn) hosted->room->drain();
  }
}

void Shard::stop(Instant now) {
  stopped_ = true;
  for (auto& turn : turns_) {
    for (Hosted* hosted : turn) {
      guarded(*hosted->room, [&] { hosted->room->suspend(); });
      tend(*hosted, now);
    }
    remove_closed(turn);
  }
  for (Connection* connection : leavers_) connection->abort(now);
  tend_leavers(now);
  hand_over();
}

std::optional<Instant> Shard::next_turn() const {
  return rooms_.empty() && leavers_.empty() ? std::nullopt : std::optional{due_};
}

void Shard::run() {
  const Instant now = wiring_.clock();
  stats_.turns.add();
  if (next_turn() && now >= due_) take_turn(now);
  hand_over();
  if (next_turn()) {
    const Instant end = wiring_.clock();
    busy_ += end - now;
    measure_load(end);
  } else {
    stats_.load_permille.set(0);
  }
}

void Shard::take_turn(Instant now) {
  for (Hosted* hosted : turns_.at(turn_)) {
    tick(*hosted, now);
    const Instant end = wiring_.clock();
    count_tick(end - now, now - due_);
    now = end;
  }
  remove_closed(turns_.at(turn_));
  tend_leavers(now);
  turn_ = (turn_ + 1) % kTurnsPerTick;
  // The period is not a whole number of turns' nanoseconds; the last turn takes what is over.
  due_ += turn_ == 0 ? kTickPeriod - int{kTurnsPerTick - 1} * kTurnPeriod : kTurnPeriod;
  if (now - due_ > kMaxCatchUp) due_ = now - kMaxCatchUp / 2;
}

void Shard::tick(Hosted& hosted, Instant now) {
  Room& room = *hosted.room;
  for (const Connection* connection : hosted.connections) connection->prefetch();
  if (!room.closed()) guarded(room, [&] { room.tick(now); });
  tend(hosted, now);
  if (room.take_status_change() && !room.closed()) {
    for_front_.emplace_back(
        [tell = hosted.watcher.on_change, status = room.status()](Instant) { tell(status); });
  }
}

void Shard::tend(Hosted& hosted, Instant now) {
  std::erase_if(hosted.connections, [&](Connection* connection) {
    if (!connection->leaving()) connection->keep_up(now);
    if (!connection->leaving()) return false;
    hosted.room->detach(connection->seat().player, connection->session());
    connections_.at(connection->id()).room = nullptr;
    leavers_.push_back(connection);
    return true;
  });
}

void Shard::tend_leavers(Instant now) {
  std::erase_if(leavers_, [&](Connection* connection) {
    connection->keep_up(now);
    if (!connection->over()) return false;
    connection->finish();
    connections_.erase(connection->id());
    return true;
  });
}

void Shard::remove_closed(std::vector<Hosted*>& turn) {
  std::erase_if(turn, [this](Hosted* hosted) {
    if (!hosted->room->closed()) return false;
    for_front_.push_back(std::move(hosted->watcher.on_close));
    rooms_.erase(RoomKey{hosted->room->spec().key});
    return true;
  });
}

void Shard::count_tick(Duration took, Duration late_by) {
  stats_.ticks.add();
  stats_.tick_time.add(took);
  const auto* bucket =
      std::ranges::lower_bound(kTickBucketSeconds, std::chrono::duration<double>(took).count());
  stats_.tick_buckets.at(static_cast<std::size_t>(bucket - kTickBucketSeconds.begin())).add();
  if (late_by > kTickPeriod) stats_.late_ticks.add();
}

void Shard::measure_load(Instant now) {
  if (now - load_since_ < kLoadPeriod) return;
  const auto permille = static_cast<std::uint64_t>(busy_ * 1000 / (now - load_since_));
  stats_.load_permille.set((stats_.load_permille.get() + permille) / 2);
  load_since_ = now;
  busy_ = {};
}

void Shard::hand_over() {
  wiring_.datagrams.flush();
  if (!for_front_.empty()) wiring_.to_front(std::exchange(for_front_, {}));
}

}  // namespace kerf
