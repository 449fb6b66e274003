#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "protocol/netcode/connection.hpp"
#include "server/host/replication/session.hpp"
#include "server/host/room_spec.hpp"
#include "server/host/stats.hpp"
#include "server/host/websocket_outlet.hpp"
#include "server/net/peer.hpp"

namespace kerf::host {

enum class ConnectionId : std::uint64_t {};

/// Work for another thread, which runs it with its own time.
using Task = std::function<void(Instant)>;

/// A client whose token was good, on its way from the front to the shard that has its room.
struct NewConnection {
  ConnectionId id{};
  SeatId seat;
  netcode::Admission admission;
  net::Route route;
  std::shared_ptr<WebSocketOutlet> socket;  // Null for UDP.
  Task on_end;                              // For the front, once the connection is over.
  std::optional<Goodbye> refusal;           // It is let in only to be told this.
};

/// What the connections of one shard share.
struct ConnectionContext {
  net::DatagramOutlet& datagrams;
  HostStats& stats;
  std::vector<Task>& for_front;
};

/// A session on its transport: netcode over UDP, or a WebSocket.
class Connection final : private PayloadSink {
 public:
  /// `index` is its place in the room.
  Connection(NewConnection arrival, std::uint32_t index, ConnectionContext context, Instant now);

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
  net::Peer peer_;
  std::shared_ptr<WebSocketOutlet> socket_;
  ConnectionId id_;
  SeatId seat_;
  Task on_end_;
  std::optional<netcode::Connection> netcode_;
  Session session_;
};

}  // namespace kerf::host
