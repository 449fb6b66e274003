// The poses of one even tick, and their packed encodings, each made once for all who share its baseline.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <span>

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

  void capture(Tick tick, std::span<const FragmentState> fragments);

  [[nodiscard]] Tick tick() const { return tick_; }
  [[nodiscard]] Fall fall() const { return fall_; }
  [[nodiscard]] std::span<const BodyPose> bodies() const { return bodies_; }
  /// For each body, the snapshot since which it has had its pose.
  [[nodiscard]] std::span<const Tick> still_since() const { return still_since_; }
  /// The last snapshot that differed from the one before it.
  [[nodiscard]] Tick last_change() const { return last_change_; }

  /// Valid until the next capture.
  const PackedBlock& packed(const std::shared_ptr<const SentView>& baseline, FragmentId from,
                            std::size_t capacity);

 private:
  std::shared_ptr<SentView> spare_view();
  [[nodiscard]] std::uint16_t check_of_run(std::span<const BodyPose> run) const;

  Fall fall_;
  Tick tick_ = 0;
  Tick last_change_ = 0;
  std::vector<BodyPose> bodies_;
  std::vector<BodyPose> previous_bodies_;
  std::vector<Tick> still_since_;
  std::vector<Tick> previous_still_since_;
  std::uint32_t check_ = 0;

  std::deque<PackedBlock> blocks_;  // The first block_count_ are this snapshot's; the rest keep their memory.
  std::size_t block_count_ = 0;
  std::vector<std::shared_ptr<SentView>> views_;  // One that nobody else holds is spare.
  std::size_t next_view_ = 0;
};

}  // namespace kerf::host
