#include "server/host/room/input_queue.hpp"

#include <algorithm>

#include "protocol/client/playback_clock.hpp"

namespace kerf::host {

Duration max_view_age(Duration least_round_trip, Duration round_trip) {
  // A client draws up to 200 ms behind its newest snapshot, as its own losses and slow frames demand. Its
  // stroke then waits for a drawn frame, and for its turn to be sent.
  constexpr Duration kClientDelay = PlaybackClock::kMaxDelay + 2 * kTickPeriod;
  // A client can lengthen its round trips by holding back its acks, but a short one counts for up to 40 s. So
  // what the smoothed time exceeds the least by counts as jitter, and only up to this much.
  constexpr Duration kMaxJitter = std::chrono::milliseconds{50};
  return least_round_trip + std::min(round_trip - least_round_trip, kMaxJitter) + kClientDelay;
}

// A second's worth may come at once, as it does after a lost packet.
InputQueue::InputQueue(const ArenaLimits& limits)
    : stroke_rate_{limits.strokes_per_second, std::max(limits.strokes_per_second, 1.0)} {}

std::optional<StrokeOutcome> InputQueue::submit(PlayerId player, Stroke stroke, const StrokeTiming& timing,
                                                Instant now) {
  // The match would refuse it too, but so many points should not reach a replay, or use up the player's rate.
  if (stroke.points.size() > kMaxStrokePoints) return StrokeOutcome::kTooManyPoints;

  Rates& rates = rates_of(player);
  const bool continues = stroke.swipe != 0 && stroke.swipe == rates.open_swipe;
  if (!(continues ? rates.stretches : rates.strokes).take(now)) return StrokeOutcome::kTooFrequent;
  ++last_ticket_;
  if (!continues) rates.swipe = stroke.swipe == 0 ? 0 : last_ticket_;
  rates.open_swipe = stroke.lifts ? 0 : stroke.swipe;

  pending_.push_back({last_ticket_, player, stroke.id});
  const std::int64_t oldest =
      Moment::of(timing.newest).value - timing.max_view_age * Moment::kPerTick / kTickPeriod;
  const std::int64_t start = Moment::of(timing.match_start).value;
  const Moment moment{std::max({stroke.moment.value, oldest, start}) - start};
  rates.last_release_at = std::max(rates.last_release_at, now + timing.hold);
  held_.push_back({rates.last_release_at,
                   {player, last_ticket_, moment, rates.swipe, stroke.lifts, std::move(stroke.points)}});
  return std::nullopt;
}

void InputQueue::release(Instant now, std::vector<StrokeInput>& strokes) {
  const auto is_due = [now](const Held& held) { return held.release_at <= now; };
  for (Held& held : held_) {
    if (is_due(held)) strokes.push_back(std::move(held.stroke));
  }
  std::erase_if(held_, is_due);
}

bool InputQueue::submit(PlayerId player, ModeInput input, Instant now, Inputs& inputs) {
  if (input.data.size() > kMaxModeInputBytes || !rates_of(player).mode_inputs.take(now)) return false;
  inputs.messages.push_back({player, std::move(input.data)});
  return true;
}

bool InputQueue::submit(PlayerId player, Press press, Instant now, Inputs& inputs) {
  if (press.key.size() > kMaxPromptKeyBytes || !rates_of(player).mode_inputs.take(now)) return false;
  inputs.presses.push_back({player, std::move(press.key)});
  return true;
}

std::optional<StrokeResult> InputQueue::settle(const StrokeReport& report) {
  const auto found = std::ranges::find(pending_, report.ticket, &Pending::ticket);
  if (found == pending_.end()) return std::nullopt;
  StrokeResult result{found->stroke, report.outcome, report.cuts, report.points, report.reason};
  pending_.erase(found);
  return result;
}

void InputQueue::forget_connection(PlayerId player) {
  std::erase_if(pending_, [player](const Pending& pending) { return pending.player == player; });
  if (const auto rates = std::ranges::find(rates_, player, &Rates::player); rates != rates_.end())
    rates->open_swipe = 0;
}

void InputQueue::forget_player(PlayerId player) {
  forget_connection(player);
  std::erase_if(rates_, [player](const Rates& rates) { return rates.player == player; });
}

InputQueue::Rates& InputQueue::rates_of(PlayerId player) {
  const auto found = std::ranges::find(rates_, player, &Rates::player);
  return found != rates_.end() ? *found : rates_.emplace_back(Rates{player, TokenBucket{stroke_rate_}});
}

}  // namespace kerf::host
