#pragma once

#include <memory>
#include <optional>

#include "protocol/netcode/connection.hpp"
#include "protocol/system/prefetch.hpp"
#include "server/host/replication/session.hpp"
#include "server/host/shard_port.hpp"

namespace kerf::host {

/// What the connections of one shard share.
struct ConnectionContext {
  net::DatagramOutlet& datagrams;
  net::WebSocketPoller* websockets;
  HostStats& stats;
  std::vector<Task>& for_front;
};

/// A session on its transport: netcode over UDP, or a WebSocket.
class Connection final : private PayloadSink {
 public:
  /// `index` counts the room's connections before this one.
  Connection(order::Connect client, std::uint32_t index, ConnectionContext context, Instant now);

  /// Takes a datagram or a WebSocket frame, and counts it if it is dropped. True if the session took it.
  bool receive(std::span<std::uint8_t> bytes, Instant now);
  /// The peer has closed its WebSocket. It is over at the next update, so its last frames still count.
  void hang_up() { hung_up_ = true; }

  /// See Session::prefetch_head.
  void prefetch_head() const {
    constexpr std::size_t kNetcodeHeadBytes = 192;  // All but its window against replays.
    os::prefetch_until(this, &netcode_);
    os::prefetch(&netcode_, kNetcodeHeadBytes);
    session_.prefetch_head();
  }

  /// Call each tick: it keeps the connection alive, notices silence, and repeats a goodbye.
  void update(Instant now);

  /// Whether the room should let go of it.
  [[nodiscard]] bool closing() const { return over_ || session_.goodbye(); }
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
  Task on_leave_;
  Task on_end_;
  std::optional<netcode::Connection> netcode_;
  Session session_;
};

}  // namespace kerf::host
