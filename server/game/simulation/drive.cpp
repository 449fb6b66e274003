#include "server/game/simulation/drive.hpp"

#include <numbers>
#include <utility>

namespace kerf {
namespace {

/// To the last point, or with a loop all the way round.
double length_of_way(const Drive& drive) {
  double total = 0;
  Vec2 from = drive.start.position;
  for (const Vec2 to : drive.path.to) total += length(to - std::exchange(from, to));
  return total + (drive.path.loop ? length(drive.start.position - from) : 0);
}

Vec2 point_on_way(const Drive& drive, double metres) {
  const std::vector<Vec2>& points = drive.path.to;
  Vec2 from = drive.start.position;
  for (std::size_t i = 0; i < points.size() + (drive.path.loop ? 1 : 0); ++i) {
    const Vec2 to = i < points.size() ? points[i] : drive.start.position;
    const double leg = length(to - from);
    if (metres < leg) return from + (to - from) * (metres / leg);
    metres -= leg;
    from = to;
  }
  return from;
}

}  // namespace

Pose Drive::at(Tick tick) const {
  const double seconds = static_cast<double>(tick - since) / kTicksPerSecond;
  const double phase = std::fmod(seconds / path.seconds, 1.0);
  double share = path.loop ? phase : 1 - std::abs(1 - 2 * phase);
  if (path.ease) share = share * share * (3 - 2 * share);
  return {point_on_way(*this, share * length_of_way(*this)),
          start.angle + std::fmod(path.spin * seconds, 2 * std::numbers::pi)};
}

double Drive::top_speed() const {
  return length_of_way(*this) * (path.loop ? 1 : 2) * (path.ease ? 1.5 : 1) / path.seconds;
}

}  // namespace kerf
