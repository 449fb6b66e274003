#include "server/game/simulation/report_limits.hpp"

#include <algorithm>
#include <vector>

namespace kerf {
namespace {

// The most births in one tick that a released client accepts. Version 1 reports all births up to this number,
// and its replays depend on that.
constexpr std::size_t kMaxReadableBirths = 16 * kMaxFragments;

void omit_short_lived(Changes& changes) {
  const FragmentId first_born = changes.born.front().fragment.id;
  const auto is_short_lived = [&](const Gone& gone) {
    return gone.id >= first_born && gone.reason != GoneReason::kCut;
  };
  std::vector<FragmentId> omitted;
  for (const Gone& gone : changes.gone) {
    if (is_short_lived(gone)) omitted.push_back(gone.id);
  }
  std::ranges::sort(omitted);
  std::erase_if(changes.gone, is_short_lived);
  std::erase_if(changes.born,
                [&](const Birth& birth) { return std::ranges::binary_search(omitted, birth.fragment.id); });
}

}  // namespace

void limit_report(Changes& changes, SimulationVersion version) {
  const bool is_first_version = version == SimulationVersion::k1;
  if (changes.born.size() > (is_first_version ? kMaxReadableBirths : kMaxReportedPerTick))
    omit_short_lived(changes);
  if (is_first_version) return;
  if (changes.awards.size() > kMaxReportedPerTick) changes.awards.resize(kMaxReportedPerTick);
  if (changes.blasts.size() > kMaxReportedPerTick) changes.blasts.resize(kMaxReportedPerTick);
}

}  // namespace kerf
