#include "server/host/front/directory.hpp"

#include <algorithm>

#include "server/host/front/load_forecast.hpp"
#include "server/host/shard/shard.hpp"

namespace kerf::host {
namespace {

constexpr std::chrono::hours kClosedRoomMemory{1};
constexpr std::size_t kMaxClosedRooms = 4096;

Refusal draining_refusal() { return {503, "draining", "the server is shutting down; try another"}; }

bool has_last_round(const RoomSpec& room) {
  return room.visibility == Visibility::kManaged && room.terms.rounds > 0;
}

bool is_between_rounds(const Listing& room) {
  const RoomStatus& status = room.status;
  if (status.players == 0) return false;
  if (status.phase == Phase::kLobby) return status.round > 1;
  return status.phase != Phase::kResults || status.round != room.spec.terms.rounds;
}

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
  if (draining()) return draining_refusal();
  if (!gate_.is_open())
    return Refusal{503, "not_allocated", "Agones has not confirmed that this server is allocated; try again"};
  const Refusable<std::size_t> found = shard_with_room(now);
  if (const auto* refusal = std::get_if<Refusal>(&found)) return *refusal;
  const std::size_t shard = std::get<std::size_t>(found);

  spec.key = RoomKey{random_number(random_)};
  while (spec.id.empty() || by_id_.contains(spec.id)) spec.id = random_text(random_, kRoomIdLength);
  if (spec.visibility == Visibility::kPrivate) spec.invite = random_text(random_, kInviteLength);
  shards_[shard]->post([spec, watcher = enlist(spec, shard, now)](Shard& worker, Instant later) {
    worker.open(spec, watcher, later);
  });
  return &rooms_.at(spec.key).listing;
}

void Directory::resume(RecoveredRoom room, Instant now) {
  const auto shard =
      static_cast<std::size_t>(std::ranges::min_element(rooms_in_shard_) - rooms_in_shard_.begin());
  RoomWatcher watcher = enlist(spec_of(room.checkpoint), shard, now);
  shards_[shard]->post(
      [origin = std::variant<RoomSpec, RecoveredRoom>{std::move(room)}, watcher = std::move(watcher)](
          Shard& worker, Instant later) { worker.open(origin, watcher, later); });
}

Refusable<std::size_t> Directory::shard_with_room(Instant now) const {
  if (rooms_.size() >= limits_.max_rooms) {
    return Refusal{503, "server_full",
                   "the server is full: it has its limit of " + std::to_string(limits_.max_rooms) + " rooms"};
  }
  std::vector<double> loads;
  loads.reserve(shards_.size());
  for (const ShardPort* shard : shards_)
    loads.push_back(static_cast<double>(shard->stats().load_permille.get()) / 1000);
  std::vector<RoomProgress> rooms;
  rooms.reserve(rooms_.size());
  for (const auto& [key, entry] : rooms_) {
    const Listing& room = entry.listing;
    rooms.push_back({room.spec.arena.get(), entry.shard, now - entry.opened_at, room.status.players > 0,
                     entry.in_play_since ? std::optional{now - *entry.in_play_since} : std::nullopt,
                     is_between_rounds(room)});
  }
  if (std::ranges::min(loads) > limits_.max_load)
    return Refusal{503, "server_full", "the server is full: another room would slow the running ones"};
  loads = forecast_loads(std::move(loads), rooms);
  const auto least = std::ranges::min_element(loads);
  if (*least > limits_.max_load)
    return Refusal{503, "server_busy",
                   "the server may be full once its newest rooms are in play; try again shortly"};
  return static_cast<std::size_t>(least - loads.begin());
}

RoomWatcher Directory::enlist(const RoomSpec& spec, std::size_t shard, Instant now) {
  const RoomKey key = spec.key;
  rooms_[key] = {{spec, {}}, shard, ++opened_, now};
  by_id_[spec.id] = key;
  if (!spec.invite.empty()) by_invite_[spec.invite] = key;
  ++rooms_in_shard_[shard];
  return {[this, key](const RoomStatus& status) { note_status(key, status); },
          [this, key](Instant later) { forget(key, later); }};
}

void Directory::note_status(RoomKey key, const RoomStatus& status) {
  Entry& entry = rooms_.at(key);
  const Phase before = std::exchange(entry.listing.status, status).phase;
  if (status.phase != Phase::kPlay) entry.in_play_since.reset();
  if (status.phase != Phase::kPlay || before == Phase::kPlay) return;
  // Only the room knows how far its round is, since it may have been resumed.
  visit_room(key, [this, key](Room* room) -> Task {
    return [this, key, played = kTickPeriod * (room ? room->match().tick() : 0)](Instant now) {
      const auto found = rooms_.find(key);
      if (found != rooms_.end() && found->second.listing.status.phase == Phase::kPlay)
        found->second.in_play_since = now - played;
    };
  });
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
  const bool refused = draining() && room.spec.visibility != Visibility::kManaged;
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
        if (status) note_status(key, *status);
      }
      reply(answer, now);
    };
  });
}

void Directory::rejoin(SeatId seat, Instant now, Reply<Reservation> reply) {
  const Refusal expired{410, "seat_expired",
                        "this seat is gone: it was given up or waited too long, or its room closed"};
  if (service_ == Service::kStopping || !rooms_.contains(seat.room)) {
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

void Directory::tell_room(RoomKey key, void (*order)(Room&)) const {
  visit_room(key, [order](Room* room) -> Task {
    if (room) order(*room);
    return [](Instant) {};
  });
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

DirectoryCounts Directory::counts() const {
  DirectoryCounts counts{.rooms = rooms_.size(), .rooms_opened = opened_};
  for (const auto& [key, entry] : rooms_) {
    counts.players += entry.listing.status.players;
    counts.spectators += entry.listing.status.spectators;
  }
  return counts;
}

void Directory::retire() {
  service_ = std::max(service_, Service::kRetiring);
  for (const auto& [key, entry] : rooms_) {
    if (!has_last_round(entry.listing.spec)) tell_room(key, [](Room& room) { room.drain(); });
  }
}

void Directory::close_all() {
  for (const auto& [key, entry] : rooms_)
    tell_room(key, [](Room& room) { room.close(GoodbyeReason::kDraining, "the server is shutting down"); });
}

void Directory::drain() {
  service_ = std::max(service_, Service::kDraining);
  for (ShardPort* shard : shards_) shard->post([](Shard& worker, Instant) { worker.drain(); });
}

std::optional<Refusal> Directory::restarting() const {
  if (service_ != Service::kStopping) return std::nullopt;
  return Refusal{503, "restarting", "the server is restarting; try again in a moment"};
}

bool Directory::drained() const {
  return std::ranges::none_of(rooms_, [this](const auto& entry) {
    const Listing& room = entry.second.listing;
    return room.status.holds_up_drain || (service_ == Service::kRetiring && has_last_round(room.spec));
  });
}

}  // namespace kerf::host
