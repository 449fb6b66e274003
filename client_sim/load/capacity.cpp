#include "client_sim/load/capacity.hpp"

#include <algorithm>

namespace kerf::sim {
namespace {

using Limit = Capacity::Limit;

constexpr std::size_t kUsualRoomSize = 8;

std::size_t in_whole_rooms(std::size_t bots) { return bots / kUsualRoomSize * kUsualRoomSize; }

}  // namespace

std::vector<Threshold> capacity_thresholds(const Plan& plan) {
  std::vector<Threshold> thresholds = plan.thresholds;
  const auto add_default = [&](const char* measure, double limit) {
    if (std::ranges::count(thresholds, measure, &Threshold::measure) == 0)
      thresholds.push_back({measure, limit});
  };
  Duration round_trip{};
  for (const Group& group : plan.groups)
    round_trip =
        std::max(round_trip, group.up.latency + group.up.jitter + group.down.latency + group.down.jitter);
  add_default("stroke_p99_ms", 50 + 1000 * in_seconds(round_trip));
  if (!plan.metrics.empty()) add_default("late_ticks_percent", 1);
  return thresholds;
}

CapacitySearch::CapacitySearch(SearchSettings search_settings, std::vector<Threshold> thresholds)
    : settings_{search_settings},
      thresholds_{std::move(thresholds)},
      bots_{std::min(search_settings.start, search_settings.most)} {}

std::optional<TargetLoad> CapacitySearch::update_load(const Figures& figures, Duration elapsed) {
  if (bots_ > 0 && settled_ && elapsed >= began_ + settings_.settle + settings_.hold) {
    const Limit limit = judge_step(figures);
    from_ = std::exchange(bots_, next_after(limit));
    began_ = elapsed;
    at_start_ = figures;
    settled_.reset();
  }
  if (bots_ == 0) return std::nullopt;
  if (!settled_ && elapsed >= began_ + settings_.settle) settled_ = figures;
  // Too many bots go at once, so that the server has all the time to recover.
  const double come = settled_ || bots_ < from_
                          ? 1
                          : std::min(2 * in_seconds(elapsed - began_) / in_seconds(settings_.settle), 1.0);
  const double bots = std::lerp(static_cast<double>(from_), static_cast<double>(bots_), come);
  return TargetLoad{.bots = static_cast<std::size_t>(std::ceil(bots)), .stage = std::to_string(bots_)};
}

Limit CapacitySearch::judge_step(const Figures& figures) {
  Figures hold = figures.since(*settled_);
  hold.clients_failed = figures.clients_failed - at_start_.clients_failed;
  // A server that is frozen as the step ends has answered none of its slowest strokes.
  hold.tally.stroke_time += figures.overdue_now;
  const Verdict verdict = judge(hold, thresholds_);
  const auto of = [&hold](std::string_view measure) { return measure_named(measure).of(hold); };
  Capacity::Step& step = found_.steps.emplace_back(
      Capacity::Step{bots_, std::min<std::uint64_t>(hold.players_now, bots_), of("stroke_p99_ms"),
                     of("late_ticks_percent"), of("server_cores")});

  const bool is_short = hold.connected_now < bots_;
  if (is_short && !hold.refusal.empty()) {
    step.trouble = hold.refusal;
    // The players that the server admitted count as held, if the thresholds held for them.
    hold.clients_failed = 0;
    if (judge(hold, thresholds_).ruling == Ruling::kPassed)
      found_.players_held = std::max(found_.players_held, step.players);
    return Limit::kRefusal;
  }
  if (verdict.ruling == Ruling::kToolLimited) {
    step.trouble = verdict.tool_limit;
    return Limit::kTool;
  }
  if (verdict.ruling == Ruling::kFailed) {
    step.trouble = verdict.complaints().front();
  } else if (2 * hold.silent_now > bots_) {
    // Between rounds, no stroke is waiting to show it.
    step.trouble = "the server had gone silent";
  } else if (is_short) {
    step.trouble = "only " + std::to_string(hold.connected_now) + " bots were connected";
  } else {
    found_.players_held = std::max(found_.players_held, step.players);
  }
  return step.trouble.empty() ? Limit::kNone : Limit::kServer;
}

std::size_t CapacitySearch::next_after(Limit limit) {
  if (limit == Limit::kNone) {
    held_ = bots_;
  } else if (limit != Limit::kRefusal && from_ != bots_) {
    return bots_;  // Once more, since any machine stalls now and then.
  } else {
    broke_ = bots_;
    found_.limit = limit;
    found_.cause = found_.steps.back().trouble;
  }
  if (broke_ == 0) {
    const std::size_t step =
        settings_.step > 0 ? settings_.step : std::max(in_whole_rooms(bots_ / 2), kUsualRoomSize);
    return bots_ < settings_.most ? std::min(bots_ + step, settings_.most) : 0;
  }
  const std::size_t between = in_whole_rooms((held_ + broke_) / 2);
  const bool is_close = 10 * (broke_ - held_) <= broke_ || between <= held_;
  return is_close || settings_.step > 0 || found_.limit == Limit::kRefusal ? 0 : between;
}

}  // namespace kerf::sim
