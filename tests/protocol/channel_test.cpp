#include "protocol/transport/channel.hpp"

#include <deque>
#include <map>
#include <set>

#include <gtest/gtest.h>

#include "tests/protocol/support.hpp"

namespace kerf::test {
namespace {

using namespace std::chrono_literals;
using Numbers = std::vector<std::uint64_t>;

Numbers acked_in(const Channel::Feedback& feedback) { return {feedback.acked.begin(), feedback.acked.end()}; }

class ChannelPair : public testing::Test {
 protected:
  Bytes write(Channel& from) const { return copy_of(from.write({}, now)); }
  std::optional<Channel::Feedback> deliver(const Bytes& payload, Channel& to) const {
    return to.receive(read_packet(payload).value(), now);
  }
  Channel::Feedback reply() { return deliver(write(client), server).value(); }

  Instant now{1h};
  Channel server{kDownstream, kUpstream};
  Channel client{kUpstream, kDownstream};
};

TEST_F(ChannelPair, AcknowledgesNothingBeforeItHasHeardAnything) {
  write(server);
  EXPECT_EQ(acked_in(reply()), Numbers{});
}

TEST_F(ChannelPair, ReportsEachPacketThatArrivedOnceAndOldestFirst) {
  const std::array packets{write(server), write(server), write(server), write(server)};
  EXPECT_FALSE(deliver(packets[0], client)->after_gap);
  EXPECT_TRUE(deliver(packets[3], client)->after_gap);
  const Channel::Feedback first = reply();
  EXPECT_EQ(acked_in(first), (Numbers{0, 3}));
  EXPECT_EQ(first.acked_bytes, packets[0].size() + packets[3].size());
  EXPECT_FALSE(deliver(packets[1], client)->after_gap);
  EXPECT_EQ(acked_in(reply()), Numbers{1});
  EXPECT_EQ(acked_in(reply()), Numbers{});
}

TEST_F(ChannelPair, IgnoresARepeatAndWhatIsTooOldToAcknowledge) {
  std::vector<Bytes> packets(33);
  for (Bytes& packet : packets) packet = write(server);
  EXPECT_TRUE(deliver(packets[32], client));
  EXPECT_FALSE(deliver(packets[32], client));
  EXPECT_FALSE(deliver(packets[0], client));
  EXPECT_TRUE(deliver(packets[1], client));
  EXPECT_FALSE(deliver(packets[1], client));
  EXPECT_EQ(acked_in(reply()), (Numbers{1, 32}));
}

TEST_F(ChannelPair, IgnoresAcksOfPacketsThatItNeverSent) {
  write(server);
  EXPECT_EQ(acked_in(*server.receive({.sequence = 0, .ack = 1, .ack_bits = 1}, now)), Numbers{});
  EXPECT_EQ(acked_in(*server.receive({.sequence = 1, .ack = 65535, .ack_bits = ~0U}, now)), Numbers{});
  EXPECT_EQ(acked_in(*server.receive({.sequence = 2, .ack = 0, .ack_bits = ~0U}, now)), Numbers{0});
}

TEST_F(ChannelPair, DoesNotAcknowledgeAChunkBeyondTheWindow) {
  const Bytes byte{0};
  EXPECT_FALSE(server.receive({.stream_at = kUpstream.window, .stream = byte}, now));
  EXPECT_EQ(read_packet(write(server))->ack_bits, 0U);
}

TEST_F(ChannelPair, KeepsCountingWhenItsSequenceWraps) {
  for (std::uint64_t number = 0; number < 66000; number += 3) {
    const std::array packets{write(server), write(server), write(server)};
    ASSERT_TRUE(deliver(packets[2], client) && deliver(packets[0], client));
    ASSERT_EQ(acked_in(reply()), (Numbers{number, number + 2}));
  }
}

TEST_F(ChannelPair, MeasuresTheRoundTripWithoutThePeersWait) {
  const Bytes out = write(server);
  now += 20ms;
  deliver(out, client);
  now += 50ms;
  const Bytes back = write(client);
  now += 10ms;
  EXPECT_EQ(deliver(back, server)->round_trip, 30ms);
  EXPECT_EQ(server.round_trip(), 30ms);
}

TEST_F(ChannelPair, TakesNoRoundTripFromAWaitTooLongToTell) {
  deliver(write(server), client);
  now += 400ms;
  EXPECT_FALSE(reply().round_trip);
}

TEST_F(ChannelPair, OwesAnAckForStreamBytesAlone) {
  deliver(write(server), client);
  EXPECT_FALSE(client.owes_ack());
  server.send(unhex("02aa"));
  deliver(write(server), client);
  EXPECT_TRUE(client.owes_ack());
  reply();
  EXPECT_FALSE(client.owes_ack());
  EXPECT_EQ(server.stream().delivered(), 2U);
}

TEST_F(ChannelPair, RepeatsAfterSilenceAtItsTimeoutAndCountsNoLoss) {
  server.send(unhex("02aa"));
  write(server);
  now = server.next_timeout().value();
  EXPECT_FALSE(server.has_stream(now - 1ns));
  EXPECT_TRUE(server.has_stream(now));
  deliver(write(server), client);
  EXPECT_EQ(hex(client.next_record()->body), "aa");
  EXPECT_EQ(reply().lost, 0U);
  EXPECT_FALSE(server.next_timeout());
}

TEST_F(ChannelPair, GivesUpAnOvertakenPacketSoonerAndSaysWhen) {
  server.send(unhex("02aa"));
  const Instant sent_at = now;
  write(server);
  deliver(write(server), client);
  const Bytes back = write(client);
  now += 80ms;
  EXPECT_EQ(deliver(back, server)->lost, 0U);
  now = server.next_timeout().value();
  EXPECT_LT(now - sent_at, 80ms + kMaxAckDelay);
  EXPECT_FALSE(server.has_stream(now - 1ns));
  EXPECT_TRUE(server.has_stream(now));
  EXPECT_EQ(reply().lost, 1U);
}

TEST_F(ChannelPair, RepeatsAPacketThatFellOutOfItsHistory) {
  server.send(unhex("02aa"));
  write(server);
  for (int i = 0; i < 200; ++i) deliver(write(server), client);
  EXPECT_TRUE(client.next_record());
}

TEST_F(ChannelPair, WritesNoPacketOverTheLimitWhateverItHolds) {
  const std::vector<BodyPose> bodies(kPacketCapacity / kPlainPoseBytes);
  const Bytes packed(kPacketCapacity, 1);
  std::size_t largest = 0;
  for (const std::size_t plain_count : {std::size_t{0}, std::size_t{1}, bodies.size()}) {
    for (std::size_t size = 0; size + plain_count * kPlainPoseBytes <= kPacketCapacity; ++size) {
      const PoseBlock poses{
          Epoch{1},     1, ByteView{packed}.first(size), std::span{bodies}.first(plain_count), FragmentId{1},
          FragmentId{2}};
      // Every amount of stream within a word of full, so that each padding occurs.
      for (std::size_t spare = 0; spare < 4 && spare + poses.bytes() <= kPacketCapacity; ++spare) {
        Channel channel{kDownstream, kUpstream};
        channel.send(Bytes(1));
        write(channel);
        channel.send(Bytes(kPacketCapacity - poses.bytes() - spare + (spare == 0 ? 9 : 0)));
        largest = std::max(largest, channel.write({.tick = 1, .poses = poses}, now).size());
      }
    }
  }
  EXPECT_EQ(largest, kMaxPayloadBytes);
}

TEST_F(ChannelPair, SendsAGoodbyeAloneAndCutsALongOneBetweenCharacters) {
  const Bytes packed(kPacketCapacity, 1);
  server.send(Bytes(2000));
  const auto sent = [&](const std::string& message) {
    const ByteView payload =
        server.write({.poses = {.packed = packed}, .goodbye = Goodbye{GoodbyeReason::kKicked, message}}, now);
    EXPECT_LE(payload.size(), kMaxPayloadBytes);
    return read_packet(payload)->goodbye->message;
  };
  const std::string fits = std::string(kMaxGoodbyeBytes - 3, 'a') + "切";
  EXPECT_EQ(sent(fits), fits);
  EXPECT_EQ(sent("a" + fits + fits), std::string(kMaxGoodbyeBytes - 2, 'a'));
}

struct Weather {
  unsigned loss = 0;  // Percent, as is the next.
  unsigned repeats = 0;
  unsigned delay_ms = 0;
  unsigned jitter_ms = 0;
};

// One direction of the soak: what was sent, what is in the air, and what got through.
struct Lane {
  Channel& from;
  Channel& to;
  std::size_t longest = 0;
  std::deque<Bytes> awaited;
  std::multimap<Instant, std::pair<std::uint64_t, Bytes>> air;
  std::set<std::uint64_t> taken;  // Packets that `to` took, and `from` has not yet heard of.
  std::size_t arrived = 0;

