// The rule by which a tired blade earns less, so that scribbling over the arena scores under aimed cuts.
#pragma once

#include "server/game/mode.hpp"

namespace kerf {

class TiredPoints {
 public:
  static Rule rule() {
    return {"tired_from", 1, {0, 1}, "A blade that has spent more than this share of its stamina earns less"};
  }

  explicit TiredPoints(const RuleValues& rules) : tired_from_{rules.at("tired_from")} {}

  /// The share of its points that a cut earns: all of them up to the threshold, and none with an empty blade.
  [[nodiscard]] double share_for(const Cut& cut) const {
    if (cut.fatigue <= tired_from_) return 1;
    const double left = (1 - cut.fatigue) / (1 - tired_from_);
    return left * left;
  }

 private:
  double tired_from_;
};

}  // namespace kerf
