#pragma once

#include <span>
#include <string>
#include <vector>

#include "kerf/server/host/archive.hpp"
#include "kerf/server/host/front.hpp"
#include "kerf/server/host/stats.hpp"

namespace kerf {

/// A figure that is kept outside the host, such as by a socket.
struct Metric {
  enum class Kind : std::uint8_t { kCounter, kGauge };

  std::string name;
  std::string help;
  Kind kind{};
  double value = 0;
  std::string label;  // With its value, if it has one. Neighbours of one name make one family.
  std::string label_value;
};

[[nodiscard]] std::vector<Metric> metrics_of(const ArchiveStats& archive);
[[nodiscard]] std::vector<Metric> metrics_of(Front& front);

/// Prometheus's text format. `shards` are the workers' counts, and `front` the receiving thread's.
[[nodiscard]] std::string metrics_text(const Directory& directory, std::span<const HostStats* const> shards,
                                       const HostStats& front, std::vector<Metric> others);

}  // namespace kerf
