// Random strokes in random machines, whose numbers reach the ends of what is allowed.
#include <cstdlib>
#include <iostream>
#include <map>

#include <gmock/gmock.h>

#include "server/game/allowed.hpp"
#include "server/game/arena_format.hpp"
#include "tests/game/probe.hpp"

namespace kerf::scenes {
namespace {

class MachineMaker {
 public:
  explicit MachineMaker(std::uint64_t seed) : rng{scrambled(seed)}, is_extreme_{seed % 2 == 0} {}

  Arena arena() {
    Arena arena{.mode = "probe", .size = {12, 8}, .sides = {.ceiling = true}, .seconds = 3600};
    arena.gravity = {number({-2, 2}, allowed::kGravity), number({-12, -8}, allowed::kGravity)};
    arena.limits.fragments = 64;
    arena.zones = {{"zone", on_grid(gear(32, 2, 2))}};
    arena.walls = {{.shape = shape_of({gear(32, 1, 1)}), .circle = 1, .layers = {2, 0}}};
    for (const RawShape& rings : std::vector<RawShape>{{box(1.5, 1)},
                                                       {box(3, 0.05)},
                                                       {gear(24, 0.8, 0.55)},
                                                       {box(0.06, 0.06)},
                                                       {gear(12, 0.8, 0.8), box(0.6, 0.6)},
                                                       {gear(32, 0.4, 0.4)}}) {
      add_shape(arena, rings);
      arena.shapes.back().material = {
          number({0.2, 8}, allowed::kDensity),
          number({0, 1}, allowed::kFriction),
          number({0, 0.6}, allowed::kBounce),
          false,
          happens(0.15),
          number({0.5, 1}, allowed::kGravityScale),
          number({0, 0.2}, allowed::kDamping),
          0,
          {static_cast<std::uint8_t>(rng.bits() % 3), static_cast<std::uint16_t>(rng.bits() % 8 & 5)}};
    }
    arena.shapes.back().circle = 0.4;
    for (std::uint32_t i = 0; i < 12; ++i) {
      const Spawn made = spawn();
      arena.places.push_back({made.shape, made.at, made.angle, made.velocity, {}, made.name, made.path});
      if (i > 0)
        arena.joints.push_back({joint(made.at), i, happens(0.7) ? std::optional{i - 1} : std::nullopt});
    }
    return arena;
  }

  void meddle(Game& game) {
    const FragmentId made = game.spawn(spawn());
    const std::vector<FragmentId> ids = game.fragments();
    const auto any = [&] {
      return happens(0.2) || ids.empty() ? FragmentId::kNone : ids[rng.bits() % ids.size()];
    };
    const FragmentId other = any();
    game.add_joint(joint(game.find(made)->pose.position), made, other);
    const FragmentId a = any();
    const FragmentId b = any();
    game.add_joint(joint(point()), a, b);
    game.push(a, {number({-5, 5}, {-1e9, 1e9}), 0}, point());
    if (happens(0.02)) game.reset_fragments();
  }

  Vec2 point() { return {rng.within({-5, 5}), rng.within({1, 7})}; }
  bool happens(double chance) { return rng.share() < chance; }

  Rng rng;

 private:
  double number(Range usual, Range legal) {
    if (!is_extreme_ || happens(0.6)) return rng.within(usual);
    return happens(0.3) ? rng.within(legal) : happens(0.5) ? legal.low : legal.high;
  }

  Spawn spawn() {
    Spawn made{static_cast<ModelId>(rng.bits() % 6),
               point(),
               number({-3, 3}, allowed::kAngle),
               {{number({-5, 5}, allowed::kVelocity), 0}, number({-5, 5}, allowed::kSpin)}};
    if (happens(0.3)) made.name = "named";
    if (happens(0.08))
      made.path = MovingPath{
          {point()}, number({2, 5}, {0.6, 9}), happens(0.5), happens(0.5), number({-2, 2}, allowed::kSpin)};
    return made;
  }

  Joint joint(Vec2 near) {
    Joint made{
        .kind = static_cast<JointKind>(rng.bits() % 5),
        .a_at = {std::clamp(near.x + number({-0.4, 0.4}, allowed::kCoordinate), -200.0, 200.0), near.y},
        .b_at = {number({-5, 5}, allowed::kCoordinate), rng.within({1, 8})},
        .axis = {rng.within({-1, 1}), 1},
        .frequency = number({0.5, 4}, allowed::kSpringFrequency),
        .damping = number({0, 1}, allowed::kSpringDamping),
        .break_force = happens(0.3) ? number({1, 500}, allowed::kForce) : 0,
        .collide = happens(0.3)};
    if (happens(0.5)) made.length = number({0, 8}, allowed::kJointLength);
    if (made.kind == JointKind::kSpring && happens(0.4))
      made.limits = Range{number({0, 1}, {0, 5}), number({5, 9}, {5, 600})};
    if (has_two_points(made.kind) || made.kind == JointKind::kWeld) return made;
    if (happens(0.5)) made.limits = Range{number({-1, 0}, {-3, 0}), number({0, 1}, {0, 3})};
    if (happens(0.5))
      made.motor = Motor{number({-3, 3}, allowed::kVelocity), number({1, 100}, allowed::kForce)};
    return made;
  }

