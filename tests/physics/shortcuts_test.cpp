// The physics with its shortcuts, against plain Box2D. With KERF_LONG set, it plays 50 times as many scenes.
#include <cstdlib>
#include <numbers>
#include <random>

#include <box2d/b2_polygon_shape.h>
#include <gtest/gtest.h>

#include "server/physics/polygon_contact.hpp"
#include "server/physics/world.hpp"
#include "tests/physics/hulls.hpp"

namespace kerf {
namespace {

class Draw {
 public:
  explicit Draw(std::uint32_t seed) : engine_{seed} {}

  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_()) / 0x1p32;
  }
  double within(double reach) { return between(-reach, reach); }
  bool happens(double chance) { return between(0, 1) < chance; }
  Vec2 point(double reach) { return {within(reach), within(reach)}; }

 private:
  std::mt19937 engine_;
};

// Compilers work out a call's arguments in different orders, so no call here has two that draw.
Hull any_hull(Draw& draw) {
  const double half_width = draw.between(0.1, 1.2);
  if (draw.happens(0.25)) return box_hull(half_width, draw.between(0.04, 0.2));
  RawShape star(1);
  const int corners = static_cast<int>(draw.happens(0.1) ? 60 : draw.between(3, 10));
  const double size = draw.between(0.2, 0.7);
  for (int i = 0; i < corners; ++i) {
    const double angle = 2 * std::numbers::pi * i / corners;
    star[0].push_back(Vec2{std::cos(angle), std::sin(angle)} * (size * draw.between(0.6, 1)));
  }
  Hull hull = hull_from(star);
  if (draw.happens(0.2)) hull.circle = size;
  return hull;
}

/// Bodies of every kind in a world with shortcuts. Before each step, it is built anew without them.
class Scene {
 public:
  struct Tally {
    std::size_t flights = 0;
    std::size_t landings = 0;
    std::size_t parting_flights = 0;
    std::size_t sensor_touches = 0;
    std::size_t wall_touches = 0;
  };

  Scene(std::uint32_t seed, Tally& tally) : draw_{seed}, hears_solids_{seed % 2 == 0}, tally_{tally} {
    world_.watch_touches(hears_solids_);
    for (int i = 0; i < 3; ++i) {
      const Hull wall = box_hull(draw_.between(1, 4), 0.02);
      add(wall, {.motion = {{draw_.point(8), draw_.within(3)}}, .fixed = true});
    }
    add(box_hull(1, 0.02), {.motion = {{draw_.point(8), draw_.within(3)}}, .fixed = true, .sensor = true});
    add(box_hull(1, 0.1), {.motion = {{draw_.point(6)}, {draw_.point(2), draw_.within(3)}}, .driven = true});
    for (const bool sensor : {false, true}) {
      const Vec2 at = draw_.point(7);
      const Hull hull = any_hull(draw_);
      add(hull, {.motion = {{at}, {draw_.point(25)}}, .sensor = sensor});
      ropes_.emplace_back(bodies_.size() - 1, at + draw_.point(1));
    }
    tie_ropes(world_, ids());
  }

