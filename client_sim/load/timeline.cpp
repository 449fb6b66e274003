#include "client_sim/load/timeline.hpp"

#include <algorithm>

#include "client_sim/load/verdict.hpp"

namespace kerf::sim {
namespace {

/// The sums are multiplied by `weight`.
Sample combined(Sample a, const Sample& b, double weight) {
  for (const Series& series : kSeries) {
    double& value = a.*series.value;
    const double other = b.*series.value;
    const bool is_summed = series.adds_up && !std::isnan(value + other);
    value = is_summed ? (value + other) * weight : std::fmax(value, other);
  }
  return a;
}

}  // namespace

void Timeline::observe(const Figures& figures, std::size_t wanted, Duration elapsed) {
  if (elapsed / period_ == before_at_ / period_) return;
  const Figures added = figures.since(std::exchange(before_, figures));
  const double seconds = in_seconds(elapsed - std::exchange(before_at_, elapsed));
  const auto of = [&added](std::string_view measure) { return measure_named(measure).of(added); };
  // What is counted over time goes by the time counted, since the threads' figures are of varying age.
  const double thousands = static_cast<double>(added.connected_now) / 1000;
  const Histogram& lateness = added.tally.lateness;
  samples_.push_back({
      .second = in_seconds(elapsed),
      .wanted = static_cast<double>(wanted),
      .connected = static_cast<double>(added.connected_now),
      .strokes_per_second = static_cast<double>(added.tally.strokes_answered) / seconds,
      .stroke_p50_ms = of("stroke_p50_ms"),
      .stroke_p99_ms = of("stroke_p99_ms"),
      .lateness_p99_ms = lateness.count() > 0 ? 1000 * in_seconds(lateness.quantile(0.99)) : NAN,
      .down_mbps = added.down_kbps() * thousands,
      .up_mbps = added.up_kbps() * thousands,
      .tool_busy_percent = added.tool_seconds > 0 ? 100 * added.tool_busy_seconds / added.tool_seconds : NAN,
      .tick_ms = of("tick_ms"),
      .late_ticks_percent = of("late_ticks_percent"),
      .server_cores = of("server_cores"),
      .server_memory_mb = added.server.seconds > 0 ? added.server.memory_bytes / 1e6 : NAN,
  });
  if (samples_.size() < kMostSamples) return;
  for (std::size_t i = 0; i < kMostSamples / 2; ++i)
    samples_[i] = combined(samples_[2 * i], samples_[2 * i + 1], 0.5);
  samples_.resize(kMostSamples / 2);
  period_ *= 2;
}

std::vector<Sample> overlay(std::span<const TimedSamples> parts) {
  double end = 0;
  for (const TimedSamples& part : parts) {
    if (!part.samples.empty()) end = std::max(end, part.start + part.samples.back().second);
  }
  const double period = std::max(std::ceil(end / Timeline::kMostSamples), 1.0);
  std::vector<Sample> all(static_cast<std::size_t>(std::lround(end / period)));
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double middle = (static_cast<double>(i) + 0.5) * period;
    for (const TimedSamples& part : parts) {
      const auto covering = std::ranges::lower_bound(part.samples, middle - part.start, {}, &Sample::second);
      if (middle >= part.start && covering != part.samples.end()) all[i] = combined(all[i], *covering, 1);
    }
    all[i].second = middle + period / 2;
  }
  return all;
}

}  // namespace kerf::sim
