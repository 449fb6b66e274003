// Cut pieces free of an anchored slab. Each scores by its area when it touches a bin, which is any zone.
// A piece's tag is the percentage of its points that it lost by being freed with a tired blade.
#include <algorithm>
#include <array>
#include <tuple>

#include "server/game/modes/builtin_modes.hpp"
#include "server/game/modes/tired_points.hpp"
#include "server/game/simulation/scoreboard.hpp"
#include "server/geometry/collision.hpp"

namespace kerf {
namespace {

class Quarry final : public Mode {
 public:
  explicit Quarry(const RuleValues& rules)
      : area_points_{rules.at("area_points")},
        refill_share_{rules.at("refill_share")},
        refill_delay_{ticks_in(rules.at("refill_seconds"))},
        tired_{rules} {}

  void on_start(Game& game) override { full_slab_ = slab_area(game); }

  void on_cut(Game& game, const Cut& cut) override {
    // Cutting up a falling piece does not take it from whoever freed it.
    if (cut.parent.owner != PlayerId::kNone) return;
    for (const FragmentId id : cut.pieces) {
      if (game.find(id)->info.anchored) continue;
      game.set_owner(id, cut.player);
      game.set_tag(id, static_cast<std::uint16_t>(std::lround(100 * (1 - tired_.share_for(cut)))));
    }
    if (cut.parent.info.anchored && refill_at_ == 0 && slab_area(game) < refill_share_ * full_slab_) {
      refill_at_ = game.tick() + refill_delay_;
    }
  }

  void on_tick(Game& game) override {
    empty_bins(game);
    if (refill_at_ == 0 || game.tick() < refill_at_) return;
    refill_at_ = 0;
    game.reset_fragments();
  }

  [[nodiscard]] Bytes save() const override { return pack_numbers(std::array{full_slab_, refill_at_}); }

  void restore(ByteView saved) override {
    const std::vector<std::uint32_t> numbers = unpack_numbers(saved, 2);
    full_slab_ = numbers[0];
    refill_at_ = numbers[1];
  }

 private:
  /// In cm².
  static std::uint32_t slab_area(const Game& game) {
    double area = 0;
    for (const FragmentId id : game.fragments()) {
      if (const auto fragment = game.find(id); fragment->info.anchored) area += fragment->area;
    }
    return static_cast<std::uint32_t>(saturated(std::llround(area * 1e4)));
  }

  // A piece that touches several bins goes to the one whose middle is nearest.
  void empty_bins(Game& game) const {
    const std::vector<Zone>& bins = game.arena().zones;
    std::vector<std::tuple<FragmentId, double, std::size_t>> landings;
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      for (const FragmentId id : game.touching(bins[bin])) {
        const Rect bounds = bounds_of(bins[bin].outline);
        const Vec2 middle = (to_metres(bounds.low) + to_metres(bounds.high)) * 0.5;
        landings.emplace_back(id, length(game.find(id)->pose.position - middle), bin);
      }
    }
    std::ranges::sort(landings);
    for (const auto& [id, distance, bin] : landings) {
      const std::optional<Fragment> piece = game.find(id);
      if (!piece) continue;
      const double share = (100 - piece->info.tag) / 100.0;
      const std::int32_t points =
          saturated(std::llround(piece->area * area_points_ * bins[bin].value * share));
      game.award(piece->owner, points, piece->pose.position, bins[bin].label);
      game.remove(id);
    }
  }

  double area_points_;
  double refill_share_;
  Tick refill_delay_;
  TiredPoints tired_;
  std::uint32_t full_slab_ = 0;
  Tick refill_at_ = 0;  // 0 while enough of the slab is left.
};

}  // namespace

ModeType quarry_mode() {
  return {
      .name = "quarry",
      .rules = {{"area_points", 100, {0, 100'000}, "For each m² that reaches a bin, times the bin's value"},
                {"refill_share", 0.25, {0, 1}, "A new slab comes when less than this share is anchored"},
                {"refill_seconds", 3, {0.5, 3600}, "How long the last pieces have to fall before it does"},
                TiredPoints::rule()},
      .make = [](const RuleValues& rules) { return std::make_unique<Quarry>(rules); },
      .has_races = true};
}

}  // namespace kerf
