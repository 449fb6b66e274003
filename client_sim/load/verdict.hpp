// Whether a run passes, and if not, whose fault that is.
#pragma once

#include "client_sim/load/figures.hpp"

namespace kerf::sim {

/// A figure that thresholds and comparisons can name.
struct Measure {
  std::string_view name;
  /// NaN if the run has nothing to tell of it.
  double (*of)(const Figures&);
  bool needs_metrics = false;
  bool more_is_better = false;
  double quantile = 0;  // Set for a measure that is a quantile of stroke time.
};

[[nodiscard]] std::span<const Measure> measures();
/// Throws BadSetup, with the names that there are.
[[nodiscard]] const Measure& measure_named(std::string_view name);

struct Check {
  Threshold threshold;
  double value = 0;  // NaN breaks any threshold.

  [[nodiscard]] bool held() const {
    return threshold.is_least ? value >= threshold.limit : value <= threshold.limit;
  }
  /// Such as "stroke_p99_ms is 61.2, and may be at most 50".
  [[nodiscard]] std::string words() const;
};

enum class Ruling : std::uint8_t { kPassed, kFailed, kToolLimited };

struct Verdict {
  Ruling ruling = Ruling::kPassed;
  std::vector<std::string> faults;  // What fails any run, in a few words each.
  std::vector<Check> checks;
  std::string tool_limit;  // How the tool knows that it fell behind; empty if it did not.

  /// The faults, and the thresholds that broke.
  [[nodiscard]] std::vector<std::string> complaints() const;
};

/// A threshold on `disconnects` or `clients_failed` replaces the rule that there may be none.
[[nodiscard]] Verdict judge(const Figures& figures, std::span<const Threshold> thresholds);

/// To three or four digits, or whole if it is larger; "unknown" for NaN.
[[nodiscard]] std::string figure(double value);

}  // namespace kerf::sim
