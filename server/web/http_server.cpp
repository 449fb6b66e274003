#include "server/web/http_server.hpp"

#include <array>
#include <stdexcept>

#include <netinet/tcp.h>

#include "server/net/bound_socket.hpp"
#include "server/web/http_server_state.hpp"
#include "server/web/http_wire.hpp"

namespace kerf {
namespace {

constexpr std::size_t kReadBytes = 4096;
// Closing with bytes unread resets the connection, and the peer may never see why it was refused.
constexpr Duration kLingerTime = std::chrono::seconds{2};
constexpr std::size_t kLingerBytes = 4 << 20;
constexpr Duration kAcceptPause = std::chrono::milliseconds{50};  // After accept fails, or it would spin.

Address address_of(const boost::asio::ip::tcp::endpoint& endpoint) {
  return Address::from_sockaddr(endpoint.data()).value_or(Address{});
}

}  // namespace

/// One connection, until it closes or becomes a WebSocket. A caller must hold a reference during each call.
class HttpSession final : public ConnectionTable::Member, public std::enable_shared_from_this<HttpSession> {
 public:
  HttpSession(std::shared_ptr<HttpServerState> server, ConnectionTable::Id id, TcpSocket socket,
              const Address& peer)
      : server_{std::move(server)},
        id_{id},
        socket_{std::move(socket)},
        peer_{peer},
        reader_{server_->limits.max_header_bytes, server_->limits.max_body_bytes},
        deadline_{server_->loop} {
    IoError ignored;
    local_ = address_of(socket_.local_endpoint(ignored));
  }

  void start() {
    enter(Phase::kReading, server_->limits.request_timeout);
    read();
  }

  void answer(std::uint64_t request, HttpResponse response) {
    if (awaits(request)) respond(std::move(response), reader_.framing());
  }

  void upgrade(std::uint64_t request, WebSocketBorrower borrower) {
    if (!awaits(request)) return;
    if (websocket_key_.empty()) {
      auto refusal = HttpResponse::error(426, "websocket_required", "this address takes only a WebSocket");
      refusal.headers.emplace_back("Upgrade", "websocket");
      answer(request, std::move(refusal));
      return;
    }
    phase_ = Phase::kClosed;
    deadline_.cancel();
    start_websocket(server_, id_, std::move(socket_), websocket_key_, std::move(borrower));
  }

  void drop() override {
    if (std::exchange(phase_, Phase::kClosed) == Phase::kClosed) return;
    deadline_.cancel();
    close_quietly(socket_);
    server_->connections.remove(id_);
  }

  void on_stop_listening() override {
    if (phase_ == Phase::kIdle || (phase_ == Phase::kReading && !reader_.has_partial_request())) drop();
  }

 private:
  enum class Phase { kIdle, kReading, kHandling, kWriting, kLingering, kClosed };

  [[nodiscard]] bool awaits(std::uint64_t request) const {
    return phase_ == Phase::kHandling && request == requests_;
  }

  void enter(Phase phase, Duration timeout) {
    phase_ = phase;
    server_->connections.set_idle(id_, phase != Phase::kHandling);
    deadline_.set(Instant::clock::now() + timeout, [this] { shared_from_this()->on_deadline(); });
  }

  void on_deadline() {
    const bool unfinished =
        phase_ == Phase::kReading && reader_.has_partial_request() && unsent_[0].size() == 0;
    if (unfinished || phase_ == Phase::kHandling || phase_ == Phase::kWriting) ++server_->counts.timeouts;
    if (unfinished) {
      respond(HttpResponse::error(408, "request_timeout", "the request did not arrive in time"), {});
    } else if (phase_ == Phase::kHandling) {
      answer(requests_, HttpResponse::error(503, "answer_timeout", "the server did not answer in time"));
    } else {
      drop();
    }
  }

  void read() {
    if (std::exchange(reading_, true)) return;  // A request that timed out leaves its read pending.
    socket_.async_read_some(boost::asio::buffer(incoming_),
                            IoHandler{[self = shared_from_this()](IoError error, std::size_t size) {
                              self->on_read(error, size);
                            }});
  }

  void on_read(IoError error, std::size_t size) {
    reading_ = false;
    if (phase_ == Phase::kClosed || phase_ == Phase::kWriting) return;
    if (phase_ == Phase::kLingering) discarded_bytes_ += size;
    if (error || discarded_bytes_ > kLingerBytes) {
      drop();
    } else if (phase_ == Phase::kLingering) {
      read();
    } else {
      if (phase_ == Phase::kIdle) enter(Phase::kReading, server_->limits.request_timeout);
      reader_.append({incoming_.data(), size});
      advance();
    }
  }

