// The directory, on shards that only take down their orders.
#include "server/host/front/directory.hpp"

#include "tests/host/expectations.hpp"

namespace kerf::test {
namespace {

struct IdleShard final : ShardPort {
  void post(ShardOrder order) override { orders.push_back(std::move(order)); }
  bool deliver(ConnectionId, std::span<std::uint8_t>, Instant) override { return true; }
  [[nodiscard]] Duration stalled_for(Instant) const override { return stall; }
  [[nodiscard]] const HostStats& stats() const override { return counters; }

  std::vector<ShardOrder> orders;
  Duration stall{};
  HostStats counters;
};

TEST(Directory, SendsNoRoomOrPlayerToAStalledWorker) {
  std::array<IdleShard, 2> shards;
  Directory directory{{shards.data(), &shards[1]}, {}, netcode::seeded_random(1)};
  const Instant now{1h};
  const auto join = [&] {
    directory.quick_join(test_arenas().find("plank"), {.name = "a"}, now, [](const auto&, Instant) {});
  };
  join();
  ASSERT_EQ(std::exchange(shards[0].orders, {}).size(), 2U);  // The room, and a seat in it.
  EXPECT_FALSE(directory.has_stalled_worker(now));

  shards[0].stall = WorkerState::kStalledAfter;
  for (int i = 0; i < 10; ++i) join();
  EXPECT_TRUE(shards[0].orders.empty());
  EXPECT_EQ(shards[1].orders.size(), 4U + 10);
  EXPECT_TRUE(directory.has_stalled_worker(now));
}

TEST(Directory, ForgetsAClosedRoomsIdAfterAnHourOnAQuietServer) {
  World world;
  open_for(world, "cup", "plank", {});
  world.ask("cup", request::Close{});
  world.run_for(1s);
  const auto open_at = [&](Duration later) {
    return world.front().open_managed("cup", "toss", {}, world.now() + later);
  };
  EXPECT_EQ(std::get<Refusal>(open_at(59min)).error, "id_taken");
  EXPECT_TRUE(std::get<Front::Opened>(open_at(60min)).is_new);
}

TEST(Directory, TakesNewRoomsAtOnceAfterARestartWithManyIdleLobbies) {
  World world;
  for (int i = 0; i < 100; ++i) {
    open_for(world, "idle-" + std::to_string(i), "toss", {.start = StartRule::kOnCommand});
    if (i % 50 == 49) world.run_for(11s);
  }
  world.stop_server();
  world.start_server();
  ASSERT_EQ(world.front().directory().counts().rooms, 100U);
  EXPECT_EQ(error_of(world.join({"a", "plank"})), "");
}

}  // namespace
}  // namespace kerf::test
