// Plays each built-in arena with scripted players, and holds it to what docs/arenas.md says of it.
#include <algorithm>
#include <iostream>
#include <map>
#include <numbers>
#include <random>

#include <gtest/gtest.h>

#include "server/arenas/catalog.hpp"
#include "server/game/match.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/parts.hpp"
#include "server/geometry/shape.hpp"

namespace kerf {
namespace {

struct PlayFigures {
  double bodies = 0;  // These three are means over the ticks that count.
  double moving = 0;
  double in_view = 0;
  double cuts_a_second = 0;
  double bare_share = 0;  // Of the ticks that count: those with nothing in view.
  std::size_t blasts = 0;
  std::size_t spawns = 0;
  std::int32_t least_score = 0;
};

/// Each player draws straight strokes at an even pace, each across the middle of a random fragment in view.
class ScriptedPlay {
 public:
  ScriptedPlay(const std::string& arena, std::uint32_t players, Tick strokes_a_second = 2)
      : match_{ArenaCatalog{}.find(arena), kSeed},
        players_{players},
        stroke_ticks_{kTicksPerSecond / strokes_a_second} {}

  /// Ticks before `skip_seconds` do not count.
  PlayFigures play(Tick seconds, Tick skip_seconds = 0) {
    Inputs joins;
    for (std::uint32_t id = 1; id <= players_; ++id) joins.joins.push_back({PlayerId{id}});
    match_.step(joins);
    PlayFigures figures;
    const double share = 1.0 / ((seconds - skip_seconds) * kTicksPerSecond);
    while (match_.tick() < seconds * kTicksPerSecond) {
      const Changes& changes = match_.step(strokes()).changes;
      figures.blasts += std::ranges::count(changes.gone, GoneReason::kExploded, &Gone::reason);
      figures.spawns += std::ranges::count(changes.born, PlayerId::kNone, &Birth::cut_by);
      if (match_.tick() < skip_seconds * kTicksPerSecond) continue;
      const std::size_t in_view = visible().size();
      figures.bodies += share * static_cast<double>(match_.fragments().size());
      figures.moving += share * static_cast<double>(std::ranges::count_if(match_.fragments(), is_moving));
      figures.in_view += share * static_cast<double>(in_view);
      figures.bare_share += in_view == 0 ? share : 0;
    }
    figures.cuts_a_second = static_cast<double>(match_.cuts()) / seconds;
    figures.least_score = std::ranges::min(match_.scores(), {}, &Score::points).points;
    EXPECT_TRUE(match_.ledger().balances());
    std::cout << match_.arena().name << ", seed " << kSeed << ", " << players_
              << " playing: " << figures.bodies << " bodies, " << figures.moving << " moving, "
              << figures.in_view << " in view, " << figures.cuts_a_second << " cuts a second, "
              << figures.spawns << " spawns\n";
    return figures;
  }

 private:
  static constexpr unsigned kSeed = 3;

  static bool is_moving(const FragmentState& state) { return !state.pose.asleep && !state.info->anchored; }

  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(random_()) / std::mt19937::max();
  }

  [[nodiscard]] std::vector<const FragmentState*> visible() const {
    const Vec2 size = match_.arena().size;
    std::vector<const FragmentState*> states;
    for (const FragmentState& state : match_.fragments()) {
      const Vec2 at = from_wire(state.pose).position;
      if (!state.info->bomb && std::abs(at.x) < size.x / 2 && at.y > 0 && at.y < size.y)
        states.push_back(&state);
    }
    return states;
  }

  Inputs strokes() {
    Inputs inputs;
    for (std::uint32_t id = 1; id <= players_; ++id) {
      if (match_.tick() % stroke_ticks_ != id * 3) continue;
      const auto targets = visible();
      if (targets.empty()) continue;
      const FragmentState& target = *targets[random_() % targets.size()];
      const auto bounds = bounds_of(*target.info->shape);
      const double radius = length(to_metres(bounds.high) - to_metres(bounds.low)) / 2;
      const double angle = between(0, std::numbers::pi);
      const Vec2 half = Vec2{std::cos(angle), std::sin(angle)} * (radius + 0.2);
      const Vec2 middle =
          from_wire(target.pose).position + Vec2{between(-1, 1), between(-1, 1)} * (radius / 5);
      inputs.strokes.push_back({.player = PlayerId{id},
                                .moment = Moment::of(match_.tick()),
                                .points = {*to_grid(middle - half), *to_grid(middle + half)}});
    }
    return inputs;
  }

