// Sums the stretches of a swipe into the one stroke that a mode is told of.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "server/game/match_io.hpp"
#include "server/game/mode.hpp"

namespace kerf {

class WholeStrokes {
 public:
  /// The strokes that have begun, and that the mode has not been told of.
  [[nodiscard]] std::span<const WholeStroke> open() const { return open_; }
  /// Null if the player has none open.
  [[nodiscard]] WholeStroke* of(PlayerId player);

  /// Adds points to the player's open stroke, or opens one.
  void draw(PlayerId player, std::span<const Point> points);
  std::optional<WholeStroke> close(PlayerId player);
  void restore(WholeStroke stroke) { open_.push_back(std::move(stroke)); }

  /// For an arena that demands straight strokes: leaves only a stroke's first and last point. A swipe becomes
  /// one stroke when it lifts, and until then this returns false.
  bool straighten(StrokeInput& stroke);
  void forget(PlayerId player);

 private:
  struct SwipeStart {
    PlayerId player{};
    std::uint32_t swipe = 0;
    Point at;
  };

  std::vector<WholeStroke> open_;
  std::vector<SwipeStart> starts_;
};

}  // namespace kerf
