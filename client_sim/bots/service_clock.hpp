// Measures the time for which a bot that has reached its room gets no service from the server.
#pragma once

#include <algorithm>
#include <utility>

#include "client_sim/bots/tally.hpp"

namespace kerf::sim {

class ServiceClock {
 public:
  /// A server sends ten packets a second or more, so even a lossy link is seldom silent for this long.
  static constexpr Duration kShortestOutage = std::chrono::seconds{1};

  /// `tally` must outlive it.
  ServiceClock(Tally& tally, Instant entered_room) : tally_{tally}, counted_to_{entered_room} {}

  /// Counts the time up to a packet's arrival, or up to the bot's end. All of it is an outage if the
  /// connection was lost meanwhile, or if it lasted kShortestOutage.
  void count_up_to(Instant time, bool connection_was_lost) {
    if (time <= counted_to_) return;
    const Duration gap = time - std::exchange(counted_to_, time);
    tally_.time_in_room += gap;
    if (!connection_was_lost && gap < kShortestOutage) return;
    tally_.time_without_service += gap;
    tally_.outages.add(gap);
  }

  /// Leaves out time in which the bot itself was not running, and so could not have heard the server.
  void skip(Duration stall, Instant now) { counted_to_ = std::min(counted_to_ + stall, now); }

 private:
  Tally& tally_;
  Instant counted_to_;
};

}  // namespace kerf::sim
