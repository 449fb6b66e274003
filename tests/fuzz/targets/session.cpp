// The server's side of a connection: one client does as the input says, beside one that keeps to the rules.
#include "protocol/codec/message_codec.hpp"
#include "server/replay/verify.hpp"
#include "tests/fuzz/targets/properties.hpp"
#include "tests/fuzz/targets/script.hpp"
#include "tests/fuzz/targets/stage.hpp"

namespace kerf::fuzz {
namespace {

enum class ClientAction : std::uint8_t {
  kWait,
  kStroke,
  kMessage,  // Any body, in a sound record.
  kStream,   // Any bytes, in the stream.
  kHeader,   // A sound packet with any header.
  kPayload,
  kToggleReceiving,
  kRejoin,
  kNewSeat,
  kKick,
  kRestart,
  kBystanderCuts,
  kCount,
};

class FuzzedRoom {
 public:
  explicit FuzzedRoom(ByteView input) : in_{input} {
    stage_.open(small_arenas()[in_.below(small_arenas().size())]);
    bystander_ = stage_.join(Role::kPlayer, encoding());
    fuzzed_ = stage_.join(Role::kPlayer, encoding());
    stage_.run(8);
  }

  bool run() {
    constexpr int kMaxSteps = 48;
    for (int step = 0; step < kMaxSteps && !in_.done(); ++step) act(in_.choice<ClientAction>());
    stage_.run(4);
    require(!bystander_->session.goodbye(), "a bystander keeps the connection");
    require(bystander_->mirror.counts().desyncs == 0, "a bystander has no desync");
    require(bystander_->results <= bystander_->strokes, "a stroke has one result");
    require_drawable(bystander_->mirror);
    require_sound(stage_.room().match());
    const bool has_cut = stage_.room().match().cuts() > 0;

    stage_.close();
    for (const Bytes& replay : stage_.files_in("replays")) {
      const Verification verification = verify_replay(ReplaySource::of(replay));
      require(verification.verdict == Verdict::kProved, verification.message);
    }
    return has_cut;
  }

 private:
  Encoding encoding() { return static_cast<Encoding>(in_.below(3)); }

  void act(ClientAction action) {
    switch (action) {
      case ClientAction::kWait:
        wait(1 + static_cast<Tick>(in_.below(32)));
        break;
      case ClientAction::kStroke:
        stroke();
        break;
      case ClientAction::kMessage: {
        Bytes record;
        append_record(record, {false, in_.chunk()});
        fuzzed_->channel.send(record);
        break;
      }
      case ClientAction::kStream:
        fuzzed_->channel.send(in_.chunk());
        break;
      case ClientAction::kHeader:
        forge_header();
        break;
      case ClientAction::kPayload:
        stage_.deliver(*fuzzed_, in_.bytes(in_.number<std::uint16_t>() % kMaxPayloadBytes));
        break;
      case ClientAction::kToggleReceiving:
        fuzzed_->drops_incoming = !fuzzed_->drops_incoming;
        break;
      case ClientAction::kRejoin:
        fuzzed_ = &stage_.connect(fuzzed_->seat, encoding());
        break;
      case ClientAction::kNewSeat: {
        const Role role = in_.flag() ? Role::kSpectator : Role::kPlayer;
        if (TestClient* client = stage_.join(role, encoding())) fuzzed_ = client;
        break;
      }
      case ClientAction::kKick:
        if (!stage_.room().closed())
          stage_.room().handle(request::Kick{fuzzed_->seat.player, "enough"}, stage_.now);
        break;
      case ClientAction::kRestart:
        restart();
        break;
      default:
        bystander_->draw_stroke(downward(in_.number<std::int8_t>() / 32.0));
    }
  }

  void wait(Tick ticks) {
    ticks = std::min(ticks, ticks_left_);
    ticks_left_ -= ticks;
    stage_.run(ticks);
  }

  void stroke() {
    const std::uint32_t swipe = in_.byte() % 4U;
    const bool lifts = in_.flag();
    const std::int64_t ago = in_.number<std::int16_t>();
    std::vector<Point> points(in_.below(kMaxStrokePoints + 2));
    for (Point& point : points) point = {in_.number<std::int16_t>() * 16, in_.number<std::int16_t>() * 16};
    const Moment moment{std::max<std::int64_t>(Moment::of(fuzzed_->seen).value - ago, 0)};
    fuzzed_->say(
        Stroke{++fuzzed_->strokes, fuzzed_->mirror.epoch(), moment, std::move(points), swipe, lifts});
  }

  void forge_header() {
    Packet packet{in_.number<std::uint16_t>(), in_.number<std::uint16_t>(), in_.number<std::uint32_t>(),
                  in_.byte()};
    packet.stream_at = in_.number<std::uint32_t>();
    const Bytes stream = in_.bytes(in_.byte());
    packet.stream = stream;
    stage_.deliver(*fuzzed_, write_packet(packet));
  }

  void restart() {
    if (std::exchange(restarted_, true)) return;
    require(bystander_->mirror.counts().desyncs == 0, "a bystander has no desync");
    stage_.suspend();
    require(stage_.resume(), "a suspended room comes back");
    bystander_ = &stage_.connect(bystander_->seat, Encoding::kPacked);
    fuzzed_ = &stage_.connect(fuzzed_->seat, Encoding::kPlain);
  }

  Script in_;
  Stage stage_;
  TestClient* bystander_;
  TestClient* fuzzed_;
  Tick ticks_left_ = 150;  // Past the end of a round.
  bool restarted_ = false;
};

Bytes body_of(const ClientMessage& message) {
  Bytes record;
  append_message(record, message);
  ByteReader reader{record};
  return copied(reader.bytes(reader.varint() / 2));
}

std::vector<Bytes> session_seeds() {
  using enum ClientAction;
  const auto stroke = [](Bytes& seed, int swipe, bool lifts, std::int16_t from_y, std::int16_t to_y) {
    write(seed, kStroke, swipe, lifts, std::int16_t{300}, 2, std::int16_t{900}, from_y, std::int16_t{1200},
          to_y);
  };
  std::vector<Bytes> seeds;
  for (int arena = 0; arena < std::ssize(small_arenas()); ++arena) {
    Bytes swipe;
    write(swipe, arena, 2 - arena % 2, arena % 3);
    stroke(swipe, 1, false, 16000, 7000);
    write(swipe, kWait, 1);
    stroke(swipe, 1, true, 7000, -2000);
    write(swipe, kBystanderCuts, 64, kWait, 3);
    Bytes every_message = swipe;
    for (const ClientMessage& message :
         std::vector<ClientMessage>{ShowParts{true}, Resync{}, Choice{},
                                    Stroke{9, Epoch{1}, {}, downward(-1)}, ModeInput{{1}}, Leave{}}) {
      write(every_message, kMessage, body_of(message));
    }
    Bytes reconnecting = swipe;
    write(reconnecting, kRejoin, 1, kWait, 2, kRestart, kWait, 4, kNewSeat, 1, 1, kToggleReceiving, kWait, 4,
          kKick);
    Bytes forging = swipe;
    write(forging, kPayload, copied(write_packet({40, 3, 0xf})), kStream, Bytes{2, 0}, kHeader,
          std::uint16_t{41}, std::uint16_t{4}, 0xffU, 9, 300U, 1, 0);
    seeds.insert(seeds.end(), {swipe, every_message, reconnecting, forging});
  }
  return seeds;
}

}  // namespace

Target session_target() {
  return {"session", [](ByteView input) { return FuzzedRoom{input}.run(); }, session_seeds};
}

}  // namespace kerf::fuzz
