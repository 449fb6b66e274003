#include "server/game/simulation/prompt_board.hpp"

#include <algorithm>
#include <utility>

#include "server/game/arena_check.hpp"
#include "server/game/simulation/shortened_text.hpp"
#include "server/game/simulation/state_hash.hpp"

namespace kerf {
namespace {

auto is_same_prompt(const Prompt& prompt) {
  return [&prompt](const Prompt& other) {
    return other.player == prompt.player && other.kind == prompt.kind && other.key == prompt.key;
  };
}

}  // namespace

void PromptBoard::set(Prompt prompt) {
  check_count(prompt.key.size(), kMaxPromptKeyBytes, "the bytes of a prompt's key");
  if (prompt.kind == PromptKind::kMessage) {
    check_count(prompt.text.size(), kMaxPromptMessageBytes, "the bytes of a message");
  } else {
    prompt.text = shortened_text(prompt.text, kMaxPromptTextBytes);
  }
  const auto old = std::ranges::find_if(state_.prompts, is_same_prompt(prompt));
  if (old == state_.prompts.end()) {
    check_count(
        static_cast<std::size_t>(std::ranges::count(state_.prompts, prompt.player, &Prompt::player)) + 1,
        kMaxPrompts, "the prompts that stand");
    state_.prompts.push_back(prompt);
  } else if (std::exchange(*old, prompt) == prompt) {
    return;
  }
  hash_.reset();
  const auto told = std::ranges::find_if(changes_.set, is_same_prompt(prompt));
  (told != changes_.set.end() ? *told : changes_.set.emplace_back()) = std::move(prompt);
}

void PromptBoard::clear(PromptKind kind, std::string_view key, PlayerId player) {
  Prompt cleared{kind, std::string{key}, player};
  const auto old = std::ranges::find_if(state_.prompts, is_same_prompt(cleared));
  if (old == state_.prompts.end()) return;
  const bool clients_have_it = static_cast<std::size_t>(old - state_.prompts.begin()) < older_prompts_;
  state_.prompts.erase(old);
  hash_.reset();
  std::erase_if(changes_.set, is_same_prompt(cleared));
  if (!clients_have_it) return;
  --older_prompts_;
  changes_.cleared.push_back(std::move(cleared));
}

void PromptBoard::name_team(Team team) {
  if (team.team == TeamId::kNone) refuse_value("a team", "needs a number from 1 to 255");
  check_name(team.name, "a team's name");
  check_colour(team.colour, "a team");
  if (std::ranges::find(state_.teams, team) != state_.teams.end()) return;
  state_.apply({.teams = {team}});
  hash_.reset();
  std::erase_if(changes_.teams, [&](const Team& other) { return other.team == team.team; });
  changes_.teams.push_back(std::move(team));
}

void PromptBoard::play(SoundCue cue) {
  if (changes_.sounds.size() < kMaxSoundsPerTick) changes_.sounds.push_back(std::move(cue));
}

void PromptBoard::bar(PlayerId player, bool is_barred) {
  if (is_barred == this->is_barred(player)) return;
  if (is_barred) {
    state_.barred.insert(std::ranges::lower_bound(state_.barred, player), player);
  } else {
    std::erase(state_.barred, player);
  }
  hash_.reset();
  changes_.barred = state_.barred;
}

void PromptBoard::forget(PlayerId player) {
  bar(player, false);
  for (const Prompt& prompt : state_.seen_by(player)) {
    if (prompt.player == player) clear(prompt.kind, prompt.key, player);
  }
}

void PromptBoard::clear_changes() {
  if (changes_.empty()) return;
  changes_ = {};
  barred_before_ = state_.barred;
  older_prompts_ = state_.prompts.size();
}

bool PromptBoard::is_barred(PlayerId player) const {
  return std::ranges::binary_search(state_.barred, player);
}

bool PromptBoard::stays_barred(PlayerId player) const {
  return is_barred(player) && std::ranges::binary_search(barred_before_, player);
}

std::uint64_t PromptBoard::hash() const {
  if (state_.prompts.empty() && state_.teams.empty() && state_.barred.empty()) return 0;
  if (hash_) return *hash_;
  StateHash hash;
  hash.add(0);  // So that no first word cancels the hash's start, and gives the 0 that means nothing.
  for (const Prompt& prompt : state_.prompts) {
    hash.add(raw(prompt.kind), raw(prompt.player));
    hash.add(prompt.at ? 1 : 0, static_cast<std::uint32_t>(prompt.ticks_before_end));
    hash.add_point(prompt.at.value_or(Point{}));
    hash.add_text(prompt.key);
    hash.add_text(prompt.text);
  }
  for (const Team& team : state_.teams) {
    hash.add(raw(team.team), raw(team.colour));
    hash.add_text(team.name);
  }
  for (const PlayerId player : state_.barred) hash.add(raw(player));
  return hash_.emplace(hash.value());
}

}  // namespace kerf
