#include "server/host/front/load_forecast.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace kerf::host {
namespace {

using FloatSeconds = std::chrono::duration<double>;

// Shares of a core. The first is what a full room of frenzy costs a busy thread of a slow machine.
constexpr double kLightRoomLoad = 0.009;
constexpr double kPiledFragmentLoad = 0.00025;
constexpr double kWaitingRoomLoad = 0.2 * kLightRoomLoad;  // Its players' packets, outside a round.
// The guess weighs as much as measured rooms of this total load. Below it, a measurement mostly shows the
// worker's own overhead.
constexpr double kWeightOfGuess = 0.02;
constexpr double kLeastCorrection = 0.1;

constexpr FloatSeconds kMeasuringLag{2};
constexpr FloatSeconds kTimeToStart{10};

// With a floor, fragments pile up for about half a minute; without, they are gone in a few seconds.
double guessed_full_load(const Arena& arena) {
  const double pile = kPiledFragmentLoad * std::min(arena.limits.fragments, 200U);
  return arena.sides.floor ? std::max(pile, kLightRoomLoad) : kLightRoomLoad;
}

double guessed_present_load(const RoomProgress& room) {
  // In a room's first second, nothing of it has been measured.
  const double shown = std::clamp(2 * (room.age / kMeasuringLag) - 1, 0.0, 1.0);
  const double waiting = room.has_players ? kWaitingRoomLoad * shown : 0;
  if (!room.played) return waiting;
  const FloatSeconds filling{room.arena->sides.floor ? 25 : 3};
  // The measured load lags behind, so this is how full the room was when it was last measured.
  const double filled = std::clamp((*room.played - kMeasuringLag / 2) / filling, 0.0, 1.0);
  return waiting + (guessed_full_load(*room.arena) - waiting) * filled;
}

}  // namespace

std::vector<double> forecast_loads(std::vector<double> measured, std::span<const RoomProgress> rooms) {
  double guessed = 0;
  double all_evidence = kWeightOfGuess;
  // By arena, the guessed load of the rooms that have played long enough to be measured.
  std::map<std::string_view, double> evidence;
  for (const RoomProgress& room : rooms) {
    const double load = guessed_present_load(room);
    guessed += load;
    if (!room.has_players || !room.played || *room.played < kMeasuringLag) continue;
    evidence[room.arena->name] += load;
    all_evidence += load;
  }
  const double total = std::accumulate(measured.begin(), measured.end(), 0.0);
  const double error = guessed > 0 ? std::max(total / guessed, kLeastCorrection) : 1;

  for (const RoomProgress& room : rooms) {
    // Lobbies may wait for minutes, and at a guess a few of them would keep an idle worker closed.
    if (!room.played && !room.between_rounds && room.age > kTimeToStart) continue;
    // Load is measured by worker, not by room, so each arena takes a share of the error by its share of the
    // load.
    const double correction = 1 + (error - 1) * evidence[room.arena->name] / all_evidence;
    measured.at(room.worker) += correction * (guessed_full_load(*room.arena) - guessed_present_load(room));
  }
  return measured;
}

}  // namespace kerf::host
