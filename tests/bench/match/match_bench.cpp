// What a tick costs: in the built-in arenas beside Box2D's share, and in the worst rooms beside a pile's.
//
// A match repeats exactly, so each room is played several times and each tick gets the least of its times.
// That takes out the machine's noise, and leaves the worst tick as it is.
#include <algorithm>
#include <functional>
#include <numeric>

#include <benchmark/benchmark.h>

#include "server/arenas/catalog.hpp"
#include "server/base/cpu_time.hpp"
#include "server/game/mode.hpp"
#include "tests/game/scenes.hpp"

namespace kerf::scenes {
namespace {

constexpr int kPlays = 3;
constexpr std::uint32_t kPlayers = 8;

using Players = std::function<Inputs(const Match&, Rng&)>;

double cpu_microseconds() { return std::chrono::duration<double, std::micro>{thread_cpu_time()}.count(); }

struct Room {
  std::shared_ptr<const Arena> arena;
  Players players;
  Tick warm_up = 0;
  Tick ticks = 0;
};

struct Costs {
  double tick = 0;  // Means, in microseconds.
  double box2d = 0;
  double worst_tick = 0;
  double save = 0;
  double bodies = 0;
};

struct PhysicsTimer final : StepObserver {
  double start = 0;
  double last = 0;
  void before_physics() override { start = cpu_microseconds(); }
  void after_physics() override { last = cpu_microseconds() - start; }
};

Costs costs_of(const Room& room) {
  constexpr double kUnknown = 1e18;
  std::vector<double> ticks(room.ticks, kUnknown);
  std::vector<double> box2d(room.ticks, kUnknown);
  Costs costs{.save = kUnknown};
  for (int play = 0; play < kPlays; ++play) {
    Match match = joined(room.arena, kPlayers);
    PhysicsTimer timer;
    match.observe(&timer);
    Rng rng;
    for (Tick i = 0; i < room.warm_up; ++i) match.step(room.players(match, rng));
    for (Tick i = 0; i < room.ticks; ++i) {
      const Inputs inputs = room.players(match, rng);
      const double start = cpu_microseconds();
      match.step(inputs);
      benchmark::DoNotOptimize(match.hash());
      ticks[i] = std::min(ticks[i], cpu_microseconds() - start);
      box2d[i] = std::min(box2d[i], timer.last);
      costs.bodies += static_cast<double>(match.fragments().size()) / (kPlays * room.ticks);
    }
    const double start = cpu_microseconds();
    benchmark::DoNotOptimize(match.save());
    costs.save = std::min(costs.save, cpu_microseconds() - start);
  }
  costs.tick = std::reduce(ticks.begin(), ticks.end()) / room.ticks;
  costs.box2d = std::reduce(box2d.begin(), box2d.end()) / room.ticks;
  costs.worst_tick = std::ranges::max(ticks);
  return costs;
}

/// Sixteen strokes a second. With segments, each is a swipe that takes a frame for each of them.
Players ordinary_players(double length, std::size_t segments) {
  constexpr Tick kPause = kTicksPerSecond / 2;
  return [=, lines = std::vector<StrokeInput>(kPlayers)](const Match& match, Rng& rng) mutable {
    Inputs inputs;
    for (std::uint32_t seat = 0; seat < kPlayers; ++seat) {
      const Tick clock = match.tick() + seat * kPause / kPlayers;
      const std::size_t segment = clock % kPause / kTicksPerSnapshot;
      if (clock % kTicksPerSnapshot != 0 || segment >= segments) continue;
      if (segment == 0 || lines[seat].points.empty())
        lines[seat] = aimed_stroke(match, seat + 1, length, rng);
      const Vec2 from = to_metres(lines[seat].points[0]);
      const Vec2 step = (to_metres(lines[seat].points[1]) - from) * (1 / static_cast<double>(segments));
      StrokeInput& input = inputs.strokes.emplace_back(lines[seat]);
      input.points = on_grid(
          {from + step * static_cast<double>(segment), from + step * static_cast<double>(segment + 1)});
      input.moment.value += Moment::of(static_cast<Tick>(segment) * kTicksPerSnapshot).value;
      input.swipe = segments > 1 ? 1 + clock / kPause : 0;
      input.lifts = segment + 1 == segments;
    }
    return inputs;
  };
}

/// Each player draws the longest zigzag that there is, ten times a second.
Players scribblers(double width, double low, double high) {
  return [=](const Match& match, Rng& rng) {
    Inputs inputs;
    for (std::uint32_t player = 1; player <= kPlayers; ++player) {
      if ((match.tick() + player) % 6 != 0) continue;
      inputs.strokes.push_back(stroke(match, zigzag(width, low + rng.share(), high), player));
    }
    return inputs;
  };
}

Inputs nobody(const Match& /*match*/, Rng& /*rng*/) { return {}; }

Room built_in_room(const char* name, double length, std::size_t segments, Tick warm_up) {
  static const ArenaCatalog kCatalog;
  return {kCatalog.find(name), ordinary_players(length, segments), warm_up, 1200};
}

/// A box into which a shape pours as fast as a spawner can.
Room flood_of(const RawShape& rings, Players players = nobody) {
  Arena arena{.limits = {.stroke_length = 1000}};
  arena.spawners = {
      {.rate = 60, .area = {{-5, 3}, {5, 14}}, .spin = {-2, 2}, .shapes = {{add_shape(arena, rings)}}}};
  return {checked(arena), std::move(players), 0, 720};
}

/// One shape under a hail of the worst strokes.
Room hail_on(const RawShape& rings) {
  Arena arena{.size = {32, 24}, .limits = {.stroke_length = 1000}};
  place(arena, rings, {0, 10.02});
  return {checked(arena), scribblers(30, 2, 19), 0, 240};
}

RawShape sieve() {
  RawShape rings{box(28, 20)};
  for (int row = 0; row < 15; ++row) {
    for (int column = 0; column < 17; ++column)
      rings.push_back(box(1.2, 0.9, {(column - 8) * 1.6, (row - 7) * 1.3}));
  }
  return rings;
}

/// Hears of everything, and ties new fragments together until the match has all the joints that it may.
class Tinkerer final : public Mode {
 public:
  [[nodiscard]] Listening listening() const override { return {true, true}; }

