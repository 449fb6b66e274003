#include "protocol/match_types.hpp"

#include <array>

namespace kerf {

std::string_view name_of(StrokeOutcome outcome) {
  static constexpr std::array<std::string_view, 10> kNames{
      "cut",      "missed",       "too_few_points", "too_many_points", "out_of_range",
      "too_long", "too_frequent", "not_playing",    "spectator",       "refused"};
  return raw(outcome) < kNames.size() ? kNames[raw(outcome)] : "unknown";
}

}  // namespace kerf
