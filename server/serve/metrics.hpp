#pragma once

#include <span>
#include <string>
#include <vector>

#include "server/host/front/front.hpp"
#include "server/host/stats.hpp"
#include "server/storage/storage_queue.hpp"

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

[[nodiscard]] std::vector<Metric> metrics_of(const StorageStats& storage);
[[nodiscard]] std::vector<Metric> metrics_of(host::Front& front);

/// Prometheus's text format. `shards` are the workers' counts, and `front` the receiving thread's.
[[nodiscard]] std::string metrics_text(const host::Directory& directory,
                                       std::span<const host::HostStats* const> shards,
                                       const host::HostStats& front, std::vector<Metric> others);

}  // namespace kerf
