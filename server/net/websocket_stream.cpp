#include "server/net/websocket_stream.hpp"

#include <array>
#include <cerrno>
#include <string>
#include <utility>

#include <boost/beast/websocket/detail/hybi13.hpp>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server/net/bound_socket.hpp"

namespace kerf::net {
namespace {

// The kernel would buffer megabytes for a slow peer, and hide its backlog until all of it was stale.
constexpr int kMaxUnsentBytesInKernel = 16 * 1024;
// A worker reads a socket once a turn, so this also caps what one peer can make it do.
constexpr std::size_t kBytesPerRead = 4096;

std::string upgrade_response(std::string_view key) {
  boost::beast::websocket::detail::sec_ws_accept_type accept;
  boost::beast::websocket::detail::make_sec_ws_accept(accept, {key.data(), key.size()});
  return "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: upgrade\r\nServer: kerf\r\n"
         "Sec-WebSocket-Accept: " +
         std::string{accept.data(), accept.size()} + "\r\n\r\n";
}

Bytes& cleared_frame() {
  static thread_local Bytes frame;
  frame.clear();
  return frame;
}

}  // namespace

WebSocketStream::WebSocketStream(int descriptor, std::string_view key, Limits limits)
    : descriptor_{descriptor}, max_backlog_bytes_{limits.backlog_bytes}, reader_{limits.message_bytes} {
  set_socket_option(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, kMaxUnsentBytesInKernel);
  const std::string response = upgrade_response(key);
  write(Bytes{response.begin(), response.end()});
}

WebSocketStream::~WebSocketStream() { ::close(descriptor_); }

void WebSocketStream::read() {
  static thread_local std::array<std::uint8_t, kBytesPerRead> bytes;
  const ssize_t size = recv(descriptor_, bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (size == 0 || (size < 0 && errno != EAGAIN)) break_off();
  if (size > 0 && !is_unreadable_) reader_.append(std::span{bytes}.first(static_cast<std::size_t>(size)));
}

std::optional<std::span<std::uint8_t>> WebSocketStream::next_message() {
  using Kind = FrameReader::Event::Kind;
  // Each pong would otherwise be a system call, and a read can hold hundreds of pings.
  Bytes pongs;
  FrameReader::Event event;
  while (!is_unreadable_ && (event = reader_.next()).kind == Kind::kPing)
    append_frame(pongs, Opcode::kPong, event.payload);
  if (!pongs.empty() && !has_ended_) write(pongs);
  if (event.kind == Kind::kMessage) {
    if (!has_ended_) return event.payload;
    // What a peer sends between our close and its own is dropped.
    while ((event = reader_.next()).kind == Kind::kMessage || event.kind == Kind::kPing) {
    }
  }
  if (event.kind == Kind::kNeedMore) return std::nullopt;
  has_peers_close_ = event.kind == Kind::kClose;
  close(event.code,
        event.code == close_code::kUnsupportedData && !has_peers_close_ ? "frames must be binary" : "");
  // Only now, or a flush could shut the socket before the close frame is queued.
  is_unreadable_ = true;
  flush();
  return std::nullopt;
}

void WebSocketStream::send(ByteView message) {
  if (has_ended_) return;
  Bytes& frame = cleared_frame();
  append_frame(frame, Opcode::kBinary, message);
  write(frame);
}

void WebSocketStream::close(std::uint16_t code, std::string_view reason) {
  if (std::exchange(has_ended_, true)) return;
  Bytes& frame = cleared_frame();
  append_close_frame(frame, code, reason);
  write(frame);
}

void WebSocketStream::write(ByteView bytes) {
  if (!unsent_.empty()) flush();
  if (unsent_.empty()) bytes = bytes.subspan(pass_to_kernel(bytes));
  if (unsent_.size() + bytes.size() > max_backlog_bytes_) break_off();
  if (!is_broken_) unsent_.insert(unsent_.end(), bytes.begin(), bytes.end());
}

void WebSocketStream::flush() {
  const std::size_t sent = unsent_.empty() ? 0 : pass_to_kernel(unsent_);
  unsent_.erase(unsent_.begin(), unsent_.begin() + static_cast<std::ptrdiff_t>(sent));
  // The peer's close frame could not be read, so it is asked to end the connection instead. Closing it here,
  // with bytes unread, would reset it, and the peer might never see why.
  if (is_unreadable_ && !has_peers_close_ && unsent_.empty()) shutdown(descriptor_, SHUT_WR);
}

std::size_t WebSocketStream::pass_to_kernel(ByteView bytes) {
  const ssize_t sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent < 0 && errno != EAGAIN) break_off();
  return sent < 0 ? 0 : static_cast<std::size_t>(sent);
}

void WebSocketStream::break_off() {
  has_ended_ = is_broken_ = true;
  unsent_.clear();
}

}  // namespace kerf::net
