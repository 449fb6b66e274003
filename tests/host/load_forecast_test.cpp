#include "server/host/front/load_forecast.hpp"

#include <algorithm>

#include <gtest/gtest.h>

#include "tests/host/expectations.hpp"

namespace kerf::test {
namespace {

// Full frenzy rooms are asked for at a steady rate, on a worker that measures its load as a Shard does. They
// grow as real ones were seen to: a fifth of their cost in the countdown, half at the first toss, and all of
// it 2.3 s later. Those refused ask again, until 10 s after the last. Gives how many open.
int rooms_admitted(double room_cost, int asked, Duration ramp, const std::vector<RoomProgress>& others = {},
                   double others_cost = 0) {
  constexpr Duration kStep = 10ms;
  constexpr Duration kCountdown = 3s;
  const Arena* frenzy = test_arenas().find("frenzy").get();
  std::vector<RoomProgress> rooms;
  double measured = others_cost;
  double busy = 0;
  int seen = 0;
  for (Duration now = kStep; seen < asked && now < ramp + 10s; now += kStep) {
    busy += others_cost;
    for (RoomProgress& room : rooms) {
      room.age += kStep;
      if (room.age >= kCountdown) room.played = room.age - kCountdown;
      busy += room_cost *
              (room.played ? std::min(1.0, 0.5 + static_cast<double>(*room.played / 1ms) / 4600) : 0.2);
    }
    if (now % 500ms == 0s) measured = (measured + std::exchange(busy, 0) / double{500ms / kStep}) / 2;
    for (; seen < asked && seen * ramp < asked * now; ++seen) {
      std::vector<RoomProgress> all = others;
      all.insert(all.end(), rooms.begin(), rooms.end());
      if (forecast_loads({measured}, all).at(0) > RoomLimits{}.max_load) break;
      rooms.push_back({.arena = frenzy, .has_players = true});
    }
  }
  return static_cast<int>(rooms.size());
}

TEST(LoadForecast, AdmitsAllTheRoomsThatFit) {
  for (const Duration ramp : {10s, 15s, 20s}) EXPECT_EQ(rooms_admitted(0.005, 150, ramp), 150);
  EXPECT_EQ(rooms_admitted(0.002, 350, 30s), 350);
}

TEST(LoadForecast, KeepsARushFromOverloadingASlowMachine) {
  for (const Duration ramp : {1s, 3s, 10s, 20s, 60s}) {
    const double load = 0.008 * rooms_admitted(0.008, 300, ramp);
    EXPECT_LT(load, 1) << ramp / 1s << " s";
    EXPECT_GT(load, 0.7) << ramp / 1s << " s";
  }
}

TEST(LoadForecast, LearnsFromSettledRoomsWhatARushWillCost) {
  const std::vector<RoomProgress> settled(20, {test_arenas().find("frenzy").get(), 0, 60s, true, 57s});
  for (const double cost : {0.003, 0.016})
    EXPECT_NEAR(cost * (20 + rooms_admitted(cost, 400, 400ms, settled, 20 * cost)), 0.8, 0.1) << cost;
}

TEST(LoadForecast, TakesNoComfortFromTheCheapRoomsOfAnotherArena) {
  const std::vector<RoomProgress> cheap(10, {test_arenas().find("sandbox").get(), 0, 60s, true, 57s});
  EXPECT_LT(0.008 * rooms_admitted(0.008, 400, 400ms, cheap, 0.02), 1);
}

TEST(LoadForecast, ChargesARoomToItsOwnWorker) {
  const std::vector<RoomProgress> rooms{{.arena = test_arenas().find("pile").get(), .worker = 1}};
  EXPECT_EQ(forecast_loads({0.25, 0}, rooms), (std::vector{0.25, 0.05}));
}

TEST(LoadForecast, LeavesOutALobbyThatGoesOnWaiting) {
  const std::vector<RoomProgress> rooms{{test_arenas().find("pile").get(), 0, 11s, true}};
  EXPECT_EQ(forecast_loads({0.25}, rooms), std::vector{0.25});
}

// Simulated time measures no load at all, so rooms in play prove to be cheap.
TEST(LoadForecast, FollowsTheRoomsOfADirectory) {
  World world{{.front = {.limits = {.max_load = 0.03}, .seat_key = "a key that is only for tests"}}};
  const auto rush = [&] {
    int opened = 0;
    while (world.front().open_private("frenzy", Address::loopback(), world.now()).index() == 0) ++opened;
    return opened;
  };
  EXPECT_EQ(rush(), 4);
  world.run_for(11s);
  for (int bot = 0; bot < 4 * 8; ++bot) world.add_bot({.arena = "frenzy"}, {}, 0.1);
  world.run_for(8s);
  EXPECT_GE(rush(), 7);
  EXPECT_EQ(error_of(world.join({"late", "pile"})), "server_busy");
}

TEST(LoadForecast, KeepsThePlaceOfRoomsThatAreBetweenRounds) {
  // On simulated time nothing is measured, so this limit is passed only by what is forecast.
  World world{{.front = {.limits = {.max_load = 0.002}, .seat_key = "a key that is only for tests"}}};
  SimBot& bot = world.add_bot({.arena = "frenzy"}, {}, 0);
  const auto is_full = [&] {
    return world.front().open_private("frenzy", Address::loopback(), world.now()).index() != 0;
  };
  for (const Phase phase : {Phase::kResults, Phase::kCountdown}) {
    ASSERT_TRUE(world.run_until([&] { return bot.mirror().round().phase == phase; }, 100s));
    EXPECT_TRUE(is_full());
  }
}

}  // namespace
}  // namespace kerf::test
