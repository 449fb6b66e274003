#include "server/host/replication/snapshot_sender.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "protocol/checks.hpp"
#include "protocol/transport/channel.hpp"

namespace kerf::host {
namespace {

class PackedSender final : public SnapshotSender {
 public:
  PoseBlock next(Snapshot& snapshot, std::uint64_t packet, StreamProgress /*stream*/) override {
    const auto stale = [&](const auto& sent) { return snapshot.tick() - sent->view.tick > kMaxBaselineAge; };
    if (baseline_ && stale(baseline_)) baseline_ = nullptr;
    while (!in_flight_.empty() && stale(in_flight_.front().view)) in_flight_.erase(in_flight_.begin());

    const PackedBlock& block = snapshot.packed(baseline_, resume_at_, kPacketCapacity);
    resume_at_ = block.resume_at;
    in_flight_.push_back({packet, block.view,
                          snapshot.tick() % kTicksPerAck != 0 && block.view->whole_blocks > 0 &&
                              block.bytes.size() < kLargePacketBytes});
    return {.check = block.check, .packed = block.bytes};
  }

  /// Whether the block that it has just given has every body.
  [[nodiscard]] bool gave_whole() const { return in_flight_.back().view->whole_blocks > 0; }

  // A second block would need the first as its baseline.
  [[nodiscard]] bool has_more() const override { return false; }

  // Only the newest acknowledged packet becomes the baseline, since the client ignores poses that arrive out
  // of order.
  void acknowledge(std::span<const std::uint64_t> packets) override {
    const auto newest =
        std::find_first_of(in_flight_.rbegin(), in_flight_.rend(), packets.begin(), packets.end(),
                           [](const InFlight& sent, std::uint64_t packet) { return sent.packet == packet; });
    if (newest == in_flight_.rend()) return;
    if (!newest->is_between_acks || !baseline_ ||
        newest->view->view.tick - baseline_->view.tick >= kTicksPerAck) {
      baseline_ = std::move(newest->view);
    }
    in_flight_.erase(in_flight_.begin(), newest.base());
  }

  [[nodiscard]] bool settled(const Snapshot& snapshot) const override {
    return baseline_ && baseline_->whole_blocks > 0 && baseline_->view.tick > snapshot.last_change();
  }

 private:
  struct InFlight {
    std::uint64_t packet = 0;
    std::shared_ptr<const SentView> view;
    // Only a client that happens to send a stroke acknowledges such a snapshot. Building on it would save a
    // few bytes, and part that client's baselines from everyone else's for the next three round trips.
    bool is_between_acks = false;
  };

  std::shared_ptr<const SentView> baseline_;
  std::vector<InFlight> in_flight_;  // Oldest first.
  FragmentId resume_at_{};
};

// A dense block has every body, and builds on snapshots that the client has. While it has none, or a snapshot
// does not fit one packet, it is sent packed blocks.
class DenseSender final : public SnapshotSender {
 public:
  explicit DenseSender(bool is_reliable) : is_reliable_{is_reliable} {}

  PoseBlock next(Snapshot& snapshot, std::uint64_t packet, StreamProgress stream) override {
    hold_arrived(stream.arrived);
    const Tick tick = snapshot.tick();
    const ReferenceAges ages = choose_references(tick);
    PoseBlock block = ages[0] > 0 ? snapshot.dense(ages) : PoseBlock{};
    if (block.dense.empty() || block.dense.size() > kPacketCapacity) {
      block = packed_.next(snapshot, packet, stream);
      packed_until_ = packet + 1;
      const bool is_whole = packed_.gave_whole();
      // A baseline of the last snapshot makes the next block small enough to hold a crowded room.
      if (is_reliable_) packed_.acknowledge({&packet, 1});
      if (!is_whole) return block;
    }
    if (sent_.size() > kMaxReferenceAge / kTicksPerSnapshot) sent_.erase(sent_.begin());
    sent_.push_back({packet, stream.queued, tick, block.dense.empty(), is_reliable_});
    if (is_reliable_) acked_end_ = packet + 1;
    return block;
  }

  [[nodiscard]] bool has_more() const override { return false; }

  void acknowledge(std::span<const std::uint64_t> packets) override {
    if (packets.empty()) return;
    if (packets.front() < packed_until_) packed_.acknowledge(packets);
    if (packets.back() < acked_end_) return;
    acked_end_ = packets.back() + 1;
    for (Sent& sent : sent_) {
      if (sent.packet >= acked_end_) break;
      // The client may have skipped a packed block that came after a later one.
      sent.was_read |=
          sent.is_packed ? sent.packet == packets.back() : std::ranges::binary_search(packets, sent.packet);
    }
  }

  [[nodiscard]] bool settled(const Snapshot& snapshot) const override {
    return (held_ != 0 && newest_held_ > snapshot.last_change()) || packed_.settled(snapshot);
  }

 private:
  struct Sent {
    std::uint64_t packet = 0;
    std::uint64_t births_end = 0;  // In the stream.
    Tick tick = 0;
    bool is_packed = false;
    bool was_read = false;
  };

