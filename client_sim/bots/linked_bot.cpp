#include "client_sim/bots/linked_bot.hpp"

namespace kerf::sim {
namespace {

std::unique_ptr<Link> link_for(const LinkProfile& profile, std::uint64_t seed, Instant start,
                               Transport transport) {
  if (profile.perfect()) return nullptr;
  return std::make_unique<Link>(profile, seed, start,
                                transport == Transport::kUdp ? Traffic::kDatagrams : Traffic::kStream);
}

Instant next_arrival(const std::unique_ptr<Link>& link) { return link ? link->wake_at() : Instant::max(); }

std::optional<Bytes> arrived(const std::unique_ptr<Link>& link, Instant now) {
  return link ? link->receive(now) : std::nullopt;
}

}  // namespace

LinkedBot::LinkedBot(BotSetup setup, const LinkSetup& links, ClientPort& port, Tally& tally, Instant now)
    : port_{port},
      up_{link_for(links.up, Random{~setup.seed}.seed(), links.start, setup.client.transport)},
      down_{link_for(links.down, ~Random{~setup.seed}.seed(), links.start, setup.client.transport)},
      bot_{std::move(setup), *this, tally, now} {}

void LinkedBot::receive(ByteView datagram, Instant now) {
  if (closing_) return;
  if (!down_) {
    bot_.client().receive(datagram, now);
  } else {
    down_->send(datagram, now);
  }
}

void LinkedBot::socket_closed(std::uint16_t code, std::string cause) {
  if (!closing_) closure_ = std::make_unique<Closure>(Closure{code, std::move(cause)});
}

Instant LinkedBot::wake_at() const {
  return std::min({bot_.wake_at(), next_arrival(up_), next_arrival(down_)});
}

void LinkedBot::poll(Instant now) {
  while (const std::optional<Bytes> datagram = arrived(down_, now)) bot_.client().receive(*datagram, now);
  if (closure_ && next_arrival(down_) == Instant::max()) {
    bot_.client().socket_closed(closure_->code, closure_->cause, now);
    closure_.reset();
  }
  bot_.poll(now);
  while (const std::optional<Bytes> datagram = arrived(up_, now)) port_.send(*datagram, now);
  if (closing_ && next_arrival(up_) == Instant::max()) {
    closing_ = false;
    port_.close_socket();
  }
}

void LinkedBot::request_join(const JoinCall& call, Instant now) {
  if ((up_ && up_->in_outage(now)) || (down_ && down_->in_outage(now))) {
    answer_join(JoinFailure{0, "unreachable", "the link is in an outage"}, now);
  } else {
    port_.request_join(call, now);
  }
}

void LinkedBot::open_socket(const Address& server) {
  closing_ = false;
  closure_.reset();
  if (up_) up_->clear();
  if (down_) down_->clear();
  port_.open_socket(server);
}

void LinkedBot::send(ByteView datagram, Instant now) {
  if (!up_) {
    port_.send(datagram, now);
  } else {
    up_->send(datagram, now);
  }
}

void LinkedBot::close_socket() {
  closing_ = true;
  if (down_) down_->clear();
}

}  // namespace kerf::sim
