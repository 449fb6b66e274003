// Poses: their units, their track through time, and the packed encoding.
#include <map>
#include <numbers>

#include <gtest/gtest.h>

#include "protocol/checks.hpp"
#include "protocol/client/pose_decoder.hpp"
#include "protocol/codec/byte_io.hpp"
#include "tests/protocol/support.hpp"

namespace kerf::test {
namespace {

using std::numbers::pi;
using Bodies = std::vector<BodyPose>;

constexpr Fall kEarth{0, -364};

TEST(WirePoses, RoundToTheNearestStepAndWrapTheAngle) {
  EXPECT_EQ(to_wire(Pose{{1.0, -0.7 / 512}, pi / 2}, true), (WirePose{512, -1, 1024, true}));
  EXPECT_EQ(to_wire(Pose{{0.49 / 512, -0.49 / 512}, -pi / 2}), (WirePose{0, 0, 3072}));
  EXPECT_EQ(to_wire(Pose{{}, 2 * pi * 1e6 + pi}).angle, 2048);
  EXPECT_EQ(to_wire(Velocity{{60.0 / 512, -1e9}, 2 * pi * 60 / 4096}), (WireVelocity{1, -32767, 1}));
  EXPECT_EQ(Fall::of({0, -10}).y, kEarth.y);
  EXPECT_EQ(Fall::of({1e9, 0}).x, Fall::kMax);
}

TEST(WirePoses, StayInRangeWhateverTheyAreMadeFrom) {
  EXPECT_EQ(to_wire(Pose{{1e30, std::nan("")}, INFINITY}), (WirePose{kMaxPoseSteps, -kMaxPoseSteps, 0}));
}

TEST(Placement, TurnsAnticlockwiseAboutTheCentre) {
  const Placement placement{{{10, 20}, pi / 2}, {kGridPerMetre, 0}};
  EXPECT_LT(length(placement.to_world({3, 0}) - Vec2{10, 22}), 1e-12);
  EXPECT_LT(length(placement.to_material({10, 22}) - Vec2{3, 0}), 1e-12);
}

std::int32_t x_at(const PoseTrack& track, double tick) {
  return to_wire(track.at({std::llround(tick * Moment::kPerTick)})).x;
}

TEST(PoseTrack, GoesByTheBirthsVelocityUntilItHasASecondSample) {
  PoseTrack track{10, {100}, {8}};
  EXPECT_EQ(x_at(track, 5), 100);
  EXPECT_EQ(x_at(track, 11.5), 112);
  track.add(12, {80});
  EXPECT_EQ(x_at(track, 11.5), 85);
}

TEST(PoseTrack, RunsOnForAWhilePastItsLastSampleUnlessThatIsAsleep) {
  PoseTrack track{10, {0}, {}};
  track.add(12, {20});
  EXPECT_EQ(x_at(track, 13), 30);
  EXPECT_EQ(x_at(track, 1000), 20 + 10 * PoseTrack::kMaxExtrapolation);
  track.add(14, {30, 0, 0, true});
  EXPECT_EQ(x_at(track, 13), 25);
  EXPECT_EQ(x_at(track, 15), 30);
}

TEST(PoseTrack, TurnsTheShorterWay) {
  PoseTrack track{0, {0, 0, 4090}, {}};
  track.add(2, {0, 0, 10});
  EXPECT_EQ(to_wire(track.at(Moment::of(1))).angle, 2);
}

TEST(PoseTrack, SortsLateSamplesInAndIgnoresRepeatsAndThoseBeforeAll) {
  PoseTrack track{10, {0}, {}};
  track.add(14, {40});
  track.add(12, {4});
  track.add(12, {999});
  track.add(8, {999});
  EXPECT_EQ(track.size(), 3U);
  EXPECT_EQ(x_at(track, 11), 2);
  EXPECT_EQ(x_at(track, 13), 22);
}

TEST(PoseTrack, ForgetsTheOldestWhenFullAndStillCoversTheLongestRewind) {
  PoseTrack track{0, {0}, {}};
  for (std::int32_t tick = 2; tick <= 100; tick += 2) track.add(tick, {tick * tick});
  track.add(99, {7});
  EXPECT_EQ(track.size(), PoseTrack::kSamples);
  EXPECT_EQ(track[0].tick, 72U);
  EXPECT_EQ(x_at(track, 99), 7);
  EXPECT_EQ(x_at(track, 100 - kMaxRewindTicks), 76 * 76);
}

TEST(PoseTrack, WorksAtTheLastTick) {
  const PoseTrack track{UINT32_MAX - 1, {5}, {1}};
  EXPECT_EQ(x_at(track, UINT32_MAX), 6);
}

auto fields_of(const ViewEntry& entry) {
  const auto& [id, tick, pose, moved_x, moved_y, turned, span, falling, position_order, turn_order] = entry;
  return std::tie(id, tick, pose, moved_x, moved_y, turned, span, falling, position_order, turn_order);
}

bool same_entries(const PoseView& a, const PoseView& b) {
  return std::ranges::equal(a.entries, b.entries, {}, fields_of, fields_of);
}

bool same_bodies(std::span<const BodyPose> a, std::span<const BodyPose> b) {
  return std::ranges::equal(a, b,
                            [](const auto& x, const auto& y) { return x.id == y.id && x.pose == y.pose; });
}

Bodies spoken_for(const PoseView& view) {
  Bodies bodies;
  for (const ViewEntry& entry : view.entries) {
    if (entry.tick == view.tick) bodies.push_back({entry.id, entry.pose});
  }
  return bodies;
}

// One block, and what its sender then believes.
struct Coded {
  Coded(Tick tick, const Bodies& bodies, const Coded* baseline, Fall fall = kEarth, FragmentId from = {},
        std::size_t capacity = kPacketCapacity) {
    const auto run =
        encode_poses(tick, bodies, baseline ? &baseline->view : nullptr, fall, from, capacity, bytes, view);
    told.assign(run.begin(), run.end());
  }

