#include "server/host/room/seats.hpp"

#include <algorithm>
#include <array>

namespace kerf::host {
namespace {

// Bright on a dark arena; neighbours in the list differ most, since small rooms use the first few.
constexpr std::array<std::uint32_t, kMaxPlayers> kPlayerColours{
    0x4fc3f7, 0xff7043, 0x9ccc65, 0xf06292, 0xffd54f, 0xb388ff, 0x4dd0b5, 0xe0e0e0,
    0x5c8dff, 0xff5252, 0x69f0ae, 0xea80fc, 0xffab40, 0xbcaaa4, 0xc6ff00, 0x90a4ae};

}  // namespace

Seats::Seats(const RoomCheckpoint& saved)
    : last_{saved.last_player}, kicked_{saved.kicked}, occupied_at_{saved.tick}, had_player_at_{saved.tick} {
  for (const SavedSeat& seat : saved.seats) {
    seats_.push_back({.player = seat.player,
                      .claimed = seat.claimed,
                      .awaited = seat.role == Role::kPlayer && seat.claimed && !seat.dropped,
                      .in_match = seat.in_match,
                      .waits_until = saved.tick + kSeatWaitTicks,
                      .holder = {.role = seat.role,
                                 .name = seat.name,
                                 .account = seat.account,
                                 .team = seat.team,
                                 .data = seat.data,
                                 .origin = seat.origin},
                      .nonce = seat.nonce,
                      .colour = seat.colour});
  }
}

void Seats::save_to(RoomCheckpoint& checkpoint) const {
  checkpoint.last_player = last_;
  checkpoint.kicked = kicked_.hashes();
  checkpoint.seats.reserve(seats_.size());
  for (const Seat& seat : seats_) {
    checkpoint.seats.push_back({.player = seat.player,
                                .nonce = seat.nonce,
                                .role = seat.holder.role,
                                .name = seat.holder.name,
                                .account = seat.holder.account,
                                .team = seat.holder.team,
                                .colour = seat.colour,
                                .claimed = seat.claimed,
                                .in_match = seat.in_match,
                                .dropped = seat.claimed && !seat.present && !seat.awaited,
                                .data = seat.holder.data,
                                .origin = seat.holder.origin});
  }
}

Refusable<SeatId> Seats::reserve(SeatRequest request, std::uint64_t nonce, const RoomSpec& spec, bool started,
                                 Tick now) {
  const auto own =
      std::ranges::find(seats_, request.account, [](const Seat& seat) { return seat.holder.account; });
  if (!request.account.empty() && own != seats_.end()) {
    if (own->holder.role != request.role) {
      return Refusal{409, "other_role",
                     "this account has a seat here as a " + std::string{name_of(own->holder.role)}};
    }
    own->waits_until = std::max(own->waits_until, now + kUnclaimedSeatTicks);
    return SeatId{spec.key, own->player, own->nonce};
  }

  if (kicked_.has(request)) return Refusal{403, "kicked", "you were removed from this room"};
  const bool plays = request.role == Role::kPlayer;
  if (plays && !spec.terms.roster.empty()) {
    const auto entrant = std::ranges::find(spec.terms.roster, request.account, &Entrant::account);
    if (entrant == spec.terms.roster.end())
      return Refusal{403, "not_on_roster", "this account is not on the room's roster"};
    if (request.name.empty()) request.name = entrant->name;
    if (request.data.empty()) request.data = entrant->data;
    request.team = entrant->team;
  }
  if (plays && started && !spec.terms.latecomers) {
    return Refusal{409, "started", "the match has started, and this room takes no latecomers"};
  }
  const std::size_t capacity = plays ? spec.arena->max_players : kMaxSpectators;
  if (taken(request.role) >= capacity) {
    return Refusal{409, "full",
                   "the room is full: it has " + std::to_string(capacity) + " " +
                       std::string{name_of(request.role)} + " seats"};
  }

  last_ = PlayerId{raw(last_) + 1};
  if (request.name.empty()) request.name = "Player " + std::to_string(raw(last_));
  seats_.push_back({.player = last_,
                    .waits_until = now + kUnclaimedSeatTicks,
                    .holder = std::move(request),
                    .nonce = nonce,
                    .colour = plays ? free_colour() : Colour{}});
  return SeatId{spec.key, last_, nonce};
}

void Seats::occupy(Seat& seat) {
  seat.claimed = seat.present = true;
  seat.awaited = false;
  roster_changed_ = true;
}

void Seats::vacate(Seat& seat, Tick now) {
  if (seat.present) {
    seat.waits_until = now + kSeatWaitTicks;
    seat.away_at = now + kAwayTicks;
  }
  seat.session = nullptr;
  seat.present = seat.wants_parts = false;
  roster_changed_ = true;
}

void Seats::remove(PlayerId player) {
  std::erase_if(seats_, [player](const Seat& seat) { return seat.player == player; });
  roster_changed_ = true;
}

void Seats::rename(Seat& seat, std::string name) {
  seat.holder.name = std::move(name);
  seat.told_away.reset();
  roster_changed_ = true;
}

void Seats::update_host(Tick now) {
  const auto first = std::ranges::find_if(seats_, [now](const Seat& seat) {
    return seat.plays() && seat.claimed && seat.can_host && !seat.is_away(now);
  });
  const PlayerId host = first == seats_.end() ? PlayerId::kNone : first->player;
  if (std::exchange(host_, host) != host) roster_changed_ = true;
}

std::optional<PlayerId> Seats::expired(Tick now) const {
  const auto found = std::ranges::find_if(seats_.rbegin(), seats_.rend(), [now](const Seat& seat) {
    return seat.session == nullptr && now >= seat.waits_until;
  });
  return found == seats_.rend() ? std::nullopt : std::optional{found->player};
}

void Seats::note_occupancy(Tick now) {
  if (!seats_.empty()) occupied_at_ = now;
  if (std::ranges::any_of(seats_, &Seat::plays)) had_player_at_ = now;
}

const Seat* Seats::find(PlayerId player) const {
  const auto found = std::ranges::find(seats_, player, &Seat::player);
  return found == seats_.end() ? nullptr : &*found;
}

Seat* Seats::find(PlayerId player) { return const_cast<Seat*>(std::as_const(*this).find(player)); }

Seat* Seats::find(SeatId id) {
  Seat* seat = find(id.player);
  return seat && seat->nonce == id.nonce ? seat : nullptr;
}

std::uint32_t Seats::taken(Role role) const {
  return static_cast<std::uint32_t>(
      std::ranges::count_if(seats_, [role](const Seat& seat) { return seat.holder.role == role; }));
}

std::uint32_t Seats::connected(Role role) const {
  return static_cast<std::uint32_t>(std::ranges::count_if(
      seats_, [role](const Seat& seat) { return seat.present && seat.holder.role == role; }));
}

Roster Seats::roster(const Arena& arena) const {
  Roster roster{{},
                static_cast<std::uint16_t>(connected(Role::kSpectator)),
                host_,
                static_cast<std::uint16_t>(arena.min_players)};
  for (const Seat& seat : seats_) {
    if (seat.plays() && seat.claimed) {
      roster.players.push_back({seat.player, seat.holder.name, seat.colour, seat.present});
    }
  }
  return roster;
}

Colour Seats::free_colour() const {
  const auto* free = std::ranges::find_if(kPlayerColours, [this](std::uint32_t colour) {
    return std::ranges::find(seats_, Colour{colour}, &Seat::colour) == seats_.end();
  });
  return Colour{*free};
}

}  // namespace kerf::host
