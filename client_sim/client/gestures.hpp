// Turns strokes and swipes into messages at a pace that the server takes, and their results into one each.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "client_sim/client/client_types.hpp"
#include "protocol/messages.hpp"

namespace kerf {

class Gestures {
 public:
  /// Messages that wait for a result. A swipe makes 300 before a silent connection times out.
  static constexpr std::size_t kMaxInFlight = 1024;

  /// What the player was looking at.
  struct Sight {
    Epoch epoch{};
    Moment moment;
  };

  /// kNone when too many are in flight. Lifts the blade, if a swipe has it down.
  GestureId stroke(std::span<const Point> points, Sight sight, Instant now);
  /// Starts a swipe, or goes on with the one that is open.
  GestureId swipe_to(Point point, Sight sight, Instant now);
  void lift();

  /// The next message that is due. Call until there is none, and again by wake_at().
  std::optional<Stroke> poll(Sight sight, Instant now);
  [[nodiscard]] Instant wake_at() const;

  /// False for a result that is owed to nothing.
  bool settle(const StrokeResult& result);
  /// The connection is over: all that is open is lost, and is never sent again.
  void lose_all();
  std::vector<GestureResult> take_results() { return std::exchange(results_, {}); }

  /// Those without a result yet.
  [[nodiscard]] std::size_t open() const { return open_.size(); }
  [[nodiscard]] GestureId swiping() const { return swipe_ ? swipe_->gesture : GestureId::kNone; }

 private:
  struct Open {
    GestureResult result;
    std::vector<std::uint32_t> owed;  // The ids of its messages.
  };

  struct Swipe {
    GestureId gesture{};
    std::vector<Point> points;  // Where the last stretch ended, then what has been drawn since.
    Sight sight;                // At the last of them.
    Instant sent_at;
    // A swipe that outlasts the server's limits goes as several runs.
    std::uint32_t run = 0;  // Its id on the wire; 0 until its first stretch.
    Instant run_began;
    double run_length = 0;
  };

  GestureId begin();
  Stroke make_message(GestureId gesture, std::vector<Point> points, Sight sight);
  [[nodiscard]] Instant stretch_due() const;

  std::vector<Open> open_;  // In order of id.
  std::vector<Stroke> ready_;
  std::optional<Swipe> swipe_;
  std::vector<GestureResult> results_;
  std::size_t in_flight_ = 0;
  std::uint32_t last_gesture_ = 0;
  std::uint32_t last_message_ = 0;
  Instant touched_at_;  // When the caller last drew.
};

}  // namespace kerf
