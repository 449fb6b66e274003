// A match as a whole: spawners, budgets, determinism, stored forms, and random play.
#include <cstdlib>
#include <future>
#include <iostream>
#include <map>

#include <gmock/gmock.h>

#include "server/arenas/catalog.hpp"
#include "server/game/arena_check.hpp"
#include "server/game/arena_format.hpp"
#include "server/game/arena_views.hpp"
#include "server/game/mode.hpp"
#include "server/game/simulation/budgets.hpp"
#include "tests/game/scenes.hpp"

namespace kerf::scenes {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::shared_ptr<const Arena> built_in(std::string_view name) {
  static const ArenaCatalog kCatalog;
  return kCatalog.find(name);
}

// NOLINTNEXTLINE(concurrency-mt-unsafe): no test changes the environment.
bool is_long_mode() { return std::getenv("KERF_LONG") != nullptr; }

/// The hash of each tick while eight players cut.
std::vector<std::uint64_t> play(Match& match, Tick ticks) {
  Rng rng{5};
  std::vector<std::uint64_t> hashes;
  for (Tick i = 0; i < ticks; ++i) {
    Inputs inputs;
    while (rng.share() < 0.15) {
      const auto player = static_cast<std::uint32_t>(1 + rng.bits() % 8);
      inputs.strokes.push_back(aimed_stroke(match, player, 9, rng));
      inputs.strokes.back().swipe = player % 2 * (1 + match.tick() / 100);
    }
    match.step(inputs);
    hashes.push_back(match.hash());
  }
  return hashes;
}

std::size_t parts_in(const Match& match) {
  std::size_t parts = 0;
  for (const FragmentState& fragment : match.fragments()) parts += match.parts_of(fragment.info->id).size();
  return parts;
}

TEST(Spawners, KeepTheirRateAndWeightsAndWhatFallsOutIsGone) {
  Arena arena{.sides = {.floor = false}};
  arena.spawners = {
      {.rate = 4,
       .rate_per_player = 3,
       .area = {{-6, 1}, {6, 8}},
       .shapes = {{add_shape(arena, {box(0.2, 0.2)}), 3}, {add_shape(arena, {box(0.3, 0.3)}), 1}}}};
  Match match = joined(arena, 2);
  std::array<int, 2> born{};
  std::size_t fell = 0;
  while (!match.finished()) {
    const Changes& changes = match.step({}).changes;
    for (const Birth& birth : changes.born) ++born.at(raw(birth.fragment.model));
    fell += std::ranges::count(changes.gone, GoneReason::kFell, &Gone::reason);
  }
  EXPECT_NEAR(born[0] + born[1], 600, 1);
  EXPECT_NEAR(born[1], 150, 35);
  EXPECT_EQ(fell + match.fragments().size(), born[0] + born[1]);
  EXPECT_LT(match.fragments().size(), 20U);
  EXPECT_TRUE(match.ledger().balances());
}

TEST(Spawners, BringTheIslandsOfASpriteTogether) {
  Arena arena = empty_space();
  place(arena, {box(1, 1, {-2, 0})}, {0, 50}, {{}, 3});
  add_shape(arena, {box(1, 1, {2, 0})});
  arena.shapes[1].name = arena.shapes[0].name;
  const Match match{checked(arena), 1};
  ASSERT_EQ(match.fragments().size(), 2U);
  EXPECT_EQ(position_of(match.fragments()[1]), (Vec2{2, 50}));
  EXPECT_EQ(match.fragments()[1].velocity, to_wire(Velocity{{0, 6}, 3}));
}

TEST(Budgets, TakeTheSmallestOldFragmentBeforeAnyYoungOrAnchoredOne) {
  Arena arena = empty_space();
  arena.limits.fragments = 4;
  place(arena, {box(0.3, 0.3)}, {-9, 50}).anchors = {{}};
  place(arena, {box(1.5, 1.5)}, {-6, 50});
  place(arena, {box(1, 1)}, {-3, 50});
  place(arena, {box(2, 2)}, {0, 50});
  Match match = joined(arena);
  run(match, 70);
  const TickReport& report = slash(match, {{0.9, 48}, {0.9, 52}});
  EXPECT_EQ(report.strokes[0].outcome, StrokeOutcome::kCut);
  EXPECT_EQ(report.changes.gone.at(1), (Gone{FragmentId{3}, GoneReason::kDebris}));
  EXPECT_EQ(match.fragments().size(), 4U);
  EXPECT_DOUBLE_EQ(match.ledger().debris, 1);
}

TEST(Budgets, HoldARoomOfGearsToItsParts) {
  Arena arena = empty_space();
  arena.spawners = {
      {.rate = 60, .area = {{-45, 5}, {45, 95}}, .shapes = {{add_shape(arena, {gear(96, 1, 0.7)})}}}};
  Match match = joined(arena);
  run(match, 120);
  EXPECT_LE(parts_in(match), budget::kParts);
  EXPECT_GT(parts_in(match), budget::kParts - kMaxShapeVertices / 32);
}

/// The most slivers that can all be near each other within the budget.
constexpr std::size_t most_slivers() {
  std::size_t slivers = 1;
  while ((slivers + 1) * slivers * slivers <= budget::kCrowding) ++slivers;
  return slivers;
}

Arena with_slivers(std::size_t count) {
  Arena arena = empty_space();
  const ModelId sliver = add_shape(arena, {box(48, 0.02)});
  for (std::size_t i = 0; i < count; ++i) {
    arena.places.push_back({.shape = sliver, .at = {0, 40 + 0.07 * static_cast<double>(i)}, .angle = 0.78});
  }
  return arena;
}

TEST(Budgets, HoldSliversToTheirCrowding) {
  for (const std::size_t count : {most_slivers(), most_slivers() + 1, std::size_t{400}}) {
    const Match match = joined(with_slivers(count));
    EXPECT_EQ(match.fragments().size(), most_slivers()) << count;
    EXPECT_TRUE(match.ledger().balances());
  }
}

TEST(Budgets, HoldManySmallCrowdsToTheirContactsAndSpareWhatHasNone) {
  constexpr std::size_t kInEach = 30;
  Arena arena = with_slivers(0);
  const ModelId loner = place(arena, {box(0.1, 0.1)}, {0, 20}).shape;
  const ModelId sliver = add_shape(arena, {box(6, 0.02)});
  for (int crowd = 0; crowd < 10; ++crowd) {
    for (std::size_t i = 0; i < kInEach; ++i) {
      const Vec2 at{9.0 * crowd - 45, 50 + 0.07 * static_cast<double>(i)};
      arena.places.push_back({.shape = sliver, .at = at, .angle = 0.78});
    }
  }
  const Match match = joined(arena);
  // Nine crowds have 3,915 contacts, and 19 slivers of the tenth have 171.
  EXPECT_EQ(match.fragments().size(), 1 + 9 * kInEach + 19);
  EXPECT_EQ(match.fragments().front().info->model, loner);
}

TEST(Budgets, SpareASmallFragmentThatIsNotInTheCrowd) {
  Arena arena = with_slivers(most_slivers() + 2);
  const ModelId loner = place(arena, {box(0.1, 0.1)}, {40, 50}).shape;
  const Match match = joined(arena);
  EXPECT_EQ(match.fragments().size(), most_slivers() + 1);
  EXPECT_EQ(match.fragments().back().info->model, loner);
}

TEST(Budgets, SpreadAHeavyStrokeOverTicksAndKeepThoseBehindItInOrder) {
  Match match = joined(comb_arena());
  Inputs inputs{.strokes = {stroke(match, zigzag(30, 43, 59))}};
  for (std::uint32_t ticket = 1; ticket <= budget::kWaitingStrokes; ++ticket) {
    inputs.strokes.push_back(stroke(match, {{40, 0}, {41, 0}}));
    inputs.strokes.back().ticket = ticket;
  }
  std::vector<StrokeReport> reports = match.step(inputs).strokes;
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(reports[0].ticket, budget::kWaitingStrokes);
  EXPECT_EQ(reports[0].outcome, StrokeOutcome::kTooFrequent);
  reports.clear();
  while (reports.size() < budget::kWaitingStrokes && match.tick() < 100) {
    const TickReport& report = match.step({});
    EXPECT_LE(report.changes.debris.size(), budget::kDebrisReports);
    reports.insert(reports.end(), report.strokes.begin(), report.strokes.end());
  }
  ASSERT_EQ(reports.size(), budget::kWaitingStrokes);
  EXPECT_EQ(reports[0].outcome, StrokeOutcome::kCut);
  EXPECT_TRUE(std::ranges::is_sorted(reports, {}, &StrokeReport::ticket));
  EXPECT_LE(match.fragments().size(), kMaxFragments);
  EXPECT_TRUE(match.ledger().balances());
}

TEST(Budgets, FollowAStrokeOnlyAsFarAsItsShareOfRimMeetings) {
  Match match = joined(comb_arena());
  // Each pass meets the rim 512 times. The fifth would be the only one to go below the fourth.
  slash(match, {{-15, 58}, {15, 58}, {-15, 57}, {15, 56}, {-15, 55}, {15, 45}});
  while (match.cuts() == 0 && match.tick() < 100) match.step({});
  ASSERT_EQ(match.cuts(), 1U);
  EXPECT_NEAR(area_of(*match.fragments()[0].info->shape), 28 * 2 + 14 * 13.5, 1);
}

TEST(Budgets, StillAnswerWaitingStrokesOnceWhenAPlayerLeavesOrTheRoundEnds) {
  for (const bool leaves : {true, false}) {
    Match match = joined(comb_arena());
    const StrokeInput heavy = stroke(match, zigzag(30, 43, 59));
    ASSERT_TRUE(match.step({.strokes = {heavy, heavy}}).strokes.empty());
    std::size_t answers =
        leaves ? match.step({.leaves = {PlayerId{1}}}).strokes.size() : match.abandon_waiting().size();
    while (match.tick() < 60) answers += match.step({}).strokes.size();
    EXPECT_EQ(answers, 2U);
    EXPECT_EQ(match.cuts(), 0U);
  }
}

TEST(Joining, StartsAPlayerWithPointsThatTheirTeamDoesNotGetAgain) {
  Match match = joined(empty_space(), 0);
  const Score score{PlayerId{1}, TeamId{2}, -50};
  const TickReport& report = match.step({.joins = {{score.player, score.team, score.points}}});
  EXPECT_EQ(report.changes.scores, std::vector{score});
  EXPECT_EQ(match.scores()[0], score);
  EXPECT_EQ(match.team_scores()[0], (TeamScore{score.team, 0}));
}

TEST(Observer, IsCalledOnEitherSideOfEachStep) {
  struct Recorder final : StepObserver {
    std::string calls;
    void before_physics() override { calls += '('; }
    void after_physics() override { calls += ')'; }
  } recorder;
  Match match = joined(empty_space());
  match.observe(&recorder);
  run(match, 2);
  EXPECT_EQ(recorder.calls, "()()");
}

class BuiltInArena : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(All, BuiltInArena, testing::Values("sandbox", "frenzy", "quarry", "pile"));

TEST_P(BuiltInArena, GivesTheSameHashAtEveryTickOnTwoThreads) {
  warm_up_matches();
  const auto arena = built_in(GetParam());
  const auto hashes_of = [&](std::uint64_t seed) {
    Match match = joined(arena, 8, seed);
    std::vector<std::uint64_t> hashes = play(match, 240);
    EXPECT_GT(match.cuts(), 5U);
    return hashes;
  };
  auto other_thread = std::async(std::launch::async, hashes_of, 7);
  const std::vector<std::uint64_t> hashes = hashes_of(7);
  EXPECT_EQ(hashes, other_thread.get());
  EXPECT_NE(hashes.back(), hashes_of(8).back());
}

TEST_P(BuiltInArena, RestoresToItsHashAndTwoRestoresGoOnAlike) {
  const auto arena = built_in(GetParam());
  Match match = joined(arena, 8);
  play(match, 201);
  const Bytes saved = match.save();
  Match first = Match::restore(arena, saved);
  Match second = Match::restore(std::make_shared<const Arena>(load_arena(save_arena(*arena))), saved);
  EXPECT_EQ(first.hash(), match.saved_hash());
  EXPECT_EQ(first.save(), saved);
  EXPECT_EQ(first.ranking(), match.ranking());
  EXPECT_EQ(play(first, 90), play(second, 90));
  EXPECT_GT(first.cuts(), match.cuts());
  EXPECT_TRUE(first.ledger().balances());
}

TEST(StateHash, TellsApartAGridStepInOneCut) {
  const auto hash_after = [](std::int32_t nudge) {
    Arena arena = empty_space();
    place(arena, {box(2, 2)}, {0, 50}).anchors = on_grid({{-1, 0}, {1, 0}});
    Match match = joined(arena);
    StrokeInput input = stroke(match, {{0, 48}, {0, 50}, {0.5, 52}});
    input.points[1].x += nudge;
    match.step({.strokes = {input}});
    return match.hash();
  };
  EXPECT_EQ(hash_after(0), hash_after(0));
  EXPECT_NE(hash_after(0), hash_after(1));
}

/// Every field differs from its default.
Arena unusual_arena() {
  Arena arena{"odd",
              "frenzy",
              {20, 12},
              {false, false, false, true},
              {1, -3},
              Colour{0x010203},
              33,
              4,
              5,
              6,
              2,
              7,
              0.7,
              true,
              true,
              false,
              {99, 3, 21, 30, 2},
              {{"cut_points", 7}}};
  place(arena, {box(2, 2), box(1, 1)}, {1, 5}, {{2, 3}, 4}).angle = 0.5;
  place(arena, {box(1, 1)}, {-5, 5}).anchors = {{3, 4}};
  arena.shapes[0].sprite = Sprite{std::make_shared<const Bytes>(Bytes{1, 2, 3}), "abc", {{-1, -2}, {3, 4}}};
  arena.shapes[1].sprite = arena.shapes[0].sprite;
  arena.shapes[1].material = {2, 0.2, 0.3, true};
  arena.shapes[1].bomb = Bomb{4, 5};
  arena.walls = {{shape_of({box(9, 1, {0, 1})}), Colour{9}, 0.1, 0.2}};
  arena.spawners = {{9, 2, {{-3, 7}, {3, 8}}, {-1, 1}, {-2, 2}, {-3, 3}, {0, 1}, false, {{ModelId{0}, 2}}}};
  arena.zones = {{"bin", on_grid(box(1, 1)), Colour{8}, "×2", 2}};
  return arena;
}

TEST(StoredArena, ComesBackWithEveryField) {
  const Arena arena = unusual_arena();
  const Arena loaded = load_arena(save_arena(arena));
  EXPECT_EQ(save_arena(loaded), save_arena(arena));
  EXPECT_EQ(std::pair(loaded.limits.blade_stamina, loaded.limits.blade_recovery), std::pair(30.0, 2.0));
  EXPECT_EQ(loaded.rules, arena.rules);
  EXPECT_EQ(loaded.places[0].velocity, arena.places[0].velocity);
  EXPECT_EQ(loaded.shapes[0].sprite->png, loaded.shapes[1].sprite->png);
  EXPECT_EQ(*loaded.shapes[0].sprite->png, (Bytes{1, 2, 3}));
  const Scenery scenery = scenery_of(loaded);
  EXPECT_EQ(scenery.view, (Extent{{-10, 0}, {10, 12}}));
  EXPECT_EQ(scenery.walls.size(), 2U);
  EXPECT_EQ(scenery.models.at(1).sprite->extent, arena.shapes[1].sprite->extent);
  EXPECT_EQ(scenery.zones.at(0).label, "×2");
}

TEST(CheckArena, NamesTheFieldAndTheCause) {
  const auto refuses = [](const char* cause, const auto& spoil) {
    Arena arena = unusual_arena();
    spoil(arena);
    EXPECT_THAT([&] { check_arena(arena); }, ThrowsMessage<std::invalid_argument>(HasSubstr(cause)));
  };
  refuses("gravity is nan", [](Arena& a) { a.gravity.y = std::nan(""); });
  refuses("density is 0, and must be from 0.01 to 100", [](Arena& a) { a.shapes[0].material.density = 0; });
  refuses("rule lives is not one of the mode frenzy", [](Arena& a) { a.rules["lives"] = 1; });
  refuses("place 2 has an anchor outside", [](Arena& a) { a.places[1].anchors = on_grid({{3, 3}}); });
  refuses("spawner 1 names a shape", [](Arena& a) { a.spawners[0].shapes[0].shape = ModelId{2}; });
  refuses("placed fragments come to 2", [](Arena& a) { a.limits.fragments = 1; });
  refuses("blade recovery is 0, and must be from 0.1", [](Arena& a) { a.limits.blade_recovery = 0; });
  refuses("would be debris", [](Arena& a) { add_shape(a, {box(0.04, 0.04)}); });
  refuses("wall 1 is no valid shape",
          [](Arena& a) { std::swap(a.walls[0].shape[0][0], a.walls[0].shape[0][1]); });
  refuses("zone 1 is not a convex", [](Arena& a) { a.zones[0].outline = on_grid(comb(2, 1, 1)); });
}

/// Changes each byte in turn, and cuts the bytes short at each. `use` must work or refuse.
void expect_damage_is_survived(const Bytes& sound, const std::function<void(ByteView)>& use) {
  std::size_t refused = 0;
  const auto attempt = [&](ByteView bytes) {
    try {
      use(bytes);
    } catch (const std::invalid_argument&) {
      ++refused;
    }
  };
  for (std::size_t i = 0; i < sound.size(); ++i) {
    attempt(ByteView{sound}.first(i));
    for (const int flip : {0x04, 0x40, 0xff}) {
      Bytes damaged = sound;
      damaged[i] ^= static_cast<std::uint8_t>(flip);
      attempt(damaged);
    }
  }
  EXPECT_GT(refused, sound.size());
  EXPECT_NO_THROW(use(sound));
}

TEST(StoredArena, IsRefusedOrPlayableWhicheverByteIsDamaged) {
  expect_damage_is_survived(save_arena(unusual_arena()), [](ByteView bytes) {
    Match match = joined(std::make_shared<const Arena>(load_arena(bytes)));
    slash(match, {{1, 2}, {1, 8}});
    run(match, 4);
  });
}

TEST(SavedMatch, IsRefusedOrPlayableWhicheverByteIsDamaged) {
  const auto arena = checked(unusual_arena());
  Match match = joined(arena);
  slash(match, {{1, 2}, {1, 8}});
  run(match, 8);
  expect_damage_is_survived(match.save(), [&](ByteView bytes) {
    Match restored = Match::restore(arena, bytes);
    slash(restored, {{-3, 5}, {4, 5}});
    run(restored, 4);
  });
  EXPECT_THAT([&] { std::ignore = Match::restore(built_in("pile"), match.save()); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("another arena")));
}

/// A closed box with a thin wall down its middle, hard shapes of very different masses, and bombs.
Arena rough_box(Rng& rng, bool is_crowded) {
  Arena arena{.size = {12, 8}, .sides = {.ceiling = true}, .seconds = 3600, .cut_push = rng.within({0, 3})};
  arena.limits.fragments = is_crowded ? 400 : 48;
  arena.walls = {{shape_of({box(0.3, 10, {0, 4})})}};
  Spawner spawner{.rate = 12,
                  .area = {{-5, 4}, {5, 7}},
                  .velocity_x = {-25, 25},
                  .velocity_y = {-25, 5},
                  .spin = {-20, 20}};
  for (const RawShape& rings : std::vector<RawShape>{{box(1.5, 1)},
                                                     {box(3, 0.05)},
                                                     {gear(24, 0.8, 0.55)},
                                                     {comb(4, 1.6, 1)},
                                                     {gear(12, 0.8, 0.8), box(0.6, 0.6)},
                                                     {box(0.3, 0.3)}}) {
    spawner.shapes.push_back({add_shape(arena, rings)});
    arena.shapes.back().material = {rng.within({0.2, 8}), rng.share(), rng.within({0, 0.6})};
  }
  arena.shapes.back().bomb = Bomb{4, 25};
  arena.spawners = {spawner};
  return arena;
}

/// Straight, scribbled, or from vertex to vertex of a fragment as it is seen.
StrokeInput random_stroke(const Match& match, Rng& rng) {
  const auto player = static_cast<std::uint32_t>(1 + rng.bits() % 8);
  StrokeInput input = aimed_stroke(match, player, rng.within({0.1, 5}), rng);
  const std::uint64_t kind = rng.bits() % 4;
  if (kind == 0) {
    for (std::uint64_t more = rng.bits() % 31; more > 0; --more) {
      const Vec2 step{rng.within({-0.5, 0.5}), rng.within({-0.5, 0.5})};
      input.points.push_back(to_grid(to_metres(input.points.back()) + step).value());
    }
  } else if (kind == 1 && !match.fragments().empty()) {
    const FragmentState& fragment = match.fragments()[rng.bits() % match.fragments().size()];
    const Placement seen{from_wire(fragment.pose), fragment.info->centre};
    const Ring& outline = fragment.info->shape->front();
    const auto vertex = [&] { return seen.to_world(to_metres(outline[rng.bits() % outline.size()])); };
    input = stroke(match, {vertex(), vertex()}, player);
  }
  input.swipe = player % 2 * (1 + match.tick() / 20);
  return input;
}

/// Follows a match by its changes alone, and checks it against the walls of rough_box.
class Witness {
 public:
  void check(const Match& match, const Changes& changes) {
    for (const Birth& birth : changes.born) ASSERT_TRUE(sides_.emplace(birth.fragment.id, 0).second);
    for (const Gone& gone : changes.gone) {
      ASSERT_NE(gone.reason, GoneReason::kFell);
      ASSERT_EQ(sides_.erase(gone.id), 1U);
    }
    ASSERT_EQ(sides_.size(), match.fragments().size());
    ASSERT_LE(sides_.size(), match.arena().limits.fragments);
    ASSERT_TRUE(match.ledger().balances());
    for (const FragmentState& fragment : match.fragments()) {
      const Vec2 at = position_of(fragment);
      // NaN comes out far away on the wire, so this catches it too.
      ASSERT_TRUE(std::abs(at.x) < 6.15 && std::abs(at.y - 4) < 4.15) << at.x << ", " << at.y;
      if (std::abs(at.x) < 0.15) continue;
      double& side = sides_.at(fragment.info->id);
      ASSERT_GE(side * at.x, 0) << "fragment " << raw(fragment.info->id) << " went through the middle wall";
      side = at.x;
    }
  }

