// Raises the load until something breaks. It has no clock and no bots: it is handed the time and the figures.
#pragma once

#include "client_sim/load/report.hpp"

namespace kerf::sim {

struct SearchSettings {
  std::size_t start = 64;
  std::size_t step = 0;  // 0 for half as many again, and then a closer look below the load that broke.
  std::size_t most = 20'000;
  Duration settle = std::chrono::seconds{8};  // Bots come in its first half. Rooms then count down and fill.
  Duration hold = std::chrono::seconds{10};   // Each step is judged on this alone.
};

/// The plan's own, and where it has none: a stroke p99 of 50 ms on top of its links' longest round trip, and
/// with metrics, 1% of ticks late.
[[nodiscard]] std::vector<Threshold> capacity_thresholds(const Plan& plan);

class CapacitySearch {
 public:
  CapacitySearch(SearchSettings search_settings, std::vector<Threshold> thresholds);

  /// Call it often. Empty once the search is over.
  [[nodiscard]] std::optional<TargetLoad> update_load(const Figures& figures, Duration elapsed);
  [[nodiscard]] const Capacity& found() const { return found_; }

 private:
  Capacity::Limit judge_step(const Figures& figures);
  /// The next load; 0 for none.
  std::size_t next_after(Capacity::Limit limit);

  SearchSettings settings_;
  std::vector<Threshold> thresholds_;
  Capacity found_;
  std::size_t held_ = 0;
  std::size_t broke_ = 0;  // The least load that did; 0 while none has.
  std::size_t from_ = 0;
  std::size_t bots_;
  Duration began_{};
  Figures at_start_;                // The figures when this step began.
  std::optional<Figures> settled_;  // When its hold began.
};

}  // namespace kerf::sim
