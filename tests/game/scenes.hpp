// Shapes, arenas and strokes that the tests and the benchmark of a match share.
#pragma once

#include <numbers>
#include <string>

#include "server/game/arena_check.hpp"
#include "server/game/match.hpp"
#include "server/game/simulation/rng.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/shape.hpp"

namespace kerf::scenes {

using Path = std::vector<Vec2>;

inline Path box(double width, double height, Vec2 at = {}) {
  const Vec2 half{width / 2, height / 2};
  return {at - half, at + Vec2{half.x, -half.y}, at + half, at + Vec2{-half.x, half.y}};
}

/// With the two radii equal, a disc.
inline Path gear(int vertices, double outer, double inner) {
  Path ring;
  for (int i = 0; i < vertices; ++i) {
    const double angle = 2 * std::numbers::pi * i / vertices;
    ring.push_back(Vec2{std::cos(angle), std::sin(angle)} * (i % 4 < 2 ? outer : inner));
  }
  return ring;
}

/// Four vertices for each tooth. The teeth point up, from a back of a tenth of the height.
inline Path comb(int teeth, double width, double height) {
  const double pitch = width / (teeth - 0.5);
  Path ring{{width / 2, -height / 2}};
  for (int i = 0; i < teeth; ++i) {
    const double right = width / 2 - i * pitch;
    if (i > 0) ring.push_back({right, -height * 0.4});
    ring.push_back({right, height / 2});
    ring.push_back({right - pitch / 2, height / 2});
    ring.push_back({right - pitch / 2, i + 1 < teeth ? -height * 0.4 : -height / 2});
  }
  return ring;
}

/// As many points as a stroke may have, from side to side and from the bottom up.
inline Path zigzag(double width, double low, double high) {
  Path path;
  for (std::size_t i = 0; i < kMaxStrokePoints; ++i) {
    path.push_back({i % 2 == 0 ? -width / 2 : width / 2,
                    low + (high - low) * static_cast<double>(i) / (kMaxStrokePoints - 1)});
  }
  return path;
}

inline std::vector<Point> on_grid(const Path& path) {
  std::vector<Point> points;
  for (const Vec2 point : path) points.push_back(to_grid(point).value());
  return points;
}

inline Shape shape_of(const RawShape& rings) { return std::get<Shape>(make_shape(rings)); }

inline ModelId add_shape(Arena& arena, const RawShape& rings) {
  arena.shapes.push_back(
      {"shape " + std::to_string(arena.shapes.size()), std::make_shared<const Shape>(shape_of(rings))});
  return static_cast<ModelId>(arena.shapes.size() - 1);
}

inline Place& place(Arena& arena, const RawShape& rings, Vec2 at, Velocity velocity = {}) {
  return arena.places.emplace_back(Place{.shape = add_shape(arena, rings), .at = at, .velocity = velocity});
}

/// No gravity, no walls and no push, so that nothing moves unless it is told to.
inline Arena empty_space(std::string mode = "sandbox") {
  return {.mode = std::move(mode),
          .size = {100, 100},
          .sides = {false, false, false, false},
          .gravity = {},
          .cut_push = 0};
}

/// A comb at (0, 50), through which zigzag(30, 43, 59) is the work of many ticks.
inline Arena comb_arena() {
  Arena arena = empty_space();
  arena.limits.stroke_length = 1000;
  place(arena, {comb(256, 28, 20)}, {0, 50});
  return arena;
}

inline std::shared_ptr<const Arena> checked(Arena arena) {
  check_arena(arena);
  return std::make_shared<const Arena>(std::move(arena));
}

/// At tick 1, with the players 1 to `players`.
inline Match joined(std::shared_ptr<const Arena> arena, std::uint32_t players = 2, std::uint64_t seed = 1,
                    SimulationVersion version = kNewestSimulation) {
  Match match{std::move(arena), seed, version};
  Inputs inputs;
  for (std::uint32_t player = 1; player <= players; ++player) inputs.joins.push_back({PlayerId{player}});
  match.step(inputs);
  return match;
}

inline Match joined(Arena arena, std::uint32_t players = 2, std::uint64_t seed = 1,
                    SimulationVersion version = kNewestSimulation) {
  return joined(checked(std::move(arena)), players, seed, version);
}

/// Aimed at the match as it is now.
inline StrokeInput stroke(const Match& match, const Path& path, std::uint32_t player = 1) {
  return {.player = PlayerId{player}, .moment = Moment::of(match.tick()), .points = on_grid(path)};
}

inline const TickReport& slash(Match& match, const Path& path, std::uint32_t player = 1) {
  return match.step({.strokes = {stroke(match, path, player)}});
}

inline void run(Match& match, Tick ticks) {
  for (Tick i = 0; i < ticks; ++i) match.step({});
}

inline Vec2 position_of(const FragmentState& fragment) { return from_wire(fragment.pose).position; }

/// A straight stroke about `length` long through one of the fragments, from a player some 100 ms behind.
inline StrokeInput aimed_stroke(const Match& match, std::uint32_t player, double length, Rng& rng) {
  const auto fragments = match.fragments();
  const Vec2 at = fragments.empty() ? Vec2{} : position_of(fragments[rng.bits() % fragments.size()]);
  const double angle = rng.within({0, 2 * std::numbers::pi});
  const Vec2 half = Vec2{std::cos(angle), std::sin(angle)} * (length / 2);
  StrokeInput input = stroke(match, {at - half, at + half}, player);
  input.moment.value -= static_cast<std::int64_t>(rng.bits() % (12 * Moment::kPerTick));
  return input;
}

}  // namespace kerf::scenes
