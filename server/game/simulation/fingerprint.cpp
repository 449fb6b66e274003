// A small scene that uses every part of a match, so that its hash changes when their arithmetic does.
#include "server/aiming/paths.hpp"
#include "server/game/arena_check.hpp"
#include "server/game/simulation/budgets.hpp"
#include "server/game/simulation/simulation.hpp"
#include "server/game/simulation/state_hash.hpp"
#include "server/geometry/shape.hpp"

namespace kerf {
namespace {

constexpr Tick kSceneTicks = 120;

ArenaShape scene_shape(std::string name, const RawShape& rings) {
  return {std::move(name), std::make_shared<const Shape>(std::get<Shape>(make_shape(rings)))};
}

std::shared_ptr<const Arena> scene_arena() {
  Arena arena{.size = {6, 5}, .limits = {.fragments = 16}};
  arena.shapes = {
      scene_shape("frame", {{{-1, -1}, {1, -1}, {1.1, 1}, {-1, 0.9}}, {{-0.4, -0.4}, {0.5, -0.3}, {0, 0.5}}}),
      scene_shape("dart", {{{0, 0.6}, {-0.5, -0.4}, {0, -0.1}, {0.5, -0.4}}}),
      scene_shape("bomb", {{{-0.2, -0.2}, {0.2, -0.2}, {0, 0.2}}})};
  arena.shapes[2].bomb = Bomb{};
  arena.places = {{.shape = ModelId{0}, .at = {-1.5, 1.6}, .angle = 0.3, .velocity = {{1, 2}, 3}},
                  {.shape = ModelId{0}, .at = {1.5, 2}, .anchors = {nearest_on_grid({0.8, 0.8})}}};
  arena.spawners = {{.rate = 4,
                     .area = {{-2, 2}, {2, 4}},
                     .velocity_x = {-3, 3},
                     .velocity_y = {-8, 0},
                     .spin = {-5, 5},
                     .shapes = {{ModelId{1}, 2}, {ModelId{2}, 1}}}};
  return std::make_shared<const Arena>(std::move(arena));
}

std::uint64_t run_scene() {
  constexpr PlayerId kCutter{1};
  constexpr PlayerId kSwiper{2};
  const ModeType no_rules{.make = [](const RuleValues&) { return std::make_unique<Mode>(); }};
  Simulation scene{scene_arena(), no_rules, SimulationVersion::k1, 1, 0};
  scene.start();
  scene.step({.joins = {{kCutter}, {kSwiper}}});
  Rng rng;
  const auto somewhere = [&rng] { return nearest_on_grid({rng.within({-3, 3}), rng.within({0, 3})}); };
  Point tip = somewhere();
  StateHash hash;
  while (scene.tick() < kSceneTicks) {
    const Moment moment{Moment::of(scene.tick()).value - 700};
    Inputs inputs;
    if (scene.tick() % 20 == 5) {
      inputs.strokes.push_back(
          {.player = kCutter, .moment = moment, .points = {somewhere(), somewhere(), somewhere()}});
      inputs.strokes.push_back(
          {.player = kSwiper, .moment = moment, .swipe = 1, .points = {tip, somewhere()}});
      tip = inputs.strokes.back().points.back();
    }
    scene.step(inputs);
    hash.add(scene.hash());
  }
  // These decide what happens in rooms far fuller than the scene.
  hash.add(scene.blades().work_done());
  hash.add(budget::kWorkPerTick, budget::kWaitingStrokes);
  hash.add(budget::kParts, budget::kContacts);
  hash.add(budget::kContactsAtBirth, budget::kYouth);
  hash.add(budget::kCrowding, budget::kTicksPerCrowdCount);
  hash.add(budget::kRimMeetings, kMaxSweptContacts);
  return hash.value();
}

std::uint64_t scene_hash() {
  static const std::uint64_t kHash = run_scene();
  return kHash;
}

}  // namespace

Fingerprint fingerprint(std::string_view mode, SimulationVersion version) {
  return {known_mode(mode).version, scene_hash(), known_version(version)};
}

void warm_up_matches() { scene_hash(); }

}  // namespace kerf
