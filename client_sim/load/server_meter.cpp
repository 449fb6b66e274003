#include "client_sim/load/server_meter.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <utility>

namespace kerf::sim {
namespace {

constexpr Duration kMostCatchUp = std::chrono::milliseconds{250};  // A server that is further behind skips.

double ticks_due(double rooms, Duration time) { return rooms * kTicksPerSecond * in_seconds(time); }

}  // namespace

std::optional<MetricsPage> read_metrics(const std::string& text) {
  std::map<std::string, double> values;
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);) {
    std::string name;
    if (double value = 0; std::istringstream{line} >> name >> value) values[name] = value;
  }
  if (!values.contains("kerf_ticks_total")) return std::nullopt;
  const bool counts_skipped_ticks = values.contains("kerf_skipped_ticks_total");
  return MetricsPage{.counters = {.ticks = values["kerf_ticks_total"],
                                  .late_ticks = values["kerf_late_ticks_total"],
                                  .skipped_ticks = values["kerf_skipped_ticks_total"],
                                  .tick_seconds = values["kerf_tick_seconds_sum"],
                                  .cpu_seconds = values["process_cpu_seconds_total"],
                                  .memory_bytes = values["process_resident_memory_bytes"]},
                     .rooms = values["kerf_rooms"],
                     .counts_skipped_ticks = counts_skipped_ticks};
}

void ServerMeter::add_page(const MetricsPage& page, Instant now) {
  const bool has_restarted = page.counters.cpu_seconds < latest_.counters.cpu_seconds ||
                             page.counters.ticks < latest_.counters.ticks;
  if (has_restarted) {
    // The old process can no longer say what it skipped, so the estimate stands.
    sums_.skipped_ticks += ticks_unreported_;
    latest_ = {};
    ticks_behind_ = 0;
  }
  if (!page.counts_skipped_ticks) estimate_skipped_ticks(page, now);
  for_each_server_sum([](const char*, double& sum, double after, double before) { sum += after - before; },
                      sums_, page.counters, latest_.counters);
  latest_ = page;
  latest_at_ = now;
  // An estimate from timeouts holds until the next page confirms it, so that the sum does not dip meanwhile.
  ticks_unreported_ = std::min(ticks_unreported_, std::floor(ticks_behind_));
}

// Ticks count as skipped only if two pages in a row lack them, since a page can be slow to arrive.
void ServerMeter::estimate_skipped_ticks(const MetricsPage& page, Instant now) {
  const double rooms = std::min(page.rooms, latest_.rooms);
  const double shortfall =
      ticks_due(rooms, now - latest_at_) - (page.counters.ticks - latest_.counters.ticks);
  const double behind_before = std::exchange(ticks_behind_, std::max(ticks_behind_ + shortfall, 0.0));
  const double confirmed = std::floor(std::min(behind_before, ticks_behind_));
  if (confirmed <= ticks_due(rooms, kMostCatchUp)) return;
  sums_.skipped_ticks += confirmed;
  ticks_behind_ -= confirmed;
}

void ServerMeter::add_timeout(Instant now) {
  ticks_unreported_ = std::floor(ticks_due(latest_.rooms, now - latest_at_));
}

ServerFigures ServerMeter::figures() const {
  ServerFigures figures = sums_;
  figures.skipped_ticks += ticks_unreported_;
  figures.memory_bytes = latest_.counters.memory_bytes;
  return figures;
}

}  // namespace kerf::sim
