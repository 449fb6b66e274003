#include "client_sim/load/compare.hpp"

#include <algorithm>

#include "client_sim/load/display.hpp"

namespace kerf::sim {
namespace {

// Searches for capacity end at different loads, so their other figures say nothing of each other.
std::vector<Tolerance> default_tolerances(bool of_capacity) {
  if (of_capacity) return {{std::string{kPlayersHeld}, 0.1}};
  return {{"stroke_p50_ms", 0.2, 2},
          {"stroke_p99_ms", 0.25, 5},
          {"no_service_percent", 0, 1},
          {"down_kbps", 0.1},
          {"up_kbps", 0.1},
          {"disconnects"},
          {"clients_failed"},
          {"late_ticks_percent", 0, 1},
          {"server_cores", 0.2, 0.02},
          {"server_memory_mb", 0.2, 5}};
}

double value_in(const Report& report, const std::string& measure) {
  if (measure != kPlayersHeld) return measure_named(measure).of(report.figures);
  return report.capacity ? static_cast<double>(report.capacity->players_held) : NAN;
}

std::string change_between(double before, double after) {
  if (before == 0 || std::isnan(after)) return "";
  return (after >= before ? "+" : "") + figure(std::round(1000 * (after / before - 1)) / 10) + "%";
}

}  // namespace

Comparison compare(const Report& baseline, const Report& run, std::span<const Tolerance> given) {
  if (baseline.capacity.has_value() != run.capacity.has_value()) {
    throw BadSetup{"one report is of a search for capacity, and the other is not"};
  }
  std::vector<Tolerance> tolerances = default_tolerances(run.capacity.has_value());
  std::erase_if(tolerances, [&](const Tolerance& t) { return std::isnan(value_in(baseline, t.measure)); });
  for (const Tolerance& tolerance : given) {
    if (std::isnan(value_in(baseline, tolerance.measure)))
      throw BadSetup{"the baseline has no " + tolerance.measure};
    std::erase_if(tolerances, [&](const Tolerance& t) { return t.measure == tolerance.measure; });
    tolerances.push_back(tolerance);
  }

  Rows rows{{"measure", "baseline", "this run", "change", "allowed", ""}};
  bool is_worse = false;
  for (const auto& [measure, share, amount] : tolerances) {
    const bool is_least = measure == kPlayersHeld || measure_named(measure).more_is_better;
    const double before = value_in(baseline, measure);
    const Check check{{measure, before + (before * share + amount) * (is_least ? -1 : 1), is_least},
                      value_in(run, measure)};
    is_worse = is_worse || !check.held();
    rows.push_back({measure, figure(before), figure(check.value), change_between(before, check.value),
                    figure(check.threshold.limit),
                    check.held()              ? "ok"
                    : std::isnan(check.value) ? "MISSING"
                                              : "WORSE"});
  }

  std::string table = aligned(rows) + '\n';
  if (!run.capacity && baseline.figures.clients != run.figures.clients) {
    table += "note: the loads differ, with " + std::to_string(baseline.figures.clients) + " clients and " +
             std::to_string(run.figures.clients) + '\n';
  }
  const Verdict verdict = run.verdict();
  if (verdict.ruling == Ruling::kFailed) {
    return {Ruling::kFailed,
            table + "FAILED: the run itself did: " + printable(verdict.complaints().front()) + '\n'};
  }
  for (const auto& [which, limit] :
       {std::pair{"this run", verdict.tool_limit}, {"the baseline", baseline.verdict().tool_limit}}) {
    if (!limit.empty())
      return {Ruling::kToolLimited,
              table + "NO VERDICT: the tool was the limit in " + which + ": " + printable(limit) + '\n'};
  }
  return {is_worse ? Ruling::kFailed : Ruling::kPassed,
          table + (is_worse ? "FAILED: worse than the baseline\n" : "passed\n")};
}

}  // namespace kerf::sim
