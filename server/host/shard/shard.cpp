#include "server/host/shard/shard.hpp"

#include <algorithm>

#include <boost/unordered/unordered_flat_map.hpp>

namespace kerf::host {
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

// Flat, since each datagram looks in it.
struct Shard::Connections : boost::unordered_flat_map<ConnectionId, Attached> {};

Shard::Shard(ShardWiring wiring)
    : wiring_{std::move(wiring)},
      context_{stats_,
               wiring_.storage,
               wiring_.date,
               wiring_.random,
               [this](LogLine line) {
                 for_front_.emplace_back([log = wiring_.log, said = std::move(line)](Instant) { log(said); });
               },
               this},
      connections_{std::make_unique<Connections>()},
      pairs_ticks_{wiring_.pairing_load == 0} {}

Shard::~Shard() = default;

void Shard::open(const std::variant<RoomSpec, RecoveredRoom>& origin, RoomWatcher watcher, Instant now) {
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
  auto* group = std::ranges::min_element(groups_, {}, [](const Group& each) { return each.rooms.size(); });
  Hosted& hosted = rooms_[key] = {std::move(room), std::move(watcher), &group->inbox};
  group->rooms.push_back(&hosted);
}

Shard::Hosted* Shard::open_room(RoomKey key) {
  const auto found = rooms_.find(key);
  return found == rooms_.end() || found->second.room->closed() ? nullptr : &found->second;
}

const Room* Shard::find(RoomKey key) const {
  const auto found = rooms_.find(key);
  return found == rooms_.end() || found->second.room->closed() ? nullptr : found->second.room.get();
}

void Shard::visit(RoomKey key, const std::function<Task(Room*)>& visit) {
  Hosted* hosted = open_room(key);
  for_front_.push_back(visit(hosted != nullptr ? hosted->room.get() : nullptr));
}

void Shard::attach(NewConnection arrival, Instant now) {
  if (!next_turn()) due_ = load_since_ = now;
  const SeatId seat = arrival.seat;
  Hosted* hosted = open_room(seat.room);
  const auto index = static_cast<std::uint32_t>(hosted ? hosted->connections.size() : 0);
  std::optional<Goodbye> refusal = arrival.refusal;
  if (hosted == nullptr)
    refusal = stopped_ ? Goodbye{GoodbyeReason::kRestarting, "the server is restarting"}
                       : Goodbye{GoodbyeReason::kRoomClosed, "the room has closed"};
  Attached& attached = (*connections_)[arrival.id];
  attached.connection = std::make_unique<Connection>(
      std::move(arrival), index, ConnectionContext{wiring_.datagrams, stats_, for_front_}, now);
  Connection& connection = *attached.connection;
  if (refusal) {
    connection.session().end(refusal->reason, refusal->message);
    leavers_.push_back(&connection);
    return;
  }
  attached.room = hosted->room.get();
  attached.inbox = hosted->inbox;
  hosted->connections.push_back(&connection);
  hosted->room->attach(seat, connection.session());
}

void Shard::receive(ConnectionId id, std::span<std::uint8_t> bytes, Instant now) {
  const auto found = connections_->find(id);
  if (found == connections_->end()) {
    stats_.dropped.at(raw(netcode::Drop::kUnknownSender)).add();
    return;
  }
  const auto& [connection, room, inbox] = found->second;
  if (room == nullptr) {
    connection->receive(bytes, now);
    return;
  }
  inbox->add(*room, *connection, bytes, now);
  if (inbox->full()) read_all(*inbox);
}

void Shard::read(Inbox& inbox, std::span<const Inbox::Letter> letters) {
  for (const Inbox::Letter& letter : letters) {
    Connection& connection = *letter.connection;
    if (!connection.receive(inbox.bytes_of(letter), letter.arrived)) continue;
    letter.room->listen(connection.seat().player, letter.arrived);
    stats_.bad_messages.add(connection.session().take_bad_messages());
    stats_.resyncs.add(connection.session().take_resyncs());
  }
}

void Shard::read_all(Inbox& inbox) {
  read(inbox, inbox.all());
  inbox.clear();
}

void Shard::hang_up(ConnectionId id) {
  if (const auto found = connections_->find(id); found != connections_->end())
    found->second.connection->hang_up();
}

void Shard::drain() {
  draining_ = true;
  for (const Group& group : groups_) {
    for (Hosted* hosted : group.rooms) hosted->room->drain();
  }
}

void Shard::stop(Instant now) {
  stopped_ = true;
  for (Group& group : groups_) {
    read_all(group.inbox);
    for (Hosted* hosted : group.rooms) {
      guarded(*hosted->room, [&] { hosted->room->suspend(); });
      update_connections(*hosted, now);
    }
    remove_closed(group);
  }
  for (Connection* connection : leavers_) connection->abort(now);
  update_closing_connections(now);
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
    busy_ = {};
    pairs_ticks_ = wiring_.pairing_load == 0;
  }
}

