#include "server/net/websocket_poller.hpp"

#include <array>
#include <system_error>
#include <utility>

#include <sys/epoll.h>
#include <unistd.h>

namespace kerf::net {

WebSocketPoller::WebSocketPoller() : epoll_{epoll_create1(EPOLL_CLOEXEC)} {
  if (epoll_ < 0) throw std::system_error{errno, std::generic_category(), "cannot watch sockets"};
}

WebSocketPoller::~WebSocketPoller() { close(epoll_); }

bool WebSocketPoller::add(WebSocketStream& stream, std::uint64_t id) {
  Watched& watched = watched_[&stream] = {&stream, id};
  newcomers_.push_back(&stream);
  epoll_event event{EPOLLIN, {.ptr = &watched}};
  return epoll_ctl(epoll_, EPOLL_CTL_ADD, stream.descriptor(), &event) == 0;
}

void WebSocketPoller::remove(WebSocketStream& stream) {
  epoll_ctl(epoll_, EPOLL_CTL_DEL, stream.descriptor(), nullptr);
  watched_.erase(&stream);
  std::erase(newcomers_, &stream);
}

void WebSocketPoller::poll(Listener& listener, Instant now) {
  // Several times what a full core's players send in a turn. The kernel gives the others first next time.
  constexpr int kMaxReady = 1024;
  static thread_local std::array<epoll_event, kMaxReady> ready;
  if (watched_.empty()) return;
  for (const WebSocketStream* stream : std::exchange(newcomers_, {}))
    read(watched_.at(stream), listener, now);
  const int count = epoll_wait(epoll_, ready.data(), kMaxReady, 0);
  for (int i = 0; i < count; ++i) read(*static_cast<const Watched*>(ready[i].data.ptr), listener, now);
}

void WebSocketPoller::read(const Watched& watched, Listener& listener, Instant now) const {
  WebSocketStream& stream = *watched.stream;
  stream.read();
  // A read has space for under half as many packets, so these are junk that would only cost time.
  constexpr int kMaxMessagesPerRead = 256;
  for (int count = 0; const auto message = stream.next_message(); ++count) {
    if (count == kMaxMessagesPerRead) {
      stream.close(close_code::kPolicyViolation, "too many frames");
    } else {
      listener.on_message(watched.id, *message, now);
    }
  }
  if (!stream.has_ended()) return;
  epoll_ctl(epoll_, EPOLL_CTL_DEL, stream.descriptor(), nullptr);
  listener.on_end(watched.id);
}

}  // namespace kerf::net
