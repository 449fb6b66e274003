// The poses of one even tick, and their encodings, each made once for all who share its baseline.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <span>

#include "protocol/codec/dense_poses.hpp"
#include "protocol/codec/packed_poses.hpp"
#include "server/game/match_io.hpp"

namespace kerf::host {

/// What a client holds once it has read a block.
struct SentView {
  PoseView view;
  std::array<Tick, 2> ancestors{};  // The ticks of its baseline, and of that one's; 0 for none.
  int whole_blocks = 0;             // How many in a row, ending with this one, covered every body.

  /// A view made by three whole blocks is determined by their ticks.
  static constexpr int kDeterminingBlocks = 3;
};

struct PackedBlock {
  std::shared_ptr<const SentView> baseline;
  FragmentId from{};
  Bytes bytes;
  std::uint16_t check = 0;
  FragmentId resume_at{};  // The first body left out for lack of space; kNone if it reached the last.
  std::shared_ptr<const SentView> view;
};

class Snapshot {
 public:
  explicit Snapshot(Fall fall) : fall_{fall} {}

  /// Asks the CPU for what the next snapshot will read.
  void prefetch() const;
  /// Call it for each birth, before the capture of its tick.
  void note_birth(Tick tick, const Birth& birth) { births_.add(tick, birth); }
  void capture(Tick tick, std::span<const FragmentState> fragments);

  [[nodiscard]] Tick tick() const { return tick_; }
  [[nodiscard]] Fall fall() const { return fall_; }
  [[nodiscard]] std::span<const BodyPose> bodies() const { return bodies_; }
  /// For each body, a snapshot since which it has had its pose. Only those since the first call are looked
  /// at.
  [[nodiscard]] std::span<const Tick> still_since();
  /// The last snapshot that differed from the one before it.
  [[nodiscard]] Tick last_change() const { return last_change_; }

  /// Valid until the next capture.
  const PackedBlock& packed(const std::shared_ptr<const SentView>& baseline, FragmentId from,
                            std::size_t capacity);
  /// The same. It has every body, however long that makes it. Empty if a reference was not captured.
  PoseBlock dense(const ReferenceAges& ages);

 private:
  struct DenseBlock {
    ReferenceAges ages{};
    Bytes bytes;
    std::uint16_t check = 0;
  };

  void track_stillness(std::span<const BodyPose> previous);
  std::shared_ptr<SentView> spare_view();
  [[nodiscard]] std::uint16_t check_of_run(std::span<const BodyPose> run) const;

  Fall fall_;
  Tick tick_ = 0;
  Tick last_change_ = 0;
  std::span<const BodyPose> bodies_;  // In the archive.
  std::uint32_t check_ = 0;
  bool tracks_stillness_ = false;  // Only the plain encoding needs it.
  std::vector<Tick> still_since_;
  std::vector<DenseBlock> dense_blocks_;  // As blocks_.
  std::size_t dense_count_ = 0;

  std::deque<PackedBlock> blocks_;  // The first block_count_ are this snapshot's; the rest keep their memory.
  std::size_t block_count_ = 0;
  std::vector<std::shared_ptr<SentView>> views_;  // One that nobody else holds is spare.
  std::size_t next_view_ = 0;
  BirthLog births_{kMaxReferenceAge};
  PoseArchive<kMaxReferenceAge / kTicksPerSnapshot + 1> archive_;
};

}  // namespace kerf::host
