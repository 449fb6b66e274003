// The server's side of a connection: one client does as the input says, beside one that keeps to the rules.
#include "protocol/codec/message_codec.hpp"
#include "server/replay/verify.hpp"
#include "tests/fuzz/targets/properties.hpp"
#include "tests/fuzz/targets/script.hpp"
#include "tests/fuzz/targets/stage.hpp"

namespace kerf::fuzz {
namespace {

enum class Mischief : std::uint8_t {
  kWait,
  kStroke,
  kMessage,  // Any body, in a sound record.
  kStream,   // Any bytes, in the stream.
  kHeader,   // A sound packet with any header.
  kPayload,
  kDeafness,
  kRejoin,
  kNewSeat,
  kKick,
  kRestart,
  kBystanderCuts,
  kCount,
};

class UnrulyRoom {
 public:
  explicit UnrulyRoom(ByteView input) : in_{input} {
    stage_.open(small_arenas()[in_.below(small_arenas().size())]);
    bystander_ = stage_.join(Role::kPlayer, encoding());
    unruly_ = stage_.join(Role::kPlayer, encoding());
    stage_.run(8);
  }

  bool run() {
    constexpr int kMaxSteps = 48;
    for (int step = 0; step < kMaxSteps && !in_.done(); ++step) act(in_.choice<Mischief>());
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
  Encoding encoding() { return in_.flag() ? Encoding::kPacked : Encoding::kPlain; }

  void act(Mischief mischief) {
    switch (mischief) {
      case Mischief::kWait:
        wait(1 + static_cast<Tick>(in_.below(32)));
        break;
      case Mischief::kStroke:
        stroke();
        break;
      case Mischief::kMessage: {
        Bytes record;
        append_record(record, {false, in_.chunk()});
        unruly_->channel.send(record);
        break;
      }
      case Mischief::kStream:
        unruly_->channel.send(in_.chunk());
        break;
      case Mischief::kHeader:
        forge_header();
        break;
      case Mischief::kPayload:
        stage_.deliver(*unruly_, in_.bytes(in_.number<std::uint16_t>() % kMaxPayloadBytes));
        break;
      case Mischief::kDeafness:
        unruly_->deaf = !unruly_->deaf;
        break;
      case Mischief::kRejoin:
        unruly_ = &stage_.connect(unruly_->seat, encoding());
        break;
      case Mischief::kNewSeat: {
        const Role role = in_.flag() ? Role::kSpectator : Role::kPlayer;
        if (Guest* guest = stage_.join(role, encoding())) unruly_ = guest;
        break;
      }
      case Mischief::kKick:
        if (!stage_.room().closed())
          stage_.room().handle(request::Kick{unruly_->seat.player, "enough"}, stage_.now);
        break;
      case Mischief::kRestart:
        restart();
        break;
      default:
        bystander_->strike(downward(in_.number<std::int8_t>() / 32.0));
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
    const Moment moment{std::max<std::int64_t>(Moment::of(unruly_->seen).value - ago, 0)};
    unruly_->say(
        Stroke{++unruly_->strokes, unruly_->mirror.epoch(), moment, std::move(points), swipe, lifts});
  }

  void forge_header() {
    Packet packet{in_.number<std::uint16_t>(), in_.number<std::uint16_t>(), in_.number<std::uint32_t>(),
                  in_.byte()};
    packet.stream_at = in_.number<std::uint32_t>();
    const Bytes stream = in_.bytes(in_.byte());
    packet.stream = stream;
    stage_.deliver(*unruly_, write_packet(packet));
  }

  void restart() {
    if (std::exchange(restarted_, true)) return;
    require(bystander_->mirror.counts().desyncs == 0, "a bystander has no desync");
    stage_.suspend();
    require(stage_.resume(), "a suspended room comes back");
    bystander_ = &stage_.connect(bystander_->seat, Encoding::kPacked);
    unruly_ = &stage_.connect(unruly_->seat, Encoding::kPlain);
  }

  Script in_;
  Stage stage_;
  Guest* bystander_;
  Guest* unruly_;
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
  using enum Mischief;
  const auto stroke = [](Bytes& seed, int swipe, bool lifts, std::int16_t from_y, std::int16_t to_y) {
    write(seed, kStroke, swipe, lifts, std::int16_t{300}, 2, std::int16_t{900}, from_y, std::int16_t{1200},
          to_y);
  };
  std::vector<Bytes> seeds;
  for (int arena = 0; arena < std::ssize(small_arenas()); ++arena) {
    Bytes swipe;
    write(swipe, arena, 1, 0);
    stroke(swipe, 1, false, 16000, 7000);
    write(swipe, kWait, 1);
    stroke(swipe, 1, true, 7000, -2000);
    write(swipe, kBystanderCuts, 64, kWait, 3);
    Bytes wordy = swipe;
    for (const ClientMessage& message :
         std::vector<ClientMessage>{ShowParts{true}, Resync{}, Choice{},
                                    Stroke{9, Epoch{1}, {}, downward(-1)}, ModeInput{{1}}, Leave{}}) {
      write(wordy, kMessage, body_of(message));
    }
    Bytes restless = swipe;
    write(restless, kRejoin, 1, kWait, 2, kRestart, kWait, 4, kNewSeat, 1, 1, kDeafness, kWait, 4, kKick);
    Bytes forging = swipe;
    write(forging, kPayload, copied(write_packet({40, 3, 0xf})), kStream, Bytes{2, 0}, kHeader,
          std::uint16_t{41}, std::uint16_t{4}, 0xffU, 9, 300U, 1, 0);
    seeds.insert(seeds.end(), {swipe, wordy, restless, forging});
  }
  return seeds;
}

}  // namespace

Target session_target() {
  return {"session", [](ByteView input) { return UnrulyRoom{input}.run(); }, session_seeds};
}

}  // namespace kerf::fuzz
