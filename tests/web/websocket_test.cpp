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

/// One WebSocket and its peer. The test's own thread borrows it.
class WebSockets : public testing::Test {
 protected:
  void open(const HttpLimits& limits) {
    rig.emplace(limits, [this](const HttpRequest&, const HttpReply& reply) {
      reply.accept_websocket([this](ByteView message, WebSocketLoan loan) {
        first_message.assign(message.begin(), message.end());
        if (first_message == "!") throw std::runtime_error("broken");
        stream = std::move(loan);
      });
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
  void TearDown() override { stream.reset(); }

  void lend_at(const std::string& bytes) {
    peer->write(bytes);
    ASSERT_TRUE(eventually([&] { return rig->on_loop([&] { return stream != nullptr; }); }));
  }
  Frame next() {
    const std::string head = peer->read(2);
    return {static_cast<std::uint8_t>(head.at(0)), peer->read(head.at(1))};
  }
  void expect_close(const Frame& close) {
    EXPECT_EQ(next(), close);
    peer.reset();
    EXPECT_TRUE(rig->reaches(0));
  }

  std::optional<WebRig> rig;
  std::optional<TcpPeer> peer;
  std::string first_message;
  WebSocketLoan stream;
};

class Polled final : net::WebSocketPoller::Listener {
 public:
  explicit Polled(net::WebSocketStream& stream) { EXPECT_TRUE(poller_.add(stream, 7)); }

  testing::AssertionResult hears(const std::string& expected) {
    const bool has_heard = eventually([&] {
      poller_.poll(*this, {});
      return said_ == expected;
    });
    return testing::AssertionResult{has_heard} << said_;
  }

 private:
  void on_message(std::uint64_t id, std::span<std::uint8_t> message, Instant /*now*/) override {
    said_ += std::to_string(id) + ":" + std::string{message.begin(), message.end()} + " ";
  }
  void on_end(std::uint64_t id) override { said_ += std::to_string(id) + " ended"; }

  net::WebSocketPoller poller_;
  std::string said_;
};

TEST_F(WebSockets, JoinFragmentsAndAnswerPingsAndACloseWhileLent) {
  open({});
  peer->write(frame(0x89, "ping"));
  EXPECT_EQ(next(), Frame(0x8a, "ping"));
  lend_at(frame(0x02, "o") + frame(0x80, "ne"));
  EXPECT_EQ(first_message, "one");
  peer->write(frame(0x89, "again") + frame(kClose, closing(1000).second));
  EXPECT_TRUE(Polled{*stream}.hears("7 ended"));
  EXPECT_EQ(next(), Frame(0x8a, "again"));
  stream.reset();
  expect_close(closing(1000));
}

TEST_F(WebSockets, CloseAfterWhatIsQueuedWithAReasonCutBetweenCharacters) {
  const std::string kept(122, 'r');
  open({});
  lend_at(frame(kBinary, ""));
  stream->send(Bytes{'a'});
  stream->send(Bytes{'b', 'c'});
  stream->close(4001, kept + "é");
  stream->send(Bytes{'d'});
  stream.reset();
  EXPECT_EQ(next(), Frame(kBinary, "a"));
  EXPECT_EQ(next(), Frame(kBinary, "bc"));
  EXPECT_EQ(next(), closing(4001, kept));
  peer->write(frame(kBinary, "unheard") + frame(kClose, ""));
  EXPECT_TRUE(peer->ended());
  EXPECT_EQ(rig->on_loop([&] { return first_message; }), "");
}

TEST_F(WebSockets, AreLentWithWhatWasAlreadyReadAndCountUntilGivenBack) {
  open({});
  lend_at(frame(kBinary, "token") + frame(kBinary, "early"));
  Polled polled{*stream};
  EXPECT_TRUE(polled.hears("7:early "));
  stream->send(Bytes{'a'});
  EXPECT_EQ(next(), Frame(kBinary, "a"));
  peer->write(frame(kBinary, "late") + frame(kText, "bad"));
  EXPECT_TRUE(polled.hears("7:early 7:late 7 ended"));
  EXPECT_EQ(rig->counts().open, 1U);
  stream.reset();
  expect_close(closing(1003, "frames must be binary"));
}

TEST_F(WebSockets, SendTheirBacklogWholeAndThenTheReasonForABadFrame) {
  constexpr std::size_t kBytes = 900'000;
  open({});
  lend_at(frame(kBinary, ""));
  stream->send(Bytes(kBytes, 'x'));
  ASSERT_GT(stream->backlog(), 0U);
  peer->write(frame(kText, "bad"));
  EXPECT_TRUE(Polled{*stream}.hears("7 ended"));
  stream.reset();
  EXPECT_EQ(peer->read(10), std::string("\x82\x7f\0\0\0\0\0\x0d\xbb\xa0", 10));
  EXPECT_EQ(peer->read(kBytes), std::string(kBytes, 'x'));
  expect_close(closing(1003, "frames must be binary"));
}

TEST_F(WebSockets, GiveTheReasonForABadFrameThatComesAsTheBacklogEnds) {
  open({});
  lend_at(frame(kBinary, ""));
  std::size_t sent = 0;
  for (; stream->backlog() == 0; sent += 102) stream->send(Bytes(100));
  const std::size_t waiting = stream->backlog();
  std::ignore = peer->read(sent - waiting);
  peer->write(frame(kText, "bad"));
  EXPECT_TRUE(Polled{*stream}.hears("7 ended"));
  stream.reset();
  std::ignore = peer->read(waiting);
  expect_close(closing(1003, "frames must be binary"));
}

TEST_F(WebSockets, CloseWhenOneReadHoldsTooManyMessages) {
  std::string frames = frame(kBinary, "token");
  std::string heard;
  for (int i = 0; i < 300; ++i) frames += frame(kBinary, "");
  for (int i = 0; i < 256; ++i) heard += "7: ";
  open({});
  lend_at(frames);
  EXPECT_TRUE(Polled{*stream}.hears(heard + "7 ended"));
  stream.reset();
  expect_close(closing(1008, "too many frames"));
}

TEST_F(WebSockets, DoNotWaitForEverForTheAnswerToAClose) {
  open({.write_timeout = 200ms});
  lend_at(frame(kBinary, ""));
  stream->close(net::close_code::kNormal, "");
  stream.reset();
  EXPECT_TRUE(rig->reaches(0));
}

TEST_F(WebSockets, RefuseAMessageOverTheLimit) {
  open({.max_frame_bytes = 4});
  lend_at(frame(kBinary, "1234"));
  peer->write(frame(0x02, "123") + frame(0x80, "45"));
  EXPECT_TRUE(Polled{*stream}.hears("7 ended"));
  stream.reset();
  expect_close(closing(1009));
}

TEST_F(WebSockets, RefuseText) {
  open({});
  peer->write(frame(kText, "hello"));
  expect_close(closing(1003, "frames must be binary"));
}

TEST_F(WebSockets, RefuseAnUnmaskedFrame) {
  open({});
  peer->write("\x82\x01x");
  expect_close(closing(1002));
}

TEST_F(WebSockets, CloseWhenTheirBorrowerThrows) {
  open({});
  peer->write(frame(kBinary, "!"));
  expect_close(closing(1011, "internal error"));
}

TEST_F(WebSockets, TimeOutWithoutAFirstFrame) {
  open({.first_frame_timeout = 20ms});
  expect_close(closing(1008, "no first frame"));
}

TEST_F(WebSockets, EndWhenTheBacklogPassesItsLimit) {
  constexpr std::size_t kLimit = 100'000;
  open({.max_backlog_bytes = kLimit});
  lend_at(frame(kBinary, ""));
  std::size_t most = 0;
  for (int i = 0; i < 1000 && !stream->has_ended(); ++i) {
    most = std::max(most, stream->backlog());
    stream->send(Bytes(30'000));
  }
  EXPECT_TRUE(stream->has_ended());
  EXPECT_THAT(most, testing::AllOf(testing::Gt(kLimit / 2), testing::Le(kLimit)));
  stream.reset();
  EXPECT_TRUE(rig->reaches(0));
}

TEST_F(WebSockets, ForgetAPeerThatVanishes) {
  open({.first_frame_timeout = 1h});
  peer.reset();
  EXPECT_TRUE(rig->reaches(0));
}

TEST_F(WebSockets, AreEvictedBeforeTheirFirstFrame) {
  open({.max_connections = 1, .first_frame_timeout = 1h});
  EXPECT_THAT(TcpPeer(rig->address, "GET / HTTP/1.0\r\n\r\n").read_response(),
              testing::HasSubstr("websocket_required"));
  EXPECT_TRUE(peer->ended());
}

TEST_F(WebSockets, AreNotEvictedWhileLentAndCloseWhenTheServerIsDestroyed) {
  open({.max_connections = 1});
  lend_at(frame(kBinary, ""));
  EXPECT_THAT(TcpPeer{rig->address}.read_response(), testing::HasSubstr("server_full"));
  rig->on_loop([&] { rig->server.reset(); });
  EXPECT_TRUE(peer->ended());
  stream->send(Bytes{'b'});
  EXPECT_TRUE(stream->has_ended());
}

}  // namespace
}  // namespace kerf
