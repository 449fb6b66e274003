// Random and damaged bytes into every reader. Each must read or refuse them; the sanitizers see to the rest.
#include <gtest/gtest.h>

#include "protocol/client/client_session.hpp"
#include "protocol/codec/byte_io.hpp"
#include "protocol/codec/packed_poses.hpp"
#include "tests/protocol/support.hpp"

namespace kerf::test {
namespace {

class Damage : public testing::Test {
 protected:
  Bytes damaged(Bytes bytes) {
    if (rng.percent(5)) return rng.bytes(rng.below(80));
    for (std::uint32_t blows = 1 + rng.below(3); blows > 0 && !bytes.empty(); --blows) {
      const std::size_t at = rng.below(bytes.size());
      const std::uint32_t kind = rng.below(10);
      if (kind < 4) {
        bytes[at] ^= static_cast<std::uint8_t>(1U << rng.below(8));
      } else if (kind < 7) {
        bytes[at] = bytes[rng.below(bytes.size())];
      } else if (kind < 9) {
        std::fill_n(&bytes[at], std::min<std::size_t>(4, bytes.size() - at), kind == 7 ? 0 : 0xff);
      } else {
        bytes.resize(at);
      }
    }
    return copy_of(bytes);  // With no spare capacity, so that a read past the end is seen.
  }

  /// Both outcomes must be common, or the damage is not reaching far into the reader.
  void feed(const std::vector<Bytes>& samples, const std::function<void(ByteView)>& read) {
    constexpr int kTries = 5000;
    int refused = 0;
    for (int i = 0; i < kTries; ++i) {
      try {
        read(damaged(samples[rng.below(samples.size())]));
      } catch (const Malformed&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, kTries / 20);
    EXPECT_LT(refused, kTries - kTries / 20);
  }

  Rng rng;
};

TEST_F(Damage, InAPlainMessageIsReadOrRefused) {
  std::vector<Bytes> samples;
  for (const auto& message : sample_server_messages()) samples.push_back(body_of(plain_record(message)));
  feed(samples, [](ByteView body) { (void)read_server_message(body); });
  samples.clear();
  for (const auto& message : sample_client_messages()) samples.push_back(body_of(plain_record_up(message)));
  feed(samples, [](ByteView body) { (void)read_client_message(body); });
}

TEST_F(Damage, InAPackedMessageIsReadOrRefused) {
  const std::vector<Birth> alive{spawn(1)};
  const KnownShapes known = knowing(alive);
  feed({body_of(packed_record(busy_changes(), known)), body_of(packed_record(halving(5, alive[0]), known))},
       [&](ByteView body) { (void)read_packed(body, known); });
}

TEST_F(Damage, InPackedPosesLeavesAViewInOrderThatCanBeBuiltOn) {
  std::vector<BodyPose> bodies;
  for (std::uint32_t id = 1; id < 12; ++id)
    bodies.push_back({FragmentId{id * 3}, {rng.within(kMaxPoseSteps)}});
  const Fall fall{Fall::kMax, -Fall::kMax};
  std::vector<Bytes> samples(2);
  PoseView first;
  PoseView second;
  encode_poses(10, bodies, nullptr, fall, {}, kPacketCapacity, samples[0], first);
  for (BodyPose& body : bodies) body.pose.y = rng.within(2) * 9000;
  bodies.back().id = FragmentId{99};
  encode_poses(11, bodies, &first, fall, {}, kPacketCapacity, samples[1], second);
  feed(samples, [&](ByteView block) {
    PoseView view;
    decode_poses(11, block, baseline_age(block) > 0 ? &first : nullptr, fall, view);
    ASSERT_EQ(std::ranges::adjacent_find(view.entries, std::greater_equal{}, &ViewEntry::id),
              view.entries.end());
    Bytes next;
    encode_poses(75, bodies, &view, fall, {}, kPacketCapacity, next, second);
    PoseView decoded;
    EXPECT_NO_THROW(decode_poses(75, next, &view, fall, decoded));
  });
}

TEST_F(Damage, InAClientsPacketsLeavesTheServersChannelWorking) {
  const Instant now{};
  Channel client{kUpstream, kDownstream};
  for (const auto& message : sample_client_messages()) client.send(plain_record_up(message));
  Channel server{kDownstream, kUpstream};
  feed({copy_of(client.write({.ack_bits = 1}, now)), copy_of(write_packet({1, 2, 7})),
        copy_of(write_packet({.goodbye = Goodbye{GoodbyeReason::kLeft, "bye"}}))},
       [&](ByteView payload) {
         if (rng.percent(20)) server = Channel{kDownstream, kUpstream};
         server.send(Bytes(50));
         ASSERT_LE(server.write({}, now).size(), kMaxPayloadBytes);
         const std::optional<Packet> packet = read_packet(payload);
         if (!packet) throw Malformed{"no packet"};
         server.receive(*packet, now);
         while (const auto record = server.next_record()) (void)read_client_message(record->body);
       });
}

TEST_F(Damage, AnywhereInAConversationLeavesASessionThatCanBeDrawn) {
  Instant now{};
  Channel server{kDownstream, kUpstream};
  std::vector<Bytes> payloads;
  const auto say = [&](const Bytes& record, const PoseBlock& poses = {}) {
    server.send(record);
    payloads.push_back(copy_of(server.write({.tick = 100, .poses = poses}, now)));
  };
  const Birth square = spawn(1);
  for (const ServerMessage& message : std::vector<ServerMessage>{
           Hello{}, Welcome{.scenery = sample_scenery()}, Reset{Epoch{1}}, Changes{90, {square}}}) {
    say(plain_record(message));
  }
  say(packed_record(halving(95, square), knowing({square})));
  say(packed_record(busy_changes(), knowing({})), {.epoch = Epoch{1}, .to = FragmentId{9}});

  int in_step = 0;
  for (int round = 0; round < 3000; ++round) {
    ClientSession session;
    for (const Bytes& payload : payloads) {
      session.receive(rng.percent(20) ? damaged(payload) : payload, now += kTickPeriod);
      session.advance(now);
      (void)session.poll(now);
      for (const MirrorFragment* fragment : session.mirror().fragments()) {
        const Point corner = fragment->info.shape->at(0).at(2);
        ASSERT_TRUE(
            std::isfinite(fragment->placement_at(session.mirror().moment()).to_world(to_metres(corner)).x));
      }
    }
    in_step += session.mirror().in_step() ? 1 : 0;
  }
  EXPECT_GT(in_step, 300);
  EXPECT_LT(in_step, 2700);
}

}  // namespace
}  // namespace kerf::test
