// Red against blue. Every shape belongs to one team, and only the other may cut it. Cuts charge a power-up,
// which a player spends to shield their team's shapes for a while. docs/modes.md walks through this file.
//
// A button raises the shield, and so does a message of one byte, 1. It publishes little-endian 32-bit
// numbers: the tick until which red is shielded, the same for blue, and then the id and the charge of each
// player.
#include "teams_mode.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>

namespace teams {
namespace {

using kerf::Game;
using kerf::PlayerId;
using kerf::raw;
using kerf::TeamId;

constexpr TeamId kRed{1};
constexpr TeamId kBlue{2};
constexpr std::uint8_t kRaiseShield = 1;

kerf::Colour colour_of(TeamId team) { return kerf::Colour{team == kRed ? 0xe8505bU : 0x4f8ff7U}; }
std::string name_of(TeamId team) { return team == kRed ? "Red" : "Blue"; }

class Teams final : public kerf::Mode {
 public:
  explicit Teams(const kerf::RuleValues& rules)
      : full_charge_{static_cast<std::uint32_t>(rules.at("charge_cuts"))},
        shield_seconds_{rules.at("shield_seconds")},
        goal_{rules.at("goal")},
        has_prompts_{rules.at("prompts") > 0} {}

  void on_start(Game& game) override {
    if (!has_prompts_) return;
    game.name_team(kRed, "Red", colour_of(kRed));
    game.name_team(kBlue, "Blue", colour_of(kBlue));
  }

  TeamId choose_team(const Game& game, PlayerId /*player*/, TeamId asked) override {
    if (asked == kRed || asked == kBlue) return asked;
    const auto size_of = [&](TeamId team) {
      return std::ranges::count(game.players(), team, &kerf::Score::team);
    };
    return size_of(kRed) <= size_of(kBlue) ? kRed : kBlue;
  }

  void on_join(Game& game, PlayerId player) override { set_charge(game, player, 0); }

  void on_leave(Game& game, PlayerId player) override {
    charges_.erase(player);
    game.publish(save());
  }

  void on_spawn(Game& game, kerf::FragmentId id) override {
    const TeamId team = raw(id) % 2 == 1 ? kRed : kBlue;
    game.set_tag(id, raw(team));
    game.set_colour(id, colour_of(team));
  }

  bool may_cut(const Game& game, PlayerId player, const kerf::Fragment& fragment) override {
    const auto team = static_cast<TeamId>(fragment.info.tag);
    return team != game.team_of(player) && game.tick() >= shielded_until(team);
  }

  std::string why_not_cut(const Game& game, PlayerId player, const kerf::Fragment& fragment) override {
    return static_cast<TeamId>(fragment.info.tag) == game.team_of(player) ? "That one is yours" : "Shielded";
  }

  void on_cut(Game& game, const kerf::Cut& cut) override {
    game.award(cut.player, 1, cut.at, "");
    set_charge(game, cut.player, std::min(charges_[cut.player] + 1, full_charge_));
    if (game.team_points(game.team_of(cut.player)) >= goal_) game.finish();
  }

  void on_message(Game& game, PlayerId player, kerf::ByteView message) override {
    if (message.size() == 1 && message[0] == kRaiseShield) raise_shield(game, player);
  }

  void on_press(Game& game, PlayerId player, std::string_view /*key*/) override {
    raise_shield(game, player);
  }

  void on_timer(Game& game, std::string_view team) override {
    game.clear(kerf::PromptKind::kCountdown, team);
  }

  void on_finish(Game& game) override {
    for (const kerf::Score& score : game.players())
      game.clear(kerf::PromptKind::kText, "charge", score.player);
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
  void set_charge(Game& game, PlayerId player, std::uint32_t charge) {
    charges_[player] = charge;
    game.publish(save());
    if (!has_prompts_) return;
    const std::string share = std::to_string(charge) + '/' + std::to_string(full_charge_);
    game.text("charge", "You are " + name_of(game.team_of(player)) + ". Charge " + share, player);
    if (charge == full_charge_) {
      game.button("shield", "Shield", player);
    } else {
      game.clear(kerf::PromptKind::kButton, "shield", player);
    }
  }

  void raise_shield(Game& game, PlayerId player) {
    if (charges_[player] < full_charge_) return;
    const TeamId team = game.team_of(player);
    shielded_until(team) = game.tick() + kerf::ticks_in(shield_seconds_);
    set_charge(game, player, 0);
    if (!has_prompts_) return;
    game.countdown(name_of(team), shield_seconds_, name_of(team) + " is shielded");
    game.after(shield_seconds_, name_of(team));
  }

  kerf::Tick& shielded_until(TeamId team) { return shields_[team == kRed ? 0 : 1]; }

  std::uint32_t full_charge_;
  double shield_seconds_;
  double goal_;
  bool has_prompts_;  // A rule that is off by default, so that replays from before it still prove.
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
                    {"goal", 200, {1, 1e6}, "The points with which a team wins at once"},
                    {"prompts", 0, {0, 1}, "With 1, players get team names, their charge and a button"}},
          .make = [](const kerf::RuleValues& rules) { return std::make_unique<Teams>(rules); }};
}

}  // namespace teams