  void advance() {
    switch (reader_.advance()) {
      case HttpRequestReader::Step::kNeedMore:
        read();
        break;
      case HttpRequestReader::Step::kSendContinue:
        write("HTTP/1.1 100 Continue\r\n\r\n", {});
        break;
      case HttpRequestReader::Step::kRequest:
        handle(std::move(reader_.request()));
        break;
      case HttpRequestReader::Step::kRefused:
        ++server_->counts.bad_requests;
        respond(reader_.refusal(), reader_.framing());
        break;
    }
  }

  void handle(HttpRequest request) {
    request.peer = peer_;
    request.local = local_;
    websocket_key_ = request.websocket ? request.header("sec-websocket-key").value_or("") : "";
    ++server_->counts.requests;
    enter(Phase::kHandling, server_->limits.answer_timeout);
    const HttpReply reply{server_->loop, weak_from_this(), ++requests_};
    if (!server_->call_guarded([&] { server_->handler(request, reply); })) {
      reply(HttpResponse::error(500, "internal_error", "the server failed to answer this request"));
    }
  }

  void respond(HttpResponse response, HttpFraming framing) {
    keep_alive_ = framing.keep_alive = framing.keep_alive && server_->listening;
    const HttpLimits& limits = server_->limits;
    const std::string_view body = body_of(response, framing);
    write_deadline_ = Instant::clock::now() + limits.write_timeout +
                      std::chrono::milliseconds{body.size() * 1000 / limits.min_write_bytes_per_second};
    enter(Phase::kWriting, limits.write_timeout);
    std::string head = head_of(response, framing);
    body_ = std::move(response.body);
    write(std::move(head), body);
  }

  void write(std::string head, std::string_view body) {
    head_ = std::move(head);
    unsent_ = {boost::asio::buffer(head_), boost::asio::const_buffer{body.data(), body.size()}};
    write_more();
  }

  void write_more() {
    socket_.async_write_some(unsent_, IoHandler{[self = shared_from_this()](IoError error, std::size_t size) {
                               self->on_written(error, size);
                             }});
  }

  void on_written(IoError error, std::size_t size) {
    if (error || phase_ == Phase::kClosed) {
      drop();
      return;
    }
    unsent_[1] += size - std::min(size, unsent_[0].size());
    unsent_[0] += size;
    if (unsent_[0].size() + unsent_[1].size() > 0) {
      if (phase_ == Phase::kWriting) {
        enter(Phase::kWriting,
              std::min(server_->limits.write_timeout, write_deadline_ - Instant::clock::now()));
      }
      write_more();
      return;
    }
    body_ = {};
    if (phase_ == Phase::kReading) {  // That was "100 Continue".
      advance();
    } else if (!keep_alive_ || !server_->listening) {
      shutdown(socket_.native_handle(), SHUT_WR);
      enter(Phase::kLingering, kLingerTime);
      read();
    } else {
      const bool pipelined = reader_.has_partial_request();
      enter(pipelined ? Phase::kReading : Phase::kIdle,
            pipelined ? server_->limits.request_timeout : server_->limits.idle_timeout);
      advance();
    }
  }

  std::shared_ptr<HttpServerState> server_;
  ConnectionTable::Id id_;
  TcpSocket socket_;
  Address peer_;
  Address local_;
  HttpRequestReader reader_;
  Timer deadline_;
  Phase phase_ = Phase::kReading;
  bool reading_ = false;
  bool keep_alive_ = false;
  std::uint64_t requests_ = 0;
  std::size_t discarded_bytes_ = 0;
  std::string websocket_key_;  // Of the request being handled, if it asks for a WebSocket.
  std::string head_;
  HttpBody body_;
  std::array<boost::asio::const_buffer, 2> unsent_;  // What is left of head_ and body_.
  Instant write_deadline_;
  std::array<char, kReadBytes> incoming_{};
};

void HttpReply::operator()(HttpResponse response) const {
  auto deliver = [weak = session_, request = request_, response = std::move(response)]() mutable {
    if (const auto session = weak.lock()) session->answer(request, std::move(response));
  };
  if (loop_->context().get_executor().running_in_this_thread()) {
    deliver();
  } else {
    loop_->post(std::move(deliver));
  }
}

void HttpReply::accept_websocket(WebSocketBorrower borrower) const {
  if (const auto session = session_.lock()) session->upgrade(request_, std::move(borrower));
}

class HttpServer::Listener : public std::enable_shared_from_this<Listener> {
 public:
  Listener(std::shared_ptr<HttpServerState> shared, net::BoundSocket&& socket)
      : server{std::move(shared)},
        address{socket.address()},
        acceptor_{server->loop.context().get_executor(),
                  address.is_v4() ? boost::asio::ip::tcp::v4() : boost::asio::ip::tcp::v6(),
                  socket.release()},
        pause_{server->loop} {}

