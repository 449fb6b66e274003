// The calls with which a mode talks to its players and its backend, and keeps time.
#include <algorithm>
#include <stdexcept>

#include "server/aiming/paths.hpp"
#include "server/game/allowed.hpp"
#include "server/game/arena_check.hpp"
#include "server/game/simulation/shortened_text.hpp"
#include "server/game/simulation/simulation.hpp"

namespace kerf {
namespace {

constexpr Range kDelaySeconds{0, allowed::kRoundSeconds.high};
constexpr std::size_t kMaxLogLines = 64;  // That wait to be taken.
constexpr std::size_t kMaxLogLineBytes = 512;

std::string checked_json(const Value& value, std::string_view what) {
  try {
    return stored_json(value);
  } catch (const std::invalid_argument& error) {
    refuse_value(what, std::string{"cannot be kept: "} + error.what());
  }
}

}  // namespace

void Simulation::after(double seconds, std::string_view name) {
  check_number(seconds, kDelaySeconds, "a timer's delay");
  timers_.set(std::string{name}, tick() + std::max<Tick>(ticks_in(seconds), 1));
}

void Simulation::conclude(Conclusion conclusion) {
  check_name(conclusion.outcome, "an outcome");
  check_name(conclusion.next, "the next arena");
  StateHash hash;
  hash.add_text(checked_json(conclusion.outcome, "the outcome"));
  hash.add_text(checked_json(conclusion.data, "the result's data"));
  hash.add_text(checked_json(conclusion.next, "the next arena"));
  hash.add_text(checked_json(conclusion.hand_on, "what is handed on"));
  conclusion_hash_ = conclusion == Conclusion{} ? 0 : hash.value();
  conclusion_ = std::move(conclusion);
}

void Simulation::finish(const Conclusion& conclusion) {
  conclude(conclusion);
  finish();
}

const Profile& Simulation::profile(PlayerId player) const {
  static const Profile nobody;
  const auto found = profiles_.find(player);
  return found == profiles_.end() ? nobody : found->second;
}

void Simulation::allow_strokes(PlayerId player, bool allowed) {
  if (scoreboard_.find(player) != nullptr) board_.bar(player, !allowed);
}

void Simulation::name_team(TeamId team, std::string_view name, Colour colour) {
  board_.name_team({team, std::string{name}, colour});
}

void Simulation::show(Prompt prompt) {
  if (prompt.player == PlayerId::kNone || scoreboard_.find(prompt.player) != nullptr)
    board_.set(std::move(prompt));
}

void Simulation::text(std::string_view key, std::string_view text, PlayerId player) {
  show({PromptKind::kText, std::string{key}, player, std::string{text}});
}

void Simulation::label(std::string_view key, std::string_view text, Vec2 at, PlayerId player) {
  show({PromptKind::kText, std::string{key}, player, std::string{text}, nearest_on_grid(at)});
}

void Simulation::countdown(std::string_view key, double seconds, std::string_view text, PlayerId player) {
  check_number(seconds, kDelaySeconds, "a countdown");
  show({PromptKind::kCountdown, std::string{key}, player, std::string{text}, std::nullopt,
        static_cast<std::int32_t>(last_tick_ - tick() - ticks_in(seconds))});
}

void Simulation::button(std::string_view key, std::string_view label, PlayerId player) {
  show({PromptKind::kButton, std::string{key}, player, std::string{label}});
}

void Simulation::message(std::string_view key, const Value& value, PlayerId player) {
  show({PromptKind::kMessage, std::string{key}, player,
        value.is_null() ? "null" : checked_json(value, "a message")});
}

void Simulation::sound(std::string_view name, PlayerId player) {
  if (std::ranges::find(arena_->sounds, name, &Sound::name) == arena_->sounds.end())
    refuse_value("the sound \"" + shortened_text(name, allowed::kNameBytes) + '"',
                 "is not in the arena's [sounds]");
  board_.play({std::string{name}, player});
}

void Simulation::log(std::string_view line) const {
  if (log_.size() < kMaxLogLines) log_.push_back(shortened_text(line, kMaxLogLineBytes));
}

void Simulation::apply_presses(const Inputs& inputs) {
  for (const auto& [player, key] : inputs.presses) {
    const bool has_button = prompts().find(PromptKind::kButton, key, player) != nullptr ||
                            prompts().find(PromptKind::kButton, key, PlayerId::kNone) != nullptr;
    if (has_button && plays(player)) mode_->on_press(*this, player, key);
  }
}

}  // namespace kerf
