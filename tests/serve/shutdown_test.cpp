#include "server/serve/shutdown.hpp"

#include <gmock/gmock.h>

namespace kerf {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using enum Shutdown::Action;

constexpr Instant kSignalledAt{1h};

TEST(Shutdown, DoesNothingUntilItIsAsked) {
  Shutdown shutdown{{}};
  EXPECT_THAT(shutdown.step({.drained = true}, kSignalledAt), IsEmpty());
  EXPECT_FALSE(shutdown.under_way());
}

TEST(Shutdown, GivesRoundsTheDrainTimeAndNoMore) {
  Shutdown shutdown{{.drain_time = 20s}};
  shutdown.terminate(kSignalledAt);
  EXPECT_THAT(shutdown.step({}, kSignalledAt), ElementsAre(kDrainRooms));
  shutdown.drain(kSignalledAt + 10s);  // Asking again does not put the end off.
  for (int i = 0; i < 2; ++i) EXPECT_THAT(shutdown.step({}, kSignalledAt + 20s - 1ms), IsEmpty());
  EXPECT_THAT(shutdown.step({}, kSignalledAt + 20s), IsEmpty());
  EXPECT_THAT(shutdown.step({}, kSignalledAt + 20s), ElementsAre(kStopRooms));
}

TEST(Shutdown, StopsAtTheSecondSigtermButNotAtTheFirstAfterAnAdminsDrain) {
  Shutdown shutdown{{.drain_time = 20s}};
  shutdown.drain(kSignalledAt);
  shutdown.terminate(kSignalledAt);
  EXPECT_THAT(shutdown.step({}, kSignalledAt), ElementsAre(kDrainRooms));
  shutdown.terminate(kSignalledAt);
  shutdown.stop();
  EXPECT_THAT(shutdown.step({}, kSignalledAt), ElementsAre(kStopRooms));
}

TEST(Shutdown, LetsARetiredServerTakeItsTimeUntilASigtermComes) {
  Shutdown shutdown{{.drain_time = 20s, .disk_is_lost = true}};
  shutdown.retire();
  // These facts date from before the rooms were retired.
  EXPECT_THAT(shutdown.step({.drained = true}, kSignalledAt), ElementsAre(kRetireRooms));
  EXPECT_THAT(shutdown.step({}, kSignalledAt + 24h), IsEmpty());
  shutdown.terminate(kSignalledAt + 24h);
  EXPECT_THAT(shutdown.step({}, kSignalledAt + 24h), ElementsAre(kDrainRooms));
  EXPECT_THAT(shutdown.step({}, kSignalledAt + 24h + 20s), ElementsAre(kCloseRooms));
}

TEST(Shutdown, WaitsForClosedRoomsAndTheirResultsUpToTheCollectTime) {
  for (const bool collected : {true, false}) {
    Shutdown shutdown{{.collect_time = 8s, .disk_is_lost = true}};
    shutdown.drain(kSignalledAt);
    EXPECT_THAT(shutdown.step({}, kSignalledAt), ElementsAre(kDrainRooms));
    EXPECT_THAT(shutdown.step({}, kSignalledAt), ElementsAre(kCloseRooms));
    EXPECT_THAT(shutdown.step({.has_rooms = true}, kSignalledAt), IsEmpty());
    EXPECT_THAT(shutdown.step({.results_uncollected = true}, kSignalledAt), ElementsAre(kAwaitCollection));
    EXPECT_THAT(shutdown.step({.results_uncollected = true}, kSignalledAt + 7s), IsEmpty());
    EXPECT_THAT(shutdown.step({.results_uncollected = !collected}, kSignalledAt + (collected ? 7s : 8s)),
                ElementsAre(kStopRooms));
  }
}

TEST(Shutdown, ExitsOnlyAfterTheRoomsTheSocketsAndTheOrchestrator) {
  Shutdown shutdown{{}};
  shutdown.stop();
  EXPECT_THAT(shutdown.step({}, kSignalledAt), ElementsAre(kStopRooms));
  const Instant stopped_at = kSignalledAt + 1min;
  EXPECT_THAT(shutdown.step({}, stopped_at), IsEmpty());
  EXPECT_THAT(shutdown.step({.rooms_stopped = true}, stopped_at), ElementsAre(kLeaveOrchestrator));
  EXPECT_THAT(shutdown.step({.has_sockets = true}, stopped_at + Shutdown::kGoodbyeTime - 1ms), IsEmpty());
  EXPECT_THAT(shutdown.step({.owes_orchestrator = true}, stopped_at + Shutdown::kGoodbyeTime), IsEmpty());
  EXPECT_THAT(shutdown.step({.has_sockets = true}, stopped_at + Shutdown::kGoodbyeTime), ElementsAre(kExit));
  EXPECT_FALSE(shutdown.under_way());
}

}  // namespace
}  // namespace kerf
