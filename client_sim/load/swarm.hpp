// A plan's bots, playing on real sockets.
#pragma once

#include "kerf/client_sim/load/bot_thread.hpp"
#include "kerf/client_sim/load/door.hpp"
#include "kerf/client_sim/load/join_pool.hpp"

namespace kerf::sim {

class Swarm {
 public:
  /// Makes the first join itself, and throws BadSetup if that fails.
  explicit Swarm(Plan plan);
  Swarm(const Swarm&) = delete;
  Swarm& operator=(const Swarm&) = delete;
  ~Swarm();

  /// Starts the threads and all the bots, once. Outages are timed from `now`.
  void start(Instant now);
  /// See Bot::stop.
  void stop(Duration patience);
  /// Of all threads together.
  [[nodiscard]] BotThread::View view() const;

 private:
  JoinTicket join_first();
  void launch(std::size_t bot, std::uint64_t seed, std::optional<JoinTicket> ticket);

  Plan plan_;
  Door door_;
  std::optional<JoinTicket> first_;
  Instant started_at_;
  std::vector<std::unique_ptr<BotThread>> threads_;
  std::optional<JoinPool> joins_;
};

}  // namespace kerf::sim