  std::span<const BodyPose> read_by(PoseDecoder& decoder, std::uint32_t sum = 0) const {
    for (const BodyPose& body : told) sum += check_of(body.id, body.pose);
    return decoder.read(view.tick, {.check = static_cast<std::uint16_t>(sum), .packed = bytes});
  }

  Bytes bytes;
  PoseView view;
  Bodies told;
};

// Bodies that fly, rest, sleep, jump to the ends of the world, are born and die.
class Swarm {
 public:
  explicit Swarm(Rng& rng) : rng_{rng} {}

  const Bodies& step(std::size_t wanted) {
    std::erase_if(bodies_, [&](const BodyPose&) { return rng_.percent(bodies_.size() > wanted ? 30 : 2); });
    while (bodies_.size() < wanted && !rng_.percent(2)) {
      last_id_ += rng_.below(2000) == 0 ? 1U << 25U : 1 + rng_.below(3);
      bodies_.push_back({FragmentId{last_id_}, {rng_.within(4000), rng_.within(4000)}});
    }
    for (BodyPose& body : bodies_) move(body);
    return bodies_;
  }

 private:
  void move(BodyPose& body) {
    WirePose& pose = body.pose;
    if (rng_.percent(5)) pose.asleep = !pose.asleep;
    if (pose.asleep && rng_.percent(97)) return;
    const auto own = static_cast<std::int32_t>(raw(body.id) % 41) - 20;
    const auto next = [&](std::int32_t place) {
      if (rng_.percent(1)) return rng_.percent(50) ? kMaxPoseSteps : -kMaxPoseSteps;
      return std::clamp(place + own + rng_.within(3), -kMaxPoseSteps, kMaxPoseSteps);
    };
    const std::uint32_t turn = rng_.percent(5) ? rng_.word() : own;
    pose = {next(pose.x), next(pose.y), static_cast<std::uint16_t>((pose.angle + turn) % kAngleSteps),
            pose.asleep};
  }

