#include "tests/fuzz/targets/stage.hpp"

#include "protocol/codec/dense_packet.hpp"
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
  static const std::vector arenas{small_arena("shelf"), small_arena("toss"), small_arena("ledge"),
                                  small_arena("machine")};
  return arenas;
}

TestClient::TestClient(SeatId id, Encoding encoding, Instant now) : seat{id}, session{*this, now} {
  say(Choice{.encoding = encoding});
}

void TestClient::say(const ClientMessage& message) {
  Bytes record;
  append_message(record, message);
  channel.send(record);
}

void TestClient::draw_stroke(std::vector<Point> points, std::uint32_t swipe, bool lifts) {
  say(Stroke{++strokes, mirror.epoch(), Moment::of(seen), std::move(points), swipe, lifts});
}

void TestClient::send(ByteView payload, Instant now) {
  require(payload.size() <= kMaxPayloadBytes, "a packet fits a payload");
  if (drops_incoming) return;
  const std::optional<Packet> packet = read_server_packet(payload);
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

TestClient* Stage::join(Role role, Encoding encoding) {
  if (room_->closed()) return nullptr;
  const RoomAnswer seat = room_->handle(request::Reserve{{role, "client"}}, now);
  return std::holds_alternative<SeatId>(seat) ? &connect(std::get<SeatId>(seat), encoding) : nullptr;
}

TestClient& Stage::connect(SeatId seat, Encoding encoding) {
  TestClient& client = clients_.emplace_back(seat, encoding, now);
  if (room_->closed()) {
    client.session.end(GoodbyeReason::kRoomClosed, "");
  } else {
    room_->attach(seat, client.session);
  }
  return client;
}

void Stage::deliver(TestClient& client, ByteView payload) {
  if (client.session.goodbye() || client.session.receive(copied(payload), now) != Session::Intake::kTaken)
    return;
  room_->read_messages(client.seat.player, now);
}

void Stage::run(Tick ticks) {
  for (; ticks > 0 && !room_->closed(); --ticks) {
    now += kTickPeriod;
    for (TestClient& client : clients_) {
      if (!client.session.goodbye()) deliver(client, client.channel.write({}, now));
    }
    room_->tick(now);
    for (const TestClient& client : clients_) {
      if (client.session.goodbye()) room_->detach(client.seat.player, client.session);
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
  TestClient& first = *stage.join(Role::kPlayer, Encoding::kPacked);
  TestClient& second = *stage.join(Role::kPlayer, Encoding::kPlain);
  stage.run(8);
  first.draw_stroke(downward(0.1));
  second.draw_stroke(downward(2), 1, false);
  second.say(ModeInput{{1}});
  stage.run(2);
  second.say(Leave{});
  stage.run(ticks);
}

std::vector<Point> downward(double x) { return {*to_grid({x, 4}), *to_grid({x + 0.1, -0.5})}; }

}  // namespace kerf::fuzz
