// Packed poses: whatever the bodies do, and whichever blocks are lost, both ends hold the same view. Any
// other block is refused, or leaves a view that can be built on.
#include <map>

#include "protocol/checks.hpp"
#include "protocol/client/pose_decoder.hpp"
#include "tests/fuzz/targets/script.hpp"

namespace kerf::fuzz {
namespace {

enum class Motion : std::uint8_t { kPlace, kNudge, kRemove, kCrowd, kFrame, kForeignBlock, kCount };

std::uint16_t check_of_all(std::span<const BodyPose> bodies) {
  std::uint32_t sum = 0;
  for (const BodyPose& body : bodies) sum += check_of(body.id, body.pose);
  return static_cast<std::uint16_t>(sum);
}

bool same_views(const PoseView& a, const PoseView& b) {
  const auto fields = [](const ViewEntry& entry) {
    return std::tie(entry.id, entry.tick, entry.pose, entry.moved_x, entry.moved_y, entry.turned, entry.span,
                    entry.falling, entry.position_order, entry.turn_order);
  };
  return std::ranges::equal(a.entries, b.entries, {}, fields, fields);
}

class PoseLink {
 public:
  explicit PoseLink(ByteView input)
      : in_{input},
        fall_{in_.number<std::int16_t>() / 2, in_.number<std::int16_t>() / 2},
        tick_{in_.number<Tick>() / 2} {
    decoder_.reset(fall_);
  }

  bool run() {
    for (int step = 0; step < 200 && !in_.done(); ++step) act(in_.choice<Motion>());
    return frames_ > 1;
  }

 private:
  void act(Motion motion) {
    switch (motion) {
      case Motion::kPlace: {
        const FragmentId id{std::max(in_.number<std::uint32_t>(), 1U)};
        bodies_[id] = {place(in_.number<std::int32_t>()), place(in_.number<std::int32_t>()),
                       static_cast<std::uint16_t>(in_.number<std::uint16_t>() % kAngleSteps), in_.flag()};
        break;
      }
      case Motion::kNudge:
        nudge();
        break;
      case Motion::kRemove:
        for (std::size_t count = in_.byte(); count > 0 && !bodies_.empty(); --count)
          bodies_.erase(bodies_.begin());
        break;
      case Motion::kCrowd:
        for (std::size_t count = in_.byte(); count > 0 && bodies_.size() < kMaxFragments; --count) {
          bodies_[FragmentId{++crowd_}] = {static_cast<std::int32_t>(count * count)};
        }
        break;
      case Motion::kFrame:
        send_frame();
        break;
      default:
        take_foreign(in_.chunk());
    }
  }

  static std::int32_t place(std::int32_t value) { return std::clamp(value, -kMaxPoseSteps, kMaxPoseSteps); }

  void nudge() {
    const std::uint32_t every = 1U + in_.byte() % 4U;
    const auto x = in_.number<std::int16_t>();
    const auto y = in_.number<std::int16_t>();
    const std::uint8_t turn = in_.byte();
    for (auto& [id, pose] : bodies_) {
      if (raw(id) % every != 0) continue;
      pose = {place(pose.x + x), place(pose.y + y),
              static_cast<std::uint16_t>((pose.angle + turn) % kAngleSteps), turn == 0};
    }
  }

  const PoseView* next_baseline() {
    tick_ += 1 + static_cast<Tick>(in_.below(kMaxBaselineAge + 8));
    return acked_ && tick_ - acked_->tick <= kMaxBaselineAge ? &*acked_ : nullptr;
  }

