#include <random>

#include <gtest/gtest.h>

#include "server/agones/endpoint.hpp"
#include "tests/agones/pod.hpp"

namespace kerf::agones {
namespace {

using State = GameServer::State;
using Kind = Call::Kind;

std::string endpoint_text(const GameServer& server) {
  const std::optional<Endpoint> endpoint = endpoint_of(server);
  return endpoint ? endpoint->host + ' ' + std::to_string(endpoint->port) : "none";
}

void open_rooms(Pod& pod, int rooms) {
  pod.run_for(3s);
  for (int i = 0; i < rooms; ++i) {
    pod.allocate();
    pod.want_room();
  }
  pod.run_for(5s);
}

std::function<CallResult(const Call&)> once(Kind kind, CallResult call_result) {
  return [kind, call_result](const Call& call) mutable {
    return call.kind == kind ? std::exchange(call_result, CallResult::kAnswered) : CallResult::kAnswered;
  };
}

TEST(Endpoint, IsAnIpAddressWhereTheNodeListsOne) {
  GameServer server{.address = "node.example", .ports = {{"game", 7412}}};
  server.addresses = {{"PodIP", "10.1.0.4"}, {"InternalIP", "10.0.0.2"}};
  EXPECT_EQ(endpoint_text(server), "node.example 7412");
  server.addresses.push_back({"InternalDNS", "node.example"});
  EXPECT_EQ(endpoint_text(server), "10.0.0.2 7412");
  server.addresses = {{"InternalIP", "10.0.0.2"}, {"ExternalIP", "2001:db8::7"}};
  EXPECT_EQ(endpoint_text(server), "2001:db8::7 7412");
  server.addresses.push_back({"ExternalIP", "203.0.113.7"});
  EXPECT_EQ(endpoint_text(server), "203.0.113.7 7412");
  server.address = "";
  EXPECT_EQ(endpoint_text(server), "none");
}

TEST(Endpoint, PrefersTheGamesUdpPort) {
  GameServer server{.address = "203.0.113.7"};
  EXPECT_EQ(endpoint_text(server), "none");
  std::uint16_t number = 0;
  for (const char* name : {"other-tcp", "default", "other-udp", "game", "game-udp"}) {
    server.ports.push_back({name, ++number});
    EXPECT_EQ(endpoint_text(server), "203.0.113.7 " + std::to_string(number));
  }
}

TEST(Lifecycle, IsReadyOnlyOnceItHasAnAddress) {
  Pod pod;
  pod.cluster.address = "";
  pod.run_for(20s);
  EXPECT_EQ(pod.calls[Kind::kReady], 0);
  EXPECT_EQ(pod.calls[Kind::kHealth], 10);
  pod.cluster.address = "node.example";
  pod.call_result = once(Kind::kLookUp, CallResult::kRefused);
  pod.run_for(20s);
  EXPECT_EQ(pod.lifecycle.public_address(), Address::parse("198.51.100.9:7412"));
  EXPECT_EQ(pod.calls[Kind::kLookUp], 2);
  EXPECT_EQ(pod.calls[Kind::kReady], 1);
  EXPECT_FALSE(pod.lifecycle.rooms_may_open());
}

TEST(Lifecycle, KeepsTheOperatorsAddress) {
  Pod pod{{.public_address = Address::parse("192.0.2.1:4000"), .max_rooms = 5}};
  pod.run_for(5s);
  EXPECT_EQ(pod.lifecycle.public_address(), Address::parse("192.0.2.1:4000"));
  EXPECT_EQ(pod.cluster.state, State::kReady);
  EXPECT_EQ(pod.cluster.rooms->capacity, 5);
}

TEST(Lifecycle, ReportsHealthOnlyWhileTheWorkersTickHoweverSlowTheOtherCalls) {
  Pod pod;
  pod.answer_time = 1h;
  pod.run_for(10s);
  pod.activity.ticking = false;
  pod.run_for(10s);
  EXPECT_EQ(pod.calls[Kind::kHealth], 5);
}

TEST(Lifecycle, AsksAgainForWhatARestartedSidecarForgot) {
  Pod pod;
  pod.run_for(500ms);
  pod.restart_sidecar();
  pod.run_for(6s);
  EXPECT_EQ(pod.cluster.state, State::kReady);
  EXPECT_EQ(pod.calls[Kind::kReady], 2);
}

TEST(Lifecycle, AllocatesItselfBeforeARoomAndIsReadyAgainWhenIdle) {
  Pod pod;
  pod.run_for(3s);
  pod.want_room();
  pod.run_for(100s);
  EXPECT_EQ(pod.activity.rooms, 1U);
  EXPECT_EQ(pod.opened_unprotected, 0);
  EXPECT_EQ(pod.calls[Kind::kAllocate], 1);
  EXPECT_EQ(pod.rooms(), 1);
  pod.activity.rooms = 0;
  pod.run_for(3s);
  EXPECT_EQ(pod.cluster.state, State::kReady);
  EXPECT_EQ(pod.rooms(), 0);
}

TEST(Lifecycle, OpensNoRoomWhenADeletionWinsTheRace) {
  Pod pod;
  pod.run_for(3s);
  pod.want_room();
  pod.run_for(500ms);
  ASSERT_EQ(pod.calls[Kind::kAllocate], 1);
  pod.cluster.state = State::kEnding;
  pod.run_for(10s);
  EXPECT_EQ(pod.activity.rooms, 0U);
  EXPECT_TRUE(pod.lifecycle.is_ending());
}

TEST(Lifecycle, IgnoresAllocatedWhileItsOwnReadyIsInFlight) {
  for (const Duration answer_time : {0s, 4s}) {
    Pod pod;
    open_rooms(pod, 1);
    pod.run_for(60s);
    pod.answer_time = answer_time;
    pod.queue_time = answer_time * 3 + 1s;
    pod.activity.rooms = 0;
    for (int i = 0; i < 1000 && pod.calls[Kind::kReady] < 2; ++i) pod.run_for(50ms);
    pod.allocate();
    pod.want_room();
    pod.run_for(90s);
    EXPECT_EQ(pod.activity.rooms, 1U);
    EXPECT_EQ(pod.opened_unprotected, 0);
    EXPECT_EQ(pod.cluster.state, State::kAllocated);
  }
}

TEST(Lifecycle, StaysAllocatedForUncollectedResultsButNotForEver) {
  for (const bool collected : {true, false}) {
    Pod pod;
    open_rooms(pod, 1);
    pod.activity.rooms = 0;
    pod.activity.results_uncollected = true;
    pod.run_for(50s);
    EXPECT_EQ(pod.cluster.state, State::kAllocated);
    pod.activity.results_uncollected = !collected;
    pod.run_for(collected ? 2s : 12s);
    EXPECT_EQ(pod.cluster.state, State::kReady);
  }
}

TEST(Lifecycle, NeverOffersADrainingServerAgain) {
  Pod pod;
  open_rooms(pod, 1);
  pod.activity = {.rooms_opened = 1, .draining = true};
  pod.run_for(100s);
  EXPECT_EQ(pod.cluster.state, State::kAllocated);
  EXPECT_EQ(pod.cluster.rooms, (Counter{0, 0}));
}

TEST(Lifecycle, LeavesOnceAgonesConfirmsOrAfterATimeout) {
  for (const bool sidecar_is_up : {true, false}) {
    Pod pod;
    pod.run_for(3s);
    pod.call_result = once(Kind::kShutdown, CallResult::kRefused);
    if (!sidecar_is_up) pod.call_result = [](const Call&) { return CallResult::kRefused; };
    pod.lifecycle.leave(pod.now);
    pod.run_for(500ms);
    EXPECT_FALSE(pod.lifecycle.has_left(pod.now));
    pod.run_for(1500ms);
    EXPECT_EQ(pod.lifecycle.has_left(pod.now), sidecar_is_up);
    pod.run_for(1s);
    EXPECT_TRUE(pod.lifecycle.has_left(pod.now));
  }
}

TEST(Counters, AreLeftAloneIfTheFleetDeclaresNone) {
  Pod pod;
  pod.cluster.rooms = pod.cluster.players = std::nullopt;
  pod.activity.players = 3;
  pod.want_room();
  pod.run_for(10s);
  EXPECT_EQ(pod.activity.rooms, 1U);
  EXPECT_EQ(pod.calls[Kind::kReadWithRooms] + pod.calls[Kind::kAddRooms] + pod.calls[Kind::kSetPlayers], 0);
  EXPECT_NE(pod.log.find("no counter \"rooms\""), std::string::npos);
}

TEST(Counters, CountAnAllocatedRoomOnceWhicheverIsSeenFirst) {
  Pod pod;
  open_rooms(pod, 2);
  pod.allocate();
  pod.want_room();  // It opens at once, before the next reading.
  pod.run_for(5s);
  pod.allocate();
  pod.run_for(20s);
  pod.want_room();
  pod.run_for(100s);
  EXPECT_EQ(pod.rooms(), 4);
  EXPECT_EQ(pod.calls[Kind::kAddRooms] + pod.calls[Kind::kAllocate], 0);
}

TEST(Counters, GiveBackAnAllocationThatIsNeverEntered) {
  Pod pod;
  pod.run_for(3s);
  pod.allocate();
  pod.run_for(29s);
  EXPECT_EQ(pod.rooms(), 1);
  EXPECT_EQ(pod.cluster.state, State::kAllocated);
  pod.run_for(4s);
  EXPECT_EQ(pod.rooms(), 0);
  EXPECT_EQ(pod.cluster.state, State::kReady);
}

TEST(Counters, KeepAnAllocationThatCrossesARoomsEnd) {
  Pod pod;
  open_rooms(pod, 3);
  pod.call_result = [&](const Call& call) {
    if (call.kind == Kind::kAddRooms && pod.calls[Kind::kAddRooms] == 1) pod.allocate();
    return CallResult::kAnswered;
  };
  --pod.activity.rooms;
  pod.run_for(20s);
  EXPECT_EQ(pod.rooms(), 3);
  EXPECT_EQ(pod.calls[Kind::kAddRooms], 1);
}

TEST(Counters, ApplyAWriteOnceEvenIfItOrItsAnswerIsLost) {
  for (const CallResult call_result :
       {CallResult::kAnswered, CallResult::kAnswerLost, CallResult::kRefused}) {
    for (const int variant : {0, 1, 2, 3}) {
      const bool adds = variant % 2 == 0;
      Pod pod;
      pod.counter_shows_queue = variant < 2;
      open_rooms(pod, 3);
      pod.call_result = once(Kind::kAddRooms, call_result);
      if (adds) pod.want_room();
      if (!adds) --pod.activity.rooms;
      pod.run_for(8s);
      EXPECT_EQ(pod.rooms(), adds ? 4 : 2) << variant;
      EXPECT_EQ(pod.calls[Kind::kAddRooms], call_result == CallResult::kRefused ? 2 : 1) << variant;
    }
  }
}

TEST(Counters, StayWithinTheirCapacities) {
  Pod pod;
  pod.call_result = [&](const Call& call) {
    EXPECT_LE(call.amount, call.kind == Kind::kSetPlayers ? 100 : 10);
    return CallResult::kAnswered;
  };
  for (int i = 0; i < 12; ++i) pod.want_room();
  pod.activity.players = 101;
  pod.run_for(20s);
  EXPECT_EQ(pod.cluster.players->count, 100);
  pod.activity.rooms = 11;
  pod.activity.players = 7;
  pod.run_for(5s);
  EXPECT_EQ(pod.rooms(), 10);
  EXPECT_EQ(pod.cluster.players->count, 7);
}

TEST(Counters, ShowNoFreeRoomWhileTheServerIsFull) {
  Pod pod;
  open_rooms(pod, 3);
  pod.activity.full = true;
  pod.run_for(3s);
  EXPECT_EQ(pod.cluster.rooms, (Counter{3, 3}));
  pod.activity.full = false;
  pod.run_for(3s);
  EXPECT_EQ(pod.cluster.rooms, (Counter{3, 10}));
}

TEST(Counters, ConvergeAfterAnySequenceOfFailures) {
  for (unsigned seed = 1; seed <= 100; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random{seed};
    Pod pod;
    pod.cluster.rooms->capacity = 200;
    pod.counter_shows_queue = seed % 2 == 0;
    open_rooms(pod, 1);
    pod.call_result = [&](const Call&) {
      return random() % 3 == 0 ? static_cast<CallResult>(random() % 3) : CallResult::kAnswered;
    };
    for (int event = 0; event < 100; ++event) {
      const auto choice = random() % 8;
      if (choice < 2 && pod.rooms() < pod.cluster.rooms->capacity) pod.allocate();
      if (choice == 1 || choice == 2) pod.want_room();
      if ((choice == 3 || choice == 4) && pod.activity.rooms > 1) --pod.activity.rooms;
      if (choice == 5) pod.restart_sidecar();
      if (choice == 6) pod.answer_time = 1ms * (random() % 3000);
      pod.activity.full = choice == 7;
      pod.run_for(1ms * (random() % 1500));
    }
    pod.call_result = [](const Call&) { return CallResult::kAnswered; };
    pod.activity.full = false;
    pod.answer_time = 0s;
    pod.run_for(45s);
    EXPECT_EQ(pod.cluster.rooms, (Counter{static_cast<std::int64_t>(pod.activity.rooms), 200}));
    EXPECT_EQ(pod.cluster.state, State::kAllocated);
    EXPECT_EQ(pod.opened_unprotected, 0);
  }
}

}  // namespace
}  // namespace kerf::agones
