// Takes what players send between two ticks, holds it to their rates, and finds who is owed each result.
#pragma once

#include <optional>
#include <vector>

#include "protocol/messages.hpp"
#include "server/game/arena.hpp"
#include "server/game/match_io.hpp"
#include "server/host/limits.hpp"

namespace kerf::host {

class InputQueue {
 public:
  explicit InputQueue(const ArenaLimits& limits);

  /// Adds the stroke to `inputs`, unless it is refused here. `start` is the room's tick at the match's tick
  /// 0.
  std::optional<StrokeOutcome> submit(PlayerId player, Stroke stroke, Tick start, Instant now,
                                      Inputs& inputs);
  /// False if it is too long or too frequent.
  bool submit(PlayerId player, ModeInput input, Instant now, Inputs& inputs);

  /// The result to send, unless the connection that it was asked on is gone.
  std::optional<StrokeResult> settle(const StrokeReport& report);

  /// A player's connection has ended. Their rates are remembered, so that a rejoin does not refill them.
  void forget_connection(PlayerId player);
  void forget_player(PlayerId player);

 private:
  struct Pace {
    PlayerId player{};
    TokenBucket strokes;
    TokenBucket stretches{kSwipeStretchRate};
    TokenBucket mode_inputs{kModeInputRate};
    std::uint32_t open_swipe = 0;  // As the client numbers it,
    std::uint32_t swipe = 0;       // and as the match knows it: a client starts again after a rejoin.
  };
  struct Owed {
    std::uint32_t ticket = 0;
    PlayerId player{};
    std::uint32_t stroke = 0;
  };

  Pace& pace_of(PlayerId player);

  Rate stroke_rate_;
  std::vector<Pace> paces_;
  std::vector<Owed> owed_;
  std::uint32_t last_ticket_ = 0;
};

}  // namespace kerf::host