  // The client has a whole snapshot once it has its block, and the births that the block leans on.
  void hold_arrived(std::uint64_t stream_arrived) {
    auto next = sent_.begin();
    for (; next != sent_.end() && next->packet < acked_end_ && next->births_end <= stream_arrived; ++next) {
      if (!next->was_read) continue;
      const Tick ahead = next->tick - std::exchange(newest_held_, next->tick);
      held_ = (ahead > kMaxReferenceAge ? 0 : held_ << ahead) | 1U;
    }
    sent_.erase(sent_.begin(), next);
  }

  [[nodiscard]] ReferenceAges choose_references(Tick tick) const {
    const Tick newest_age = tick - newest_held_;
    if (newest_age > kMaxReferenceAge) return {};
    // Bit n is the snapshot n ticks before this one.
    const std::uint64_t held = (held_ << newest_age) & ((std::uint64_t{2} << kMaxReferenceAge) - 2);
    const auto newest_from = [held](Tick age) {
      const std::uint64_t older = age > kMaxReferenceAge ? 0 : held >> age << age;
      return older == 0 ? 0 : static_cast<Tick>(std::countr_zero(older));
    };
    const Tick first = newest_from(1);
    const Tick second = first == 0 ? 0 : newest_from(first + 1);
    return {first, second, second == 0 ? 0 : newest_from(std::max(second + 1, first + kLongSpanTicks))};
  }

  bool is_reliable_;
  Tick newest_held_ = 0;
  std::uint64_t held_ = 0;  // Bit n is set if the client has the snapshot n ticks before newest_held_.
  std::uint64_t packed_until_ = 0;  // One past the last packet with a packed block.
  std::uint64_t acked_end_ = 0;
  std::vector<Sent> sent_;  // Oldest first.
  PackedSender packed_;
};

class PlainSender final : public SnapshotSender {
 public:
  PoseBlock next(Snapshot& snapshot, std::uint64_t packet, StreamProgress /*stream*/) override {
    if (snapshot.tick() != tick_) follow(snapshot);
    const std::span<const BodyPose> bodies = snapshot.bodies();
    const std::span<const Tick> still_since = snapshot.still_since();
    PoseBlock block{.from = resume_at_, .to = kLastId};
    std::uint32_t check = 0;
    poses_.clear();
    for (auto i = first_at(resume_at_); i < bodies.size(); ++i) {
      if (known_[i].acked >= still_since[i]) continue;
      if (poses_.size() == kPacketCapacity / kPlainPoseBytes) {
        block.to = poses_.back().id;
        break;
      }
      poses_.push_back(bodies[i]);
      check += check_of(bodies[i].id, bodies[i].pose);
    }
    block.check = static_cast<std::uint16_t>(check);
    block.plain = poses_;
    resume_at_ = block.to == kLastId ? FragmentId::kNone : FragmentId{raw(block.to) + 1};

    if (in_flight_.size() == kMaxInFlight) in_flight_.erase(in_flight_.begin());
    in_flight_.push_back({packet, tick_, block.from, block.to});
    return block;
  }

  [[nodiscard]] bool has_more() const override { return resume_at_ != FragmentId::kNone; }

  void acknowledge(std::span<const std::uint64_t> packets) override {
    for (const std::uint64_t packet : packets) {
      const auto found = std::ranges::find(in_flight_, packet, &InFlight::packet);
      if (found == in_flight_.end()) continue;
      for (auto i = first_at(found->from); i < known_.size() && known_[i].id <= found->to; ++i) {
        known_[i].acked = std::max(known_[i].acked, found->tick);
      }
      in_flight_.erase(in_flight_.begin(), found + 1);
    }
  }

  [[nodiscard]] bool settled(const Snapshot& snapshot) const override {
    return tick_ > snapshot.last_change() && std::ranges::all_of(known_, [&](const Known& body) {
             return body.acked > snapshot.last_change();
           });
  }

 private:
  static constexpr FragmentId kLastId{std::numeric_limits<std::uint32_t>::max()};
  static constexpr std::size_t kMaxInFlight = 128;

  struct Known {
    FragmentId id{};
    Tick acked = 0;  // The newest snapshot for which the client has its pose.
  };
  struct InFlight {
    std::uint64_t packet = 0;
    Tick tick = 0;
    FragmentId from{};
    FragmentId to{};
  };

  [[nodiscard]] std::size_t first_at(FragmentId id) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(known_, id, {}, &Known::id) - known_.begin());
  }

  // Lines known_ up with the snapshot's bodies. New ones have higher ids than all the old.
  void follow(const Snapshot& snapshot) {
    tick_ = snapshot.tick();
    const std::span<const BodyPose> bodies = snapshot.bodies();
    std::size_t kept = 0;
    for (const Known body : known_) {
      if (kept < bodies.size() && bodies[kept].id == body.id) known_[kept++] = body;
    }
    known_.resize(kept);
    for (const BodyPose& body : bodies.subspan(kept)) known_.push_back({body.id});
  }

  Tick tick_ = 0;
  std::vector<Known> known_;
  std::vector<InFlight> in_flight_;
  std::vector<BodyPose> poses_;
  FragmentId resume_at_{};
};

}  // namespace

std::unique_ptr<SnapshotSender> SnapshotSender::make(Encoding encoding, bool is_reliable) {
  if (encoding == Encoding::kDense) return std::make_unique<DenseSender>(is_reliable);
  if (encoding == Encoding::kPacked) return std::make_unique<PackedSender>();
  return std::make_unique<PlainSender>();
}

}  // namespace kerf::host
