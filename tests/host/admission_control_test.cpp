#include "server/host/front/admission_control.hpp"

#include <gtest/gtest.h>

namespace kerf::host {
namespace {

// The worker's number, or the refusal's code.
std::string placed(const std::vector<WorkerState>& workers, const std::vector<RoomProgress>& rooms = {},
                   double shared_load = 0) {
  const AdmissionControl admission{{.max_rooms = 20, .max_load = 0.8}};
  if (const auto refusal = admission.refuse_at_once(rooms.size(), workers, shared_load))
    return refusal->error;
  const Refusable<std::size_t> chosen = admission.choose(workers, rooms);
  return chosen.index() == 0 ? std::to_string(std::get<0>(chosen)) : std::get<Refusal>(chosen).error;
}

TEST(AdmissionControl, TakesTheLeastBusyWorkerUnlessAllAreOverTheLimit) {
  EXPECT_EQ(placed({{0.5}, {0.2}, {0.9}}), "1");
  EXPECT_EQ(placed({{0.81}, {0.8}}), "1");
  EXPECT_EQ(placed({{0.81}, {0.9}}), "server_full");
}

TEST(AdmissionControl, RefusesWhileAThreadThatAllRoomsShareIsOverTheLimit) {
  EXPECT_EQ(placed({{0.1}}, {}, 0.8), "0");
  EXPECT_EQ(placed({{0.1}}, {}, 0.81), "server_busy");
}

TEST(AdmissionControl, CountsWhatNewRoomsWillCostAndStopsAtTheLimitOfRooms) {
  const Arena arena;
  EXPECT_EQ(placed({{0.20}, {0.21}}, std::vector<RoomProgress>(10, {&arena, 0})), "1");
  EXPECT_EQ(placed({{0.79}}, std::vector<RoomProgress>(10, {&arena, 0})), "server_busy");
  EXPECT_EQ(placed({{0}, {0}}, std::vector<RoomProgress>(19, {&arena, 0})), "1");
  EXPECT_EQ(placed({{0}, {0}}, std::vector<RoomProgress>(20, {&arena, 0})), "server_full");
}

TEST(AdmissionControl, AvoidsAWorkerThatMayHaveStalledAndNeverTakesOneThatHas) {
  using namespace std::chrono_literals;
  EXPECT_EQ(placed({{0.1, 999ms}, {0.5}}), "0");
  EXPECT_EQ(placed({{0.1, 1s}, {0.5}}), "1");
  EXPECT_EQ(placed({{0.1, 2999ms}, {0.9}}), "0");
  EXPECT_EQ(placed({{0.1, 3s}, {0.9}}), "server_full");
  EXPECT_EQ(placed({{0.1, 3s}, {0.1, 3s}}), "server_busy");
}

}  // namespace
}  // namespace kerf::host
