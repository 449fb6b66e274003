#include "server/host/room/lobby.hpp"

#include <gtest/gtest.h>

namespace kerf::host {
namespace {

using enum LobbyDecision::Action;

// It needs two players and seats four. Its lobby lasts 120 ticks, and its countdown 60.
RoomSpec room_on(RoomTerms terms, Visibility visibility = Visibility::kManaged) {
  const auto arena = std::make_shared<Arena>();
  arena->min_players = 2;
  arena->max_players = 4;
  arena->lobby_seconds = 2;
  arena->countdown_seconds = 1;
  return {.arena = arena, .visibility = visibility, .terms = std::move(terms)};
}

TEST(Lobby, GivesOthersTimeToJoinOnceItHasEnoughAndThenCountsDownToAnEvenTick) {
  const RoomSpec room = room_on({}, Visibility::kPublic);
  EXPECT_EQ(decide_in_lobby(room, {.tick = 11}, {1}), (LobbyDecision{kWait, 0}));
  EXPECT_EQ(decide_in_lobby(room, {.tick = 11}, {2}), (LobbyDecision{kWait, 131}));
  EXPECT_EQ(decide_in_lobby(room, {.tick = 130, .ends_at = 131}, {2}), (LobbyDecision{kWait, 131}));
  EXPECT_EQ(decide_in_lobby(room, {.tick = 130, .ends_at = 131}, {1}), (LobbyDecision{kWait, 0}));
  EXPECT_EQ(decide_in_lobby(room, {.tick = 131, .ends_at = 131}, {2}), (LobbyDecision{kCountDown, 192}));
}

TEST(Lobby, StartsAtOnceWhenFullOrToldAndAtTheDeadlineWhoeverCame) {
  const RoomSpec room = room_on({.start = StartRule::kWhenFull, .deadline = 600});
  EXPECT_EQ(decide_in_lobby(room, {.tick = 10}, {3}), (LobbyDecision{kWait, 600}));
  EXPECT_EQ(decide_in_lobby(room, {.tick = 10}, {4}), (LobbyDecision{kCountDown, 70}));
  EXPECT_EQ(decide_in_lobby(room, {.tick = 10, .start_commanded = true}, {}),
            (LobbyDecision{kCountDown, 70}));
  EXPECT_EQ(decide_in_lobby(room, {.tick = 600}, {.empty_for = 600}), (LobbyDecision{kCountDown, 660}));
  EXPECT_EQ(decide_in_lobby(room, {.tick = 600}, {.players = 4, .draining = true}),
            (LobbyDecision{kWait, 0}));
}

TEST(Lobby, ClosesWhenItHasBeenEmptyForItsPatienceWhichIsAMinuteAtMostAfterARound) {
  const RoomSpec room = room_on({.patience = 10'000});
  EXPECT_EQ(decide_in_lobby(room, {}, {.empty_for = 10'000}).action, kWait);
  EXPECT_EQ(decide_in_lobby(room, {}, {.empty_for = 10'001}).action, kCloseAsEmpty);
  EXPECT_EQ(decide_in_lobby(room, {.started = true}, {.empty_for = 3600}).action, kWait);
  EXPECT_EQ(decide_in_lobby(room, {.started = true}, {.empty_for = 3601}).action, kCloseAsEmpty);
}

}  // namespace
}  // namespace kerf::host
