#include "server/physics/world.hpp"

#include <gtest/gtest.h>

#include "tests/physics/hulls.hpp"

namespace kerf {
namespace {

void run(PhysicsWorld& world, int ticks) {
  for (int i = 0; i < ticks; ++i) world.step();
}

TEST(Hull, MeasuresTheExactShapeAboutItsCentroid) {
  const Hull hull = hull_from({{{10, 20}, {16, 20}, {16, 28}, {10, 28}}});
  EXPECT_EQ(hull.centre, to_grid({13, 24}));
  EXPECT_DOUBLE_EQ(hull.area, 48);
  EXPECT_DOUBLE_EQ(hull.radius, 5);
  EXPECT_NEAR(hull.polar_moment, 48 * (36 + 64) / 12.0, 1e-9);
  EXPECT_EQ(hull.parts.size(), 1U);
}

TEST(PhysicsWorld, RestsABoxOnTheFloorAndDropsItWhenTheFloorGoes) {
  PhysicsWorld world{{0, -10}};
  BodyId floor = world.add(box_hull(5, 1), {.motion = {.pose = {{0, -1}}}, .fixed = true});
  BodyId box = world.add(box_hull(0.5, 0.5), {.motion = {.pose = {{0, 3}}}});
  run(world, 180);
  EXPECT_NEAR(world.read(box).pose.position.y, 0.5, 0.02);
  EXPECT_TRUE(world.read(box).asleep);
  EXPECT_EQ(world.contacts(), 1U);
  world.remove(floor);
  run(world, 60);
  EXPECT_LT(world.read(box).pose.position.y, -4);
}

TEST(PhysicsWorld, WakesASleeperThatItNeverSawTouchWhatIsRemoved) {
  PhysicsWorld world{{0, -10}};
  BodyId floor = world.add(box_hull(5, 1), {.motion = {.pose = {{0, -1}}}, .fixed = true});
  BodyId box = world.add(box_hull(0.5, 0.5), {.motion = {.pose = {{0, 0.5}}, .asleep = true}});
  world.step();
  world.remove(floor);
  run(world, 60);
  EXPECT_LT(world.read(box).pose.position.y, -4);
}

TEST(PhysicsWorld, KeepsEachIdOnItsBodyWhileOthersComeAndGo) {
  PhysicsWorld world{{}};
  const auto add_at = [&](double x) { return world.add(box_hull(0.1, 0.1), {.motion = {.pose = {{x, 0}}}}); };
  const BodyId first = add_at(1);
  const BodyId second = add_at(2);
  world.remove(first);
  const BodyId third = add_at(3);
  const BodyId fourth = add_at(4);
  EXPECT_NE(first, BodyId::kNone);
  EXPECT_EQ(world.read(second).pose.position.x, 2);
  EXPECT_EQ(world.read(third).pose.position.x, 3);
  EXPECT_EQ(world.read(fourth).pose.position.x, 4);
}

TEST(PhysicsWorld, NeverUnderstatesItsCrowdingBetweenCounts) {
  PhysicsWorld world{{0, -10}};
  world.add(box_hull(50, 1), {.motion = {.pose = {{0, -1}}}, .fixed = true});
  std::vector<BodyId> boxes;
  std::size_t most = 0;
  for (int tick = 0; tick < 300; ++tick) {
    boxes.push_back(world.add(box_hull(0.3, 0.2), {.motion = {.pose = {{tick % 7 * 0.5, 2}}}}));
    if (tick % 4 == 3) {
      world.remove(boxes.front());
      boxes.erase(boxes.begin());
    }
    world.step();
    std::size_t crowding = 0;
    for (BodyId box : boxes) crowding += world.contacts_of(box) * world.contacts_of(box);
    most = std::max(most, crowding);
    ASSERT_GE(world.most_crowding(), crowding) << "tick " << tick;
    if (tick % 10 != 0) continue;
    ASSERT_EQ(world.count_crowding(), crowding);
    ASSERT_EQ(world.most_crowding(), crowding);
  }
  EXPECT_GT(most, 5000U);
}

TEST(PhysicsWorld, TakesATinyTriangleFarFromItsFramesOrigin) {
  PhysicsWorld world{{0, -10}};
  world.add(box_hull(5, 1), {.motion = {.pose = {{0, -1}}}, .fixed = true});
  const Hull hull = hull_from({{{190, 190}, {190.08, 190}, {190, 190.08}}});
  BodyId body = world.add(hull, {.motion = {.pose = {{0, 1}}, .velocity = {{}, 9}}, .density = 0.01});
  run(world, 240);
  EXPECT_NEAR(world.read(body).pose.position.y, 0.03, 0.025);
}

TEST(PhysicsWorld, StopsAFastSmallBodyAtAThinWallWithOrWithoutACrowd) {
  for (const int bystanders : {0, 70}) {
    PhysicsWorld world{{}};
    for (int i = 0; i < bystanders; ++i) {
      world.add(box_hull(10, 0.01), {.motion = {.pose = {{0, 50 + 0.1 * i}, 0.78}}});
    }
    world.add(box_hull(0.02, 5), {.fixed = true});
    BodyId body = world.add(box_hull(0.05, 0.05), {.motion = {.pose = {{-3.3, 0}}, .velocity = {{60, 0}}}});
    run(world, 30);
    EXPECT_EQ(world.contacts() > kMaxSweptContacts, bystanders > 0);
    EXPECT_NEAR(world.read(body).pose.position.x, -0.2, 0.15) << bystanders;
  }
}

TEST(PhysicsWorld, GivesBodiesTheMassOfTheirShapeAndDensity) {
  PhysicsWorld world{{}};
  BodyId light = world.add(box_hull(0.5, 0.5), {.motion = {.pose = {{-2, 0}}, .velocity = {{7, 0}}}});
  BodyId heavy = world.add(box_hull(1, 0.5), {.density = 3});
  run(world, 30);
  EXPECT_NEAR(world.read(light).velocity.linear.x, 1, 0.01);
  EXPECT_NEAR(world.read(heavy).velocity.linear.x, 1, 0.01);
}

TEST(PhysicsWorld, KeepsAnEndlessSpinPrecise) {
  PhysicsWorld world{{}};
  BodyId body = world.add(box_hull(1, 1), {.motion = {.velocity = {{}, 30}}});
  Motion motion;
  for (int i = 0; i < 600; ++i) {
    world.step();
    motion = world.read(body);
  }
  EXPECT_LT(std::abs(motion.pose.angle), 130);
  EXPECT_NEAR(std::sin(motion.pose.angle), std::sin(300), 0.001);
}

}  // namespace
}  // namespace kerf
