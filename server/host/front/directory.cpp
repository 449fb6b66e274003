#include "server/host/front/directory.hpp"

#include <algorithm>

#include "server/host/front/matchmaker.hpp"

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

Directory::Directory(std::vector<ShardPort*> shards, RoomLimits limits, RandomSource random)
    : shards_{std::move(shards)},
      rooms_in_shard_(shards_.size()),
      admission_{limits},
      random_{std::move(random)} {}

Refusable<const Listing*> Directory::open(RoomSpec spec, Instant now) {
  if (draining()) return draining_refusal();
  if (!gate_.is_open())
    return Refusal{503, "not_allocated", "Agones has not confirmed that this server is allocated; try again"};
  const Refusable<std::size_t> found = choose_shard(now);
  if (const auto* refusal = std::get_if<Refusal>(&found)) return *refusal;
  const std::size_t shard = std::get<std::size_t>(found);

  spec.first_arena = spec.arena->name;
  spec.key = RoomKey{random_number(random_)};
  while (spec.id.empty() || by_id_.contains(spec.id)) spec.id = random_text(random_, kRoomIdLength);
  if (spec.visibility == Visibility::kPrivate) spec.invite = random_text(random_, kInviteLength);
  shards_[shard]->post(order::OpenRoom{spec, add_listing(spec, shard, now), offer_});
  return &rooms_.at(spec.key).listing;
}

void Directory::resume(RecoveredRoom room, Instant now) {
  const auto shard =
      static_cast<std::size_t>(std::ranges::min_element(rooms_in_shard_) - rooms_in_shard_.begin());
  // Its age comes from its own tick count. If it counted as new, a lobby that has been idle for long would be
  // forecast to start soon.
  RoomWatcher watcher = add_listing(room.checkpoint.spec(), shard, now - kTickPeriod * room.checkpoint.tick);
  shards_[shard]->post(order::OpenRoom{std::move(room), std::move(watcher), offer_});
}

std::vector<WorkerState> Directory::worker_states(Instant now) const {
  std::vector<WorkerState> workers;
  workers.reserve(shards_.size());
  for (const ShardPort* shard : shards_)
    workers.push_back(
        {static_cast<double>(shard->stats().load_permille.get()) / 1000, shard->stalled_for(now)});
  return workers;
}

bool Directory::has_stalled_worker(Instant now) const {
  return std::ranges::any_of(worker_states(now), &WorkerState::stalled);
}

std::optional<Refusal> Directory::storage_refusal(Instant now) const {
  if (storage_ == nullptr || storage_->accepts_rooms(now)) return std::nullopt;
  return Refusal{503, "storage_failed",
                 "the server cannot store results: its disk is full, failing or stalled"};
}

Refusable<std::size_t> Directory::choose_shard(Instant now) const {
  if (std::optional<Refusal> refusal = storage_refusal(now)) return *refusal;
  const std::vector<WorkerState> workers = worker_states(now);
  if (std::optional<Refusal> refusal = admission_.refuse_at_once(rooms_.size(), workers, shared_load_))
    return *refusal;
  std::vector<RoomProgress> rooms;
  rooms.reserve(rooms_.size());
  for (const auto& [key, entry] : rooms_) {
    const Listing& room = entry.listing;
    rooms.push_back({room.spec.arena.get(), entry.shard, now - entry.opened_at, room.status.players > 0,
                     entry.in_play_since ? std::optional{now - *entry.in_play_since} : std::nullopt,
                     is_between_rounds(room)});
  }
  return admission_.choose(workers, rooms);
}

RoomWatcher Directory::add_listing(const RoomSpec& spec, std::size_t shard, Instant opened_at) {
  const RoomKey key = spec.key;
  RoomSpec& listed = (rooms_[key] = {{spec, {}}, shard, ++opened_, opened_at}).listing.spec;
  if (listed.first_arena.empty()) listed.first_arena = spec.arena->name;  // The first release saved none.
  by_id_[spec.id] = key;
  if (!spec.invite.empty()) by_invite_[spec.invite] = key;
  ++rooms_in_shard_[shard];
  return {[this, key](const RoomStatus& status, Instant later) { update_status(key, status, later); },
          [this, key](StorageReceipt removal, Instant later) { forget(key, std::move(removal), later); }};
}

void Directory::update_status(RoomKey key, const RoomStatus& status, Instant now) {
  Entry& entry = rooms_.at(key);
  entry.listing.status = status;
  entry.listing.spec.arena = status.arena;
  entry.in_play_since =
      status.phase == Phase::kPlay ? std::optional{now - kTickPeriod * status.match_tick} : std::nullopt;
}

