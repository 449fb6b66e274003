// A small scene that uses every part of a match, so that its hash changes when their arithmetic does.
#include <array>
#include <mutex>

#include "server/aiming/paths.hpp"
#include "server/game/arena_check.hpp"
#include "server/game/simulation/budgets.hpp"
#include "server/game/simulation/limit_probes.hpp"
#include "server/game/simulation/mechanics_scene.hpp"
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

std::uint64_t run_scene(SimulationVersion version) {
  constexpr PlayerId kCutter{1};
  constexpr PlayerId kSwiper{2};
  const ModeType no_rules{.make = [](const RuleValues&) { return std::make_unique<Mode>(); }};
  Simulation scene{scene_arena(), no_rules, version, 1, 0};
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
  if (version > SimulationVersion::k1) hash.add(raw(version));
  if (version >= SimulationVersion::k3) hash.add(run_mechanics_scene(version) + budget::kContactsOfOneBody);
  if (version >= SimulationVersion::k4) {
    hash.add(shortcut::kContactsOfAPile);
    hash.add_real(shortcut::kFastTravel);
    hash.add(shortcut::kMaxCrowding, shortcut::kLeastNeighbourWeight);
    hash.add(shortcut::kPartingSteps, shortcut::kLongestWait);
    hash.add_real(shortcut::kMaxPartingTurn);
  }
  return hash.value();
}

std::uint64_t scene_hash(SimulationVersion version) {
  // Version 1's fingerprint is stored in replays without the probes, so they enter as their difference from
  // what version 1 gives: nothing, until one of those limits changes.
  constexpr std::uint64_t kProbesOfVersion1 = 0x279dfd7c0fb956e5;
  static std::array<std::once_flag, raw(kNewestSimulation)> once;
  static std::array<std::uint64_t, raw(kNewestSimulation)> hashes;
  const std::size_t index = raw(known_version(version)) - 1;
  std::call_once(once[index],
                 [&] { hashes[index] = run_scene(version) ^ probe_limits(version) ^ kProbesOfVersion1; });
  return hashes[index];
}

}  // namespace

Fingerprint fingerprint(std::string_view mode, SimulationVersion version) {
  return {known_mode(mode).version, scene_hash(version), version};
}

void warm_up_matches() { scene_hash(kNewestSimulation); }

}  // namespace kerf
