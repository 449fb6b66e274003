#include "kerf/client_sim/bots/linked_bot.hpp"

namespace kerf::sim {

LinkedBot::LinkedBot(BotSetup setup, const LinkSetup& links, ClientPort& port, Tally& tally, Instant now)
    : port_{port},
      up_{links.up, Luck{~setup.seed}.seed(), links.start},
      down_{links.down, ~Luck{~setup.seed}.seed(), links.start},
      up_is_perfect_{links.up.perfect()},
      down_is_perfect_{links.down.perfect()},
      bot_{std::move(setup), *this, tally, now} {}

void LinkedBot::receive(ByteView datagram, Instant now) {
  if (closing_) return;
  if (down_is_perfect_) {
    bot_.client().receive(datagram, now);
  } else {
    down_.send(datagram, now);
  }
}

void LinkedBot::poll(Instant now) {
  while (const std::optional<Bytes> datagram = down_.receive(now)) bot_.client().receive(*datagram, now);
  bot_.poll(now);
  while (const std::optional<Bytes> datagram = up_.receive(now)) port_.send(*datagram, now);
  if (closing_ && up_.wake_at() == Instant::max()) {
    closing_ = false;
    port_.close_socket();
  }
}

void LinkedBot::request_join(const JoinCall& call, Instant now) {
  if (up_.in_outage(now) || down_.in_outage(now)) {
    answer_join(JoinFailure{0, "unreachable", "the link is in an outage"}, now);
  } else {
    port_.request_join(call, now);
  }
}

void LinkedBot::open_socket(const Address& server) {
  closing_ = false;
  up_.clear();
  down_.clear();
  port_.open_socket(server);
}

void LinkedBot::send(ByteView datagram, Instant now) {
  if (up_is_perfect_) {
    port_.send(datagram, now);
  } else {
    up_.send(datagram, now);
  }
}

void LinkedBot::close_socket() {
  closing_ = true;
  down_.clear();
}

}  // namespace kerf::sim
