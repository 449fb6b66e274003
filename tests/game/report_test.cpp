// However much a mode does in one tick, clients can read the report of it.
#include <gmock/gmock.h>

#include "server/game/mode_registry.hpp"
#include "server/game/simulation/report_limits.hpp"
#include "tests/game/scenes.hpp"

namespace kerf::scenes {
namespace {

/// In tick 2 it spawns so many shapes and keeps the last ten, with an award for each.
class Flood final : public Mode {
 public:
  explicit Flood(int count) : count_{count} {}

  void on_tick(Game& game) override {
    for (int left = game.tick() == 2 ? count_ : 0; left > 0; --left) {
      const FragmentId id = game.spawn({.at = {2.0 * (left % 10), 20}});
      if (left > 10) game.remove(id);
      game.award(PlayerId{1}, 1, {}, "");
    }
  }

 private:
  int count_;
};

Match flooded_by(int count, SimulationVersion version) {
  if (find_mode("flood") == nullptr) {
    register_mode(
        {.name = "flood", .rules = {{"count", 0, {0, 1e6}, ""}}, .make = [](const RuleValues& rules) {
           return std::make_unique<Flood>(static_cast<int>(rules.at("count")));
         }});
  }
  Arena arena = empty_space("flood");
  arena.rules["count"] = count;
  place(arena, {box(1, 1)}, {0, 50});
  return joined(arena, 1, 1, version);
}

TEST(Report, LeavesOutShortLivedFragmentsOnlyPastItsVersionsLimit) {
  for (const auto& [version, limit] :
       {std::pair{SimulationVersion::k1, 8192}, {SimulationVersion::k2, 1024}}) {
    EXPECT_EQ(std::ssize(flooded_by(limit, version).step({}).changes.born), limit);

    Match match = flooded_by(limit - 1, version);
    const Changes& changes = slash(match, {{0, 48}, {0, 52}}).changes;
    EXPECT_THAT(changes.gone, testing::ElementsAre(Gone{FragmentId{1}, GoneReason::kCut}));
    ASSERT_EQ(changes.born.size(), 12U);
    for (std::size_t i = 0; i < changes.born.size(); ++i) {
      EXPECT_EQ(changes.born[i].fragment.id, match.fragments()[i].info->id);
    }
  }
}

TEST(Report, LeavesOutAwardsPastTheLimitAndStillCountsTheirPoints) {
  Match match = flooded_by(1500, kNewestSimulation);
  const Changes& changes = match.step({}).changes;
  EXPECT_EQ(changes.awards.size(), kMaxReportedPerTick);
  EXPECT_EQ(changes.scores.at(0).points, 1500);
}

}  // namespace
}  // namespace kerf::scenes
