#include "protocol/prompts.hpp"

#include <algorithm>
#include <iterator>

namespace kerf {

Prompts Prompts::addressed_to(PlayerId player) const {
  const auto is_theirs = [player](const auto& item) { return item.player == player; };
  Prompts part{.tick = tick};
  std::ranges::copy_if(cleared, std::back_inserter(part.cleared), is_theirs);
  std::ranges::copy_if(set, std::back_inserter(part.set), is_theirs);
  std::ranges::copy_if(sounds, std::back_inserter(part.sounds), is_theirs);
  if (player == PlayerId::kNone) {
    part.teams = teams;
    part.barred = barred;
  }
  return part;
}

void PromptState::apply(const Prompts& changes) {
  for (const Prompt& prompt : changes.cleared) {
    if (const Prompt* old = find(prompt.kind, prompt.key, prompt.player))
      prompts.erase(prompts.begin() + (old - prompts.data()));
  }
  for (const Prompt& prompt : changes.set) {
    const Prompt* old = find(prompt.kind, prompt.key, prompt.player);
    (old != nullptr ? prompts[old - prompts.data()] : prompts.emplace_back()) = prompt;
  }
  for (const Team& team : changes.teams) {
    auto position = std::ranges::lower_bound(teams, team.team, {}, &Team::team);
    if (position == teams.end() || position->team != team.team) position = teams.emplace(position);
    *position = team;
  }
  if (changes.barred) barred = *changes.barred;
}

const Prompt* PromptState::find(PromptKind kind, std::string_view key, PlayerId player) const {
  const auto found = std::ranges::find_if(prompts, [&](const Prompt& prompt) {
    return prompt.player == player && prompt.kind == kind && prompt.key == key;
  });
  return found == prompts.end() ? nullptr : &*found;
}

std::vector<Prompt> PromptState::seen_by(PlayerId player) const {
  std::vector<Prompt> seen;
  std::ranges::copy_if(prompts, std::back_inserter(seen), [&](const Prompt& prompt) {
    return prompt.player == player ||
           (prompt.player == PlayerId::kNone && find(prompt.kind, prompt.key, player) == nullptr);
  });
  return seen;
}

}  // namespace kerf
