// One real room with its storage, and clients wired straight to their sessions: no cipher, socket or clock.
#pragma once

#include <list>

#include "protocol/client/mirror.hpp"
#include "server/host/room/room.hpp"
#include "tests/storage/support/memory_disk.hpp"

namespace kerf::fuzz {

using namespace host;
/// Those of tests/fuzz/arenas, one for each built-in mode, and one with joints.
const std::vector<std::shared_ptr<const Arena>>& small_arenas();

/// Both ends of one connection. It sends whatever it is told to.
class TestClient final : private PayloadSink {
 public:
  TestClient(SeatId id, Encoding encoding, Instant now);

  void say(const ClientMessage& message);
  /// A stroke aimed at what it sees now.
  void draw_stroke(std::vector<Point> points, std::uint32_t swipe = 0, bool lifts = true);

  SeatId seat;
  Channel channel{kUpstream, kDownstream};
  Mirror mirror;
  Session session;
  Tick seen = 0;  // The newest tick of the room that it has received.
  std::uint32_t strokes = 0;
  std::uint32_t results = 0;
  bool drops_incoming = false;

 private:
  void send(ByteView payload, Instant now) override;
};

class Stage {
 public:
  void open(std::shared_ptr<const Arena> arena);
  /// Resumes the room from the disk, as a server does at its start. False if no room comes back.
  bool resume();
  /// Checkpoints the room, as a server does when it stops.
  void suspend();
  void close();

  /// Null if there is no seat.
  TestClient* join(Role role, Encoding encoding);
  TestClient& connect(SeatId seat, Encoding encoding);
  void deliver(TestClient& client, ByteView payload);
  /// Every client's packets go up, the room ticks, and the storage queue works.
  void run(Tick ticks);

  /// Every file in a folder of the disk.
  [[nodiscard]] std::vector<Bytes> files_in(const std::string& folder);
  [[nodiscard]] Room& room() { return *room_; }

  MemoryDisk disk{1};
  Instant now{std::chrono::hours{1}};

 private:
  void start_storage();

  HostStats stats_;
  RandomSource random_ = netcode::seeded_random(1);
  std::optional<StorageQueue> storage_;
  std::optional<RoomContext> context_;
  std::list<TestClient> clients_;
  std::optional<Room> room_;
};

/// Opens the room, and has two players cut in it for so many ticks.
void play_briefly(Stage& stage, const std::shared_ptr<const Arena>& arena, Tick ticks);

/// A stroke down through the middle of the small arenas' shapes, `x` metres to the right.
[[nodiscard]] std::vector<Point> downward(double x);

}  // namespace kerf::fuzz
