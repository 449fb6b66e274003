// The dense encoding in whole matches: what it costs, and that it loses nothing.
#include <map>

#include "server/host/replication/snapshot_sender.hpp"
#include "tests/host/expectations.hpp"

namespace kerf::test {
namespace {

TEST(Dense, GivesEveryPoseExactlyOnEitherTransportAndOnABadLink) {
  for (const char* arena : {"frenzy", "sandbox"}) {
    World world;
    std::vector<SimBot*> bots;
    for (const Transport transport : {Transport::kUdp, Transport::kWebSocket}) {
      for (const double loss : {0.0, transport == Transport::kUdp ? 0.25 : 0.0}) {
        const sim::LinkProfile link{.loss = loss, .latency = 60ms, .jitter = 40ms};
        bots.push_back(
            &world.add_bot({.client = {.join = {"bot", arena}, .transport = transport}}, link, link));
      }
    }
    for (SimBot* bot : bots) await_play(world, *bot);
    const Room& room = *world.room(bots[0]->room());
    const Tick start = bots[0]->mirror().round().ends_at - room.match().last_tick();
    std::map<std::pair<Tick, FragmentId>, WirePose> truth;
    std::size_t compared = 0;
    for (int step = 0; step < 1000; ++step) {
      world.run_for(kTickPeriod / 2);
      for (const FragmentState& body : room.match().fragments())
        truth[{room.match().tick() + start, body.id}] = body.pose;
      for (const MirrorFragment* fragment : bots[step % bots.size()]->mirror().fragments()) {
        const PoseTrack::Sample& newest = fragment->track.newest();
        const auto known = truth.find({newest.tick, fragment->info.id});
        if (known == truth.end()) continue;
        ASSERT_EQ(newest.pose, known->second) << arena;
        ++compared;
      }
    }
    EXPECT_GT(compared, 10'000U);
    expect_clean_finish(world, bots);
  }
}

TEST(Dense, TakesUnderTwoThirdsOfPackedsBytesInFrenzyAndHalfOnAWebSocket) {
  const auto bytes_in = [](Encoding encoding, Transport transport) {
    World world;
    const sim::LinkProfile link{.latency = 50ms};
    for (int i = 0; i < 8; ++i)
      world.add_bot(
          {.client = {.join = {"bot", "frenzy"}, .choice = {.encoding = encoding}, .transport = transport}},
          link, link);
    world.run_for(15s);
    return static_cast<double>(world.datagram_bytes_sent + world.stats().frame_bytes_sent.get());
  };
  EXPECT_LT(bytes_in(Encoding::kDense, Transport::kUdp) / bytes_in(Encoding::kPacked, Transport::kUdp), 0.67);
  EXPECT_LT(
      bytes_in(Encoding::kDense, Transport::kWebSocket) / bytes_in(Encoding::kPacked, Transport::kWebSocket),
      0.55);
}

class DenseSending : public testing::Test {
 protected:
  /// Sends the next snapshot, in a packet whose number is its tick.
  PoseBlock send(SnapshotSender& sender, StreamProgress stream = {}) {
    return sender.next(snapshot, tick, stream);
  }
  void capture() {
    tick += kTicksPerSnapshot;
    snapshot.capture(
        tick, std::array{FragmentState{.pose = {static_cast<std::int32_t>(tick)}, .id = FragmentId{1}}});
  }
  static ReferenceAges ages_of(const PoseBlock& block) {
    return block.dense.empty() ? ReferenceAges{} : reference_ages(block.dense);
  }

  Snapshot snapshot{{}};
  Tick tick = 0;
};

TEST_F(DenseSending, BuildsOnlyOnWhatWasAcknowledgedAndWhoseBirthsHaveArrived) {
  const auto sender = SnapshotSender::make(Encoding::kDense, false);
  for (int i = 0; i < 2; ++i) {
    capture();
    EXPECT_FALSE(send(*sender, {.queued = 10}).packed.empty());
  }
  sender->acknowledge(std::array<std::uint64_t, 1>{4});
  capture();
  EXPECT_EQ(ages_of(send(*sender, {10, 9})), ReferenceAges{});
  for (const Tick age : {4, 6, 8}) {
    capture();
    EXPECT_EQ(ages_of(send(*sender, {10, 10})), (ReferenceAges{age}));
  }
  sender->acknowledge(std::array<std::uint64_t, 2>{8, 12});
  capture();
  EXPECT_EQ(ages_of(send(*sender, {10, 10})), (ReferenceAges{2, 6, 10}));
  while (tick < 12 + kMaxReferenceAge) capture();
  EXPECT_EQ(ages_of(send(*sender, {10, 10})), ReferenceAges{kMaxReferenceAge});
  capture();
  EXPECT_FALSE(send(*sender, {10, 10}).packed.empty());
}

TEST_F(DenseSending, BuildsOnTheLastBlockOnAReliableTransportAndEncodesItOnceForAll) {
  const std::array senders{SnapshotSender::make(Encoding::kDense, true),
                           SnapshotSender::make(Encoding::kDense, true)};
  std::array<PoseBlock, 2> blocks;
  for (int i = 0; i < 8; ++i) {
    capture();
    blocks = {send(*senders[0]), send(*senders[1])};
  }
  EXPECT_EQ(ages_of(blocks[0]), (ReferenceAges{2, 4, 10}));
  EXPECT_EQ(blocks[0].dense.data(), blocks[1].dense.data());
}

}  // namespace
}  // namespace kerf::test
