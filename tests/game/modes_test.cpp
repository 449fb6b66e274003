// The built-in modes, the example one, and what the Game offers any mode.
#include <gmock/gmock.h>

#include "server/game/mode.hpp"
#include "server/game/mode_registry.hpp"
#include "teams_mode.hpp"
#include "tests/game/scenes.hpp"

namespace kerf::scenes {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const TickReport& send(Match& match, std::uint32_t player, Bytes data) {
  return match.step({.messages = {{PlayerId{player}, std::move(data)}}});
}

Bytes state_of(const Match& match) { return {match.mode_state().begin(), match.mode_state().end()}; }

/// Squares of 2 m at x = 0, 4, 8 and so on, and y = 50.
Arena row_of_squares(std::string mode, int count) {
  Arena arena = empty_space(std::move(mode));
  for (int i = 0; i < count; ++i) place(arena, {box(2, 2)}, {4.0 * i, 50});
  return arena;
}

std::int32_t halve(Match& match, int square, std::uint32_t player, double off_middle = 0) {
  const double x = 4.0 * square + off_middle;
  return slash(match, {{x, 48}, {x, 52}}, player).strokes.at(0).points;
}

TEST(Sandbox, ResetsOnceMoreThanHalfHaveVoted) {
  Match match = joined(row_of_squares("sandbox", 1), 4);
  EXPECT_EQ(halve(match, 0, 1), 0);
  EXPECT_EQ(send(match, 1, {1}).changes.mode_state, (Bytes{1, 3}));
  EXPECT_FALSE(send(match, 1, {1}).changes.mode_state);
  for (const Bytes& nonsense : {Bytes{}, Bytes{2}, Bytes{1, 1}}) send(match, 2, nonsense);
  send(match, 9, {1});
  send(match, 3, {1});
  send(match, 3, {0});
  send(match, 2, {1});
  EXPECT_EQ(state_of(match), (Bytes{2, 3}));
  EXPECT_EQ(match.fragments().size(), 2U);

  EXPECT_THAT(match.step({.leaves = {PlayerId{4}}}).changes.left, ElementsAre(PlayerId{4}));
  EXPECT_EQ(state_of(match), (Bytes{0, 2}));
  EXPECT_EQ(match.fragments().size(), 1U);
  EXPECT_TRUE(match.ledger().balances());
  EXPECT_EQ(match.ranking().at(0).rank, 0);
}

TEST(Sandbox, HoldsAVoteBackUntilThePauseIsOver) {
  Match match = joined(row_of_squares("sandbox", 1), 1);
  EXPECT_EQ(send(match, 1, {1}).changes.born.size(), 1U);
  EXPECT_EQ(send(match, 1, {1}).changes.born.size(), 0U);
  match = Match::restore(checked(match.arena()), match.save());
  run(match, 2 * kTicksPerSecond - 2);
  EXPECT_EQ(match.step({}).changes.born.size(), 1U);
}

TEST(Frenzy, PaysForCutsEvenHalvesAndCombos) {
  Arena arena = row_of_squares("frenzy", 6);
  arena.rules = {{"max_combo", 3}};
  Match match = joined(arena);
  EXPECT_EQ(halve(match, 0, 1, 0.11), 10);
  EXPECT_EQ(halve(match, 1, 1, 0.09), 20);
  const TickReport& report = slash(match, {{6, 50.5}, {22, 50.5}}, 2);
  EXPECT_EQ(report.strokes[0].points, 10 + 15 + 20 + 20);
  EXPECT_EQ(report.changes.awards.at(1).label, "combo");
  EXPECT_THAT(report.changes.scores, ElementsAre(Score{PlayerId{2}, {}, 65}));
}

TEST(Frenzy, PaysLessForAFragmentUnderTheFullArea) {
  for (const auto& [full_area, points] : {std::pair{4.0, 20}, {5.0, 16}, {16.0, 5}, {200.0, 0}}) {
    Arena arena = row_of_squares("frenzy", 1);
    arena.rules = {{"full_area", full_area}};
    Match match = joined(arena);
    const TickReport& report = slash(match, {{0, 48}, {0, 52}});
    EXPECT_EQ(report.strokes.at(0).outcome, StrokeOutcome::kCut);
    EXPECT_EQ(report.strokes.at(0).points, points) << full_area;
    EXPECT_EQ(report.changes.awards.empty(), points == 0);
  }
}

TEST(Frenzy, PaysLessForATiredBladeAndSaysSo) {
  for (const auto& [stamina, points] : {std::pair{8.0, 20}, {16.0 / 3, 5}, {4.0, 0}}) {
    Arena arena = row_of_squares("frenzy", 1);
    arena.limits.blade_stamina = stamina;
    arena.limits.blade_recovery = 1;
    arena.rules = {{"tired_from", 0.5}};
    Match match = joined(arena);
    const TickReport& report = slash(match, {{0, 48}, {0, 52}});
    EXPECT_EQ(report.strokes.at(0).outcome, StrokeOutcome::kCut);
    EXPECT_EQ(report.strokes.at(0).points, points) << stamina;
    EXPECT_EQ(std::ranges::count(report.changes.awards, "tired", &Award::label), points == 5 ? 1 : 0);
  }
}

TEST(Frenzy, ABombCostsPointsAndScattersOnlyWhatItsCircleReaches) {
  Arena arena = row_of_squares("frenzy", 3);
  arena.shapes[0].bomb = Bomb{.radius = 6.5, .speed = 10};
  Match match = joined(arena);
  const TickReport& report = slash(match, {{0, 47}, {0, 49.5}});
  EXPECT_EQ(report.strokes[0].outcome, StrokeOutcome::kCut);
  EXPECT_EQ(report.strokes[0].points, -50);
  EXPECT_THAT(report.changes.gone, ElementsAre(Gone{FragmentId{1}, GoneReason::kExploded}));
  EXPECT_EQ(report.changes.blasts.size(), 1U);
  EXPECT_NEAR(match.fragments()[0].velocity.x, 6.02 * kPoseStepsPerMetre / kTicksPerSecond, 1);
  EXPECT_EQ(match.fragments()[1].velocity.x, 0);  // Its circle starts 6.59 m away.
  EXPECT_DOUBLE_EQ(match.ledger().removed, 4);
}

Arena small_quarry() {
  Arena arena{.mode = "quarry"};
  place(arena, {box(12, 1)}, {0, 7}).anchors = on_grid({{0, 0}});
  arena.zones = {{.outline = on_grid(box(8, 1, {-4, 0.5})), .value = 1},
                 {.outline = on_grid(box(8, 1, {4, 0.5})), .value = 3}};
  return arena;
}

TEST(Quarry, PaysWhoeverFreedAPieceByItsAreaAndItsBin) {
  Match match = joined(small_quarry(), 3);
  slash(match, {{-4, 5}, {-4, 9}}, 1);
  slash(match, {{5, 5}, {5, 9}}, 2);
  EXPECT_EQ(slash(match, {{-5, 5}, {-5, 9}}, 3).strokes[0].cuts, 1);
  EXPECT_EQ(match.scores()[0].points, 0);
  run(match, 120);
  EXPECT_THAT(match.scores(),
              ElementsAre(Score{PlayerId{1}, {}, 200}, Score{PlayerId{2}, {}, 300}, Score{PlayerId{3}}));
  EXPECT_EQ(match.fragments().size(), 1U);
  EXPECT_NEAR(match.ledger().removed, 3, 1e-3);
}

TEST(Quarry, PaysLessForWhatATiredBladeFreedEvenAcrossACutAndARestore) {
  Arena arena = small_quarry();
  arena.limits.blade_stamina = 8;
  arena.limits.blade_recovery = 1;
  arena.rules = {{"tired_from", 0.5}};
  Match match = joined(arena);
  slash(match, {{-4, 4}, {-4, 10}}, 1);
  EXPECT_EQ(slash(match, {{-5, 5}, {-5, 9}}, 2).strokes[0].cuts, 1);
  match = Match::restore(checked(match.arena()), match.save());
  run(match, 120);
  EXPECT_EQ(match.scores()[0].points, 50);
}

TEST(Quarry, BringsANewSlabWhenLittleIsLeftEvenAcrossARestore) {
  Match match = joined(small_quarry());
  slash(match, {{-2, 5}, {-2, 9}});
  run(match, 300);
  slash(match, {{0.9, 5}, {0.9, 9}});
  match = Match::restore(checked(match.arena()), match.save());
  run(match, 3 * kTicksPerSecond - 1);
  EXPECT_NEAR(match.ledger().live, 2.9, 1e-3);
  match.step({});
  EXPECT_DOUBLE_EQ(match.ledger().live, 12);
}

TEST(Ranking, GivesEqualScoresOneRankAndSkipsTheNext) {
  Match match = joined(row_of_squares("frenzy", 3), 4);
  halve(match, 0, 4);
  halve(match, 1, 2);
  halve(match, 2, 1, 0.5);
  EXPECT_THAT(match.ranking(),
              ElementsAre(Standing{PlayerId{2}, {}, 20, 1}, Standing{PlayerId{4}, {}, 20, 1},
                          Standing{PlayerId{1}, {}, 10, 3}, Standing{PlayerId{3}, {}, 0, 4}));
}

TEST(Round, EndsWhenItsSecondsAreUpAndThenTakesNoStroke) {
  Arena arena = row_of_squares("frenzy", 1);
  arena.seconds = 1;
  Match match = joined(arena);
  run(match, 58);
  EXPECT_FALSE(match.finished());
  match.step({});
  EXPECT_TRUE(match.finished());
  EXPECT_EQ(slash(match, {{0, 48}, {0, 52}}).strokes.at(0).outcome, StrokeOutcome::kNotPlaying);
}

/// Red owns the squares 0, 2 and 4, and the players 1 and 3 are red.
Match teams_match(RuleValues rules) {
  if (find_mode("teams") == nullptr) register_mode(teams::teams_mode());
  Arena arena = row_of_squares("teams", 6);
  arena.rules = std::move(rules);
  return joined(arena, 4);
}

TEST(TeamsExample, LetsOnlyTheOtherTeamCutAndRanksByTeam) {
  Match match = teams_match({{"goal", 2}});
  EXPECT_EQ(halve(match, 0, 1), 0);
  EXPECT_EQ(halve(match, 1, 1), 1);
  EXPECT_EQ(halve(match, 0, 2), 1);
  EXPECT_EQ(match.fragments().back().info->tag, 1);
  EXPECT_FALSE(match.finished());
  EXPECT_EQ(halve(match, 2, 2), 1);
  EXPECT_TRUE(match.finished());
  EXPECT_THAT(match.team_scores(), ElementsAre(TeamScore{TeamId{1}, 1}, TeamScore{TeamId{2}, 2}));
  EXPECT_THAT(match.ranking(),
              ElementsAre(Standing{PlayerId{2}, TeamId{2}, 2, 1}, Standing{PlayerId{4}, TeamId{2}, 0, 1},
                          Standing{PlayerId{1}, TeamId{1}, 1, 2}, Standing{PlayerId{3}, TeamId{1}, 0, 2}));
}

TEST(TeamsExample, AChargedShieldGuardsTheTeamAndOutlivesARestore) {
  Match match = teams_match({{"charge_cuts", 2}, {"shield_seconds", 1}});
  halve(match, 1, 1);
  EXPECT_FALSE(send(match, 1, {1}).changes.mode_state);
  EXPECT_EQ(halve(match, 0, 2), 1);
  halve(match, 3, 1);
  match = Match::restore(checked(match.arena()), match.save());
  send(match, 1, {1});
  EXPECT_THAT(unpack_numbers(match.mode_state()), ElementsAre(match.tick() + 60, 0, 1, 0, 2, 1, 3, 0, 4, 0));
  match = Match::restore(checked(match.arena()), match.save());
  run(match, 58);
  EXPECT_EQ(halve(match, 2, 2), 0);
  EXPECT_EQ(halve(match, 2, 2), 1);
}

using Script = std::function<void(Game&)>;

/// Runs a script as the mode's next tick.
class ScriptedMode final : public Mode {
 public:
  static Match start(Arena arena) {
    arena.mode = "scripted";
    if (find_mode(arena.mode) == nullptr) {
      register_mode(
          {.name = arena.mode, .make = [](const RuleValues&) { return std::make_unique<ScriptedMode>(); }});
    }
    return joined(std::move(arena));
  }