  void on_tick(Game& game) override {
    const std::vector<FragmentId> ids = game.fragments();
    for (std::size_t i = 1; i < std::min<std::size_t>(ids.size(), 16); ++i) {
      const Fragment a = game.find(ids[ids.size() - i]).value();
      const Fragment b = game.find(ids[ids.size() - i - 1]).value();
      const Joint joint{
          .kind = static_cast<JointKind>(i % 2 * i % 5), .a_at = a.pose.position, .b_at = b.pose.position};
      game.add_joint(joint, a.info.id, b.info.id);
    }
  }
};

/// Any room under that mode, with all the zones that it may have.
Room tinkered(Room room) {
  Arena arena = *room.arena;
  arena.mode = "tinkerer";
  for (int i = 0; i < 32; ++i) arena.zones.push_back({"zone", on_grid(box(0.3, 9, {i * 0.5 - 7.75, 4.5}))});
  room.arena = checked(arena);
  return room;
}

/// Balls that bounce for ever through a field of sensors, so that touches begin all the time.
Room sensor_storm() {
  Arena arena{.sides = {.ceiling = true}, .gravity = {}, .limits = {.stroke_length = 1000}};
  const ModelId ball = add_shape(arena, {box(0.1, 0.1)});
  const ModelId sensor = add_shape(arena, {gear(8, 0.4, 0.4)});
  arena.shapes[0].material = {.friction = 0, .bounce = 1};
  arena.shapes[1].material = {.uncuttable = true, .sensor = true};
  for (int i = 0; i < 256; ++i) {
    const int row = i / 16;
    const Vec2 at{i % 16 - 7.5, 0.5 + row * 0.53};
    arena.places.push_back({sensor, at, 0, {}, {Point{}}});
    arena.places.push_back({ball, at, 0, {Vec2{std::cos(i), std::sin(i)} * 60}});
  }
  return {checked(arena), nobody, 0, 240};
}

const Costs& pile_costs() {
  static const Costs kCosts = costs_of(built_in_room("pile", 2, 1, 50 * kTicksPerSecond));
  return kCosts;
}

void add_room(const std::string& name, const std::function<Costs()>& measure) {
  const auto body = [measure](benchmark::State& state) {
    Costs costs;
    for ([[maybe_unused]] const auto iteration : state) {
      costs = measure();
      state.SetIterationTime(costs.tick / 1e6);
    }
    state.counters = {{"bodies", costs.bodies},
                      {"outside_box2d_us", costs.tick - costs.box2d},
                      {"save_us", costs.save},
                      {"mean_in_piles", costs.tick / pile_costs().tick},
                      {"worst_in_piles", costs.worst_tick / pile_costs().tick}};
  };
  benchmark::RegisterBenchmark(("tick/" + name).c_str(), body)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

void add_rooms() {
  add_room("pile", pile_costs);
  add_room("frenzy_strokes", [] { return costs_of(built_in_room("frenzy", 2, 1, 300)); });
  add_room("frenzy_swipes", [] { return costs_of(built_in_room("frenzy", 2, 5, 300)); });
  add_room("quarry", [] { return costs_of(built_in_room("quarry", 7, 1, 0)); });
  add_room("slivers", [] { return costs_of(flood_of({box(5, 0.02)})); });
  add_room("gears", [] { return costs_of(flood_of({gear(96, 0.7, 0.5)})); });
  add_room("combs", [] { return costs_of(flood_of({comb(31, 3, 1)})); });
  add_room("pebbles", [] { return costs_of(flood_of({gear(14, 0.25, 0.25)})); });
  add_room("scribbled_discs", [] { return costs_of(flood_of({gear(1024, 1, 1)}, scribblers(16, 0, 9))); });
  add_room("worst_stroke_comb", [] { return costs_of(hail_on({comb(256, 28, 20)})); });
  add_room("worst_stroke_gear", [] { return costs_of(hail_on({gear(1024, 10, 2)})); });
  add_room("worst_stroke_sieve", [] { return costs_of(hail_on(sieve())); });
  register_mode({.name = "tinkerer", .make = [](const RuleValues&) { return std::make_unique<Tinkerer>(); }});
  add_room("jointed_pebbles", [] { return costs_of(tinkered(flood_of({gear(14, 0.25, 0.25)}))); });
  add_room("jointed_scribbled_discs",
           [] { return costs_of(tinkered(flood_of({gear(1024, 1, 1)}, scribblers(16, 0, 9)))); });
  add_room("jointed_gear", [] { return costs_of(tinkered(hail_on({gear(1024, 10, 2)}))); });
  add_room("sensor_storm", [] { return costs_of(tinkered(sensor_storm())); });
}

}  // namespace
}  // namespace kerf::scenes

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  kerf::scenes::add_rooms();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
