#include "tests/fuzz/targets/stage.hpp"

#include "protocol/codec/message_codec.hpp"
#include "server/arenas/loader.hpp"
#include "tests/fuzz/targets/script.hpp"

namespace kerf::fuzz {
namespace {

constexpr UnixSeconds kDate = 1'800'000'000;

std::shared_ptr<const Arena> small_arena(const std::string& name) {
  return std::make_shared<const Arena>(read_arena_file(KERF_FUZZ_ARENAS "/" + name + ".toml", name));
}

}  // namespace

const std::vector<std::shared_ptr<const Arena>>& small_arenas() {
  static const std::vector arenas{small_arena("shelf"), small_arena("toss"), small_arena("ledge")};
  return arenas;
}

Guest::Guest(SeatId id, Encoding encoding, Instant now) : seat{id}, session{*this, now} {
  say(Choice{.encoding = encoding});
}

void Guest::say(const ClientMessage& message) {
  Bytes record;
  append_message(record, message);
  channel.send(record);
}

void Guest::strike(std::vector<Point> points, std::uint32_t swipe, bool lifts) {
  say(Stroke{++strokes, mirror.epoch(), Moment::of(seen), std::move(points), swipe, lifts});
}

void Guest::send(ByteView payload, Instant now) {
  require(payload.size() <= kMaxPayloadBytes, "a packet fits a payload");
  if (deaf) return;
  const std::optional<Packet> packet = read_packet(payload);
  require(packet.has_value(), "the server sends packets");
  if (!channel.receive(*packet, now)) return;
  while (const std::optional<Record> record = channel.next_record()) {
    const std::optional<ServerMessage> message = mirror.read(*record);
    if (message && std::holds_alternative<StrokeResult>(*message)) ++results;
  }
  mirror.read(packet->tick, packet->poses);
  mirror.advance(Moment::of(seen = packet->tick));
}

void Stage::start_storage() {
  const Logger log = [](const LogLine&) {};
  room_.reset();
  storage_.emplace(disk, Retention{}, log, [] {});
  context_.emplace(RoomContext{stats_, *storage_, [] { return kDate; }, random_, log});
}

void Stage::open(std::shared_ptr<const Arena> arena) {
  start_storage();
  require(storage_->recover(kDate).empty(), "a new disk has no room");
  room_.emplace(RoomSpec{RoomKey{7},
                         "room",
                         std::move(arena),
                         Visibility::kPrivate,
                         "invite",
                         {.patience = kPrivateRoomWaitTicks, .metadata = R"({"cup":1})"}},
                *context_);
}

bool Stage::resume() {
  start_storage();
  const std::vector<RecoveredRoom> rooms = storage_->recover(kDate);
  if (!rooms.empty()) room_.emplace(rooms.front(), *context_);
  return !rooms.empty();
}

void Stage::suspend() {
  room_->suspend();
  storage_->close(now, kDate);
}

void Stage::close() {
  if (!room_->closed()) room_->handle(request::Close{.message = "the script is over"}, now);
  storage_->close(now, kDate);
}

Guest* Stage::join(Role role, Encoding encoding) {
  if (room_->closed()) return nullptr;
  const RoomAnswer seat = room_->handle(request::Reserve{{role, "guest"}}, now);
  return std::holds_alternative<SeatId>(seat) ? &connect(std::get<SeatId>(seat), encoding) : nullptr;
}

Guest& Stage::connect(SeatId seat, Encoding encoding) {
  Guest& guest = guests_.emplace_back(seat, encoding, now);
  if (room_->closed()) {
    guest.session.end(GoodbyeReason::kRoomClosed, "");
  } else {
    room_->attach(seat, guest.session);
  }
  return guest;
}

void Stage::deliver(Guest& guest, ByteView payload) {
  if (guest.session.goodbye() || guest.session.receive(copied(payload), now) != Session::Intake::kTaken)
    return;
  room_->read_messages(guest.seat.player, now);
}

void Stage::run(Tick ticks) {
  for (; ticks > 0 && !room_->closed(); --ticks) {
    now += kTickPeriod;
    for (Guest& guest : guests_) {
      if (!guest.session.goodbye()) deliver(guest, guest.channel.write({}, now));
    }
    room_->tick(now);
    for (const Guest& guest : guests_) {
      if (guest.session.goodbye()) room_->detach(guest.seat.player, guest.session);
    }
    storage_->work(now, kDate);
  }
}

std::vector<Bytes> Stage::files_in(const std::string& folder) {
  std::vector<Bytes> files;
  for (const DiskEntry& entry : disk.list(folder)) files.push_back(disk.contents(folder + "/" + entry.name));
  return files;
}

void play_briefly(Stage& stage, const std::shared_ptr<const Arena>& arena, Tick ticks) {
  stage.open(arena);
  Guest& first = *stage.join(Role::kPlayer, Encoding::kPacked);
  Guest& second = *stage.join(Role::kPlayer, Encoding::kPlain);
  stage.run(8);
  first.strike(downward(0.1));
  second.strike(downward(2), 1, false);
  second.say(ModeInput{{1}});
  stage.run(2);
  second.say(Leave{});
  stage.run(ticks);
}

std::vector<Point> downward(double x) { return {*to_grid({x, 4}), *to_grid({x + 0.1, -0.5})}; }

}  // namespace kerf::fuzz