  void step() {
    while (bodies_.size() < 30) throw_something();
    PhysicsWorld plain{gravity_};
    plain.watch_touches(true);
    std::vector<BodyId> twins;
    for (Body& body : bodies_) {
      body.spec.motion = world_.read(body.id);
      twins.push_back(plain.add(*body.hull, body.spec));
    }
    tie_ropes(plain, twins);
    plain.step();
    std::vector<bool> flew;
    flew.reserve(bodies_.size());
    for (const Body& body : bodies_) flew.push_back(world_.flies(body.id));
    world_.step();

    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      const Body& body = bodies_[i];
      if (!world_.flies(body.id)) {
        tally_.landings += flew[i] ? 1 : 0;
        continue;
      }
      ++tally_.flights;
      expect_same_motion(world_.read(body.id), plain.read(twins[i]));
      for (const BodyTouch& touch : plain.touches_begun()) expect_harmless(touch, body);
    }
    for (const BodyTouch& touch : plain.touches_begun()) {
      const BodySpec& older = find(touch.pair.low).spec;
      (older.sensor ? tally_.sensor_touches : tally_.wall_touches) += older.sensor || older.fixed ? 1 : 0;
    }
    std::erase_if(bodies_, [this](const Body& body) {
      const bool has_left =
          body.spec.label > kLastingBodies && length(world_.read(body.id).pose.position) > 14;
      if (has_left) world_.remove(body.id);
      return has_left;
    });
  }

 private:
  static constexpr std::uint32_t kLastingBodies = 7;

  struct Body {
    std::shared_ptr<const Hull> hull;
    BodySpec spec;
    BodyId id{};
  };

  void add(Hull hull, BodySpec spec) {
    spec.label = ++labels_;
    Body& body = bodies_.emplace_back(Body{std::make_shared<Hull>(std::move(hull)), spec});
    body.id = world_.add(*body.hull, spec);
  }

  void throw_something() {
    BodySpec spec{
        .motion = {{draw_.point(9), draw_.within(3)},
                   {draw_.point(draw_.happens(0.15) ? 130 : 9), draw_.within(draw_.happens(0.1) ? 120 : 6)}},
        .density = draw_.between(0.1, 9),
        .bounce = draw_.between(0, 0.9),
        .sensor = draw_.happens(0.05),
        .gravity_scale = draw_.happens(0.3) ? draw_.within(2) : 1,
        .damping = draw_.happens(0.3) ? draw_.between(0, 0.5) : 0,
        .spin_damping = draw_.happens(0.3) ? draw_.between(0, 2) : 0};
    if (!draw_.happens(0.3)) {
      add(any_hull(draw_), spec);
      return;
    }
    // The halves of a cut, which part at any speed from none up.
    const Motion whole = spec.motion;
    const double push = draw_.between(0, 6);
    for (const double side : {-0.25, 0.25}) {
      const Vec2 arm = Vec2{std::cos(whole.pose.angle), std::sin(whole.pose.angle)} * side;
      spec.motion.pose.position = whole.pose.position + arm;
      spec.motion.velocity.linear =
          whole.velocity.linear + Vec2{-arm.y, arm.x} * whole.velocity.spin + arm * push;
      add(box_hull(0.25, 0.4), spec);
    }
  }

  [[nodiscard]] std::vector<BodyId> ids() const {
    std::vector<BodyId> all;
    all.reserve(bodies_.size());
    for (const Body& body : bodies_) all.push_back(body.id);
    return all;
  }

  [[nodiscard]] const Body& find(std::uint32_t label) const {
    return *std::ranges::find(bodies_, label, [](const Body& body) { return body.spec.label; });
  }

  void tie_ropes(PhysicsWorld& world, const std::vector<BodyId>& all) const {
    std::vector<JointSpec> specs;
    specs.reserve(ropes_.size());
    for (const auto& [body, hook] : ropes_) {
      specs.push_back({.id = JointId{static_cast<std::uint32_t>(body)},
                       .kind = JointKind::kRope,
                       .a = all[body],
                       .b_arm = hook,
                       .length = 2});
    }
    world.set_joints(specs);
  }

  // On x86-64 they are the same to the bit. Box2D may fuse its sums elsewhere.
  static void expect_same_motion(const Motion& ours, const Motion& plain) {
#ifdef __x86_64__
    constexpr double kTolerance = 0;
#else
    constexpr double kTolerance = 1e-4;
#endif
    ASSERT_NEAR(length(ours.pose.position - plain.pose.position), 0, kTolerance);
    ASSERT_NEAR(ours.pose.angle, plain.pose.angle, kTolerance);
    ASSERT_NEAR(length(ours.velocity.linear - plain.velocity.linear), 0, kTolerance);
    ASSERT_NEAR(ours.velocity.spin, plain.velocity.spin, kTolerance);
  }

  // A flyer may touch only what it parts from with no push, and only if nobody listens.
  void expect_harmless(const BodyTouch& touch, const Body& flyer) {
    if (touch.pair.low != flyer.spec.label && touch.pair.high != flyer.spec.label) return;
    ++tally_.parting_flights;
    EXPECT_FALSE(hears_solids_);
    EXPECT_TRUE(world_.flies(find(touch.pair.low).id) && world_.flies(find(touch.pair.high).id));
    EXPECT_EQ(touch.impulse, 0);
  }

  Draw draw_;
  bool hears_solids_;
  Tally& tally_;
  Vec2 gravity_ = draw_.happens(0.8) ? Vec2{0, -9} : draw_.point(3);
  PhysicsWorld world_{gravity_, Shortcuts::kTaken};
  std::vector<Body> bodies_;
  std::vector<std::pair<std::size_t, Vec2>> ropes_;
  std::uint32_t labels_ = 0;
};

