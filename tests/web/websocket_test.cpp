#include <gmock/gmock.h>

#include "server/net/websocket_poller.hpp"
#include "tests/web/web_rig.hpp"

namespace kerf {
namespace {

using namespace std::chrono_literals;

constexpr std::uint8_t kText = 0x81;
constexpr std::uint8_t kBinary = 0x82;
constexpr std::uint8_t kClose = 0x88;
using Frame = std::pair<int, std::string>;  // The first byte, and the payload.

/// A client's frame of under 126 bytes.
std::string frame(std::uint8_t first, std::string payload) {
  for (char& c : payload) c ^= 0x55;
  return std::string{
             static_cast<char>(first), static_cast<char>(0x80 | payload.size()), 0x55, 0x55, 0x55, 0x55} +
         payload;
}

Frame closing(int code, const std::string& reason = "") {
  return {kClose, std::string{static_cast<char>(code >> 8), static_cast<char>(code)} + reason};
}

/// One WebSocket that echoes, and its peer.
class WebSockets : public testing::Test {
 protected:
  void open(const HttpLimits& limits, const std::function<void()>& at_once = [] {}) {
    rig.emplace(limits, [this, at_once](const HttpRequest&, const HttpReply& reply) {
      const auto echo = [this](ByteView bytes) {
        if (!bytes.empty() && bytes[0] == '!') throw std::runtime_error("broken");
        if (!bytes.empty() && bytes[0] == '>') {
          loan = socket->lend();
          return;
        }
        socket->send(bytes);
      };
      if (auto made = reply.accept_websocket({echo, [this](WebSocketEnd end) { ends.push_back(end); }})) {
        socket = std::move(made);
        at_once();
      }
    });
    // The key and its answer are RFC 6455's example.
    peer.emplace(
        rig->address,
        "GET /v1/play HTTP/1.1\r\nHost: x\r\nConnection: keep-alive, Upgrade\r\nUpgrade: WebSocket\r\n"
        "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Extensions: permessage-deflate\r\n\r\n");
    EXPECT_THAT(peer->read_head(), testing::AllOf(testing::StartsWith("HTTP/1.1 101"),
                                                  testing::HasSubstr("s3pPLMBiTxaQ9kYGzzhZRbK+xOo="),
                                                  testing::Not(testing::HasSubstr("deflate"))));
  }
  void TearDown() override {
    rig->on_loop([this] { socket.reset(); });
    rig.reset();
  }

  Frame next() {
    const std::string head = peer->read(2);
    return {static_cast<std::uint8_t>(head.at(0)), peer->read(head.at(1))};
  }
  void expect_end(WebSocketEnd end) {
    EXPECT_TRUE(rig->reaches(0));
    EXPECT_EQ(rig->on_loop([this] { return ends; }), std::vector{end});
  }
  void expect_close(const Frame& close, WebSocketEnd end) {
    EXPECT_EQ(next(), close);
    peer.reset();
    expect_end(end);
  }

  std::optional<WebRig> rig;
  std::optional<TcpPeer> peer;
  std::shared_ptr<WebSocket> socket;
  WebSocket::Loan loan;  // Taken at a message that starts with ">".
  std::vector<WebSocketEnd> ends;
};

TEST_F(WebSockets, CarryBinaryFramesJoinFragmentsAndAnswerPings) {
  open({});
  peer->write(frame(kBinary, "one") + frame(0x02, "t") + frame(0x80, "wo"));
  EXPECT_EQ(next(), Frame(kBinary, "one"));
  EXPECT_EQ(next(), Frame(kBinary, "two"));
  peer->write(frame(0x89, "ping"));
  EXPECT_EQ(next(), Frame(0x8a, "ping"));
  peer->write(frame(kClose, closing(1000).second));
  expect_close(closing(1000), WebSocketEnd::kClosedByPeer);
}

TEST_F(WebSockets, CloseAfterWhatIsQueuedWithAReasonCutBetweenCharacters) {
  const std::string kept(122, 'r');
  open({}, [&] {
    socket->send(Bytes{'a'});
    socket->send(Bytes{'b', 'c'});
    socket->close(4001, kept + "é");
    socket->send(Bytes{'d'});
    EXPECT_TRUE(ends.empty());
  });
  EXPECT_EQ(next(), Frame(kBinary, "a"));
  EXPECT_EQ(next(), Frame(kBinary, "bc"));
  EXPECT_EQ(next(), closing(4001, kept));
  peer->write(frame(kBinary, "unheard") + frame(kClose, ""));
  EXPECT_TRUE(peer->ended());
  peer.reset();
  expect_end(WebSocketEnd::kClosedHere);
}

struct Heard final : net::WebSocketPoller::Listener {
  void on_message(std::uint64_t id, std::span<std::uint8_t> message, Instant /*now*/) override {
    said += std::to_string(id) + ":" + std::string{message.begin(), message.end()} + " ";
  }
  void on_end(std::uint64_t id) override { said += std::to_string(id) + " ended"; }

