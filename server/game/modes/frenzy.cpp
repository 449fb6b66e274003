// Cut what is tossed up: many with one stroke, evenly, and never a bomb.
#include <algorithm>

#include "server/game/modes/builtin_modes.hpp"
#include "server/game/modes/tired_points.hpp"

namespace kerf {
namespace {

// Below this share of the points, the award tells the player why.
constexpr double kNoticeablyTired = 0.75;

class Frenzy final : public Mode {
 public:
  explicit Frenzy(const RuleValues& rules)
      : cut_points_{whole(rules, "cut_points")},
        combo_points_{whole(rules, "combo_points")},
        max_combo_{whole(rules, "max_combo")},
        even_points_{whole(rules, "even_points")},
        bomb_penalty_{whole(rules, "bomb_penalty")},
        even_share_{rules.at("even_share")},
        full_area_{rules.at("full_area")},
        tired_{rules} {}

  void on_cut(Game& game, const Cut& cut) override {
    const std::int32_t earlier = std::min(static_cast<std::int32_t>(cut.combo), max_combo_) - 1;
    const bool is_even = cut.areas[1] >= even_share_ * cut.parent.area;
    const std::string_view label = earlier > 0 ? (is_even ? "even combo" : "combo") : (is_even ? "even" : "");
    std::int32_t points = cut_points_ + earlier * combo_points_ + (is_even ? even_points_ : 0);
    const double blade_share = tired_.share_for(cut);
    const double share = blade_share * (cut.parent.area < full_area_ ? cut.parent.area / full_area_ : 1);
    if (share < 1) {
      points = static_cast<std::int32_t>(std::lround(points * share));
      if (points == 0) return;
    }
    game.award(cut.player, points, cut.at, blade_share < kNoticeablyTired ? "tired" : label);
  }

  void on_bomb(Game& game, PlayerId player, const Fragment& bomb) override {
    game.award(player, -bomb_penalty_, bomb.pose.position, "bomb");
  }

 private:
  static std::int32_t whole(const RuleValues& rules, const char* name) {
    return static_cast<std::int32_t>(std::lround(rules.at(name)));
  }

  std::int32_t cut_points_;
  std::int32_t combo_points_;
  std::int32_t max_combo_;
  std::int32_t even_points_;
  std::int32_t bomb_penalty_;
  double even_share_;
  double full_area_;
  TiredPoints tired_;
};

}  // namespace

ModeType frenzy_mode() {
  constexpr Range kPoints{0, 100'000};
  return {
      .name = "frenzy",
      .rules = {{"cut_points", 10, kPoints, "For each fragment that is split"},
                {"combo_points", 5, kPoints, "More for each earlier cut of the same stroke or swipe"},
                {"max_combo", 8, {1, 1000}, "The cut of a stroke or swipe from which a combo grows no more"},
                {"even_points", 10, kPoints, "More for a cut into even halves"},
                {"even_share", 0.45, {0, 0.5}, "The share of the area that the smaller half must have"},
                {"bomb_penalty", 50, kPoints, "Lost for setting off a bomb"},
                {"full_area", 0, {0, 10'000}, "A fragment of fewer m² than this gives that much less"},
                TiredPoints::rule()},
      .make = [](const RuleValues& rules) { return std::make_unique<Frenzy>(rules); }};
}

}  // namespace kerf
