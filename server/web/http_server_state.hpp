// What the connections of one HttpServer share. It includes Asio, so keep it out of other headers.
#pragma once

#include <tuple>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "server/web/connection_table.hpp"
#include "server/web/http_server.hpp"

namespace kerf {

// A concrete executor, and one type for all completion handlers, keep down the number of templates compiled.
using TcpSocket =
    boost::asio::basic_stream_socket<boost::asio::ip::tcp, boost::asio::io_context::executor_type>;
using IoError = boost::system::error_code;
using IoHandler = std::function<void(IoError, std::size_t)>;

/// Closes a socket or an acceptor. The descriptor is freed even on an error, so there is nothing to handle.
template <typename Socket>
void close_quietly(Socket& socket) {
  IoError error;
  std::ignore = socket.close(error);
}

struct HttpServerState {
  EventLoop& loop;
  HttpLimits limits;
  HttpHandler handler;
  std::function<void(std::string_view)> on_error;
  ConnectionTable connections;
  HttpCounts counts;
  bool listening = true;

  /// Runs the application's code, and returns false if it threw. One exception must not stop the event loop.
  template <typename Call>
  bool call_guarded(const Call& call) {
    try {
      call();
      return true;
    } catch (const std::exception& error) {
      ++counts.handler_errors;
      if (on_error) on_error(error.what());
      return false;
    }
  }
};

/// Completes the upgrade that a request with this Sec-WebSocket-Key asked for, and takes over the connection.
void start_websocket(std::shared_ptr<HttpServerState> server, ConnectionTable::Id id, TcpSocket socket,
                     std::string_view key, WebSocketBorrower borrower);

}  // namespace kerf
