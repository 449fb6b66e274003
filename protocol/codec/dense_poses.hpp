// Poses in the dense encoding. A block has every body's pose, as what a prediction from up to three earlier
// snapshots missed, or for a newer body one from its birth. So it is the same for all clients that hold
// those, however they came by them.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "protocol/codec/packet.hpp"

namespace kerf {

/// A block builds on no snapshot that is older than this. A client keeps those of twice as long.
inline constexpr Tick kMaxReferenceAge = 62;
/// The prediction is best if the third reference is about this much older than the first.
inline constexpr Tick kLongSpanTicks = 8;

/// How many ticks older than the block each is. They rise, but for the last two, which are 0 if unused.
using ReferenceAges = std::array<Tick, 3>;

struct References {
  ReferenceAges ages{};
  std::array<std::span<const BodyPose>, 3> bodies{};  // Each in order of id.
};

/// The pose of a body that the first reference lacks. It can be read before the body's birth has come.
struct NewbornPose {
  FragmentId id{};
  bool falls = false;  // Whether the prediction is of free fall.
  bool asleep = false;
  std::int32_t miss_x = 0;
  std::int32_t miss_y = 0;
  std::int32_t miss_turn = 0;
};

/// The latest births, from which newborn poses are predicted.
class BirthLog {
 public:
  struct Entry {
    FragmentId id{};
    Tick tick = 0;
    WirePose pose;
    WireVelocity velocity;

    /// Throws Malformed.
    [[nodiscard]] BodyPose resolve(const NewbornPose& newborn, Tick now, Fall fall) const;
  };

  explicit BirthLog(Tick kept_ticks) : kept_ticks_{kept_ticks} {}

  /// Call it in order of id.
  const Entry& add(Tick tick, const Birth& birth);
  /// Null if it has not come, or is forgotten.
  [[nodiscard]] const Entry* find(FragmentId id) const;

 private:
  Tick kept_ticks_;
  std::deque<Entry> entries_;
};

/// The log has the birth of each body that the first reference lacks, and their ids are above all of its.
/// Returns how many bodies it does not lack.
std::size_t encode_dense_poses(Tick tick, std::span<const BodyPose> bodies, const References& references,
                               const BirthLog& births, Fall fall, Bytes& block);

// These two throw Malformed.
[[nodiscard]] ReferenceAges reference_ages(ByteView block);
void decode_dense_poses(ByteView block, const References& references, Fall fall,
                        std::vector<BodyPose>& bodies, std::vector<NewbornPose>& newborn);

/// The poses of the latest snapshots, by tick.
template <std::size_t kSnapshots>
class PoseArchive {
 public:
  /// Null if there are none for this tick.
  [[nodiscard]] const std::vector<BodyPose>* find(Tick tick) const {
    const Slot& slot = slots_[index_of(tick)];
    return slot.tick == tick ? &slot.bodies : nullptr;
  }

  /// Empty if one of them is missing.
  [[nodiscard]] std::optional<References> references(Tick tick, const ReferenceAges& ages) const {
    References found{ages};
    for (std::size_t i = 0; i < ages.size() && ages[i] > 0; ++i) {
      const std::vector<BodyPose>* bodies = find(tick - ages[i]);
      if (bodies == nullptr) return std::nullopt;
      found.bodies[i] = *bodies;
    }
    return found;
  }

  /// Where to put a tick's poses, in place of those of an older one. Null if a newer one has the place.
  [[nodiscard]] std::vector<BodyPose>* place_for(Tick tick) {
    Slot& slot = slots_[index_of(tick)];
    if (slot.tick > tick) return nullptr;
    slot.tick = tick;
    return &slot.bodies;
  }

 private:
  struct Slot {
    std::optional<Tick> tick;
    std::vector<BodyPose> bodies;
  };

  static std::size_t index_of(Tick tick) { return tick / kTicksPerSnapshot % kSnapshots; }

  std::array<Slot, kSnapshots> slots_{};
};

}  // namespace kerf
