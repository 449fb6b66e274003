// The dense encoding. The literal bytes are what shipped games read, and docs/dense.md shows: they must not
// change.
#include <gtest/gtest.h>

#include "protocol/checks.hpp"
#include "protocol/client/client_session.hpp"
#include "protocol/client/pose_decoder.hpp"
#include "protocol/codec/dense_changes.hpp"
#include "protocol/codec/dense_packet.hpp"
#include "schemas/kerf_generated.h"
#include "tests/protocol/support.hpp"

namespace kerf::test {
namespace {

Bytes dense_body(const Changes& changes, const KnownShapes& known) {
  Bytes record;
  append_dense(record, changes.tick, changes, known);
  return body_of(record);
}

void expect_dense_round_trip(const Changes& changes, const KnownShapes& known) {
  EXPECT_EQ(describe(read_packed(dense_body(changes, known), known).value()), describe(changes));
}

TEST(DensePackets, AreFlatBuffersWithThesePinnedBytesAndComeBack) {
  const Bytes stream{0xaa, 0xbb};
  const Bytes block{0xcc};
  const Bytes payload = copy_of(write_dense_packet(
      {0x0102, 0x0304, ~0U, 7, 300, 5, stream, {.epoch = Epoch{0x13}, .check = 0x1234, .dense = block}}));
  EXPECT_EQ(payload,
            unhex("08000000 06000800 04000000 04000000 0e000000 33 0201 0403 07 ac02 05 02 aabb 34 cc"));
  flatbuffers::Verifier verifier{payload.data(), payload.size()};
  ASSERT_TRUE(verifier.VerifyBuffer<wire::DensePacket>(nullptr));
  EXPECT_EQ(flatbuffers::GetRoot<wire::DensePacket>(payload.data())->data()->size(), 14U);

  const Packet packet = read_server_packet(payload).value();
  EXPECT_EQ(copy_of(write_dense_packet(packet)), payload);
  EXPECT_TRUE(packet.poses.is_of(Epoch{0x13}) && packet.poses.passes_check(0x1234));
  EXPECT_FALSE(packet.poses.is_of(Epoch{0x14}) || packet.poses.passes_check(0x1235));
  for (std::size_t size = 0; size < payload.size(); ++size)
    EXPECT_FALSE(read_server_packet(ByteView{payload}.first(size)));
  EXPECT_EQ(read_server_packet(copy_of(write_dense_packet({.ack_bits = 5}))).value().ack_bits, 5U);
}

TEST(DenseChanges, ComeBackWithEveryFieldAndAreRefusedWhenCutShort) {
  const std::vector<Birth> none;
  expect_dense_round_trip(busy_changes(), knowing(none));
  expect_dense_round_trip({.tick = ~Tick{0}, .left = {PlayerId{~0U}}, .mode_state = Bytes{}}, knowing(none));
  const Bytes body = dense_body(busy_changes(), knowing(none));
  for (std::size_t size = 0; size < body.size(); ++size)
    EXPECT_THROW((void)read_packed(ByteView{body}.first(size), knowing(none)), Malformed);
}

TEST(DenseChanges, HaveThesePinnedBytesForACutInASwipe) {
  const std::vector alive{spawn(1, {3, -2, 5, true})};
  ChangesTrail trail;
  trail.follow(9, {.slashes = {{PlayerId{1}, true, {{0, 131072}, {0, 65536}}}}});
  KnownShapes known = knowing(alive);
  known.trail = &trail;
  Changes cut = halving(10, alive[0]);
  cut.slashes = {{PlayerId{1}, false, {{0, 65536}, {0, -65536}}}};
  EXPECT_EQ(hex(dense_body(cut, known)),
            "033f49808d9d0100d00400285b1034800350008320a88f109939c9cc8320408046c4ff7200fc0f");
  expect_dense_round_trip(cut, known);
  EXPECT_THROW((void)read_packed(dense_body(cut, known), knowing(alive)), Malformed);
}

class DensePoses : public testing::Test {
 protected:
  static constexpr Fall kFall{0, -364};

