// The channel over a link that does as the input says; or a client, with a server that says anything.
#include <deque>

#include "protocol/checks.hpp"
#include "protocol/client/client_session.hpp"
#include "protocol/codec/dense_packet.hpp"
#include "protocol/codec/message_codec.hpp"
#include "protocol/codec/packed_messages.hpp"
#include "protocol/codec/packed_poses.hpp"
#include "server/game/arena_views.hpp"
#include "tests/fuzz/targets/properties.hpp"
#include "tests/fuzz/targets/script.hpp"
#include "tests/fuzz/targets/stage.hpp"
#include "tests/protocol/plain_record.hpp"

namespace kerf::fuzz {
namespace {

enum class LinkEvent : std::uint8_t { kQueue, kWrite, kDeliver, kRepeat, kLose, kPause, kCount };

/// Checks that every record arrives once, in order, as soon as the link heals.
class StormyLink {
 public:
  bool run(Script& in) {
    for (int step = 0; step < 400 && !in.done(); ++step) {
      const auto event = in.choice<LinkEvent>();
      const std::size_t from = in.below(2);
      act(event, from, in.byte());
    }
    for (int round = 0; !ends_[0].owed.empty() || !ends_[1].owed.empty(); ++round) {
      require(round < 2000, "a healed link delivers everything");
      now_ += std::chrono::milliseconds{100 + round * round};
      for (const std::size_t from : {0, 1}) arrive(from, copied(ends_.at(from).channel.write({}, now_)));
    }
    return delivered_ > 0;
  }

 private:
  static constexpr StreamLimits kLimits{4096, 8192};  // Small, so that the window often closes.

  struct End {
    Channel channel{kLimits, kLimits};
    std::deque<Bytes> owed;
    std::vector<Bytes> in_flight;
  };

  void act(LinkEvent event, std::size_t from, std::size_t amount) {
    End& end = ends_.at(from);
    if (event == LinkEvent::kQueue) {
      Bytes body(amount * amount / 16);
      for (std::uint8_t& byte : body) byte = static_cast<std::uint8_t>((filling_ = check_mix(filling_, 1)));
      Bytes record;
      append_record(record, {false, body});
      end.channel.send(record);
      end.owed.push_back(std::move(body));
    } else if (event == LinkEvent::kWrite) {
      const Bytes poses(kPacketCapacity * amount / 255);
      end.in_flight.push_back(copied(end.channel.write({.poses = {.packed = poses}}, now_)));
      require(end.in_flight.back().size() <= kMaxPayloadBytes, "a packet fits a payload");
    } else if (event == LinkEvent::kPause) {
      now_ += std::chrono::milliseconds{amount * 4};
    } else if (!end.in_flight.empty()) {
      const auto packet = end.in_flight.begin() + static_cast<std::ptrdiff_t>(amount % end.in_flight.size());
      if (event != LinkEvent::kLose) arrive(from, *packet);
      if (event != LinkEvent::kRepeat) end.in_flight.erase(packet);
    }
  }

  void arrive(std::size_t from, const Bytes& payload) {
    Channel& receiver = ends_.at(1 - from).channel;
    std::deque<Bytes>& owed = ends_.at(from).owed;
    receiver.receive(read_packet(payload).value(), now_);
    while (const std::optional<Record> record = receiver.next_record()) {
      require(!owed.empty() && std::ranges::equal(record->body, owed.front()),
              "records arrive once, in order");
      owed.pop_front();
      ++delivered_;
    }
  }

  std::array<End, 2> ends_;
  Instant now_;
  std::uint32_t filling_ = 0;
  int delivered_ = 0;
};

Record record_in(ByteReader& stream) {
  const std::uint32_t prefix = stream.varint();
  return {prefix % 2 == 1, stream.bytes(prefix / 2)};
}

void require_round_trip(const Bytes& body) {
  std::optional<ServerMessage> message;
  try {
    message = read_server_message(body);
  } catch (const Malformed&) {
    return;
  }
  if (!message) return;
  const Bytes record = test::plain_record(*message);
  ByteReader reader{record};
  require(test::plain_record(read_server_message(record_in(reader).body).value()) == record,
          "a message is read as it was written");
}

enum class Saying : std::uint8_t {
  kPlain,
  kPacked,
  kDigest,
  kPlainPoses,
  kPackedPoses,
  kPayload,
  kSilence,
  kCount
};

/// Checks that a client can still draw its mirror, whatever its server sends.
class MisledClient {
 public:
  bool run(Script& in) {
    for (int step = 0; step < 64 && !in.done(); ++step) {
      hear(in.choice<Saying>(), in);
      client_.advance(now_ += kTickPeriod);
      while (const std::optional<ByteView> payload = client_.poll(now_)) {
        require(payload->size() <= kMaxPayloadBytes, "a packet fits a payload");
        server_.receive(read_packet(*payload).value(), now_);
      }
    }
    require_drawable(client_.mirror());
    return client_.mirror().in_step() && client_.mirror().counts().digests_checked > 0;
  }

