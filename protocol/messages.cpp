#include "protocol/messages.hpp"

#include <algorithm>
#include <array>

namespace kerf {

std::string_view name_of(GoodbyeReason reason) {
  static constexpr std::array<std::string_view, 13> kNames{
      "unknown",     "full",     "kicked",      "replaced",   "too_slow", "draining", "wrong_version",
      "room_closed", "finished", "bad_message", "restarting", "left",     "bad_token"};
  return kNames[raw(reason) < kNames.size() ? raw(reason) : 0];
}

Fall Fall::of(Vec2 gravity) {
  const auto steps = [](double acceleration) {
    const double exact = acceleration * 256 * kPoseStepsPerMetre / (kTicksPerSecond * kTicksPerSecond);
    return static_cast<std::int32_t>(std::lround(std::clamp<double>(exact, -kMax, kMax)));
  };
  return {steps(gravity.x), steps(gravity.y)};
}

std::string_view name_of(Encoding encoding) {
  constexpr std::array<std::string_view, 3> kNames{"plain", "packed", "dense"};
  return kNames.at(raw(encoding));
}

}  // namespace kerf