  void say_something(Rng& rng) {
    Bytes record;
    append_record(record, {false, awaited.emplace_back(rng.bytes(rng.below(rng.percent(2) ? longest : 90)))});
    from.send(record);
  }

  void transmit(Rng& rng, const Weather& weather, Instant now) {
    for (int burst = 0; burst == 0 || (burst < 4 && from.has_stream(now)); ++burst) {
      const std::uint64_t number = from.next_number();
      const Bytes payload = copy_of(from.write({}, now));
      for (int copies = rng.percent(weather.repeats) ? 2 : 1; copies > 0; --copies) {
        const std::chrono::milliseconds delay{weather.delay_ms + rng.below(weather.jitter_ms + 1)};
        if (!rng.percent(weather.loss)) air.insert({now + delay, {number, payload}});
      }
    }
  }

  void land(Lane& back, Instant now) {
    for (; !air.empty() && air.begin()->first <= now; air.erase(air.begin())) {
      const auto& [number, payload] = air.begin()->second;
      const auto feedback = to.receive(read_packet(payload).value(), now);
      if (!feedback) continue;
      ASSERT_TRUE(taken.insert(number).second) << "taken twice";
      for (const std::uint64_t acked : feedback->acked)
        ASSERT_EQ(back.taken.erase(acked), 1U) << "a false ack";
      while (const std::optional<Record> record = to.next_record()) {
        ASSERT_TRUE(!awaited.empty() && copy_of(record->body) == awaited.front()) << "message " << arrived;
        awaited.pop_front();
        ++arrived;
      }
    }
  }
};

TEST_F(ChannelPair, DeliversEveryMessageOnceAndInOrderInAnyWeather) {
  Rng rng;
  Lane down{server, client, 60000};
  Lane up{client, server, kUpstream.max_record};
  const auto blow = [&](const Weather& weather, int ticks, unsigned chatter) {
    for (int tick = 0; tick < ticks && !HasFatalFailure(); ++tick) {
      now += kTickPeriod;
      for (Lane* lane : {&down, &up}) {
        if (rng.percent(chatter)) lane->say_something(rng);
        lane->transmit(rng, weather, now);
      }
      down.land(up, now);
      up.land(down, now);
    }
  };
  const Weather bad{20, 10, 100, 30};
  for (const Weather& weather : {Weather{}, bad, Weather{100}, Weather{60, 30, 5, 700}, Weather{5, 0, 900}}) {
    blow(weather, 900, 70);
  }
  blow(bad, 2400, 0);
  for (const Lane* lane : {&down, &up}) {
    EXPECT_EQ(lane->awaited.size(), 0U);
    EXPECT_GT(lane->arrived, 2500U);
    EXPECT_EQ(lane->from.stream().delivered(), lane->from.stream().appended());
  }
}

}  // namespace
}  // namespace kerf::test
