// What lets every worker read the socket: the table of routes, and the ring that they all deliver into.
#include <thread>

#include <gtest/gtest.h>

#include "server/base/mpsc_ring.hpp"
#include "server/host/route_table.hpp"

namespace kerf::host {
namespace {

TEST(RouteTable, FindsNearlyAllOfTheAddressesThatItIsMadeForAndNeverAWrongOne) {
  constexpr std::uint16_t kAddresses = 2000;
  RouteTable routes{kAddresses};
  for (std::uint16_t port = 1; port <= kAddresses; ++port)
    routes.add(Address::loopback(port), {nullptr, ConnectionId{port}});
  for (std::uint16_t port = 2; port <= kAddresses; port += 2) routes.remove(Address::loopback(port));
  int found = 0;
  for (std::uint16_t port = 1; port <= 2 * kAddresses; ++port) {
    const std::optional<ConnectionHandle> handle = routes.find(Address::loopback(port));
    if (!handle) continue;
    ++found;
    EXPECT_EQ(raw(handle->id), port);
    EXPECT_EQ(port % 2, 1);
  }
  EXPECT_GT(found, kAddresses / 2 - 25);
}

TEST(MpscRing, KeepsEachThreadsItemsInOrderAndLosesNone) {
  constexpr int kItems = 5000;
  MpscRing<std::pair<std::size_t, int>> ring{64};
  std::array<int, 3> next{};
  std::vector<std::jthread> producers;
  producers.reserve(next.size());
  for (std::size_t producer = 0; producer < next.size(); ++producer) {
    producers.emplace_back([&ring, producer] {
      for (int item = 0; item < kItems; ++item) {
        while (!ring.put([&](auto& slot) { slot = {producer, item}; })) std::this_thread::yield();
      }
    });
  }
  while (std::ranges::min(next) < kItems) {
    ring.take_all([&](const auto& slot) { EXPECT_EQ(slot.second, next.at(slot.first)++); });
    std::this_thread::yield();
  }
}

}  // namespace
}  // namespace kerf::host
