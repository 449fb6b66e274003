// A finished run, or several as one.
#pragma once

#include "client_sim/load/timeline.hpp"
#include "client_sim/load/verdict.hpp"

namespace kerf::sim {

struct StageStart {
  double second = 0;
  std::string name;
};

/// What a search for a server's capacity found.
struct Capacity {
  enum class Limit : std::uint8_t { kNone, kServer, kRefusal, kTool };

  struct Step {
    std::uint64_t bots = 0;
    std::uint64_t players = 0;  // Connected at its end.
    double stroke_p99_ms = NAN;
    double late_ticks_percent = NAN;
    double server_cores = NAN;
    std::string trouble;  // Empty if it held.
  };

  std::vector<Step> steps;
  std::uint64_t players_held = 0;
  Limit limit = Limit::kNone;  // kNone if the search ended before anything broke.
  std::string cause;
};

inline constexpr std::array<std::string_view, 4> kLimitNames{"none", "server", "refusal", "tool"};

struct Report {
  std::string name;
  std::uint64_t seed = 0;
  std::uint64_t machines = 1;
  double started_at = 0;   // In seconds since 1970.
  double seconds = 0;      // From the start until the bots were told to stop.
  double cpu_seconds = 0;  // The tool's own.
  Figures figures;
  std::vector<Threshold> thresholds;  // For the run as a whole; a search for capacity has none.
  std::vector<StageStart> stages;
  std::vector<Sample> samples;
  std::optional<Capacity> capacity;

  [[nodiscard]] Verdict verdict() const;
};

/// Runs that several machines made at the same time. There must be one. Throws BadSetup.
[[nodiscard]] Report merged(std::span<const Report> reports);

}  // namespace kerf::sim
