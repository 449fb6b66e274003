// The dense encoding in whole matches: what it costs, and that it loses nothing.
#include <fstream>
#include <map>
#include <set>

#include <gmock/gmock.h>

#include "protocol/client/pose_decoder.hpp"
#include "protocol/codec/dense_packet.hpp"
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

// With KERF_RECORD=FOLDER, it also writes what the client read there, for both libraries' decoders.
TEST(Dense, BuildsOnManyAgesWhenPacketsAreLostAndLate) {
  World world;
  for (int i = 0; i < 7; ++i) world.add_bot({.arena = "frenzy"});
  world.run_for(8s);
  auto& client = world.add<RawClient>(world.join({"a", "frenzy"}), Choice{.encoding = Encoding::kDense});
  std::multimap<Instant, Bytes> on_the_way;
  std::set<ReferenceAges> ages;
  std::string kinds;
  std::string recording;
  int count = 0;
  const Instant start = world.now();
  client.intercept = [&](ByteView payload, Instant now) {
    const bool is_outage = now > start + 3s && now < start + 4500ms;  // Longer than a reference lasts.
    if (++count % 7 != 0 && !is_outage)
      on_the_way.emplace(now + 100ms + 50ms * (count % 5 / 4), Bytes{payload.begin(), payload.end()});
    for (; !on_the_way.empty() && on_the_way.begin()->first <= now; on_the_way.erase(on_the_way.begin())) {
      const Bytes& read = on_the_way.begin()->second;
      client.session.receive(read, now);
      const PoseBlock block = read_server_packet(read).value_or(Packet{}).poses;
      if (!block.dense.empty()) ages.insert(reference_ages(block.dense));
      if (!block.empty()) kinds += block.dense.empty() ? 'p' : 'd';
      recording += {static_cast<char>(read.size()), static_cast<char>(read.size() >> 8U), 0, 0};
      recording.append(read.begin(), read.end());
    }
  };
  world.run_for(8s);
  EXPECT_GT(ages.size(), 10U);
  EXPECT_THAT(kinds, testing::MatchesRegex("(p+d+){2,}"));
  EXPECT_GT(client.mirror().counts().digests_checked, 4U);
  EXPECT_EQ(client.mirror().counts().desyncs, 0U);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the test has one thread.
  if (const char* folder = std::getenv("KERF_RECORD"))
    std::ofstream{std::string{folder} + "/lossy_dense.frames", std::ios::binary} << recording;
}

/// A full room of bodies that drift, and one client whose acks take four snapshots.
class DenseCrowd : public testing::Test {
 protected:
  DenseCrowd() {
    for (std::uint32_t id = 1; id <= kMaxFragments; ++id) bodies.push_back({.id = FragmentId{id}});
  }

  /// A letter for each block: d if it is dense, and p if packed. A jolt makes each move hard to predict.
  std::string send(int snapshots, std::int32_t speed, std::int32_t jolt = 0) {
    std::string kinds;
    while (std::ssize(kinds) < snapshots) {
      for (FragmentState& body : bodies) {
        const auto noise = static_cast<std::int32_t>((raw(body.id) * 7919U + tick * tick * 31U) % 199U) - 99;
        body.pose.x += speed + jolt * noise;
        body.pose.y -= speed + jolt * noise;
      }
      snapshot.capture(tick += kTicksPerSnapshot, bodies);
      const ByteView payload =
          write_dense_packet({.tick = tick, .poses = sender->next(snapshot, tick, StreamProgress{})});
      EXPECT_LE(payload.size(), kMaxSentPayloadBytes);
      const PoseBlock block = read_server_packet(payload).value_or(Packet{}).poses;
      for (const auto& [id, pose] : decoder.read(tick, block)) EXPECT_EQ(pose, bodies.at(raw(id) - 1).pose);
      kinds += block.dense.empty() ? 'p' : 'd';
      if (tick > 8) sender->acknowledge(std::array<std::uint64_t, 1>{tick - 8});
    }
    return kinds;
  }

  std::unique_ptr<SnapshotSender> sender;
  std::vector<FragmentState> bodies;
  Snapshot snapshot{{}};
  PoseDecoder decoder;
  Tick tick = 0;
};

TEST_F(DenseCrowd, GoesBackToDenseAtOnceAfterASnapshotThatDidNotFit) {
  sender = SnapshotSender::make(Encoding::kDense, false);
  EXPECT_THAT(send(30, 0), testing::MatchesRegex("p+d+"));
  const std::vector<FragmentState> calm = bodies;
  EXPECT_EQ(send(1, 0, 50), "p");
  bodies = calm;
  EXPECT_EQ(send(10, 0), std::string(10, 'd'));
  EXPECT_EQ(send(40, 0, 50), std::string(40, 'p'));
  EXPECT_THAT(send(60, 0), testing::MatchesRegex("p+d+"));
}

TEST_F(DenseCrowd, StartsWithinHalfASecondOnAReliableTransportThoughAllDrift) {
  sender = SnapshotSender::make(Encoding::kDense, true);
  EXPECT_THAT(send(30, 20), testing::MatchesRegex("p{1,15}d+"));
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

TEST_F(DenseSending, SettlesThoughAcksComeTooLateForAReference) {
  constexpr Tick kRoundTrip = kMaxReferenceAge + 20;
  const auto sender = SnapshotSender::make(Encoding::kDense, false);
  while (tick < kRoundTrip + 10) {
    EXPECT_FALSE(tick < kRoundTrip && sender->settled(snapshot));
    snapshot.capture(tick += kTicksPerSnapshot, std::array{FragmentState{.id = FragmentId{1}}});
    send(*sender);
    if (tick > kRoundTrip) sender->acknowledge(std::array<std::uint64_t, 1>{tick - kRoundTrip});
  }
  EXPECT_TRUE(sender->settled(snapshot));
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