  static const TickReport& play(Match& match, Script next) {
    script() = std::move(next);
    return match.step({});
  }

  void on_tick(Game& game) override {
    if (const Script now = std::exchange(script(), nullptr)) now(game);
  }

 private:
  static Script& script() {
    static Script next;
    return next;
  }
};

TEST(Game, SpawnsOnlyWhereTheConvexPartsHaveRoom) {
  Arena arena;
  arena.gravity = {};
  place(arena, {box(6, 6), box(3, 3)}, {0, 4});
  const ModelId small = add_shape(arena, {box(1, 1)});
  Match match = ScriptedMode::start(arena);
  ScriptedMode::play(match, [&](Game& game) {
    const auto fits = [&](Vec2 at) {
      return game.spawn({.shape = small, .at = at, .needs_room = true}) != FragmentId::kNone;
    };
    EXPECT_FALSE(fits({1, 4}));    // It touches the frame from inside.
    EXPECT_FALSE(fits({6, 0.5}));  // It touches the floor.
    EXPECT_TRUE(fits({0.99, 4}));
    EXPECT_FALSE(fits({0.5, 4}));
  });
  EXPECT_EQ(match.fragments().size(), 2U);
}

TEST(Game, FindsWhatTouchesAZoneByItsPartsAndNotItsBounds) {
  Arena arena = empty_space();
  place(arena, {{{0, 0}, {4, 0}, {0, 4}}}, {0, 50});
  Match match = ScriptedMode::start(arena);
  ScriptedMode::play(match, [](Game& game) {
    EXPECT_EQ(game.touching({.outline = on_grid(box(2, 2, {2.99, 53}))}).size(), 1U);
    EXPECT_EQ(game.touching({.outline = on_grid(box(2, 2, {3.01, 53}))}).size(), 0U);
  });
}

TEST(Game, TagsOnlyAtBirthAndReportsAShortLifeInBothLists) {
  Match match = ScriptedMode::start(row_of_squares("", 1));
  const TickReport& report = ScriptedMode::play(match, [](Game& game) {
    EXPECT_FALSE(game.set_tag(FragmentId{1}, 7));
    const FragmentId id = game.spawn({.at = {9, 9}});
    EXPECT_TRUE(game.set_tag(id, 7));
    game.remove(id);
    game.remove(id);
  });
  EXPECT_EQ(report.changes.born.at(0).fragment.tag, 7);
  EXPECT_THAT(report.changes.gone, ElementsAre(Gone{FragmentId{2}, GoneReason::kRemoved}));
}

TEST(Game, KeepsAModesMistakesFromBox2DAndTheWire) {
  Match match = ScriptedMode::start(row_of_squares("", 1));
  const TickReport& report = ScriptedMode::play(match, [](Game& game) {
    const double nan = std::nan("");
    EXPECT_THROW(game.spawn({.shape = ModelId{1}}), std::invalid_argument);
    EXPECT_THROW(game.spawn({.at = {nan, 0}}), std::invalid_argument);
    EXPECT_THROW(game.blast({}, {}, {.radius = nan}), std::invalid_argument);
    EXPECT_THROW(game.publish(Bytes(kMaxModeStateBytes + 1)), std::invalid_argument);
    game.publish(Bytes(kMaxModeStateBytes));
    game.set_velocity(FragmentId{1}, {{nan, 1e300}, nan});
    game.award(PlayerId{1}, std::numeric_limits<std::int32_t>::max(), {nan, nan}, std::string(31, 'a') + "é");
    game.award(PlayerId{1}, 1, {}, "");
  });
  EXPECT_EQ(match.fragments()[0].velocity, (WireVelocity{0, kPoseStepsPerMetre, 0}));
  EXPECT_EQ(report.changes.awards.at(0).label, std::string(31, 'a'));
  EXPECT_EQ(match.scores()[0].points, std::numeric_limits<std::int32_t>::max());
}

TEST(ModeRegistry, SaysWhyItRefusesAMode) {
  const auto refuses = [](const ModeType& type, const char* cause) {
    EXPECT_THAT([&] { register_mode(type); }, ThrowsMessage<std::invalid_argument>(HasSubstr(cause)));
  };
  const auto make = find_mode("sandbox")->make;
  refuses({.name = "frenzy", .make = make}, "already");
  refuses({.name = "Duel", .make = make}, "lower-case");
  refuses({.name = "duel"}, "make");
  refuses({.name = "duel", .rules = {{"lives", 0, {1, 9}}}, .make = make}, "lives is 0");
  EXPECT_THAT([] { std::ignore = fingerprint("duel"); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("sandbox, frenzy, quarry")));
}

}  // namespace
}  // namespace kerf::scenes
