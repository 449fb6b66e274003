#include "client_sim/load/report.hpp"

#include <algorithm>

namespace kerf::sim {

Verdict Report::verdict() const {
  Verdict whole = judge(figures, thresholds);
  if (!capacity) return whole;
  // A search is meant to overload the server, so only what overload cannot explain is a fault.
  Verdict verdict;
  if (capacity->limit == Capacity::Limit::kTool) {
    verdict = {.ruling = Ruling::kToolLimited, .tool_limit = capacity->cause};
  } else if (capacity->players_held == 0) {
    verdict = {Ruling::kFailed, {"no players were held"}};
  } else if (capacity->limit == Capacity::Limit::kNone && figures.disconnects > 0 && !whole.faults.empty()) {
    // No load was too much, and yet bots were dropped, as when the server froze just as the last step ended.
    verdict = {Ruling::kFailed, whole.faults};
  }
  if (figures.counts.desyncs + figures.counts.stray_results > 0) verdict = {Ruling::kFailed, whole.faults};
  return verdict;
}

Report merged(std::span<const Report> reports) {
  const Report* first = reports.data();
  for (const Report& report : reports) first = report.started_at < first->started_at ? &report : first;
  Report all{.name = first->name,
             .seed = first->seed,
             .machines = 0,
             .started_at = first->started_at,
             .stages = first->stages};
  std::vector<TimedSamples> timelines;
  for (const Report& report : reports) {
    if (report.capacity) throw BadSetup{"a search for capacity cannot be merged: its steps are its own"};
    const double start = report.started_at - all.started_at;
    all.machines += report.machines;
    all.seconds = std::max(all.seconds, start + report.seconds);
    all.cpu_seconds += report.cpu_seconds;
    all.figures += report.figures;
    timelines.push_back({start, report.samples});
    for (const Threshold& threshold : report.thresholds) {
      if (std::ranges::find(all.thresholds, threshold) == all.thresholds.end())
        all.thresholds.push_back(threshold);
    }
  }
  all.samples = overlay(timelines);
  return all;
}

}  // namespace kerf::sim
