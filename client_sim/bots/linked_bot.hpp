// A bot behind a modelled network. `port` is the far end of that: a real socket, or a simulated server.
//
// Hand it what comes from the port, then poll(); and poll again by wake_at(), until done().
#pragma once

#include "kerf/client_sim/bots/bot.hpp"
#include "kerf/client_sim/link/link.hpp"

namespace kerf::sim {

struct LinkSetup {
  LinkProfile up;  // Towards the server.
  LinkProfile down;
  Instant start;  // What outages are timed from.
};

class LinkedBot final : private ClientPort {
 public:
  /// The links' seeds come from the bot's. `port` and `tally` must outlive it.
  LinkedBot(BotSetup setup, const LinkSetup& links, ClientPort& port, Tally& tally, Instant now);
  LinkedBot(const LinkedBot&) = delete;
  LinkedBot& operator=(const LinkedBot&) = delete;
  ~LinkedBot() override = default;

  void answer_join(JoinAnswer answer, Instant now) { bot_.client().answer_join(std::move(answer), now); }
  void receive(ByteView datagram, Instant now);
  void poll(Instant now);
  [[nodiscard]] Instant wake_at() const { return std::min({bot_.wake_at(), up_.wake_at(), down_.wake_at()}); }

  /// Whether the bot has ended, and its last datagrams have left.
  [[nodiscard]] bool done() const { return bot_.ended() && !closing_; }
  [[nodiscard]] Bot& bot() { return bot_; }
  [[nodiscard]] const Bot& bot() const { return bot_; }

 private:
  void request_join(const JoinCall& call, Instant now) override;
  void open_socket(const Address& server) override;
  void send(ByteView datagram, Instant now) override;
  void close_socket() override;

  ClientPort& port_;
  Link up_;
  Link down_;
  bool up_is_perfect_;
  bool down_is_perfect_;
  bool closing_ = false;  // The socket stays open for what is still on its way up.
  Bot bot_;
};

}  // namespace kerf::sim
