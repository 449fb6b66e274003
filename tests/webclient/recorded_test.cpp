// The C++ mirror on the recorded connections. recorded.test.ts holds the TypeScript one to the same traces.
#include <fstream>
#include <iomanip>
#include <sstream>

#include <gtest/gtest.h>

#include "protocol/checks.hpp"
#include "protocol/client/client_session.hpp"
#include "protocol/codec/byte_io.hpp"
#include "protocol/codec/dense_packet.hpp"

namespace kerf {
namespace {

// Frame, digest, living fragments, the hash of their newest poses; then, not exactly: a sum over their poses
// between two ticks, the moment that the clock draws, and a sum over the effects so far.
using TraceRow = std::array<double, 7>;
constexpr TraceRow kTraceTolerance{0, 0, 0, 0, 1e-4, 0.01, 1e-4};

std::string recorded_path(const std::string& name) { return KERF_TEST_DATA "/recorded/" + name; }

std::vector<Bytes> recorded_frames(const std::string& name) {
  std::ifstream file{recorded_path(name + ".frames"), std::ios::binary};
  const Bytes all{std::istreambuf_iterator<char>{file}, {}};
  std::vector<Bytes> frames;
  for (ByteReader reader{all}; reader.left() > 0;) {
    const ByteView length = reader.bytes(4);
    const ByteView frame = reader.bytes(length[0] + std::size_t{256} * length[1]);
    frames.emplace_back(frame.begin(), frame.end());
  }
  return frames;
}

double weight_of(Point place) { return to_metres(place).x + 2 * to_metres(place).y; }

double weight_of(const Changes& changes) {
  double sum = 0;
  for (const Slash& slash : changes.slashes) {
    for (const Point point : slash.points) sum += weight_of(point) + raw(slash.player);
  }
  for (const Award& award : changes.awards) sum += weight_of(award.at) + award.points;
  for (const Debris& debris : changes.debris) sum += weight_of(debris.at) + debris.area / 1e6;
  for (const Blast& blast : changes.blasts) sum += weight_of(blast.at) + weight_of({blast.radius, 0});
  return sum;
}

TraceRow row_of(const Mirror& mirror, std::size_t frame, Tick tick, double effects) {
  double living = 0;
  std::uint32_t newest = 0;
  double between = 0;
  for (const MirrorFragment* fragment : mirror.fragments()) {
    if (!fragment->alive()) continue;
    ++living;
    newest += check_of(fragment->info.id, fragment->track.newest().pose);
    const Pose pose = fragment->track.at({Moment::of(tick).value - 691});
    between += pose.position.x + 2 * pose.position.y + 3 * pose.angle;
  }
  return {static_cast<double>(frame),
          static_cast<double>(mirror.digest()),
          living,
          static_cast<double>(newest & 0xffffU),
          between,
          static_cast<double>(mirror.moment().value) / Moment::kPerTick,
          effects};
}

std::vector<TraceRow> trace_of(const std::vector<Bytes>& frames, ClientSession& session) {
  std::vector<TraceRow> trace;
  Instant now{};
  double effects = 0;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Tick tick = read_server_packet(frames[i]).value_or(Packet{}).tick;
    now = std::max(now, Instant{} + tick * kTickPeriod + std::chrono::milliseconds{i * 7 % 23});
    session.receive(frames[i], now);
    session.advance(now);
    for (const Changes& changes : session.mirror().effects()) effects += weight_of(changes);
    if (i % 5 == 4) trace.push_back(row_of(session.mirror(), i, tick, effects));
  }
  return trace;
}

class Recorded : public testing::TestWithParam<std::string> {};

TEST_P(Recorded, TheMirrorFollowsTheTrace) {
  ClientSession session;
  const std::vector<TraceRow> trace = trace_of(recorded_frames(GetParam()), session);
  EXPECT_EQ(session.mirror().counts().desyncs, 0U);
  EXPECT_GT(session.mirror().counts().digests_checked, 0U);

  std::ifstream file{recorded_path(GetParam() + ".trace")};
  std::ostringstream text;
  bool same = true;
  for (const TraceRow& row : trace) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      double expected = 0;
      same = same && file >> expected && std::abs(row.at(i) - expected) <= kTraceTolerance.at(i);
      text << std::setprecision(11) << row.at(i) << (i + 1 < row.size() ? ' ' : '\n');
    }
  }
  if (!same) std::ofstream{GetParam() + ".trace"} << text.str();
  EXPECT_TRUE(same) << "the trace differs; this run's is in the working folder";
}

TEST_P(Recorded, TheMirrorNoticesAWrongByteInThePoses) {
  std::vector<Bytes> frames = recorded_frames(GetParam());
  const auto has_poses = [](const Bytes& frame) {
    return read_server_packet(frame).value_or(Packet{}).poses.bytes() >= kPlainPoseBytes;
  };
  const auto frame = std::find_if(frames.begin() + std::ssize(frames) * 3 / 4, frames.end(), has_poses);
  ASSERT_NE(frame, frames.end());
  Packet packet = read_server_packet(*frame).value_or(Packet{});
  ByteView& coded = packet.poses.dense.empty() ? packet.poses.packed : packet.poses.dense;
  Bytes block{coded.begin(), coded.end()};
  std::vector<BodyPose> plain{packet.poses.plain.begin(), packet.poses.plain.end()};
  if (block.empty()) {
    plain.at(0).pose.x ^= 0x10;
  } else {
    block.at(4) ^= 0x10U;
  }
  coded = block;
  packet.poses.plain = plain;
  const ByteView spoilt = packet.poses.is_brief ? write_dense_packet(packet) : write_packet(packet);
  frame->assign(spoilt.begin(), spoilt.end());

  ClientSession session;
  trace_of(frames, session);
  EXPECT_EQ(session.mirror().counts().desyncs, 1U);
}

INSTANTIATE_TEST_SUITE_P(Streams, Recorded,
                         testing::Values("frenzy_dense", "pile_dense", "lossy_dense", "frenzy_packed",
                                         "frenzy_plain", "pile_packed", "pile_plain"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace kerf
