#pragma once

#include <unordered_map>
#include <vector>

#include "server/net/websocket_stream.hpp"

namespace kerf::net {

/// Reads the WebSockets of one thread when it is asked to. What arrives in between wakes nobody.
class WebSocketPoller {
 public:
  class Listener {
   public:
    virtual void on_message(std::uint64_t id, std::span<std::uint8_t> message, Instant now) = 0;
    /// The stream is no longer read, and must still be removed.
    virtual void on_end(std::uint64_t id) = 0;

   protected:
    ~Listener() = default;
  };

  /// Throws std::system_error.
  WebSocketPoller();
  WebSocketPoller(const WebSocketPoller&) = delete;
  WebSocketPoller& operator=(const WebSocketPoller&) = delete;
  ~WebSocketPoller();

  /// The stream is borrowed until it is removed. Returns false if the system has no room to watch it.
  [[nodiscard]] bool add(WebSocketStream& stream, std::uint64_t id);
  void remove(WebSocketStream& stream);

  /// Reads once from each stream on which something has arrived. The listener may not add or remove any.
  void poll(Listener& listener, Instant now);

 private:
  struct Watched {
    WebSocketStream* stream = nullptr;
    std::uint64_t id = 0;
  };

  void read(const Watched& watched, Listener& listener, Instant now) const;

  int epoll_;
  std::unordered_map<const WebSocketStream*, Watched>
      watched_;                                    // The kernel holds the address of each value.
  std::vector<const WebSocketStream*> newcomers_;  // They may hold messages that their last owner read.
};

}  // namespace kerf::net
