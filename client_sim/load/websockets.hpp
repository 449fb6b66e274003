// The WebSockets of one thread of bots. Nothing here blocks but wait().
#pragma once

#include <memory>

#include "client_sim/client/http_client.hpp"
#include "client_sim/client/http_endpoint.hpp"

namespace kerf::sim {

class WebSockets {
 public:
  /// Is called only from wait() and work().
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_frame(ByteView frame) = 0;
    /// The last call. `code` is from the server's close frame, or 0.
    virtual void on_closed(std::uint16_t code, std::string cause) = 0;
  };

  /// Destroying it closes the socket, and its listener is not called again.
  class Socket {
   public:
    virtual ~Socket() = default;
    /// One binary frame. It is queued behind earlier frames and the handshake.
    virtual void send(ByteView frame) = 0;
  };

  /// `descriptor` is what else the thread waits for.
  explicit WebSockets(int descriptor);
  ~WebSockets();

  /// `endpoint` must outlive the socket, and the socket must not outlive this.
  [[nodiscard]] std::unique_ptr<Socket> open(const HttpEndpoint& endpoint, Listener& listener);
  /// Blocks until a socket is ready, the descriptor can be read, or the time is up.
  void wait(Duration time);
  /// Does a bounded part of what is ready.
  void work();

 private:
  struct Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace kerf::sim