  DensePoses() {
    decoder.reset(kFall);
    const std::vector<std::pair<Tick, WirePose>> flight{
        {100, {10, 1000, 0}}, {106, {40, 934, 4087}}, {108, {50, 900, 4084}}};
    for (const auto& [tick, pose] : flight) {
      std::vector<BodyPose>& bodies = *archive.place_for(tick) = {
          {FragmentId{1}, pose}, {FragmentId{3}, {7, 7, 7}}, {FragmentId{4}, {-600, 20, 4000, true}}};
      decoder.read(tick, {.check = check_of_older(bodies), .plain = bodies, .is_brief = true});
    }
    births.add(112, birth);
  }

  static std::uint16_t check_of_older(std::span<const BodyPose> bodies) {
    std::uint32_t sum = 0;
    for (const BodyPose& body : bodies) sum += check_of(body.id, body.pose);
    return sum & 0xffU;
  }

  std::vector<BodyPose> send(Tick tick, const ReferenceAges& ages, const std::vector<BodyPose>& bodies) {
    const std::size_t older =
        encode_dense_poses(tick, bodies, archive.references(tick, ages).value(), births, kFall, block);
    *archive.place_for(tick) = bodies;
    const auto read = decoder.read(
        tick, {.check = check_of_older(std::span{bodies}.first(older)), .dense = block, .is_brief = true});
    return {read.begin(), read.end()};
  }

  Birth birth{{FragmentId{5}}, PlayerId{1}, {0, 0, 7}, {20, 0, -3}};
  std::vector<BodyPose> later{{FragmentId{1}, {90, 712, 4071}},
                              {FragmentId{4}, {-600, 20, 4000, true}},
                              {FragmentId{5}, {81, -14, 4091}}};
  PoseTrack track{112, birth.pose, birth.velocity};
  PoseArchive<32> archive;
  BirthLog births{kMaxReferenceAge};
  PoseDecoder decoder;
  Bytes block;
};

TEST_F(DensePoses, HaveThesePinnedBytes) {
  decoder.note_birth(112, birth, track);
  EXPECT_EQ(send(116, {8, 10, 16}, later), later);
  EXPECT_EQ(hex(block), "b2ead5e8a300");
}

TEST_F(DensePoses, AreReadBeforeABirthThatWasLostAndCompletedWhenItComes) {
  EXPECT_EQ(send(116, {8, 10, 16}, later), std::vector(later.begin(), later.end() - 1));
  decoder.note_birth(112, birth, track);
  EXPECT_EQ(track.newest().pose, later.back().pose);
  later[0].pose = {kMaxPoseSteps, -kMaxPoseSteps, 9, true};
  later[1].pose.asleep = false;
  EXPECT_EQ(send(118, {2, 10}, later), later);
}

TEST_F(DensePoses, WithAnUnknownReferenceAreSkippedOnlyIfLate) {
  send(116, {8}, later);
  EXPECT_TRUE(decoder.read(104, {.dense = block, .is_brief = true}).empty());
  EXPECT_THROW(decoder.read(122, {.dense = block, .is_brief = true}), Malformed);
}

TEST(DenseChoice, FallsBackToPackedWhereTheServerLacksIt) {
  for (const Encoding best : {Encoding::kPacked, Encoding::kDense}) {
    Channel server{kDownstream, kUpstream};
    server.send(plain_record(Hello{{kProtocolVersion}, {Encoding::kPlain, best}, "kerf"}));
    ClientSession client;
    client.send(Resync{});
    client.receive(copy_of(server.write({}, {})), {});
    server.receive(read_packet(client.poll({}).value()).value(), {});
    EXPECT_EQ(std::get<Choice>(read_client_message(server.next_record().value().body).value()).encoding,
              best);
  }
}

}  // namespace
}  // namespace kerf::test