 private:
  void hear(Saying saying, Script& in) {
    Bytes bytes;
    std::vector<BodyPose> bodies;
    PoseBlock poses{client_.mirror().epoch()};
    if (saying == Saying::kPlain || saying == Saying::kPacked) {
      const Bytes body = in.chunk();
      if (saying == Saying::kPlain) require_round_trip(body);
      append_record(bytes, {saying == Saying::kPacked, body});
      server_.send(bytes);
    } else if (saying == Saying::kDigest) {
      server_.send(test::plain_record(Digest{client_.mirror().digest()}));
    } else if (saying == Saying::kPayload) {
      client_.receive(in.chunk(), now_);
    } else if (saying == Saying::kSilence) {
      const auto ticks = in.number<std::uint32_t>();
      tick_ += ticks;
      now_ += ticks % 1024 * kTickPeriod;
    } else {
      bodies = bodies_in(in);
      for (const BodyPose& body : bodies)
        poses.check += static_cast<std::uint16_t>(check_of(body.id, body.pose));
      PoseView view;
      encode_poses(tick_, bodies, nullptr, {}, {}, kPacketCapacity, bytes, view);
      if (saying == Saying::kPackedPoses) poses.packed = bytes;
      if (saying == Saying::kPlainPoses)
        poses = {poses.epoch, poses.check, {}, bodies, {}, FragmentId{in.byte()}};
    }
    for (int packets = 0; packets == 0 || (packets < 16 && server_.has_stream(now_)); ++packets) {
      client_.receive(copied(server_.write({.tick = tick_, .poses = std::exchange(poses, {})}, now_)), now_);
    }
    ++tick_;
  }

  static std::vector<BodyPose> bodies_in(Script& in) {
    std::vector<BodyPose> bodies(in.below(8));
    std::uint32_t id = 0;
    for (BodyPose& body : bodies) {
      body = {FragmentId{id += 1U + in.byte()},
              {in.number<std::int16_t>(), in.number<std::int16_t>(), in.byte(), in.flag()}};
    }
    return bodies;
  }

  Channel server_{kDownstream, kUpstream};
  ClientSession client_;
  Instant now_{std::chrono::hours{1}};
  Tick tick_ = 0;
};

bool run_channel(ByteView input) {
  Script in{input};
  return in.flag() ? MisledClient{}.run(in) : StormyLink{}.run(in);
}

// The stream that a real match sends, in one encoding.
Bytes conversation_in(const std::shared_ptr<const Arena>& arena, Encoding encoding) {
  Match match{arena, 1};
  const auto scenery = std::make_shared<const Scenery>(scenery_of(*arena));
  Broadcast broadcast{match, "match", *scenery, 0};
  Bytes stream = test::plain_record(Hello{{kProtocolVersion}, {encoding}, "kerf"});
  append_message(stream, Welcome{"room", PlayerId{1}, Role::kPlayer, scenery});
  put_bytes(stream, broadcast.whole_state(encoding, Epoch{1}));
  append_message(stream, Roster{{{PlayerId{1}, "Zoë", Colour{0xabcdef}, true}}, 2});
  append_message(stream, Parts{FragmentId{1}, match.parts_of(FragmentId{1})});
  for (Tick tick = 1; tick <= 3; ++tick) {
    Inputs inputs{.joins = {{PlayerId{tick}, TeamId{1}}}};
    inputs.strokes.push_back({PlayerId{1}, tick, Moment::of(tick - 1), 0, true, downward(tick - 1.0)});
    broadcast.advance(tick, &match.step(inputs));
    put_bytes(stream, broadcast.tick_records(encoding));
  }
  append_packed(stream, StrokeResult{1, StrokeOutcome::kCut, 2, 10});
  append_message(stream, StrokeResult{2, StrokeOutcome::kMissed});
  append_message(stream, Round{1, Phase::kResults, 90, match.ranking(), Storage::kStored});

  Bytes seed{1};
  for (ByteReader reader{stream}; reader.left() > 0;) {
    const Record record = record_in(reader);
    write(seed, record.packed ? Saying::kPacked : Saying::kPlain, copied(record.body));
  }
  write(seed, Saying::kPackedPoses, 1, 2, std::int16_t{5}, std::int16_t{900}, 3, 0);
  write(seed, Saying::kPlainPoses, 1, 90, std::int16_t{5}, std::int16_t{900}, 3, 1, 99);
  write(seed, Saying::kSilence, 20U, Saying::kDigest);
  write(seed, Saying::kPayload, copied(write_packet({.goodbye = Goodbye{GoodbyeReason::kKicked, "bye"}})));
  write(seed, Saying::kPayload, copied(write_dense_packet({.stream = seed})));
  return seed;
}

std::vector<Bytes> channel_seeds() {
  using enum LinkEvent;
  std::vector<Bytes> seeds{{0}};
  write(seeds[0], kQueue, 0, 200, kQueue, 1, 9, kWrite, 0, 0, kWrite, 0, 100, kWrite, 0, 30, kLose, 0, 0,
        kRepeat, 0, 1, kDeliver, 0, 0, kWrite, 1, 0, kPause, 0, 50, kDeliver, 1, 0, kWrite, 0, 0);
  for (const auto& arena : small_arenas()) {
    for (const Encoding encoding : {Encoding::kPlain, Encoding::kPacked, Encoding::kDense})
      seeds.push_back(conversation_in(arena, encoding));
  }
  return seeds;
}

}  // namespace

Target channel_target() { return {"channel", run_channel, channel_seeds}; }

}  // namespace kerf::fuzz
