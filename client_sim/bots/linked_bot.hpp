// A bot behind a modelled network. `port` is the far end of that: a real socket, or a simulated server.
//
// Hand it what comes from the port, then poll(); and poll again by wake_at(), until done().
#pragma once

#include "client_sim/bots/bot.hpp"
#include "client_sim/link/link.hpp"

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
  /// See ClientCore::socket_closed. The bot hears of it after the frames that are still on their way.
  void socket_closed(std::uint16_t code, std::string cause);
  void poll(Instant now);
  [[nodiscard]] Instant wake_at() const;

  /// Whether the bot has ended, and its last datagrams have left.
  [[nodiscard]] bool done() const { return bot_.ended() && !closing_; }
  [[nodiscard]] Bot& bot() { return bot_; }
  [[nodiscard]] const Bot& bot() const { return bot_; }

 private:
  void request_join(const JoinCall& call, Instant now) override;
  void open_socket(const Address& server) override;
  void send(ByteView datagram, Instant now) override;
  void close_socket() override;

  struct Closure {
    std::uint16_t code = 0;
    std::string cause;
  };

  ClientPort& port_;
  std::unique_ptr<Link> up_;  // Each is null for a perfect link.
  std::unique_ptr<Link> down_;
  std::unique_ptr<Closure> closure_;
  bool closing_ = false;  // The socket stays open until the uplink has delivered what is in flight.
  Bot bot_;
};

}  // namespace kerf::sim
