#include "server/host/room/input_queue.hpp"

#include <algorithm>

namespace kerf::host {

// A second's worth may come at once, as it does after a lost packet.
InputQueue::InputQueue(const ArenaLimits& limits)
    : stroke_rate_{limits.strokes_per_second, std::max(limits.strokes_per_second, 1.0)} {}

std::optional<StrokeOutcome> InputQueue::submit(PlayerId player, Stroke stroke, Tick start, Instant now,
                                                Inputs& inputs) {
  // The match would refuse it too, but so many points should not reach a replay, or use up the player's rate.
  if (stroke.points.size() > kMaxStrokePoints) return StrokeOutcome::kTooManyPoints;

  Pace& pace = pace_of(player);
  const bool continues = stroke.swipe != 0 && stroke.swipe == pace.open_swipe;
  if (!(continues ? pace.stretches : pace.strokes).take(now)) return StrokeOutcome::kTooFrequent;
  ++last_ticket_;
  if (!continues) pace.swipe = stroke.swipe == 0 ? 0 : last_ticket_;
  pace.open_swipe = stroke.lifts ? 0 : stroke.swipe;

  owed_.push_back({last_ticket_, player, stroke.id});
  const Moment moment{std::max<std::int64_t>(stroke.moment.value - Moment::of(start).value, 0)};
  inputs.strokes.push_back(
      {player, last_ticket_, moment, pace.swipe, stroke.lifts, std::move(stroke.points)});
  return std::nullopt;
}

bool InputQueue::submit(PlayerId player, ModeInput input, Instant now, Inputs& inputs) {
  if (input.data.size() > kMaxModeInputBytes || !pace_of(player).mode_inputs.take(now)) return false;
  inputs.messages.push_back({player, std::move(input.data)});
  return true;
}

std::optional<StrokeResult> InputQueue::settle(const StrokeReport& report) {
  const auto found = std::ranges::find(owed_, report.ticket, &Owed::ticket);
  if (found == owed_.end()) return std::nullopt;
  const StrokeResult result{found->stroke, report.outcome, report.cuts, report.points};
  owed_.erase(found);
  return result;
}

void InputQueue::forget_connection(PlayerId player) {
  std::erase_if(owed_, [player](const Owed& owed) { return owed.player == player; });
  if (const auto pace = std::ranges::find(paces_, player, &Pace::player); pace != paces_.end())
    pace->open_swipe = 0;
}

void InputQueue::forget_player(PlayerId player) {
  forget_connection(player);
  std::erase_if(paces_, [player](const Pace& pace) { return pace.player == player; });
}

InputQueue::Pace& InputQueue::pace_of(PlayerId player) {
  const auto found = std::ranges::find(paces_, player, &Pace::player);
  return found != paces_.end() ? *found : paces_.emplace_back(Pace{player, TokenBucket{stroke_rate_}});
}

}  // namespace kerf::host
