// The numbers here are written out, and not taken from the limits, so that they stay put when a limit moves.
#include "server/game/simulation/limit_probes.hpp"

#include <array>
#include <memory>
#include <numbers>

#include "server/aiming/paths.hpp"
#include "server/game/simulation/simulation.hpp"
#include "server/game/simulation/state_hash.hpp"
#include "server/geometry/shape.hpp"

namespace kerf {
namespace {

Shape probe_box(double half_width, double half_height) {
  const Vec2 corner{half_width, half_height};
  return std::get<Shape>(
      make_shape(RawShape{{corner * -1, {corner.x, -corner.y}, corner, {-corner.x, corner.y}}}));
}

// Two anchored boxes to swipe through, one that drifts out of view, and one that is thrown out of the world.
std::shared_ptr<const Arena> probe_arena() {
  Arena arena{.sides = {false, false, false, false}, .gravity = {0, -0.01}, .limits = {.stroke_length = 10}};
  arena.shapes = {{"box", std::make_shared<const Shape>(probe_box(0.5, 0.5))}};
  arena.places = {{.at = {-2, 4}, .anchors = {{}}},
                  {.at = {2, 4}, .anchors = {{}}},
                  {.at = {10, 4}, .velocity = {{1, 0}}},
                  {.at = {0, 199.5}, .velocity = {{0, 60}}}};
  return std::make_shared<const Arena>(std::move(arena));
}

void probe_strokes_and_strays(SimulationVersion version, StateHash& hash) {
  struct Stretch {
    Tick tick;
    std::uint32_t player;
    Vec2 from;
    Vec2 to;
  };
  // Players 1 and 2 pause inside a box, 3 swipes for 5 s, and 4 for 10 m. All claim to see tick 0.
  constexpr std::array<Stretch, 9> kStretches{{{2, 3, {0, 8}, {1, 8}},
                                               {3, 1, {-2.2, 3}, {-2.2, 4}},
                                               {4, 2, {2.2, 3}, {2.2, 4}},
                                               {5, 4, {-5, 1}, {5, 1}},
                                               {6, 4, {5, 1}, {5, 1.01}},
                                               {49, 1, {-2.2, 4}, {-2.2, 5}},
                                               {51, 2, {2.2, 4}, {2.2, 5}},
                                               {302, 3, {1, 8}, {2, 8}},
                                               {303, 3, {2, 8}, {3, 8}}}};
  const ModeType no_rules{.make = [](const RuleValues&) { return std::make_unique<Mode>(); }};
  Simulation scene{probe_arena(), no_rules, version, 1, 0};
  scene.start();
  scene.step({.joins = {{PlayerId{1}}, {PlayerId{2}}, {PlayerId{3}}, {PlayerId{4}}}});
  const auto step = [&](const Inputs& inputs) {
    const TickReport& report = scene.step(inputs);
    for (const StrokeReport& stroke : report.strokes) {
      hash.add(raw(stroke.outcome), static_cast<std::uint32_t>(stroke.rewind));
    }
    for (const Gone& gone : report.changes.gone) hash.add(scene.tick(), raw(gone.id));
  };
  for (const auto& [tick, player, from, to] : kStretches) {
    while (scene.tick() + 1 < tick) step({});
    step({.strokes = {{.player = PlayerId{player},
                       .swipe = 1,
                       .points = {nearest_on_grid(from), nearest_on_grid(to)}}}});
  }
}

// In a world with too many contacts for sweeps, two corners would end a step 2.9 and 3.1 cm inside a wall.
void probe_wall_guard(StateHash& hash) {
  constexpr double kEighthTurn = std::numbers::pi / 4;
  PhysicsWorld world{{}};
  const Hull sliver = hull_of(probe_box(10, 0.01));
  for (int i = 0; i < 57; ++i) world.add(sliver, {.motion = {.pose = {{0, 50 + 0.1 * i}, kEighthTurn}}});
  world.add(hull_of(probe_box(1, 5)), {.motion = {.pose = {{1, 0}}}, .fixed = true});
  const Hull box = hull_of(probe_box(0.2, 0.2));
  const auto throw_box = [&](double y, double depth) {
    const Velocity velocity{{(0.5 + depth) * kTicksPerSecond, 0}};
    return world.add(box, {.motion = {{{-0.5 - box.radius, y}, kEighthTurn}, velocity}});
  };
  const std::array thrown{throw_box(-2, 0.029), throw_box(2, 0.031)};
  world.find_contacts();
  world.step();
  for (const BodyId body : thrown) {
    const Motion motion = world.read(body);
    hash.add(motion.pose.position.x < -0.5 ? 1 : 0, motion.velocity.linear.x < 1 ? 1 : 0);
  }
}

}  // namespace

std::uint64_t probe_limits(SimulationVersion version) {
  StateHash hash;
  probe_strokes_and_strays(version, hash);
  probe_wall_guard(hash);
  return hash.value();
}

}  // namespace kerf