  bool is_extreme_;
};

/// Follows the joints by the reports alone, as a client does.
void follow(std::map<JointId, JointInfo>& known, const Match& match, const Attachments& news) {
  for (const JointGone& gone : news.gone) ASSERT_EQ(known.erase(gone.id), 1U);
  for (const JointInfo& joint : news.joints) known[joint.id] = joint;
  const std::vector<JointInfo> all = match.attachments().joints;
  ASSERT_EQ(known.size(), all.size());
  for (const JointInfo& joint : all) {
    ASSERT_TRUE(known.at(joint.id) == joint);
    for (const FragmentId id : {joint.a.fragment, joint.b.fragment})
      ASSERT_TRUE(id == FragmentId::kNone || match.game().find(id));
  }
}

struct MachineFigures {
  std::uint64_t cuts = 0;
  std::uint64_t ropes = 0;
  std::uint64_t touches = 0;
  std::uint64_t hash = 0;
};

constexpr std::size_t kStrokesPerMachine = 1000;

void play_machine(std::uint64_t seed, MachineFigures& figures) {
  reset_probe();
  MachineMaker maker{seed};
  const auto arena = std::make_shared<const Arena>(load_arena(save_arena(maker.arena())));
  Match match = joined(arena, 8, seed);
  std::map<JointId, JointInfo> known;
  for (const JointInfo& joint : match.attachments().joints) known[joint.id] = joint;
  for (std::size_t strokes = 0; strokes < kStrokesPerMachine;) {
    Inputs inputs;
    for (; strokes < kStrokesPerMachine && maker.happens(0.5); ++strokes) {
      const auto player = static_cast<std::uint32_t>(1 + maker.rng.bits() % 8);
      const Vec2 from = maker.point();
      inputs.strokes.push_back(stroke(match, {from, from + (maker.point() - from) * 0.4}, player));
      inputs.strokes.back().moment.value -= static_cast<std::int64_t>(maker.rng.bits() % 7000);
      inputs.strokes.back().swipe = player % 2 * (1 + match.tick() / 20);
    }
    if (maker.happens(0.2)) probe.next_tick = [&](Game& game) { maker.meddle(game); };
    const TickReport& report = match.step(inputs);
    for (const StrokeReport& answer : report.strokes) figures.ropes += answer.ropes;
    ASSERT_NO_FATAL_FAILURE(follow(known, match, report.attachments)) << "tick " << match.tick();
    ASSERT_TRUE(match.ledger().balances());
    if (match.tick() % 50 != 0) continue;
    // A restore refuses NaN, and whatever has been flung further than play can take it.
    Match restored = Match::restore(arena, match.save());
    ASSERT_EQ(restored.hash(), match.saved_hash()) << "tick " << match.tick();
    if (match.tick() % 400 == 0) match = std::move(restored);
  }
  figures.cuts += match.cuts();
  figures.touches += probe.touches.size();
  figures.hash = match.hash();
}

TEST(RandomMachines, TripNoAssertionAndAlwaysResume) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no test changes the environment.
  const std::uint64_t machines = std::getenv("KERF_LONG") != nullptr ? 1000 : 8;
  MachineFigures figures;
  for (std::uint64_t seed = 1; seed <= machines; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    ASSERT_NO_THROW(ASSERT_NO_FATAL_FAILURE(play_machine(seed, figures)));
  }
  std::cout << machines * kStrokesPerMachine << " strokes made " << figures.cuts << " cuts, and cut "
            << figures.ropes << " ropes, among " << figures.touches << " touches\n";
  EXPECT_GT(figures.ropes, 10 * machines);
  EXPECT_GT(figures.cuts, 100 * machines);
}

TEST(RandomMachines, PlayTheSameTwice) {
  MachineFigures first;
  MachineFigures second;
  play_machine(3, first);
  play_machine(3, second);
  EXPECT_EQ(std::pair(first.hash, first.touches), std::pair(second.hash, second.touches));
}

}  // namespace
}  // namespace kerf::scenes
