// An HttpServer on a thread of its own, and a raw TCP peer to talk to it.
#pragma once

#include <future>
#include <thread>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server/web/http_server.hpp"

namespace kerf {

inline constexpr std::chrono::seconds kPatience{20};

template <typename Condition>
[[nodiscard]] bool eventually(const Condition& condition) {
  const Instant until = Instant::clock::now() + kPatience;
  while (!condition()) {
    if (Instant::clock::now() > until) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
  return true;
}

class WebRig {
 public:
  WebRig(const HttpLimits& limits, const HttpHandler& handler, const Address& bind_to = Address::loopback())
      : server{std::in_place, loop, bind_to, limits, handler},
        address{server->address()},
        thread_{[this] { loop.run(); }} {}
  ~WebRig() { loop.stop(); }

  /// Runs `work` on the loop's thread, and gives what it gave.
  template <typename Work>
  auto on_loop(Work work) {
    const auto task = std::make_shared<std::packaged_task<decltype(work())()>>(work);
    auto result = task->get_future();
    loop.post([task] { (*task)(); });
    return result.get();
  }
  HttpCounts counts() {
    return on_loop([this] { return server->counts(); });
  }
  [[nodiscard]] bool reaches(std::size_t open) {
    return eventually([&] { return counts().open == open; });
  }
  [[nodiscard]] std::string url(const std::string& path) const {
    return "http://" + address.to_string() + path;
  }

  EventLoop loop;
  std::optional<HttpServer> server;
  Address address;

 private:
  std::jthread thread_;
};

class TcpPeer {
 public:
  TcpPeer() : TcpPeer{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {}
  explicit TcpPeer(int descriptor) : descriptor_{descriptor} {
    const timeval patience{kPatience.count(), 0};
    setsockopt(descriptor_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(descriptor_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  }
  explicit TcpPeer(const Address& server, std::string_view first = {}) : TcpPeer{} {
    dial(server);
    write(first);
  }
  TcpPeer(const TcpPeer&) = delete;
  TcpPeer& operator=(const TcpPeer&) = delete;
  ~TcpPeer() { close(descriptor_); }

  void dial(const Address& server) const {
    sockaddr_in6 storage{};
    auto* const name = reinterpret_cast<sockaddr*>(&storage);
    if (connect(descriptor_, name, server.to_sockaddr(name)) != 0) throw std::runtime_error("cannot connect");
  }
  bool write(
      std::string_view bytes) const {  // NOLINT(modernize-use-nodiscard): most tests judge by the answer.
    return bytes.empty() || send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
  }
  [[nodiscard]] std::string read(std::size_t size) const {
    std::string bytes(size, '\0');
    const ssize_t got = size == 0 ? 0 : recv(descriptor_, bytes.data(), size, MSG_WAITALL);
    if (got < 0 && errno == EAGAIN) throw std::runtime_error("nothing came");
    bytes.resize(std::max<ssize_t>(got, 0));
    return bytes;
  }
  [[nodiscard]] std::string read_head() const {
    std::string head;
    while (!head.ends_with("\r\n\r\n")) {
      const std::string byte = read(1);
      if (byte.empty()) break;
      head += byte;
    }
    return head;
  }
  [[nodiscard]] std::string read_response() const {
    const std::string head = read_head();
    const std::size_t at = head.find("Content-Length: ");
    return at == std::string::npos ? head : head + read(std::stoul(head.substr(at + 16)));
  }
  [[nodiscard]] bool ended() const { return read(1).empty(); }

 private:
  int descriptor_;
};

}  // namespace kerf