  void accept() {
    acceptor_.async_accept(peer_, [self = shared_from_this()](IoError error, TcpSocket socket) {
      if (!self->server->listening) return;
      if (error) {
        self->recover(error);
        return;
      }
      self->admit(std::move(socket));
      self->accept();
    });
  }

  void close() {
    server->listening = false;
    pause_.cancel();
    close_quietly(acceptor_);
  }

  std::shared_ptr<HttpServerState> server;
  Address address;

 private:
  void recover(IoError error) {
    ++server->counts.accept_errors;
    if (error == boost::asio::error::no_descriptors && evict(std::nullopt)) {
      accept();
    } else {
      pause_.set(Instant::clock::now() + kAcceptPause, [this] { accept(); });
    }
  }

  void admit(TcpSocket socket) {
    const HttpLimits& limits = server->limits;
    ConnectionTable& connections = server->connections;
    const Address peer = address_of(peer_);
    const auto group = limits.exempt && limits.exempt(peer) ? std::nullopt : std::optional{peer.limit_key()};
    if (group && connections.size_of(*group) >= limits.max_connections_per_address && !evict(group)) {
      refuse(socket,
             HttpResponse::error(429, "too_many_connections", "your address has too many connections"));
    } else if (connections.size() >= limits.max_connections && !evict(std::nullopt)) {
      refuse(socket, HttpResponse::error(503, "server_full", "the server has too many connections"));
    } else {
      ++server->counts.accepted;
      net::set_socket_option(socket.native_handle(), IPPROTO_TCP, TCP_NODELAY, 1);
      const ConnectionTable::Id id = connections.add(group);
      const auto session = std::make_shared<HttpSession>(server, id, std::move(socket), peer);
      connections.set_member(id, session);
      session->start();
    }
  }

  bool evict(const std::optional<Address>& group) const {
    const bool dropped = server->connections.drop_longest_idle(group);
    if (dropped) ++server->counts.evicted;
    return dropped;
  }

  // Makes one non-blocking attempt to send the refusal, so that a refused peer costs no memory.
  void refuse(TcpSocket& socket, const HttpResponse& response) const {
    ++server->counts.refused;
    std::array<char, kReadBytes> request{};
    recv(socket.native_handle(), request.data(), request.size(), MSG_DONTWAIT);
    const std::string bytes = head_of(response, {}) + std::string{response.body.view()};
    send(socket.native_handle(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  }

  boost::asio::basic_socket_acceptor<boost::asio::ip::tcp, TcpSocket::executor_type> acceptor_;
  boost::asio::ip::tcp::endpoint peer_;
  Timer pause_;
};

HttpServer::HttpServer(EventLoop& loop, const Address& address, HttpLimits limits, HttpHandler handler,
                       std::function<void(std::string_view)> on_error) {
  if (limits.max_header_bytes > HttpLimits::kHeaderBytesCeiling) {
    throw std::invalid_argument("the limit on HTTP headers cannot be over " +
                                std::to_string(HttpLimits::kHeaderBytesCeiling) + " bytes");
  }
  if (limits.min_write_bytes_per_second == 0) throw std::invalid_argument("the least write rate cannot be 0");
  listener_ =
      std::make_shared<Listener>(std::make_shared<HttpServerState>(HttpServerState{
                                     loop, std::move(limits), std::move(handler), std::move(on_error)}),
                                 net::BoundSocket{net::Transport::kTcp, address});
  listener_->accept();
}

// NOLINTNEXTLINE(bugprone-exception-escape): dropping a connection throws only when memory has run out.
HttpServer::~HttpServer() {
  listener_->close();
  for (const auto& member : listener_->server->connections.members()) member->drop();
}

const Address& HttpServer::address() const { return listener_->address; }

HttpCounts HttpServer::counts() const {
  HttpCounts counts = listener_->server->counts;
  counts.open = listener_->server->connections.size();
  return counts;
}

void HttpServer::stop_listening() {
  listener_->close();
  for (const auto& member : listener_->server->connections.members()) member->on_stop_listening();
}

}  // namespace kerf
