#include "server/host/shard/shard.hpp"

#include <algorithm>

#include <boost/unordered/unordered_flat_map.hpp>

#include "protocol/system/prefetch.hpp"

namespace kerf::host {
namespace {

// Gives the message of whatever `act` throws.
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

// Whatever a mode throws ends its own room, and no other. So every call that can reach a mode goes through
// this.
template <typename Act>
void guarded(Room& room, Act act) {
  if (const std::optional<std::string> error = error_from(act)) room.fail(*error);
}

}  // namespace

// A flat map, since it is searched for every datagram.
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
      scheduler_{wiring_.pairing_load},
      connections_{std::make_unique<Connections>()} {}

Shard::~Shard() = default;

void Shard::carry_out(ShardOrder order, Instant now) {
  if (!next_turn()) scheduler_.restart(ran_at_ = now);
  std::visit([&](auto& each) { handle(std::move(each), now); }, order);
}

void Shard::handle(order::OpenRoom order, Instant) {
  std::unique_ptr<Room> room;
  const auto make = [&](const auto& from) { room = std::make_unique<Room>(from, context_, order.offer); };
  if (const std::optional<std::string> error = error_from([&] { std::visit(make, order.origin); })) {
    stats_.room_failures.add();
    context_.log({LogLevel::kError, "a room could not be opened: " + *error});
    for_front_.emplace_back(std::bind_front(std::move(order.watcher.on_close), nullptr));
    return;
  }
  const RoomKey key = room->spec().key;
  auto* group = std::ranges::min_element(groups_, {}, [](const Group& each) { return each.rooms.size(); });
  Hosted& hosted = rooms_[key] = {std::move(room), std::move(order.watcher), &group->inbox};
  group->rooms.push_back(&hosted);
}

void Shard::handle(order::AskRoom order, Instant now) {
  RoomAnswer answer = no_such_room();
  Hosted* hosted = find_room(order.room);
  if (hosted) {
    guarded(*hosted->room, [&] { answer = hosted->room->handle(order.request, now); });
    report_status(*hosted);
  }
  if (!order.reply) return;
  // For a room that has just closed, even "no such room" waits until its removal is stored.
  if (const auto found = rooms_.find(order.room);
      found != rooms_.end() && is_answered_once_stored(order.request)) {
    deferred_.add(found->second.room->request_sync(), std::move(order.reply), std::move(answer), now);
    return;
  }
  for_front_.emplace_back(
      [reply = std::move(order.reply), answer = std::move(answer)](Instant later) { reply(answer, later); });
}

void Shard::handle(order::Connect order, Instant now) {
  const SeatId seat = order.seat;
  Hosted* hosted = find_room(seat.room);
  const auto index = static_cast<std::uint32_t>(hosted ? hosted->connections.size() : 0);
  std::optional<Goodbye> refusal = order.refusal;
  if (hosted == nullptr)
    refusal = stop_by_ ? Goodbye{GoodbyeReason::kRestarting, "the server is restarting"}
                       : Goodbye{GoodbyeReason::kRoomClosed, "the room has closed"};
  Attached& attached = (*connections_)[order.id];
  attached.connection = std::make_unique<Connection>(
      std::move(order), index, ConnectionContext{wiring_.datagrams, wiring_.websockets, stats_, for_front_},
      now);
  Connection& connection = *attached.connection;
  if (refusal) {
    connection.session().end(refusal->reason, refusal->message);
    closing_.push_back(&connection);
    return;
  }
  attached.room = hosted->room.get();
  attached.inbox = hosted->inbox;
  hosted->connections.push_back(&connection);
  guarded(*hosted->room, [&] { hosted->room->attach(seat, connection.session()); });
}

void Shard::handle(order::Stop order, Instant now) {
  stop_by_ = now + DeferredAnswers::kMaxWait;
  on_stopped_ = std::move(order.on_stopped);
  for (Group& group : groups_) {
    read_all(group.inbox);
    for (Hosted* hosted : group.rooms) {
      guarded(*hosted->room, [&] { hosted->room->suspend(); });
      update_connections(*hosted, now);
    }
    remove_closed(group);
  }
  update_closing_connections(now);
}

// Goodbyes take their usual time at a stop too. A disconnect that followed at once would make some netcode
// libraries drop the goodbye unread.
void Shard::report_stop_if_done(Instant now) {
  if (!next_turn() || now > *stop_by_) for_front_.push_back(std::exchange(on_stopped_, nullptr));
}

Shard::Hosted* Shard::find_room(RoomKey key) {
  const auto found = rooms_.find(key);
  return found == rooms_.end() || found->second.room->closed() ? nullptr : &found->second;
}

const Room* Shard::find(RoomKey key) {
  const Hosted* hosted = find_room(key);
  return hosted ? hosted->room.get() : nullptr;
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

void Shard::read_websockets(Instant now) {
  if (wiring_.websockets) wiring_.websockets->poll(*this, now);
}

void Shard::on_message(std::uint64_t id, std::span<std::uint8_t> frame, Instant now) {
  stats_.frames_received.add();
  if (frame.size() > kMaxPayloadBytes) {
    stats_.dropped_not_a_packet.add();
  } else {
    receive(ConnectionId{id}, frame, now);
  }
}

void Shard::on_end(std::uint64_t id) {
  if (const auto found = connections_->find(ConnectionId{id}); found != connections_->end())
    found->second.connection->hang_up();
}

void Shard::read(Inbox& inbox, std::span<const Inbox::Entry> entries) {
  for (const Inbox::Entry& entry : entries) {
    Connection& connection = *entry.connection;
    if (!connection.receive(inbox.bytes_of(entry), entry.arrived)) continue;
    guarded(*entry.room, [&] { entry.room->read_messages(connection.seat().player, entry.arrived); });
    stats_.bad_messages.add(connection.session().take_bad_messages());
    stats_.resyncs.add(connection.session().take_resyncs());
  }
}

void Shard::read_all(Inbox& inbox) {
  read(inbox, inbox.all());
  inbox.clear();
}

std::optional<Instant> Shard::next_turn() const {
  if (rooms_.empty() && closing_.empty() && deferred_.empty()) return std::nullopt;
  // A round trip is timed by when its ack is read, so the sockets are read between periods too.
  const Duration wait = scheduler_.opens_at() - ran_at_;
  return wait > TurnScheduler::kTurnPeriod * 3 / 2 ? ran_at_ + TurnScheduler::kTurnPeriod
                                                   : scheduler_.opens_at();
}

void Shard::run() {
  const Instant now = wiring_.clock();
  if (next_turn() && now >= scheduler_.opens_at()) take_turn(now);
  if (on_stopped_) report_stop_if_done(now);
  hand_over();
  if (next_turn()) {
    ran_at_ = wiring_.clock();
    scheduler_.add_busy_time(ran_at_ - now);
    scheduler_.measure_load(ran_at_);
  }
  stats_.load_permille.set(next_turn() ? scheduler_.load_permille() : 0);
}

void Shard::take_turn(Instant now) {
  now = tick_group(groups_.at(scheduler_.leading_group()), scheduler_.pairs_ticks(), now);
  // While ticks are paired, only a new room of this group owes a tick.
  now = tick_group(groups_.at(scheduler_.resting_group()), false, now);
  update_closing_connections(now);
  deferred_.release(now, for_front_);
  stats_.skipped_ticks.add(scheduler_.end_turn(now) * rooms_.size());
}

// Gives the time at which it was done.
Instant Shard::tick_group(Group& group, bool in_pairs, Instant now) {
  const auto owes_tick = [&](const Hosted* hosted) {
    return in_pairs ? scheduler_.owes_paired_tick(hosted->next_period, hosted->room->snapshot_is_next())
                    : scheduler_.owes_tick(hosted->next_period);
  };
  if (!in_pairs && std::ranges::none_of(group.rooms, owes_tick)) return now;
  group.inbox.sort_by_room();
  for (Hosted* hosted : group.rooms) {
    prefetch(*hosted);
    read(group.inbox, group.inbox.entries_for(*hosted->room));
    hosted->next_period = std::max(hosted->next_period, scheduler_.period());
    for (; owes_tick(hosted); ++hosted->next_period) {
      tick(*hosted, now);
      if (in_pairs) stats_.paired_ticks.add();
      const Instant end = wiring_.clock();
      count_tick(end - now, now - scheduler_.due());  // Both ticks of a pair were due with the turn.
      now = end;
    }
  }
  group.inbox.clear();
  remove_closed(group);
  return now;
}

void Shard::prefetch(const Hosted& hosted) {
  os::prefetch(hosted.room.get());
  for (const Connection* connection : hosted.connections) connection->prefetch_head();
  hosted.room->prefetch();
  for (Connection* connection : hosted.connections) connection->session().prefetch_rest();
}

void Shard::tick(Hosted& hosted, Instant now) {
  Room& room = *hosted.room;
  if (!room.closed()) guarded(room, [&] { room.tick(now); });
  update_connections(hosted, now);
  report_status(hosted);
}

void Shard::report_status(Hosted& hosted) {
  Room& room = *hosted.room;
  if (!room.take_status_change() || room.closed()) return;
  for_front_.emplace_back([on_change = hosted.watcher.on_change, status = room.status()](Instant now) {
    on_change(status, now);
  });
}

void Shard::update_connections(Hosted& hosted, Instant now) {
  std::erase_if(hosted.connections, [&](Connection* connection) {
    if (!connection->closing()) connection->update(now);
    if (!connection->closing()) return false;
    guarded(*hosted.room, [&] { hosted.room->detach(connection->seat().player, connection->session()); });
    connections_->at(connection->id()).room = nullptr;
    closing_.push_back(connection);
    return true;
  });
}

void Shard::update_closing_connections(Instant now) {
  std::erase_if(closing_, [&](Connection* connection) {
    connection->update(now);
    if (!connection->over()) return false;
    connection->finish();
    connections_->erase(connection->id());
    return true;
  });
}

void Shard::remove_closed(Group& group) {
  std::erase_if(group.rooms, [this](Hosted* hosted) {
    if (!hosted->room->closed() || !hosted->connections.empty()) return false;
    for_front_.emplace_back(std::bind_front(std::move(hosted->watcher.on_close), hosted->room->removal()));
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

void Shard::hand_over() {
  wiring_.datagrams.flush();
  if (!for_front_.empty()) wiring_.to_front(std::exchange(for_front_, {}));
}

}  // namespace kerf::host
