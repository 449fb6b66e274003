// The server's end of a WebSocket, on a TCP socket. Nothing here blocks or waits, and it belongs to no event
// loop, so it can pass from one thread to another. A message costs one system call each way.
#pragma once

#include <optional>

#include "server/net/websocket_frames.hpp"

namespace kerf::net {

class WebSocketStream {
 public:
  struct Limits {
    std::size_t message_bytes = 0;  // From the peer.
    std::size_t backlog_bytes = 0;  // Queued for it.
  };

  /// Takes over the descriptor, and answers the upgrade that had this Sec-WebSocket-Key.
  WebSocketStream(int descriptor, std::string_view key, Limits limits);
  WebSocketStream(const WebSocketStream&) = delete;
  WebSocketStream& operator=(const WebSocketStream&) = delete;
  ~WebSocketStream();

  /// Reads some of what has arrived. Then call next_message until there is none.
  void read();
  /// Valid until the next call. It answers pings and closes on the way. There is none after the end.
  [[nodiscard]] std::optional<std::span<std::uint8_t>> next_message();

  /// A message that takes the backlog past its limit ends the connection instead. After the end, none is
  /// sent.
  void send(ByteView message);
  /// Passes the kernel as much of the backlog as it takes. Each send does so too.
  void flush();
  [[nodiscard]] std::size_t backlog() const { return unsent_.size(); }

  /// Closes after the backlog, unless it has ended already.
  void close(std::uint16_t code, std::string_view reason);
  /// True once no more messages will pass. Go on reading and flushing until it is_done.
  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] bool is_done() const { return is_broken_ || (has_peers_close_ && unsent_.empty()); }
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  void write(ByteView bytes);
  std::size_t pass_to_kernel(ByteView bytes);
  void break_off();

  int descriptor_;
  bool has_ended_ = false;
  bool is_broken_ = false;
  bool has_peers_close_ = false;
  bool is_unreadable_ = false;  // After a bad frame, the next cannot be found.
  std::size_t max_backlog_bytes_;
  Bytes unsent_;
  FrameReader reader_;
};

}  // namespace kerf::net
