#include "server/game/simulation/mechanics_scene.hpp"

#include <array>

#include "server/aiming/paths.hpp"
#include "server/game/simulation/simulation.hpp"
#include "server/geometry/shape.hpp"

namespace kerf {
namespace {

class TouchHasher final : public Mode {
 public:
  [[nodiscard]] Listening listening() const override { return {.touches = true}; }
  void on_touch(Game& /*game*/, const Fragment& /*a*/, const Fragment& /*b*/, const Touch& touch) override {
    hash_.add_real(touch.at.x + touch.impulse);
  }
  [[nodiscard]] Bytes save() const override {
    return pack_numbers(std::array{static_cast<std::uint32_t>(hash_.value())});
  }

 private:
  StateHash hash_;
};

std::shared_ptr<const Arena> mechanics_arena() {
  const auto square = std::make_shared<const Shape>(
      std::get<Shape>(make_shape(RawShape{{{-0.3, -0.3}, {0.3, -0.3}, {0.3, 0.3}, {-0.3, 0.3}}})));
  Arena arena;
  arena.shapes = {{.name = "light", .shape = square, .material = {.density = 0.05, .damping = 0.3}},
                  {.name = "ball", .shape = square, .material = {.density = 20}, .circle = 0.3},
                  {.name = "sensor", .shape = square, .material = {.sensor = true, .gravity_scale = 0}}};
  arena.places = {{.at = {-3, 6}},
                  {.shape = ModelId{1}, .at = {-2, 5}},
                  {.shape = ModelId{2}, .at = {-3.5, 4}},
                  {.at = {2, 4}},
                  {.at = {2.6, 4}},
                  {.at = {5, 4}},
                  {.at = {2, 1}, .path = MovingPath{.to = {{3, 3}}, .seconds = 2, .ease = true, .spin = 1}}};
  arena.joints = {{{.a_at = {-3, 6.2}, .b_at = {-4, 8}, .length = 2.5}, 0},
                  {{.a_at = {-3, 5.8}, .b_at = {-2, 5}}, 0, 1},
                  {{.kind = JointKind::kHinge, .a_at = {1.8, 4}, .limits = Range{-1, 1}}, 3},
                  {{.kind = JointKind::kWeld, .a_at = {2.3, 4}, .break_force = 1}, 3, 4},
                  {{.kind = JointKind::kSlider, .a_at = {5, 4}, .axis = {1, 2}, .motor = Motor{1, 0.1}}, 5},
                  {{.kind = JointKind::kSpring, .a_at = {5, 4}, .b_at = {5, 6}}, 5}};
  return std::make_shared<const Arena>(std::move(arena));
}

}  // namespace

std::uint64_t run_mechanics_scene(SimulationVersion version) {
  constexpr PlayerId kPlayer{1};
  const ModeType type{.make = [](const RuleValues&) { return std::make_unique<TouchHasher>(); }};
  Simulation scene{mechanics_arena(), type, version, 1, 0};
  scene.start();
  scene.step({.joins = {{kPlayer}}});
  while (scene.tick() < 90) scene.step({});
  scene.step({.strokes = {{.player = kPlayer,
                           .moment = Moment::of(80),
                           .points = {nearest_on_grid({-7, 7}), nearest_on_grid({7, 3.5})}}}});
  while (scene.tick() < 120) scene.step({});
  return scene.hash() ^ scene.blades().work_done();
}

}  // namespace kerf