  Rng& rng_;
  Bodies bodies_;
  std::uint32_t last_id_ = 0;
};

TEST(PackedPoses, TheDecodersViewIsTheEncodersWhateverHappens) {
  Rng rng;
  int cut_short = 0;
  int far_back = 0;
  for (const Fall fall : {kEarth, Fall{}, Fall{Fall::kMax, -Fall::kMax}}) {
    Swarm swarm{rng};
    std::vector<Coded> sent;
    Tick tick = rng.word() / 2;
    for (std::size_t frame = 0; frame < 300; ++frame) {
      tick += rng.percent(90) ? 2 : 1 + rng.below(70);
      const Bodies& bodies = swarm.step(std::array<std::size_t, 4>{30, 0, 60, kMaxFragments}[frame / 80]);
      const std::size_t back = 1 + rng.below(rng.percent(80) ? 3 : 50);
      const Coded* baseline = back <= sent.size() ? &sent[sent.size() - back] : nullptr;
      const FragmentId from =
          bodies.empty() || rng.percent(70) ? FragmentId{} : bodies[rng.below(bodies.size())].id;
      const std::size_t capacity = rng.percent(70) ? kPacketCapacity : 64 + rng.below(200);
      Coded coded{tick, bodies, baseline, fall, from, capacity};
      ASSERT_LE(coded.bytes.size(), capacity);
      ASSERT_EQ(baseline_age(coded.bytes), baseline ? tick - baseline->view.tick : 0);

      PoseView view;
      decode_poses(tick, coded.bytes, baseline ? &baseline->view : nullptr, fall, view);
      ASSERT_TRUE(same_entries(view, coded.view)) << "frame " << frame;
      ASSERT_TRUE(same_bodies(spoken_for(view), coded.told)) << "frame " << frame;
      const bool reached_end =
          bodies.empty() || (!coded.told.empty() && coded.told.back().id == bodies.back().id);
      ASSERT_TRUE(reached_end || coded.bytes.size() + 48 > capacity) << "it stopped with capacity to spare";
      cut_short += reached_end ? 0 : 1;
      far_back += baseline_age(coded.bytes) > 64 ? 1 : 0;
      sent.push_back(std::move(coded));
    }
  }
  EXPECT_GT(cut_short, 100);
  EXPECT_GT(far_back, 50);
}

TEST(PackedPoses, CarryTheWorstMissAndTheLastId) {
  const auto at = [](std::int32_t place) { return Bodies{{FragmentId{UINT32_MAX}, {place, -place, 2048}}}; };
  const Fall fall{Fall::kMax, -Fall::kMax};
  const Coded first{1, at(-kMaxPoseSteps), nullptr, fall};
  const Coded second{2, at(kMaxPoseSteps), &first, fall};
  const Coded third{66, at(-kMaxPoseSteps), &second, fall};
  PoseDecoder decoder;
  decoder.reset(fall);
  for (const Coded* coded : {&first, &second, &third})
    EXPECT_TRUE(same_bodies(coded->read_by(decoder), coded->told));
}

Bodies tossed(Tick tick, std::uint32_t count) {
  const double seconds = static_cast<double>(tick) / kTicksPerSecond;
  Bodies bodies;
  for (std::uint32_t id = 1; id <= count; ++id) {
    const Vec2 place{id * 0.1 * seconds, (9 + id * 0.05) * seconds - 5 * seconds * seconds};
    bodies.push_back({FragmentId{id}, to_wire(Pose{place, id * 0.3 * seconds})});
  }
  return bodies;
}

TEST(PackedPoses, SpendUnderTwoBytesOnAFlyingBodyAndNothingOnRest) {
  Coded last{0, tossed(0, 30), nullptr};
  for (Tick tick = 6; tick <= 60; tick += 6) last = {tick, tossed(tick, 30), &last};
  EXPECT_LT(last.bytes.size(), 30U * 2);
  EXPECT_LE((Coded{62, tossed(60, 30), &last}.bytes.size()), 3U);
}

// The server shares one encoding among clients on the strength of this.
TEST(PackedPoses, AViewDependsOnItsLastThreeBlocksAlone) {
  Rng rng;
  Swarm swarm{rng};
  std::vector<Bodies> frames(60);
  for (Bodies& frame : frames) frame = swarm.step(40);
  const auto by_way_of = [&](std::initializer_list<Tick> path) {
    std::optional<Coded> last;
    for (const Tick frame : path) last = Coded{frame * 2, frames[frame], last ? &*last : nullptr};
    return last->view;
  };
  const PoseView view = by_way_of({50, 53, 55});
  EXPECT_TRUE(same_entries(view, by_way_of({47, 48, 49, 50, 53, 55})));
  EXPECT_TRUE(same_entries(view, by_way_of({1, 50, 53, 55})));
  EXPECT_FALSE(same_entries(view, by_way_of({49, 53, 55})));
}

TEST(PackedPoses, HaveThesePinnedBytes) {
  const auto frame = [](WirePose first, WirePose second) {
    return Bodies{{FragmentId{1}, first}, {FragmentId{4}, second}};
  };
  const Coded first{100, frame({10, 1000, 0}, {-600, 20, 4000}), nullptr};
  const Coded second{104, frame({30, 960, 4090}, {-600, 20, 4000, true}), &first};
  const Coded third{108, frame({50, 897, 4084}, {-600, 20, 4000, true}), &second};
  const Coded fourth{114, {{FragmentId{1}, {81, 760, 4075}}, {FragmentId{5}, {0, 0, 7}}}, &third};
  EXPECT_EQ(hex(first.bytes), "999702a103005c1c96a7017d0c");
  EXPECT_EQ(hex(second.bytes), "62a3be178202");
  EXPECT_EQ(hex(third.bytes), "6203bea000");
  EXPECT_EQ(hex(fourth.bytes), "6aad721bcaf70f0003");
}

class PoseDecoding : public testing::Test {
 protected:
  PoseDecoding() { decoder.reset(kEarth); }