  void send_frame() {
    const PoseView* baseline = next_baseline();
    const std::size_t capacity = 64 + 4 * std::size_t{in_.byte()};
    const FragmentId from{in_.byte()};
    std::vector<BodyPose> bodies;
    bodies.reserve(bodies_.size());
    for (const auto& [id, pose] : bodies_) bodies.push_back({id, pose});
    Bytes block;
    PoseView sent;
    const std::span<const BodyPose> told =
        encode_poses(tick_, bodies, baseline, fall_, from, capacity, block, sent);
    require(block.size() <= capacity, "a block keeps to its capacity");
    block = copied(block);
    PoseView received;
    decode_poses(tick_, block, baseline, fall_, received);
    require(same_views(sent, received), "both ends hold the same view");

    const std::size_t fate = in_.below(4);  // Acknowledged, twice in four; only received; or lost.
    if (fate == 3) return;
    const std::span<const BodyPose> read =
        decoder_.read(tick_, {.check = check_of_all(told), .packed = block});
    require(std::ranges::equal(read, told, {}, &BodyPose::pose, &BodyPose::pose), "the poses arrive");
    if (fate < 2) acked_ = std::move(sent);
    ++frames_;
  }

  // If it can be read, the server is taken to have sent it, so that later frames build on it.
  void take_foreign(const Bytes& block) {
    const PoseView* baseline = next_baseline();
    PoseView view;
    try {
      const Tick age = baseline_age(block);
      if (age > 0 && (baseline == nullptr || age != tick_ - baseline->tick)) {
        PoseDecoder{decoder_}.read(tick_ - std::min<Tick>(tick_, in_.byte()), {.packed = block});
        return;
      }
      decode_poses(tick_, block, age > 0 ? baseline : nullptr, fall_, view);
    } catch (const Malformed&) {
      return;
    }
    require(
        std::ranges::adjacent_find(view.entries, std::greater_equal{}, &ViewEntry::id) == view.entries.end(),
        "a view is in order");
    std::vector<BodyPose> told;
    for (const ViewEntry& entry : view.entries) {
      require(place(entry.pose.x) == entry.pose.x && place(entry.pose.y) == entry.pose.y,
              "a pose is in range");
      if (entry.tick == tick_) told.push_back({entry.id, entry.pose});
    }
    decoder_.read(tick_, {.check = check_of_all(told), .packed = block});
    acked_ = std::move(view);
  }

  Script in_;
  Fall fall_;
  Tick tick_;
  std::map<FragmentId, WirePose> bodies_;
  std::uint32_t crowd_ = 0;
  std::optional<PoseView> acked_;
  PoseDecoder decoder_;
  int frames_ = 0;
};

std::vector<Bytes> poses_seeds() {
  using enum Motion;
  Bytes flight;
  write(flight, std::int16_t{0}, std::int16_t{-728}, Tick{240}, kCrowd, 3, kPlace, 900U, 5000U, 100U,
        std::uint16_t{7}, 0);
  for (int frame = 0; frame < 4; ++frame) {
    write(flight, kNudge, frame, std::int16_t{30}, static_cast<std::int16_t>(90 - 6 * frame), 11, kFrame, 1,
          255, 0, frame);
  }
  Bytes crowded = flight;
  write(crowded, kCrowd, 90, kFrame, 1, 0, 0, 0, kRemove, 20, kFrame, 1, 20, 9, 0);

  std::vector<BodyPose> bodies{{FragmentId{2}, {10, 20, 30}}, {FragmentId{5}, {-400, 9, 4000, true}}};
  Bytes foreign = flight;
  std::array<PoseView, 2> views;
  for (const Tick tick : {0, 1}) {
    Bytes block;
    encode_poses(2 * tick, bodies, tick == 0 ? nullptr : views.data(), {}, {}, kPacketCapacity, block,
                 views.at(tick));
    write(foreign, kForeignBlock, block, 1);
    bodies[0].pose.x += 17;
  }
  write(foreign, kFrame, 1, 255, 0, 0);
  return {flight, crowded, foreign};
}

}  // namespace

Target poses_target() {
  return {"poses", [](ByteView input) { return PoseLink{input}.run(); }, poses_seeds};
}

}  // namespace kerf::fuzz
