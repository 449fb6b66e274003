// A simulated player, which depends only on its seed and on the packets and times that it is given. It is
// driven as a ClientCore is: hand its client() answers and datagrams, then poll(); and poll again by
// wake_at().
#pragma once

#include "client_sim/bots/service_clock.hpp"
#include "client_sim/bots/tally.hpp"
#include "client_sim/client/client_core.hpp"
#include "client_sim/link/random.hpp"

namespace kerf::sim {

struct BotSetup {
  ClientSetup client;  // Give it netcode::seeded_random too, for a run that repeats exactly.
  std::uint64_t seed = 0;
  double skill = 0.7;             // From 0 to 1.
  double strokes_per_second = 2;  // On average; 0 for none.
};

class Bot {
 public:
  static constexpr double kMaxStrokesPerSecond = 5;  // A swipe takes up to a fifth of a second.

  /// `port` and `tally` must outlive it.
  Bot(BotSetup setup, ClientPort& port, Tally& tally, Instant now);

  void poll(Instant now);
  [[nodiscard]] Instant wake_at() const;

  /// Starts no more strokes, waits up to `timeout` for the last results or a rejoin, and leaves its seat.
  void stop(Instant now, Duration timeout);

  [[nodiscard]] bool ended() const { return client_.state() == ClientState::kEnded; }
  /// Set after the end, if the bot never reached its room, or was dropped for good before the room finished.
  [[nodiscard]] const std::optional<ClientReason>& failure() const { return failure_; }
  /// Adds how long each stroke has waited so far, of those whose result is overdue.
  void add_overdue_strokes(Histogram& waits) const;
  /// Whether it is connected, but has heard nothing for as long as an outage takes.
  [[nodiscard]] bool hears_nothing() const {
    return client_.state() == ClientState::kConnected &&
           polled_at_ - client_.heard_at() >= ServiceClock::kShortestOutage;
  }
  [[nodiscard]] ClientCore& client() { return client_; }
  [[nodiscard]] const ClientCore& client() const { return client_; }

 private:
  struct Awaited {
    GestureId id{};
    Instant due;
  };

  struct Swipe {
    GestureId id{};
    std::vector<Point> path;
    std::size_t next = 1;
    Instant began;
    Duration step{};

    [[nodiscard]] Instant next_at() const { return began + step * static_cast<int>(next); }
  };

  /// From the loss of a connection until the bot is back in its room, or has ended.
  struct Rejoin {
    Instant first_unsent;       // When the next stroke was due.
    std::vector<Instant> lost;  // When each stroke in flight was due.
  };

  void skip_own_stall(Instant now);
  void track_service(Instant now);
  void count_missed_strokes(const Rejoin& rejoin, Instant now);
  void take_results(Instant now);
  void think(Instant now);
  bool start_stroke(Instant now);
  void continue_swipe(Instant now);
  void consider_reset(Instant now);
  void leave_when_done(Instant now);

  ClientCore client_;
  Tally& tally_;
  Random random_;
  double skill_;
  Duration mean_pause_;  // 0 for a bot that only watches.

  Instant due_;       // When the next stroke should be drawn. After a stall it lies in the past.
  Instant think_at_;  // When the bot next decides what to do.
  std::optional<Swipe> swipe_;
  std::vector<Awaited> awaited_;
  GestureId newest_applied_{};
  Instant fresh_at_;  // When it last saw something uncut, or voted for a reset.

  std::optional<ServiceClock> service_;  // From its first connection until it leaves.
  std::optional<Rejoin> rejoin_;

  Instant stopped_at_ = Instant::max();
  std::optional<Instant> stop_by_;
  Instant polled_at_;
  bool gave_up_on_results_ = false;
  std::optional<ClientReason> failure_;
};

}  // namespace kerf::sim
