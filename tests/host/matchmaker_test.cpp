#include "server/host/front/matchmaker.hpp"

#include <gtest/gtest.h>

namespace kerf::host {
namespace {

struct Candidate {
  RoomStatus status;
  std::array<std::uint32_t, 2> requested{};
  Visibility visibility = Visibility::kPublic;
  std::string arena = "duel";
};

// Rooms have four seats, and are numbered from 1 in the order in which they opened. 0 is none.
std::uint64_t pick(const std::vector<Candidate>& rooms, Role role = Role::kPlayer) {
  Matchmaker matchmaker{"duel", role};
  for (std::uint64_t serial = rooms.size(); serial > 0; --serial) {
    const Candidate& room = rooms[serial - 1];
    const auto arena = std::make_shared<Arena>();
    arena->name = room.arena;
    arena->max_players = 4;
    matchmaker.consider({.key = RoomKey{serial}, .arena = arena, .visibility = room.visibility}, room.status,
                        room.requested, serial);
  }
  return raw(matchmaker.best().value_or(RoomKey{}));
}

TEST(Matchmaker, TakesTheFullestRoomWithASeatAndThenTheOldest) {
  EXPECT_EQ(pick({}), 0U);
  EXPECT_EQ(pick({{{.seats_taken = 1}}, {{.seats_taken = 4}}, {{.seats_taken = 3}}, {{.seats_taken = 3}}}),
            3U);
}

TEST(Matchmaker, CountsSeatsThatAreStillBeingAskedFor) {
  EXPECT_EQ(pick({{{.seats_taken = 3}, {1, 0}}, {{.seats_taken = 2}}, {{.seats_taken = 1}, {2, 0}}}), 3U);
}

TEST(Matchmaker, PassesOverOtherArenasClosedDoorsAndDesertedRounds) {
  EXPECT_EQ(pick({{.arena = "other"},
                  {.visibility = Visibility::kPrivate},
                  {.visibility = Visibility::kManaged},
                  {{.phase = Phase::kPlay}},
                  {{.phase = Phase::kLobby}}}),
            5U);
}

TEST(Matchmaker, SendsASpectatorToAFullGameUnlessItsSpectatorSeatsAreTaken) {
  EXPECT_EQ(pick({{{.seats_taken = 4, .spectator_seats_taken = kMaxSpectators - 1}, {0, 1}},
                  {{.seats_taken = 2}},
                  {{.seats_taken = 4}}},
                 Role::kSpectator),
            3U);
}

}  // namespace
}  // namespace kerf::host
