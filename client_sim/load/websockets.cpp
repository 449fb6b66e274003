#include "client_sim/load/websockets.hpp"

#include <deque>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

namespace kerf::sim {
namespace {

namespace asio = boost::asio;
namespace ws = boost::beast::websocket;
using Tcp = asio::ip::tcp;
using Executor = asio::io_context::executor_type;
using IoError = boost::system::error_code;

constexpr std::size_t kMaxFrameBytes = 1 << 20;  // Far more than a server puts in one.
constexpr std::size_t kMaxUnsentFrames = 1024;   // About a minute of a bot's.

/// Lives until its operations have ended, which may be after its listener has gone.
class FrameStream : public std::enable_shared_from_this<FrameStream> {
 public:
  FrameStream(asio::io_context& io, const HttpEndpoint& endpoint, WebSockets::Listener& listener)
      : stream_{io.get_executor()}, endpoint_{endpoint}, listener_{&listener} {}

  void dial() {
    const Address& address = endpoint_.addresses.at(dialled_++);
    const asio::ip::address ip = address.is_v4() ? asio::ip::address{asio::ip::address_v4{address.v4()}}
                                                 : asio::ip::address{asio::ip::address_v6{address.v6()}};
    close_socket();
    stream_.next_layer().async_connect({ip, address.port()}, then(&FrameStream::handshake));
  }

  void send(ByteView frame) {
    if (!listener_ || unsent_.size() >= kMaxUnsentFrames) return;  // The stream sends again what matters.
    unsent_.emplace_back(frame.begin(), frame.end());
    if (is_open_ && unsent_.size() == 1) write();
  }

  void hang_up() {
    listener_ = nullptr;
    close_socket();
  }

 private:
  // One type for every operation, so that Beast is compiled once for each.
  struct Next {
    std::shared_ptr<FrameStream> stream;
    void (FrameStream::*step)();

    void operator()(IoError error, std::size_t = 0) const {
      if (!stream->listener_) return;
      if (!error) {
        (*stream.*step)();
      } else if (step == &FrameStream::handshake && stream->dialled_ < stream->endpoint_.addresses.size()) {
        stream->dial();
      } else if (step != &FrameStream::written) {  // The read tells why, after the frames before that.
        stream->end(error);
      }
    }
  };

  Next then(void (FrameStream::*step)()) { return {shared_from_this(), step}; }

  void close_socket() {
    IoError ignored;
    // NOLINTNEXTLINE(bugprone-unused-return-value): a socket that fails to close is closed all the same.
    stream_.next_layer().close(ignored);
  }

  void handshake() {
    IoError ignored;
    // NOLINTNEXTLINE(bugprone-unused-return-value): a broken socket fails the handshake next.
    stream_.next_layer().set_option(Tcp::no_delay{true}, ignored);
    stream_.binary(true);
    stream_.auto_fragment(false);
    stream_.read_message_max(kMaxFrameBytes);
    stream_.async_handshake(endpoint_.authority, endpoint_.target, then(&FrameStream::opened));
  }

  void opened() {
    is_open_ = true;
    if (!unsent_.empty()) write();
    read();
  }

  void write() {
    stream_.async_write(asio::buffer(std::as_const(unsent_.front())), then(&FrameStream::written));
  }

  void written() {
    unsent_.pop_front();
    if (!unsent_.empty()) write();
  }

  void read() { stream_.async_read(frame_, then(&FrameStream::received)); }

  void received() {
    listener_->on_frame({static_cast<const std::uint8_t*>(frame_.cdata().data()), frame_.size()});
    frame_.clear();
    if (listener_) read();
  }

  void end(IoError error) {
    WebSockets::Listener& listener = *listener_;
    hang_up();
    const std::string what =
        is_open_ ? "the WebSocket ended: " : "cannot open a WebSocket to " + endpoint_.authority + ": ";
    listener.on_closed(stream_.reason().code, what + error.message());
  }

  ws::stream<asio::basic_stream_socket<Tcp, Executor>, false> stream_;
  const HttpEndpoint& endpoint_;
  WebSockets::Listener* listener_;  // Null once it has ended.
  std::size_t dialled_ = 0;
  bool is_open_ = false;
  std::deque<Bytes> unsent_;  // Once it is open, the first is being written.
  boost::beast::flat_buffer frame_;
};

class StreamHandle final : public WebSockets::Socket {
 public:
  explicit StreamHandle(std::shared_ptr<FrameStream> stream) : stream_{std::move(stream)} { stream_->dial(); }
  ~StreamHandle() override { stream_->hang_up(); }

  void send(ByteView frame) override { stream_->send(frame); }

 private:
  std::shared_ptr<FrameStream> stream_;
};

}  // namespace

struct WebSockets::Loop {
  explicit Loop(int descriptor) : other{io.get_executor(), descriptor} {}

  asio::io_context io{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE};  // One thread, so no locks.
  asio::posix::basic_stream_descriptor<Executor> other;
  bool is_watching = false;
};

WebSockets::WebSockets(int descriptor) : loop_{std::make_unique<Loop>(descriptor)} {}

WebSockets::~WebSockets() { loop_->other.release(); }

std::unique_ptr<WebSockets::Socket> WebSockets::open(const HttpEndpoint& endpoint, Listener& listener) {
  return std::make_unique<StreamHandle>(std::make_shared<FrameStream>(loop_->io, endpoint, listener));
}

void WebSockets::wait(Duration time) {
  if (!std::exchange(loop_->is_watching, true)) {
    loop_->other.async_wait(asio::posix::descriptor_base::wait_read,
                            [this](IoError) { loop_->is_watching = false; });
  }
  loop_->io.restart();
  loop_->io.run_one_for(time);
}

void WebSockets::work() {
  constexpr int kMostSteps = 1024;
  for (int step = 0; step < kMostSteps && loop_->io.poll_one() > 0; ++step) continue;
}

}  // namespace kerf::sim
