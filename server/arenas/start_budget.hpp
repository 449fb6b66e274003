// Checks an arena's places against a match's budgets, so that nothing placed turns to debris in the first
// tick.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/game/arena.hpp"
#include "server/geometry/collision.hpp"

namespace kerf {

class StartBudget {
 public:
  /// `arena` has its limits, shapes and walls by now, and outlives this.
  explicit StartBudget(const Arena& arena);

  /// Counts a place in. Says which budget that breaks, if any.
  [[nodiscard]] std::optional<std::string> add(const Place& place);

 private:
  struct PartBox {
    Rect reach;  // Box2D keeps a contact for every two of these that overlap, unless neither can move.
    bool moves;
  };

  void add_body(const Shape& shape, const Pose& pose, bool moves);

  const Arena& arena_;
  std::vector<PartBox> boxes_;
  std::size_t wall_parts_ = 0;
  std::size_t fragments_ = 0;
  std::size_t contacts_ = 0;
};

struct StartLoss {
  std::size_t place;  // The first that loses a fragment.
  std::string cause;
};

/// Plays the first half second, since some budgets count what only the physics knows. Empty if no placed
/// fragment becomes debris. `arena` has passed check_arena.
[[nodiscard]] std::optional<StartLoss> loss_at_start(const Arena& arena);

}  // namespace kerf
