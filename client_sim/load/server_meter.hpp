// Adds up one server's metrics over a run. It has no clock and no socket: it is handed each scrape.
#pragma once

#include <optional>
#include <string>

#include "client_sim/load/figures.hpp"

namespace kerf::sim {

/// What the load tool takes from one page of Prometheus metrics.
struct MetricsPage {
  ServerFigures counters;  // Its `seconds` is 0.
  double rooms = 0;
  bool counts_skipped_ticks = false;  // The first release does not.
};

/// Empty for a page that is not a kerf server's.
[[nodiscard]] std::optional<MetricsPage> read_metrics(const std::string& text);

/// A server that stands still runs no late ticks: it skips them. If it does not say how many, because it
/// lacks the counter or does not answer, they are estimated from its rooms, which each tick 60 times a
/// second.
class ServerMeter {
 public:
  ServerMeter(const MetricsPage& first, Instant now) : latest_{first}, latest_at_{now} {}

  void add_page(const MetricsPage& page, Instant now);
  /// A scrape has timed out. Until one succeeds, every tick since the latest page counts as skipped.
  void add_timeout(Instant now);

  /// The counters' growth since the first page, and the latest memory. Its `seconds` is 0.
  [[nodiscard]] ServerFigures figures() const;

 private:
  void estimate_skipped_ticks(const MetricsPage& page, Instant now);

  MetricsPage latest_;
  Instant latest_at_;
  ServerFigures sums_;
  double ticks_behind_ = 0;      // Due by the latest page and not run, but not yet counted as skipped.
  double ticks_unreported_ = 0;  // Due since the latest page, while the server does not answer.
};

}  // namespace kerf::sim