TEST(Shortcuts, AFlyerTouchesNothingAndGoesWherePlainBox2dTakesIt) {
  const std::uint32_t scenes =
      std::getenv("KERF_LONG") != nullptr ? 1000 : 20;  // NOLINT(concurrency-mt-unsafe)
  Scene::Tally tally;
  for (std::uint32_t seed = 1; seed <= scenes; ++seed) {
    Scene scene{seed, tally};
    for (int step = 0; step < 150; ++step) {
      scene.step();
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", step " << step;
    }
  }
  EXPECT_GT(tally.flights, 10'000U);
  EXPECT_GT(tally.landings, 1000U);
  EXPECT_GT(tally.parting_flights, 20U);
  EXPECT_GT(tally.sensor_touches, 100U);
  EXPECT_GT(tally.wall_touches, 100U);
}

TEST(Shortcuts, HalvesThatBox2dMustSlowDownArePushedApartAsInPlainBox2d) {
  const Hull half = box_hull(0.25, 0.4);
  const auto gap_after_step = [&](Shortcuts shortcuts) {
    PhysicsWorld world{{}, shortcuts};
    const BodyId left = world.add(half, {.motion = {{{-0.25, 0}}, {{150, 0}}}});
    const BodyId right = world.add(half, {.motion = {{{0.25, 0}}, {{155, 0}}}});
    world.step();
    return world.read(right).pose.position.x - world.read(left).pose.position.x - 0.5;
  };
  EXPECT_GT(gap_after_step(Shortcuts::kNone), 0.001);
  EXPECT_NEAR(gap_after_step(Shortcuts::kTaken), gap_after_step(Shortcuts::kNone), 1e-4);
}

TEST(Shortcuts, AFlyerThatStopsFallsAsleepWhenPlainBox2dPutsItToSleep) {
  const Hull box = box_hull(0.5, 0.5);
  const auto steps_awake = [&](Shortcuts shortcuts) {
    PhysicsWorld world{{}, shortcuts};
    const BodyId body =
        world.add(box, {.motion = {.velocity = {{1, 0}, 1}}, .damping = 5, .spin_damping = 5});
    int steps = 0;
    for (; steps < 1000 && !world.read(body).asleep; ++steps) world.step();
    return steps;
  };
  EXPECT_EQ(steps_awake(Shortcuts::kTaken), steps_awake(Shortcuts::kNone));
  EXPECT_LT(steps_awake(Shortcuts::kTaken), 200);
}

TEST(Shortcuts, AFlyerKeepsWhatIsDoneToItWhenARopeTakesItIntoBox2d) {
  const Hull box = box_hull(0.5, 0.5);
  PhysicsWorld world{{0, -10}, Shortcuts::kTaken};
  const BodyId body = world.add(box, {});
  world.set_gravity_scale(body, -1);
  world.set_velocity(body, {{3, 0}});
  world.step();
  ASSERT_TRUE(world.flies(body));
  world.set_joints(std::array{JointSpec{.kind = JointKind::kRope, .a = body, .length = 2}});
  for (int step = 0; step < 11; ++step) world.step();
  EXPECT_FALSE(world.flies(body));
  EXPECT_NEAR(length(world.read(body).velocity.linear - Vec2{3, 2}), 0, 1e-4);
  world.set_joints({});
  for (int step = 0; step < 60; ++step) world.step();
  EXPECT_TRUE(world.flies(body));
}

TEST(Shortcuts, AFastBodyBouncesOffAThinWallBesideAPileAndThePileStaysOnItsFloor) {
  const Hull box = box_hull(0.2, 0.2);
  const Hull pellet = box_hull(0.05, 0.05);
  PhysicsWorld world{{0, -10}, Shortcuts::kTaken};
  world.add(box_hull(20, 0.02), {.fixed = true});
  world.add(box_hull(0.02, 5), {.motion = {.pose = {{30, 0}}}, .fixed = true});
  std::vector<BodyId> pile;
  for (int row = 0; row < 5; ++row) {
    for (int column = 0; column < 20; ++column)
      pile.push_back(world.add(
          box, {.motion = {.pose = {{0.45 * column, 0.25 + 0.45 * row}}}, .density = 1.0 + 2 * row}));
  }
  for (int step = 0; step < 120; ++step) world.step();
  ASSERT_GT(world.contacts(), shortcut::kContactsOfAPile);
  const BodyId shot =
      world.add(pellet, {.motion = {{{26.7, 0}}, {{60, 0}}}, .bounce = 1, .gravity_scale = 0});
  for (int step = 0; step < 10; ++step) world.step();
  EXPECT_LT(world.read(shot).velocity.linear.x, -50);
  for (const BodyId body : pile) EXPECT_GT(world.read(body).pose.position.y, 0.2);
}

/// The step in which a thrown body is first turned from its way, in a world that has a pile elsewhere.
int step_of_impact(Shortcuts shortcuts, const Hull& wall, const Hull& thrown, const Motion& motion) {
  constexpr int kNever = 99;
  const Hull sliver = box_hull(10, 0.01);
  PhysicsWorld world{{}, shortcuts};
  for (int i = 0; i < 20; ++i)
    world.add(sliver, {.motion = {.pose = {{0, 90 + 0.1 * i}, 0.78}, .asleep = true}});
  world.add(wall, {.fixed = true});
  const BodyId body = world.add(thrown, {.motion = motion});
  const Vec2 velocity = world.read(body).velocity.linear;
  for (int step = 0; step < 40; ++step) {
    world.step();
    EXPECT_GT(world.contacts(), shortcut::kContactsOfAPile);
    if (length(world.read(body).velocity.linear - velocity) > 0) return step;
  }
  return kNever;
}

TEST(Shortcuts, BesideAPileAFastBodyHitsAWallOfAnyShapeWhenPlainBox2dHasItHit) {
  const Hull peg = box_hull(0.02, 0.02);
  const Hull plank = box_hull(1, 0.02);
  Draw draw{1};
  int hits = 0;
  for (int scene = 0; scene < 200; ++scene) {
    const bool is_plank = scene % 2 == 0;
    const Hull wall = is_plank ? peg : draw.happens(0.5) ? box_hull(9, 0.02) : any_hull(draw);
    const Hull thrown = is_plank ? plank : any_hull(draw);
    const double speed = draw.between(5, 15);
    const Motion motion{{{draw.within(0.9), draw.between(2, 3)}}, {{is_plank ? 0 : draw.within(2), -speed}}};
    const int expected = step_of_impact(Shortcuts::kNone, wall, thrown, motion);
    ASSERT_EQ(step_of_impact(Shortcuts::kTaken, wall, thrown, motion), expected) << "scene " << scene;
    hits += expected < 40 ? 1 : 0;
  }
  EXPECT_GT(hits, 150);
}

TEST(Shortcuts, BesideAPileAFastBodyThatSkimsAFloorHitsALowSpike) {
  const Hull floor = hull_from(
      {{{-9, -0.1}, {9, -0.1}, {9, 0}, {2, 0}, {2, 0.22}, {0, 0.2}, {1.9, 0.18}, {1.9, 0}, {-9, 0}}});
  const Hull pole = box_hull(0.02, 0.3);
  for (const double from : {-2.0, -2.1, -2.2}) {
    const Motion motion{{{from, 0.4}}, {{15, 0}}};
    const int expected = step_of_impact(Shortcuts::kNone, floor, pole, motion);
    EXPECT_LT(expected, 40);
    EXPECT_EQ(step_of_impact(Shortcuts::kTaken, floor, pole, motion), expected);
  }
}

TEST(Shortcuts, BodiesOfManyPartsThatDriftSideBySideHaveContactsForTheBudgetsToCount) {
  RawShape teeth{{{4, -0.1}}};
  for (int i = 16; i > 0; --i)
    teeth[0].insert(teeth[0].end(),
                    {{0.25 * i, 0.5}, {0.25 * i - 0.15, 0.5}, {0.25 * i - 0.15, 0}, {0.25 * i - 0.25, 0}});
  teeth[0].push_back({0, -0.1});
  const Hull comb = hull_from(teeth);
  PhysicsWorld world{{}, Shortcuts::kTaken};
  for (const double y : {0.0, 0.68}) world.add(comb, {.motion = {{{0, y}}, {{1, 0}}}});
  world.step();
  EXPECT_GT(world.contacts(), 10U);
}

b2PolygonShape any_polygon(Draw& draw) {
  b2PolygonShape polygon;
  std::ranges::fill(polygon.m_vertices, b2Vec2{0, 0});
  std::ranges::fill(polygon.m_normals, b2Vec2{0, 0});
  const int corners = static_cast<int>(draw.between(3, 9));
  const double height = draw.between(0.1, 1);
  std::vector<b2Vec2> points;
  for (int i = 0; i < corners; ++i) {
    const double angle = 2 * std::numbers::pi * (i + draw.within(0.3)) / corners;
    points.emplace_back(static_cast<float>(std::cos(angle)), static_cast<float>(height * std::sin(angle)));
  }
  polygon.Set(points.data(), corners);
  return polygon;
}

TEST(Shortcuts, TwoPolygonsHaveThePointsOfContactThatBox2dFinds) {
  Draw draw{1};
  const auto anywhere = [&](double reach) {
    return b2Transform{{static_cast<float>(draw.within(reach)), static_cast<float>(draw.within(reach))},
                       b2Rot{static_cast<float>(draw.within(4))}};
  };
  std::array<int, 3> by_points{};
  int differences = 0;
  for (int pair = 0; pair < 2000; ++pair) {
    const b2PolygonShape a = any_polygon(draw);
    const b2PolygonShape b = any_polygon(draw);
    int parting_edge = 0;
    for (int place = 0; place < 20; ++place) {
      const b2Transform place_a = anywhere(0.1);
      const b2Transform place_b = anywhere(1.6);
      b2Manifold ours{};
      b2Manifold plain{};
      collide_polygons(ours, a, place_a, b, place_b, parting_edge);
      b2CollidePolygons(&plain, &a, place_a, &b, place_b);
      ++by_points.at(plain.pointCount);
      const auto has = [&](const b2ManifoldPoint& point) {
        return std::any_of(ours.points, ours.points + ours.pointCount, [&](const auto& own) {
          return b2Distance(own.localPoint, point.localPoint) < 1e-3F;
        });
      };
      const bool is_same =
          ours.pointCount == plain.pointCount &&
          (plain.pointCount == 0 ||
           (ours.type == plain.type && b2Distance(ours.localNormal, plain.localNormal) < 1e-4F &&
            std::all_of(plain.points, plain.points + plain.pointCount, has)));
      differences += is_same ? 0 : 1;
    }
  }
  EXPECT_LE(differences, 2);  // Rounding decides a tie.
  EXPECT_GT(std::ranges::min(by_points), 3000);
}

}  // namespace
}  // namespace kerf
