// Reads servers' Prometheus metrics while the bots play.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "client_sim/load/figures.hpp"

namespace kerf::sim {

/// The counters in a page of metrics, with `seconds` 0. Empty for a page that is not a kerf server's.
[[nodiscard]] std::optional<ServerFigures> read_metrics(const std::string& page);

class MetricsScraper {
 public:
  /// Each URL is that of a page of metrics, or of an admin port. Throws BadSetup if one cannot be read now.
  /// Later, a server that does not answer leaves a gap, and one that restarts is counted on.
  explicit MetricsScraper(const std::vector<std::string>& urls);

  /// Of all the servers together. At most half a second old, while they answer.
  [[nodiscard]] ServerFigures figures() const;

 private:
  struct Source {
    std::string url;
    ServerFigures latest;
  };

  void watch(const std::stop_token& stop);

  std::vector<Source> sources_;
  mutable std::mutex mutex_;
  ServerFigures figures_;
  std::jthread thread_;
};

}  // namespace kerf::sim
