#include "kerf/server/host/directory.hpp"

#include <algorithm>

#include "kerf/server/host/shard.hpp"

namespace kerf {
namespace {

constexpr std::chrono::hours kClosedRoomMemory{1};
constexpr std::size_t kMaxClosedRooms = 4096;

// A new room costs next to nothing until it has filled, so measured load alone would let a rush of joins open
// far too many. This is the share of a core that it has yet to take, by the benchmarks: with a floor,
// fragments pile up for about half a minute; without, they are gone in a few seconds.
double load_to_come(const Arena& arena, Duration age) {
  const double full = arena.sides.floor ? 0.00025 * std::min(arena.limits.fragments, 200U) : 0.004;
  const std::chrono::duration<double> filling{arena.sides.floor ? 25 : 6};
  return full * std::max(0.0, 1 - age / filling);
}

Refusal draining_refusal() { return {503, "draining", "the server is shutting down; try another"}; }

}  // namespace

Directory::Directory(std::vector<ShardPort*> shards, DirectoryLimits limits, RandomSource random)
    : shards_{std::move(shards)},
      rooms_in_shard_(shards_.size()),
      limits_{limits},
      random_{std::move(random)} {}

Refusal Directory::no_such_room() {
  return {404, "no_such_room", "there is no such room; it may have closed"};
}

Refusable<const Listing*> Directory::open(RoomSpec spec, Instant now) {
  if (draining_) return draining_refusal();
  if (rooms_.size() >= limits_.max_rooms) {
    return Refusal{503, "server_full",
                   "the server is full: it has its limit of " + std::to_string(limits_.max_rooms) + " rooms"};
  }
  const std::optional<std::size_t> shard = shard_with_room(now);
  if (!shard)
    return Refusal{503, "server_full", "the server is full: another room would slow the running ones"};

  spec.key = RoomKey{random_number(random_)};
  while (spec.id.empty() || by_id_.contains(spec.id)) spec.id = random_text(random_, kRoomIdLength);
  if (spec.visibility == Visibility::kPrivate) spec.invite = random_text(random_, kInviteLength);
  shards_[*shard]->post([spec, watcher = enlist(spec, *shard, now)](Shard& worker, Instant later) {
    worker.open(spec, watcher, later);
  });
  return &rooms_.at(spec.key).listing;
}

void Directory::resume(Resumption room, Instant now) {
  const auto shard =
      static_cast<std::size_t>(std::ranges::min_element(rooms_in_shard_) - rooms_in_shard_.begin());
  RoomWatcher watcher = enlist(spec_of(room.checkpoint), shard, now);
  shards_[shard]->post(
      [origin = std::variant<RoomSpec, Resumption>{std::move(room)}, watcher = std::move(watcher)](
          Shard& worker, Instant later) { worker.open(origin, watcher, later); });
}

std::optional<std::size_t> Directory::shard_with_room(Instant now) const {
  std::vector<double> loads;
  loads.reserve(shards_.size());
  for (const ShardPort* shard : shards_)
    loads.push_back(static_cast<double>(shard->stats().load_permille.get()) / 1000);
  for (const auto& [key, entry] : rooms_)
    loads[entry.shard] += load_to_come(*entry.listing.spec.arena, now - entry.opened_at);
  const auto least = std::ranges::min_element(loads);
  return *least <= limits_.max_load ? std::optional{static_cast<std::size_t>(least - loads.begin())}
                                    : std::nullopt;
}

RoomWatcher Directory::enlist(const RoomSpec& spec, std::size_t shard, Instant now) {
  const RoomKey key = spec.key;
  rooms_[key] = {{spec, {}}, shard, ++opened_, now};
  by_id_[spec.id] = key;
  if (!spec.invite.empty()) by_invite_[spec.invite] = key;
  ++rooms_in_shard_[shard];
  return {[this, key](const RoomStatus& status) { rooms_.at(key).listing.status = status; },
          [this, key](Instant later) { forget(key, later); }};
}

void Directory::forget(RoomKey key, Instant now) {
  Entry entry = std::move(rooms_.extract(key).mapped());
  by_id_.erase(entry.listing.spec.id);
  by_invite_.erase(entry.listing.spec.invite);
  --rooms_in_shard_[entry.shard];
  if (entry.listing.spec.visibility == Visibility::kManaged)
    closed_.push_back({std::move(entry.listing), now});
  while (!closed_.empty() &&
         (closed_.size() > kMaxClosedRooms || now - closed_.front().at > kClosedRoomMemory)) {
    closed_.pop_front();
  }
}

void Directory::quick_join(const std::shared_ptr<const Arena>& arena, const SeatRequest& request, Instant now,
                           const Reply<Reservation>& reply, int tries_left) {
  const Entry* fullest = nullptr;
  const auto taken = [](const Entry& entry) { return entry.listing.status.seats_taken + entry.requests[0]; };
  for (const auto& [key, entry] : rooms_) {
    const Listing& room = entry.listing;
    if (room.spec.visibility != Visibility::kPublic || room.spec.arena->name != arena->name) continue;
    // One whose players have all gone is about to close, and would only keep a newcomer waiting.
    if (room.status.phase >= Phase::kPlay && taken(entry) == 0) continue;
    const bool has_seat = request.role == Role::kPlayer
                              ? taken(entry) < room.spec.arena->max_players
                              : room.status.spectator_seats_taken + entry.requests[1] < kMaxSpectators;
    if (has_seat && (fullest == nullptr ||
                     std::pair{taken(entry), fullest->serial} > std::pair{taken(*fullest), entry.serial})) {
      fullest = &entry;
    }
  }

  // The last try takes a new room, which nothing can have filled.
  const Refusable<const Listing*> room =
      fullest != nullptr && tries_left > 1
          ? &fullest->listing
          : open({.arena = arena, .terms = {.patience = kTicksPerSecond}}, now);
  if (const auto* refusal = std::get_if<Refusal>(&room)) {
    reply(*refusal, now);
    return;
  }
  join(*std::get<const Listing*>(room), request, [=, this](Refusable<Reservation> answer, Instant later) {
    const auto* refusal = std::get_if<Refusal>(&answer);
    if (refusal && refusal->status != 503 && tries_left > 1) {
      quick_join(arena, request, later, reply, tries_left - 1);
    } else {
      reply(std::move(answer), later);
    }
  });
}

void Directory::join(const Listing& room, SeatRequest request, Reply<Reservation> reply) {
  const RoomKey key = room.spec.key;
  const Role role = request.role;
  // A backend may still need a token for one of its players who dropped.
  const bool refused = draining_ && room.spec.visibility != Visibility::kManaged;
  ++rooms_.at(key).requests.at(raw(role));
  visit_room(key, [=, this, request = std::move(request), reply = std::move(reply)](Room* found) -> Task {
    Refusable<Reservation> answer = refused ? draining_refusal() : no_such_room();
    std::optional<RoomStatus> status;
    if (found && !refused) {
      const Refusable<SeatId> seat = found->reserve(request);
      if (const auto* id = std::get_if<SeatId>(&seat)) {
        answer = Reservation{*id, found->spec().id};
      } else {
        answer = std::get<Refusal>(seat);
      }
      status = found->status();
    }
    return [=, this](Instant now) {
      if (const auto entry = rooms_.find(key); entry != rooms_.end()) {
        --entry->second.requests.at(raw(role));
        if (status) entry->second.listing.status = *status;
      }
      reply(answer, now);
    };
  });
}

void Directory::rejoin(SeatId seat, Instant now, Reply<Reservation> reply) {
  const Refusal expired{410, "seat_expired",
                        "this seat is gone: it was given up or waited too long, or its room closed"};
  if (stopping_ || !rooms_.contains(seat.room)) {
    reply(restarting().value_or(expired), now);
    return;
  }
  visit_room(seat.room, [=, reply = std::move(reply)](Room* found) -> Task {
    Refusable<Reservation> answer = expired;
    if (found && found->await(seat)) answer = Reservation{seat, found->spec().id};
    return [=](Instant later) { reply(answer, later); };
  });
}

void Directory::visit_room(RoomKey key, std::function<Task(Room*)> visit) const {
  shard_of(key)->post([key, visit = std::move(visit)](Shard& shard, Instant) { shard.visit(key, visit); });
}

const Listing* Directory::find(std::string_view id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : &rooms_.at(found->second).listing;
}

const Listing* Directory::find_open(std::string_view id_or_invite) const {
  const std::string typed = canonical_invite(id_or_invite);
  if (const Listing* room = find(typed); room && room->spec.visibility == Visibility::kPublic) return room;
  const auto found = by_invite_.find(typed);
  return found == by_invite_.end() ? nullptr : &rooms_.at(found->second).listing;
}

const Listing* Directory::find_closed(std::string_view id) const {
  const auto found =
      std::ranges::find_if(closed_, [id](const Closed& room) { return room.listing.spec.id == id; });
  return found == closed_.end() ? nullptr : &found->listing;
}

ShardPort* Directory::shard_of(RoomKey key) const {
  const auto found = rooms_.find(key);
  return found == rooms_.end() ? nullptr : shards_[found->second.shard];
}

std::vector<const Listing*> Directory::list() const {
  std::vector<const Entry*> entries;
  entries.reserve(rooms_.size());
  for (const auto& [key, entry] : rooms_) entries.push_back(&entry);
  std::ranges::sort(entries, {}, &Entry::serial);
  std::vector<const Listing*> listings;
  listings.reserve(entries.size());
  for (const Entry* entry : entries) listings.push_back(&entry->listing);
  return listings;
}

void Directory::drain() {
  draining_ = true;
  for (ShardPort* shard : shards_) shard->post([](Shard& worker, Instant) { worker.drain(); });
}

std::optional<Refusal> Directory::restarting() const {
  if (!stopping_) return std::nullopt;
  return Refusal{503, "restarting", "the server is restarting; try again in a moment"};
}

bool Directory::drained() const {
  return std::ranges::none_of(rooms_,
                              [](const auto& room) { return room.second.listing.status.holds_up_drain; });
}

}  // namespace kerf
