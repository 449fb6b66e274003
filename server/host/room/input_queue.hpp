// Collects what players send between two ticks, limits its rate and its claimed moments, and matches each
// stroke's result to its message.
#pragma once

#include <optional>
#include <vector>

#include "protocol/messages.hpp"
#include "server/game/arena.hpp"
#include "server/game/match_io.hpp"
#include "server/host/limits.hpp"

namespace kerf::host {

/// How old a view an honest player's stroke can be aimed at by the time that it arrives, on a connection with
/// this least and this smoothed round-trip time.
[[nodiscard]] Duration max_view_age(Duration least_round_trip, Duration round_trip);

/// What a stroke's claimed moment is judged by, and how long the stroke waits. The ticks are the room's.
struct StrokeTiming {
  Tick match_start = 0;
  Tick newest = 0;
  Duration max_view_age{};
  Duration hold{};
};

class InputQueue {
 public:
  explicit InputQueue(const ArenaLimits& limits);

  /// Queues the stroke, unless it is refused here. A moment that is too old is moved up to the oldest that is
  /// allowed.
  std::optional<StrokeOutcome> submit(PlayerId player, Stroke stroke, const StrokeTiming& timing,
                                      Instant now);
  /// Moves the strokes whose hold is over to `strokes`. Each player's stay in order.
  void release(Instant now, std::vector<StrokeInput>& strokes);
  /// False if it is too long or too frequent.
  bool submit(PlayerId player, ModeInput input, Instant now, Inputs& inputs);
  bool submit(PlayerId player, Press press, Instant now, Inputs& inputs);

  /// The result to send, unless the connection that it was asked on is gone.
  std::optional<StrokeResult> settle(const StrokeReport& report);

  /// A player's connection has ended. Their rates are remembered, so that a rejoin does not refill them.
  void forget_connection(PlayerId player);
  void forget_player(PlayerId player);

 private:
  struct Rates {
    PlayerId player{};
    TokenBucket strokes;
    TokenBucket stretches{kSwipeStretchRate};
    TokenBucket mode_inputs{kModeInputRate};
    std::uint32_t open_swipe = 0;  // As the client numbers it,
    std::uint32_t swipe = 0;       // and as the match knows it: a client starts again after a rejoin.
    Instant last_release_at;
  };
  struct Pending {
    std::uint32_t ticket = 0;
    PlayerId player{};
    std::uint32_t stroke = 0;
  };
  struct Held {
    Instant release_at;
    StrokeInput stroke;
  };

  Rates& rates_of(PlayerId player);

  Rate stroke_rate_;
  std::vector<Rates> rates_;
  std::vector<Held> held_;
  std::vector<Pending> pending_;
  std::uint32_t last_ticket_ = 0;
};

}  // namespace kerf::host
