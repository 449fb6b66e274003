// The dense encoding: whatever the bodies do, and whichever packets are lost or late, the client gets each
// pose and each birth exactly. Any other block or record is refused, or read within its limits.
#include <deque>
#include <map>

#include "protocol/client/pose_decoder.hpp"
#include "protocol/codec/dense_changes.hpp"
#include "protocol/codec/dense_packet.hpp"
#include "protocol/codec/message_codec.hpp"
#include "server/host/replication/snapshot_sender.hpp"
#include "tests/fuzz/targets/script.hpp"

namespace kerf::fuzz {
namespace {

enum class DenseEvent : std::uint8_t {
  kBear,
  kMove,
  kRemove,
  kSend,
  kDeliver,
  kStream,
  kForeign,
  kFamily,
  kCount
};

class DenseLink {
 public:
  explicit DenseLink(ByteView input)
      : in_{input}, snapshot_{{in_.number<std::int16_t>() / 2, in_.number<std::int16_t>() / 2}} {
    decoder_.reset(snapshot_.fall());
  }

  bool run() {
    for (int step = 0; step < 200 && !in_.done(); ++step) act(in_.choice<DenseEvent>());
    return dense_blocks_ > 1;
  }

 private:
  struct InFlight {
    std::uint64_t number = 0;
    Bytes payload;
    std::map<FragmentId, WirePose> truth;
  };

  void act(DenseEvent event) {
    switch (event) {
      case DenseEvent::kBear:
        bear();
        break;
      case DenseEvent::kMove:
        move();
        break;
      case DenseEvent::kRemove:
        if (!bodies_.empty())
          bodies_.erase(std::next(bodies_.begin(), static_cast<int>(in_.below(bodies_.size()))));
        break;
      case DenseEvent::kSend:
        send();
        break;
      case DenseEvent::kDeliver:
        deliver();
        break;
      case DenseEvent::kStream:
        deliver_births();
        break;
      case DenseEvent::kForeign:
        take_foreign(in_.chunk());
        break;
      default:
        send_family();
    }
  }

  std::int32_t coordinate(std::int32_t from, std::int32_t limit) {
    const std::int64_t step = in_.number<std::int16_t>();
    return static_cast<std::int32_t>(
        std::clamp<std::int64_t>(from + step * (1 << in_.below(12)) / 16, -limit, limit));
  }

  WirePose moved_from(const WirePose& pose) {
    return {coordinate(pose.x, kMaxPoseSteps), coordinate(pose.y, kMaxPoseSteps),
            static_cast<std::uint16_t>((pose.angle + in_.number<std::uint16_t>()) % kAngleSteps),
            in_.below(4) == 3};
  }

  WireVelocity velocity() {
    return {in_.number<std::int16_t>(), in_.number<std::int16_t>(), in_.number<std::int16_t>()};
  }

  void bear() {
    Birth birth{.pose = moved_from({}), .velocity = velocity()};
    for (std::size_t count = 1 + in_.byte(); count > 0 && bodies_.size() < kMaxFragments; --count) {
      birth.fragment.id = FragmentId{last_id_ += 1 + static_cast<std::uint32_t>(count % 3)};
      bodies_[birth.fragment.id] = birth.pose;
      snapshot_.note_birth(tick_ + 1, birth);
      unsent_births_.emplace_back(tick_ + 1, birth);
      ++stream_.queued;
    }
  }

  void move() {
    const WirePose step = moved_from({});
    const std::uint32_t every = 1U + in_.byte() % 4U;
    for (auto& [id, pose] : bodies_) {
      if (raw(id) % every != 0) continue;
      pose = {std::clamp(pose.x + step.x, -kMaxPoseSteps, kMaxPoseSteps),
              std::clamp(pose.y + step.y, -kMaxPoseSteps, kMaxPoseSteps),
              static_cast<std::uint16_t>((pose.angle + step.angle) % kAngleSteps), step.asleep};
    }
  }

  void send() {
    std::vector<FragmentState> states;
    states.reserve(bodies_.size());
    for (const auto& [id, pose] : bodies_) states.push_back({.pose = pose, .id = id});
    for (std::size_t count = 1 + in_.below(40); count > 0; --count)
      snapshot_.capture(tick_ += kTicksPerSnapshot, states);
    const PoseBlock block = sender_->next(snapshot_, packets_, stream_);
    require(block.bytes() <= kPacketCapacity, "a block fits a packet");
    in_flight_.push_back({packets_++, copied(write_dense_packet({.tick = tick_, .poses = block})), bodies_});
  }

  // On UDP, packets come in any order, or never. Those that were read are acknowledged together, now or
  // later.
  void deliver() {
    if (in_flight_.empty()) return;
    const auto place = static_cast<int>(in_.below(in_flight_.size()));
    const auto next = in_flight_.begin() + (is_reliable_ ? 0 : place);
    const Packet packet = read_server_packet(next->payload).value();
    const std::span<const BodyPose> bodies = decoder_.read(packet.tick, packet.poses);
    for (const auto& [id, pose] : bodies) require(next->truth.at(id) == pose, "a pose is exact");
    const bool is_newest = read_.empty() || next->number > read_.back();
    if (!packet.poses.dense.empty() && is_newest && unsent_births_.empty() && packet.tick == tick_) {
      require(bodies.size() == next->truth.size(), "a dense block has every pose");
      ++dense_blocks_;
    }
    read_.insert(std::ranges::lower_bound(read_, next->number), next->number);
    in_flight_.erase(next);
    if (!in_.flag()) sender_->acknowledge(read_);
  }

