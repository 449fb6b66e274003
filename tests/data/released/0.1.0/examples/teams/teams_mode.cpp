// Red against blue. Every shape belongs to one team, and only the other may cut it. Cuts charge a power-up,
// which a player spends to shield their team's shapes for a while. docs/modes.md walks through this file.
//
// It takes one byte, 1, to raise the shield. It publishes little-endian 32-bit numbers: the tick until which
// red is shielded, the same for blue, and then the id and the charge of each player.
#include "teams_mode.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace teams {
namespace {

using kerf::Game;
using kerf::PlayerId;
using kerf::raw;
using kerf::TeamId;

constexpr TeamId kRed{1};
constexpr TeamId kBlue{2};
constexpr std::uint8_t kRaiseShield = 1;

class Teams final : public kerf::Mode {
 public:
  explicit Teams(const kerf::RuleValues& rules)
      : full_charge_{static_cast<std::uint32_t>(rules.at("charge_cuts"))},
        shield_ticks_{kerf::ticks_in(rules.at("shield_seconds"))},
        goal_{rules.at("goal")} {}

  TeamId choose_team(const Game& game, PlayerId /*player*/, TeamId asked) override {
    if (asked == kRed || asked == kBlue) return asked;
    const auto size_of = [&](TeamId team) {
      return std::ranges::count(game.players(), team, &kerf::Score::team);
    };
    return size_of(kRed) <= size_of(kBlue) ? kRed : kBlue;
  }

  void on_join(Game& game, PlayerId player) override {
    charges_[player] = 0;
    game.publish(save());
  }

  void on_leave(Game& game, PlayerId player) override {
    charges_.erase(player);
    game.publish(save());
  }

  void on_spawn(Game& game, kerf::FragmentId id) override {
    const TeamId team = raw(id) % 2 == 1 ? kRed : kBlue;
    game.set_tag(id, raw(team));
    game.set_colour(id, kerf::Colour{team == kRed ? 0xe8505bU : 0x4f8ff7U});
  }

  bool may_cut(const Game& game, PlayerId player, const kerf::Fragment& fragment) override {
    const auto team = static_cast<TeamId>(fragment.info.tag);
    return team != game.team_of(player) && game.tick() >= shielded_until(team);
  }

  void on_cut(Game& game, const kerf::Cut& cut) override {
    game.award(cut.player, 1, cut.at, "");
    charges_[cut.player] = std::min(charges_[cut.player] + 1, full_charge_);
    game.publish(save());
    if (game.team_points(game.team_of(cut.player)) >= goal_) game.finish();
  }

  void on_message(Game& game, PlayerId player, kerf::ByteView message) override {
    if (message.size() != 1 || message[0] != kRaiseShield || charges_[player] < full_charge_) return;
    charges_[player] = 0;
    shielded_until(game.team_of(player)) = game.tick() + shield_ticks_;
    game.publish(save());
  }

  [[nodiscard]] kerf::Bytes save() const override {
    std::vector<std::uint32_t> numbers{shields_.begin(), shields_.end()};
    for (const auto& [player, charge] : charges_) numbers.insert(numbers.end(), {raw(player), charge});
    return kerf::pack_numbers(numbers);
  }

  void restore(kerf::ByteView saved) override {
    const std::vector<std::uint32_t> numbers = kerf::unpack_numbers(saved, shields_.size());
    shields_ = {numbers[0], numbers[1]};
    for (std::size_t i = shields_.size(); i + 1 < numbers.size(); i += 2) {
      charges_[PlayerId{numbers[i]}] = numbers[i + 1];
    }
  }

 private:
  kerf::Tick& shielded_until(TeamId team) { return shields_[team == kRed ? 0 : 1]; }

  std::uint32_t full_charge_;
  kerf::Tick shield_ticks_;
  double goal_;
  std::array<kerf::Tick, 2> shields_{};
  std::map<PlayerId, std::uint32_t> charges_;  // Ordered, so that `save` gives the same bytes everywhere.
};

}  // namespace

kerf::ModeType teams_mode() {
  return {.name = "teams",
          .version = 1,
          .ranking = kerf::Ranking::kTeams,
          .rules = {{"charge_cuts", 5, {1, 1000}, "The cuts that charge a player's shield"},
                    {"shield_seconds", 3, {0.1, 60}, "How long a shield lasts"},
                    {"goal", 200, {1, 1e6}, "The points with which a team wins at once"}},
          .make = [](const kerf::RuleValues& rules) { return std::make_unique<Teams>(rules); }};
}

}  // namespace teams
