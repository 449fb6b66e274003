// The numbers that the writer and the reader of packed messages share.
#pragma once

#include <algorithm>

#include "protocol/codec/packed_messages.hpp"

namespace kerf::packed {

inline constexpr std::uint8_t kChangesKind = 1;
inline constexpr std::uint8_t kStrokeResultKind = 2;
inline constexpr std::uint8_t kDenseChangesKind = 3;

inline constexpr std::int32_t kGridPerEffectStep = kGridPerMetre / kPoseStepsPerMetre;

/// A Changes begins with a mask of the lists that follow, in this order. The frequent ones fit one byte.
enum Section : std::uint8_t {
  kBorn,
  kGone,
  kSlashes,
  kAwards,
  kScores,
  kDebris,
  kBlasts,
  kTeamScores,
  kLeft,
  kModeState,
};

/// A birth's flags.
inline constexpr std::uint32_t kFromParent = 1U << 0U;  // It reuses its parent's vertices and defaults.
inline constexpr std::uint32_t kFromModel = 1U << 1U;   // It has its model's shape.
inline constexpr std::uint32_t kOwnColour = 1U << 2U;   // A colour follows; else the parent's or model's.
inline constexpr std::uint32_t kOwnKind = 1U << 3U;     // A model and a tag follow; else the parent's.
inline constexpr std::uint32_t kAnchored = 1U << 4U;
inline constexpr std::uint32_t kUncuttable = 1U << 5U;
inline constexpr std::uint32_t kBomb = 1U << 6U;

/// A parent may have been born earlier in the same message.
inline const FragmentInfo* find_parent(FragmentId id, std::span<const Birth> earlier,
                                       const KnownShapes& known) {
  if (id == FragmentId::kNone) return nullptr;
  const auto found =
      std::ranges::lower_bound(earlier, id, {}, [](const Birth& birth) { return birth.fragment.id; });
  return found != earlier.end() && found->fragment.id == id ? &found->fragment : known.find(id);
}

}  // namespace kerf::packed