 private:
  std::map<FragmentId, double> sides_;
};

TEST(RandomPlay, BreaksNoWallNoLedgerAndNoAssertion) {
  constexpr std::size_t kStrokesPerWorld = 2500;
  const std::uint64_t worlds = is_long_mode() ? 400 : 3;  // The third is crowded.
  std::uint64_t cuts = 0;
  for (std::uint64_t world = 1; world <= worlds; ++world) {
    const std::uint64_t seed = world == 2 ? 94 : world == 94 ? 2 : world;  // 94 drives a gear at the floor.
    Rng rng{scrambled(seed)};
    Match match = joined(rough_box(rng, seed % 50 == 3), 8, seed);
    Witness witness;
    std::size_t answers = 0;
    for (std::size_t strokes = 0; strokes < kStrokesPerWorld;) {
      Inputs inputs;
      for (; strokes < kStrokesPerWorld && rng.share() < 0.6; ++strokes) {
        inputs.strokes.push_back(random_stroke(match, rng));
      }
      const TickReport& report = match.step(inputs);
      answers += report.strokes.size();
      ASSERT_NO_FATAL_FAILURE(witness.check(match, report.changes))
          << "seed " << seed << ", tick " << match.tick();
    }
    ASSERT_EQ(answers + match.abandon_waiting().size(), kStrokesPerWorld) << "seed " << seed;
    cuts += match.cuts();
  }
  std::cout << worlds * kStrokesPerWorld << " strokes made " << cuts << " cuts in " << worlds << " worlds"
            << '\n';
  EXPECT_GT(cuts, worlds * kStrokesPerWorld / 4);
}

}  // namespace
}  // namespace kerf::scenes