void Directory::forget(RoomKey key, StorageReceipt removal, Instant now) {
  Entry entry = std::move(rooms_.extract(key).mapped());
  by_id_.erase(entry.listing.spec.id);
  by_invite_.erase(entry.listing.spec.invite);
  --rooms_in_shard_[entry.shard];
  std::erase_if(removals_, [](const auto& each) { return *each.second.receipt == Storage::kStored; });
  // A room that ends by itself is gone at once for a backend, unless the disk is slow to store that.
  const Duration grace = std::chrono::seconds{entry.asked_to_close ? 0 : 1};
  if (removal) removals_[entry.listing.spec.id] = {std::move(removal), now + grace};
  if (entry.listing.spec.visibility == Visibility::kManaged)
    closed_.push_back({std::move(entry.listing), now});
  while (closed_.size() > kMaxClosedRooms ||
         (!closed_.empty() && now - closed_.front().at > kClosedRoomMemory))
    closed_.pop_front();
}

void Directory::quick_join(const std::shared_ptr<const Arena>& arena, const SeatRequest& request, Instant now,
                           const Reply<Reservation>& reply, int tries_left) {
  Matchmaker matchmaker{arena->name, request.role};
  const std::vector<WorkerState> workers = worker_states(now);
  for (const auto& [key, entry] : rooms_) {
    if (workers[entry.shard].suspect()) continue;
    matchmaker.consider(entry.listing.spec, entry.listing.status, entry.seats_requested, entry.serial);
  }

  // The last try takes a new room, which nothing can have filled.
  const Refusable<const Listing*> room =
      matchmaker.best() && tries_left > 1
          ? &rooms_.at(*matchmaker.best()).listing
          : open({.arena = arena, .terms = {.patience = kTicksPerSecond}}, now);
  if (const auto* refusal = std::get_if<Refusal>(&room)) {
    reply(*refusal, now);
    return;
  }
  join(*std::get<const Listing*>(room), request, now,
       [=, this](Refusable<Reservation> answer, Instant later) {
         const auto* refusal = std::get_if<Refusal>(&answer);
         if (refusal && refusal->status != 503 && tries_left > 1) {
           quick_join(arena, request, later, reply, tries_left - 1);
         } else {
           reply(std::move(answer), later);
         }
       });
}

void Directory::join(const Listing& room, SeatRequest request, Instant now, Reply<Reservation> reply) {
  // A backend may still need a token for one of its players who dropped.
  if (draining() && room.spec.visibility != Visibility::kManaged) {
    reply(draining_refusal(), now);
    return;
  }
  const RoomKey key = room.spec.key;
  const Role role = request.role;
  ++rooms_.at(key).seats_requested.at(raw(role));
  ask(key, request::Reserve{std::move(request)},
      [this, key, role, id = room.spec.id, reply = std::move(reply)](const RoomAnswer& answer,
                                                                     Instant later) {
        if (const auto entry = rooms_.find(key); entry != rooms_.end())
          --entry->second.seats_requested.at(raw(role));
        if (const auto* seat = std::get_if<SeatId>(&answer)) {
          reply(Reservation{*seat, id}, later);
        } else {
          reply(std::get<Refusal>(answer), later);
        }
      });
}

void Directory::rejoin(SeatId seat, Instant now, Reply<Reservation> reply) {
  const auto room = rooms_.find(seat.room);
  if (service_ == Service::kStopping || room == rooms_.end()) {
    reply(restarting().value_or(seat_expired()), now);
    return;
  }
  ask(seat.room, request::HoldSeat{seat},
      [seat, id = room->second.listing.spec.id, reply = std::move(reply)](const RoomAnswer& answer,
                                                                          Instant later) {
        if (std::holds_alternative<SeatId>(answer)) {
          reply(Reservation{seat, id}, later);
        } else {
          reply(seat_expired(), later);
        }
      });
}

void Directory::ask(RoomKey room, RoomRequest request, RoomReply reply) {
  if (std::holds_alternative<request::Close>(request)) rooms_.at(room).asked_to_close = true;
  shard_of(room)->post(order::AskRoom{room, std::move(request), std::move(reply)});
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

const Listing* Directory::find_closed(std::string_view id, Instant now) const {
  const auto found = std::ranges::find_if(closed_, [&](const Closed& room) {
    return room.listing.spec.id == id && now - room.at <= kClosedRoomMemory;
  });
  return found == closed_.end() ? nullptr : &found->listing;
}

std::optional<Refusal> Directory::unstored_close(std::string_view id, Instant now) const {
  const auto found = removals_.find(id);
  if (found == removals_.end() || by_id_.contains(id)) return std::nullopt;
  const Storage storage = *found->second.receipt;
  if (storage == Storage::kStored || (storage == Storage::kPending && now < found->second.overdue_at))
    return std::nullopt;
  return Refusal{503, not_stored().error,
                 "the room has closed, but the disk has not stored that, so a restart would bring it back"};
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
    if (!has_last_round(entry.listing.spec)) ask(key, request::Drain{.for_good = true});
  }
}

void Directory::close_all() {
  for (const auto& [key, entry] : rooms_)
    ask(key, request::Close{GoodbyeReason::kDraining, "the server is shutting down"});
}

void Directory::drain(request::Drain how) {
  service_ = std::max(service_, Service::kDraining);
  for (const auto& [key, entry] : rooms_) ask(key, how);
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