  Match match_;
  std::uint32_t players_;
  Tick stroke_ticks_;
  std::mt19937 random_{kSeed};
};

// tests/python/test_games.py plays the scripted arenas.
TEST(BuiltinArenas, SeatEightStartInTwoSecondsAndHaveCheapShapes) {
  const ArenaCatalog catalog;
  for (const char* name : {"frenzy", "pile", "quarry", "sandbox"}) {
    const auto arena = catalog.find(name);
    EXPECT_EQ(std::tuple(arena->min_players, arena->max_players), std::tuple(1U, 8U)) << arena->name;
    EXPECT_EQ(arena->lobby_seconds + arena->countdown_seconds, 2) << arena->name;
    for (const ArenaShape& shape : arena->shapes) {
      EXPECT_LE(vertex_count(*shape.shape), shape.circle > 0 ? 32U : 24U) << shape.name;
      EXPECT_LE(convex_parts(*shape.shape).parts.size(), arena->name == "pile" ? 2U : 9U) << shape.name;
    }
  }
}

TEST(BuiltinArenas, FrenzyHasAboutThirtyBodiesWhenFull) {
  const auto arena = ArenaCatalog{}.find("frenzy");
  ASSERT_EQ(std::tuple(arena->seconds, arena->swipes), std::tuple(90, true));
  const PlayFigures figures = ScriptedPlay{"frenzy", 8}.play(90);
  EXPECT_NEAR(figures.bodies, 30, 5);
  EXPECT_GT(figures.blasts, 0U);
  EXPECT_GT(figures.least_score, 0);
}

TEST(BuiltinArenas, FrenzyKeepsOnePlayerBusy) {
  const PlayFigures figures = ScriptedPlay{"frenzy", 1}.play(90, 2);
  EXPECT_GT(figures.in_view, 5);
  EXPECT_LT(figures.bare_share, 0.01);
}

TEST(BuiltinArenas, PileKeepsMostOfItsTwoHundredFragmentsMoving) {
  const PlayFigures figures = ScriptedPlay{"pile", 8}.play(18, 12);
  EXPECT_NEAR(figures.bodies, 200, 1);
  EXPECT_GE(figures.moving, 150);
  EXPECT_NEAR(static_cast<double>(figures.spawns), 4 * 18, 2);
}

TEST(BuiltinArenas, QuarryLastsEightPlayersTheirRoundAndPaysThemAll) {
  const PlayFigures figures = ScriptedPlay{"quarry", 8}.play(60);
  EXPECT_GT(figures.cuts_a_second, 12);
  EXPECT_GT(figures.spawns, 0U);  // New slabs.
  EXPECT_GT(figures.least_score, 0);
}

TEST(BuiltinArenas, SandboxStandsStillUntilItIsCut) {
  Match match{ArenaCatalog{}.find("sandbox"), 1};
  std::map<FragmentId, Vec2> placed;
  for (const FragmentState& state : match.fragments())
    placed[state.info->id] = from_wire(state.pose).position;
  while (match.tick() < 5 * kTicksPerSecond) match.step({});
  ASSERT_EQ(match.fragments().size(), match.arena().places.size());
  for (const FragmentState& state : match.fragments()) {
    SCOPED_TRACE(match.arena().shapes[raw(state.info->model)].name);
    EXPECT_LT(length(from_wire(state.pose).position - placed.at(state.info->id)), 0.3);
    EXPECT_TRUE(state.pose.asleep || state.info->anchored);
  }
  EXPECT_GT(ScriptedPlay("sandbox", 8).play(4).cuts_a_second, 12);
}

}  // namespace
}  // namespace kerf
