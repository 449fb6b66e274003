#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "kerf/protocol/netcode/connection.hpp"
#include "kerf/server/host/ids.hpp"
#include "kerf/server/host/peer.hpp"
#include "kerf/server/host/session.hpp"
#include "kerf/server/host/stats.hpp"

namespace kerf {

enum class ConnectionId : std::uint64_t {};

/// Work for another thread, which runs it with its own time.
using Task = std::function<void(Instant)>;

/// A client whose token was good, on its way from the front to the shard that has its room.
struct Arrival {
  ConnectionId id{};
  SeatId seat;
  netcode::Admission admission;
  Route route;
  std::shared_ptr<FrameOutlet> socket;  // Null for UDP.
  Task on_end;                          // For the front, once the connection is over.
  std::optional<Goodbye> refusal;       // It is let in only to be told this.
};

/// What the connections of one shard share.
struct ConnectionContext {
  DatagramOutlet& datagrams;
  HostStats& stats;
  std::vector<Task>& for_front;
};

/// A session on its transport: netcode over UDP, or a WebSocket.
class Connection final : private PayloadSink {
 public:
  /// `index` is its place in the room.
  Connection(Arrival arrival, std::uint32_t index, ConnectionContext context, Instant now);

  /// Takes a datagram or a frame, and counts it if it is dropped. True if the session took it.
  bool receive(std::span<std::uint8_t> bytes, Instant now);
  /// The peer has closed its WebSocket. It is over at the next keep_up, so its last frames still count.
  void hang_up() { hung_up_ = true; }

  /// Call each tick: it keeps the connection alive, notices silence, and repeats a goodbye.
  void keep_up(Instant now);
  /// Says the goodbye at once, with no time for a lost one to be repeated.
  void abort(Instant now);

  /// Whether the room should let go of it.
  [[nodiscard]] bool leaving() const { return over_ || session_.goodbye(); }
  [[nodiscard]] bool over() const { return over_; }
  [[nodiscard]] ConnectionId id() const { return id_; }
  [[nodiscard]] SeatId seat() const { return seat_; }
  [[nodiscard]] Session& session() { return session_; }
  /// These ask for the memory that a tick will touch. The second reads what the first has asked for.
  void prefetch_self() const;
  void prefetch_parts() const { session_.prefetch_parts(); }
  /// Tells the front. Call it once, when it is over.
  void finish();

 private:
  void send(ByteView payload, Instant now) override;
  void say_goodbye(Instant now);
  void disconnect();

  ConnectionContext context_;
  bool over_ = false;
  bool hung_up_ = false;
  int goodbyes_sent_ = 0;
  Instant next_goodbye_;
  Instant heard_at_;
  Peer peer_;
  std::shared_ptr<FrameOutlet> socket_;
  ConnectionId id_;
  SeatId seat_;
  Task on_end_;
  std::optional<netcode::Connection> netcode_;
  Session session_;
};

}  // namespace kerf
