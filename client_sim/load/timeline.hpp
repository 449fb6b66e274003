// A run's figures over time.
#pragma once

#include <array>

#include "client_sim/load/figures.hpp"

namespace kerf::sim {

/// One interval of a run. What was not measured is NaN.
struct Sample {
  double second = 0;  // When the interval ends.
  double wanted = NAN;
  double connected = NAN;
  double strokes_per_second = NAN;
  double stroke_p50_ms = NAN;
  double stroke_p99_ms = NAN;
  double lateness_p99_ms = NAN;
  double down_mbps = NAN;  // This and the next are summed over all bots.
  double up_mbps = NAN;
  double tool_busy_percent = NAN;
  double tick_ms = NAN;
  double late_ticks_percent = NAN;
  double server_cores = NAN;
  double server_memory_mb = NAN;
};

struct Series {
  const char* key;
  double Sample::* value;
  bool adds_up;  // Over machines. If not, the worst stands for all, over time too.
};

inline constexpr std::array kSeries{
    Series{"second", &Sample::second, false},
    Series{"wanted", &Sample::wanted, true},
    Series{"connected", &Sample::connected, true},
    Series{"strokes_per_second", &Sample::strokes_per_second, true},
    Series{"stroke_p50_ms", &Sample::stroke_p50_ms, false},
    Series{"stroke_p99_ms", &Sample::stroke_p99_ms, false},
    Series{"lateness_p99_ms", &Sample::lateness_p99_ms, false},
    Series{"down_mbps", &Sample::down_mbps, true},
    Series{"up_mbps", &Sample::up_mbps, true},
    Series{"tool_busy_percent", &Sample::tool_busy_percent, false},
    Series{"tick_ms", &Sample::tick_ms, false},
    Series{"late_ticks_percent", &Sample::late_ticks_percent, false},
    Series{"server_cores", &Sample::server_cores, false},
    Series{"server_memory_mb", &Sample::server_memory_mb, false},
};

/// Takes a sample a second. Whenever it is full, it joins them in pairs and takes half as many.
class Timeline {
 public:
  static constexpr std::size_t kMostSamples = 1200;

  /// Call it often.
  void observe(const Figures& figures, std::size_t wanted, Duration elapsed);
  [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }

 private:
  std::vector<Sample> samples_;
  Duration period_ = std::chrono::seconds{1};
  Figures before_;
  Duration before_at_{};
};

struct TimedSamples {
  double start = 0;  // Seconds after the earliest began.
  std::span<const Sample> samples;
};

/// Combines the timelines of several machines.
[[nodiscard]] std::vector<Sample> overlay(std::span<const TimedSamples> parts);

}  // namespace kerf::sim
