// Admission control: whether a new room may open, and on which worker.
#pragma once

#include <optional>
#include <span>

#include "server/base/refusal.hpp"
#include "server/host/front/load_forecast.hpp"

namespace kerf::host {

struct RoomLimits {
  std::size_t max_rooms = 2000;
  /// No room is opened on a worker that is busier than this, or will be once its new rooms have filled.
  double max_load = 0.8;
};

/// A `loads` has each worker's measured share of a core.
class Placement {
 public:
  explicit Placement(RoomLimits limits) : limits_{limits} {}

  /// The refusals that need no look at each room, so that a full server answers cheaply. Ask this first.
  [[nodiscard]] std::optional<Refusal> refuse_at_once(std::size_t rooms, std::span<const double> loads) const;
  /// The worker that will be least busy once its rooms have filled.
  [[nodiscard]] Refusable<std::size_t> choose(std::span<const double> loads,
                                              std::span<const RoomProgress> rooms) const;

 private:
  RoomLimits limits_;
};

}  // namespace kerf::host