  static Coded block(Tick tick, const Coded* baseline) { return {tick, tossed(tick, 3), baseline}; }
  std::size_t read(const Coded& coded) { return coded.read_by(decoder).size(); }

  PoseDecoder decoder;
  const Coded first = block(10, nullptr);
};

TEST_F(PoseDecoding, RefusesAWrongCheckInEitherEncoding) {
  EXPECT_THROW(first.read_by(decoder, 1), Malformed);
  const Bodies plain{{FragmentId{5}, {1, 2, 3}}};
  PoseBlock poses{.check = static_cast<std::uint16_t>(check_of(plain[0].id, plain[0].pose)), .plain = plain};
  EXPECT_EQ(decoder.read(12, poses).size(), 1U);
  ++poses.check;
  EXPECT_THROW(decoder.read(12, poses), Malformed);
}

TEST_F(PoseDecoding, TakesABaselineUpToItsGreatestAge) {
  read(first);
  EXPECT_EQ(read(block(10 + kMaxBaselineAge, &first)), 3U);
  EXPECT_THROW(read(block(11 + kMaxBaselineAge, &first)), Malformed);
}

TEST_F(PoseDecoding, RefusesABaselineThatItNeverHadOrThatIsFromAnEarlierEpoch) {
  EXPECT_THROW(read(block(12, &first)), Malformed);
  decoder.reset(kEarth);
  read(first);
  decoder.reset(kEarth);
  EXPECT_THROW(read(block(12, &first)), Malformed);
}

TEST_F(PoseDecoding, ReadsALateBlockIfItCanAndPassesOverItIfNot) {
  const Coded second = block(30, &first);
  read(first);
  read(second);
  EXPECT_EQ(read(block(28, &first)), 3U);
  EXPECT_EQ(read(second), 0U);
  read(block(40, &second));
  EXPECT_EQ(read(block(32, &first)), 0U);
}

TEST_F(PoseDecoding, KeepsEveryBaselineThatASenderCanChooseOverABadLink) {
  Rng rng;
  std::map<Tick, Coded> sent;
  std::multimap<Tick, Tick> blocks;  // When each arrives, and its own tick.
  std::multimap<Tick, Tick> acks;
  Tick newest_read = 0;
  Tick newest_acked = 0;
  std::size_t decoded = 0;
  for (Tick now = 2; now < 6000; now += 2) {
    for (; !acks.empty() && acks.begin()->first <= now; acks.erase(acks.begin())) {
      newest_acked = std::max(newest_acked, acks.begin()->second);
    }
    const bool usable = newest_acked > 0 && now - newest_acked <= kMaxBaselineAge;
    sent.emplace(now, Coded{now, tossed(now % 120, 3), usable ? &sent.at(newest_acked) : nullptr});
    const bool acks_fail = now % 1000 > 800;
    if (rng.percent(75)) blocks.emplace(now + rng.below(24), now);
    for (; !blocks.empty() && blocks.begin()->first <= now; blocks.erase(blocks.begin())) {
      const Tick tick = blocks.begin()->second;
      const std::size_t count = read(sent.at(tick));
      ASSERT_TRUE(count == 3 || tick < newest_read) << tick;
      decoded += count / 3;
      newest_read = std::max(newest_read, tick);
      if (!acks_fail && rng.percent(75)) acks.emplace(now + rng.below(24), newest_read);
    }
  }
  EXPECT_GT(decoded, 1500U);
}

}  // namespace
}  // namespace kerf::test