void Shard::take_turn(Instant now) {
  now = tick_group(groups_.at(turn_ % groups_.size()), pairs_ticks_, now);
  now = tick_group(groups_.at((turn_ + kTurnsPerTick) % groups_.size()), false, now);
  update_closing_connections(now);
  ++turn_;
  // The period is not a whole number of turns' nanoseconds; the last turn takes what is over.
  due_ += turn_ % kTurnsPerTick == 0 ? kTickPeriod - int{kTurnsPerTick - 1} * kTurnPeriod : kTurnPeriod;
  if (now - due_ > kMaxCatchUp) due_ = now - kMaxCatchUp / 2;
}

// Bringing a room into the cache is a third of the cost of its tick. So on a busy thread the tick after each
// snapshot is taken early, straight after it. Poses leave as often as before, and a stroke waits up to a tick
// longer.
bool Shard::owes_tick(const Hosted& hosted, bool in_pairs) const {
  const std::uint64_t period = turn_ / kTurnsPerTick;
  if (!in_pairs) return hosted.period <= period;
  return hosted.period < period + (hosted.room->snapshot_is_next() ? 2 : 3);
}

Instant Shard::tick_group(Group& group, bool in_pairs, Instant now) {
  const auto is_due = [this](const Hosted* hosted) { return owes_tick(*hosted, false); };
  if (!in_pairs && std::ranges::none_of(group.rooms, is_due)) return now;
  group.inbox.sort_by_room();
  for (Hosted* hosted : group.rooms) {
    Room& room = *hosted->room;
    read(group.inbox, group.inbox.letters_to(room));
    hosted->period = std::max(hosted->period, turn_ / kTurnsPerTick);
    for (; owes_tick(*hosted, in_pairs); ++hosted->period) {
      tick(*hosted, now);
      if (in_pairs) stats_.paired_ticks.add();
      const Instant end = wiring_.clock();
      count_tick(end - now, now - due_);  // Both of a pair were due with the turn.
      now = end;
    }
  }
  group.inbox.clear();
  remove_closed(group);
  return now;
}

void Shard::tick(Hosted& hosted, Instant now) {
  Room& room = *hosted.room;
  if (!room.closed()) guarded(room, [&] { room.tick(now); });
  update_connections(hosted, now);
  if (room.take_status_change() && !room.closed()) {
    for_front_.emplace_back(
        [tell = hosted.watcher.on_change, status = room.status()](Instant) { tell(status); });
  }
}

void Shard::update_connections(Hosted& hosted, Instant now) {
  std::erase_if(hosted.connections, [&](Connection* connection) {
    if (!connection->leaving()) connection->keep_up(now);
    if (!connection->leaving()) return false;
    hosted.room->detach(connection->seat().player, connection->session());
    connections_->at(connection->id()).room = nullptr;
    leavers_.push_back(connection);
    return true;
  });
}

void Shard::update_closing_connections(Instant now) {
  std::erase_if(leavers_, [&](Connection* connection) {
    connection->keep_up(now);
    if (!connection->over()) return false;
    connection->finish();
    connections_->erase(connection->id());
    return true;
  });
}

void Shard::remove_closed(Group& group) {
  std::erase_if(group.rooms, [this](Hosted* hosted) {
    if (!hosted->room->closed() || !hosted->connections.empty()) return false;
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
  // Pairing itself takes a seventh off the load, so it ends only well below where it began.
  pairs_ticks_ =
      stats_.load_permille.get() >= (pairs_ticks_ ? wiring_.pairing_load * 3 / 4 : wiring_.pairing_load);
  load_since_ = now;
  busy_ = {};
}

void Shard::hand_over() {
  wiring_.datagrams.flush();
  if (!for_front_.empty()) wiring_.to_front(std::exchange(for_front_, {}));
}

}  // namespace kerf::host