  std::string said;
};

TEST_F(WebSockets, AreLentToAnotherThreadWithWhatWasAlreadyReadAndCloseWhenGivenBack) {
  open({});
  peer->write(frame(kBinary, ">") + frame(kBinary, "early"));
  ASSERT_TRUE(eventually([&] { return rig->on_loop([&] { return loan.stream != nullptr; }); }));
  net::WebSocketPoller poller;
  ASSERT_TRUE(poller.add(*loan.stream, 7));
  Heard heard;
  const auto hears = [&](const std::string& expected) {
    return eventually([&] {
      poller.poll(heard, {});
      return heard.said == expected;
    });
  };
  EXPECT_TRUE(hears("7:early ")) << heard.said;
  loan.stream->send(Bytes{'a'});
  EXPECT_EQ(next(), Frame(kBinary, "a"));
  peer->write(frame(kBinary, "late") + frame(kText, "bad"));
  EXPECT_TRUE(hears("7:early 7:late 7 ended")) << heard.said;
  EXPECT_EQ(rig->counts().open, 1U);
  poller.remove(*loan.stream);
  loan.give_back();
  expect_close(closing(1003, "frames must be binary"), WebSocketEnd::kBadFrame);
}

TEST_F(WebSockets, SendABacklogWholeOnceThePeerReads) {
  constexpr std::size_t kBytes = 900'000;
  open({.first_frame_timeout = 1h}, [&] { socket->send(Bytes(kBytes, 'x')); });
  EXPECT_EQ(peer->read(10), std::string("\x82\x7f\0\0\0\0\0\x0d\xbb\xa0", 10));
  EXPECT_EQ(peer->read(kBytes), std::string(kBytes, 'x'));
}

TEST_F(WebSockets, DoNotWaitForEverForTheAnswerToAClose) {
  open({.write_timeout = 200ms}, [&] { socket->close(net::close_code::kNormal, ""); });
  expect_end(WebSocketEnd::kClosedHere);
}

TEST_F(WebSockets, RefuseAMessageOverTheLimit) {
  open({.max_frame_bytes = 4});
  peer->write(frame(kBinary, "1234"));
  EXPECT_EQ(next(), Frame(kBinary, "1234"));
  peer->write(frame(0x02, "123") + frame(0x80, "45"));
  expect_close(closing(1009), WebSocketEnd::kBadFrame);
}

TEST_F(WebSockets, RefuseText) {
  open({});
  peer->write(frame(kText, "hello"));
  expect_close(closing(1003, "frames must be binary"), WebSocketEnd::kBadFrame);
}

TEST_F(WebSockets, RefuseAnUnmaskedFrame) {
  open({});
  peer->write("\x82\x01x");
  expect_close(closing(1002), WebSocketEnd::kBadFrame);
}

TEST_F(WebSockets, CloseWhenTheirCallbackThrows) {
  open({});
  peer->write(frame(kBinary, "!"));
  expect_close(closing(1011, "internal error"), WebSocketEnd::kClosedHere);
}

TEST_F(WebSockets, TimeOutWithoutAFirstFrame) {
  open({.first_frame_timeout = 20ms});
  expect_close(closing(1008, "no first frame"), WebSocketEnd::kSilent);
}

TEST_F(WebSockets, EndAfterSilence) {
  open({.first_frame_timeout = 1h, .silence_timeout = 20ms});
  peer->write(frame(kBinary, "a"));
  EXPECT_EQ(next(), Frame(kBinary, "a"));
  expect_close(closing(1008, "silent for too long"), WebSocketEnd::kSilent);
}

TEST_F(WebSockets, EndWhenTheBacklogPassesItsLimit) {
  open({.max_backlog_bytes = 100'000, .first_frame_timeout = 1h});
  EXPECT_TRUE(eventually([&] {
    return rig->on_loop([&] {
      socket->send(Bytes(30'000));
      return !ends.empty();
    });
  }));
  expect_end(WebSocketEnd::kBacklog);
}

TEST_F(WebSockets, ReportAPeerThatVanishes) {
  open({});
  peer.reset();
  expect_end(WebSocketEnd::kLost);
}

TEST_F(WebSockets, AreEvictedBeforeTheirFirstFrame) {
  open({.max_connections = 1});
  EXPECT_THAT(TcpPeer(rig->address, "GET / HTTP/1.0\r\n\r\n").read_response(),
              testing::HasSubstr("websocket_required"));
  expect_end(WebSocketEnd::kLost);
}

TEST_F(WebSockets, AreNotEvictedAfterItAndCloseWithNoCallbackWhenTheServerIsDestroyed) {
  open({.max_connections = 1});
  peer->write(frame(kBinary, "a"));
  EXPECT_EQ(next(), Frame(kBinary, "a"));
  EXPECT_THAT(TcpPeer{rig->address}.read_response(), testing::HasSubstr("server_full"));
  rig->on_loop([&] {
    rig->server.reset();
    socket->send(Bytes{'b'});
    socket->close(net::close_code::kNormal, "");
  });
  EXPECT_TRUE(peer->ended());
  EXPECT_TRUE(rig->on_loop([&] { return ends.empty(); }));
}

}  // namespace
}  // namespace kerf