  void deliver_births() {
    for (std::size_t count = 1 + in_.byte(); count > 0 && !unsent_births_.empty(); --count) {
      const auto& [tick, birth] = unsent_births_.front();
      PoseTrack track{tick, birth.pose, birth.velocity};
      decoder_.note_birth(tick, birth, track);
      unsent_births_.pop_front();
      ++stream_.arrived;
    }
  }

  // Each check is tried, so that the block is taken. Its newborn then meet their births.
  void take_foreign(const Bytes& bytes) const {
    PoseDecoder decoder = decoder_;
    for (std::uint16_t check = 0; check <= 0xff; ++check) {
      try {
        const auto bodies =
            decoder.read(tick_ + kTicksPerSnapshot, {.check = check, .dense = bytes, .is_brief = true});
        require(bodies.size() <= kMaxFragments, "a block has no more than a match");
        for (const auto& [tick, birth] : unsent_births_) {
          PoseTrack track{tick, birth.pose, birth.velocity};
          decoder.note_birth(tick, birth, track);
        }
        return;
      } catch (const Malformed& error) {
        if (std::string_view{error.what()} != "poses fail their check") return;
      }
    }
  }

  // A parent of any points, and two pieces of its points, of points on its edges, and of others.
  void send_family() {
    Changes changes{.tick = in_.number<Tick>()};
    Ring corners(3 + in_.below(6));
    for (Point& point : corners) point = {coordinate(0, kMaxCoordinate), coordinate(0, kMaxCoordinate)};
    for (std::uint32_t id = 1; id <= 3; ++id) {
      Ring ring = corners;
      for (std::size_t i = 0; id > 1 && i < ring.size(); ++i) {
        if (in_.flag()) continue;
        const auto [from, to] = std::pair{corners[i], corners[(i + 1) % corners.size()]};
        const std::int64_t share = in_.byte();
        ring[i] = {
            coordinate(static_cast<std::int32_t>(from.x + (to.x - from.x) * share / 255), kMaxCoordinate),
            static_cast<std::int32_t>(from.y + (to.y - from.y) * share / 255)};
      }
      const Point centre{coordinate(0, kMaxCoordinate), coordinate(0, kMaxCoordinate)};
      changes.born.push_back({{.id = FragmentId{id},
                               .parent = FragmentId{id > 1 ? 1U : 0U},
                               .centre = centre,
                               .shape = std::make_shared<Shape>(1, ring)},
                              PlayerId{in_.byte()},
                              moved_from({}),
                              velocity()});
    }
    const KnownShapes known{{}, [](FragmentId) { return nullptr; }};
    Bytes record;
    append_dense(record, changes.tick, changes, known);
    ByteReader reader{record};
    const auto read = std::get<Changes>(read_packed(reader.bytes(reader.varint() / 2), known).value());
    std::array<Bytes, 2> plain;
    append_message(plain[0], changes.tick, changes);
    append_message(plain[1], read.tick, read);
    require(plain[0] == plain[1], "births arrive exactly");
  }

  Script in_;
  host::Snapshot snapshot_;
  bool is_reliable_ = in_.flag();
  std::unique_ptr<host::SnapshotSender> sender_ = host::SnapshotSender::make(Encoding::kDense, is_reliable_);
  PoseDecoder decoder_;
  std::map<FragmentId, WirePose> bodies_;
  std::deque<std::pair<Tick, Birth>> unsent_births_;
  host::StreamProgress stream_;
  std::vector<InFlight> in_flight_;
  std::vector<std::uint64_t> read_;
  Tick tick_ = 0;
  std::uint32_t last_id_ = 0;
  std::uint64_t packets_ = 0;
  int dense_blocks_ = 0;
};

std::vector<Bytes> dense_seeds() {
  using enum DenseEvent;
  constexpr std::int16_t kStep = 40;
  std::vector<Bytes> seeds;
  for (const int is_reliable : {0, 1}) {
    Bytes& seed = seeds.emplace_back();
    write(seed, std::int16_t{0}, std::int16_t{-728}, is_reliable);
    for (int round = 0; round < 7; ++round) {
      write(seed, kBear, kStep, 4, kStep, 9, kStep, round, kStep, kStep, kStep, 2, kStream, 9);
      write(seed, kMove, kStep, 4, kStep, round, kStep, 0, round, kRemove, round, kSend, 0, kDeliver, 0, 0);
    }
    write(seed, kForeign, Bytes{0x95, 0x2a, 0xff, 0x13, 0x77}, kFamily);
    seed.resize(seed.size() + 100, 0x21);
  }
  return seeds;
}

}  // namespace

Target dense_target() {
  return {"dense", [](ByteView input) { return DenseLink{input}.run(); }, dense_seeds};
}

}  // namespace kerf::fuzz
