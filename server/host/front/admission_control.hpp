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

struct WorkerState {
  /// It gets no new room or player while another worker can take them.
  static constexpr std::chrono::seconds kSuspectAfter{1};
  /// It gets none at all, and the server is unhealthy.
  static constexpr std::chrono::seconds kStalledAfter{3};

  double load = 0;  // Its measured share of a core. A stalled worker leaves this as it was.
  Duration stalled_for{};

  [[nodiscard]] bool suspect() const { return stalled_for >= kSuspectAfter; }
  [[nodiscard]] bool stalled() const { return stalled_for >= kStalledAfter; }
};

class AdmissionControl {
 public:
  explicit AdmissionControl(RoomLimits limits) : limits_{limits} {}

  /// The refusals that need no look at each room, so that a full server answers cheaply. Ask this first.
  /// `shared_load` is that of the busiest thread that all rooms share.
  [[nodiscard]] std::optional<Refusal> refuse_at_once(std::size_t rooms, std::span<const WorkerState> workers,
                                                      double shared_load) const;
  /// The worker that will be least busy once its rooms have filled.
  [[nodiscard]] Refusable<std::size_t> choose(std::span<const WorkerState> workers,
                                              std::span<const RoomProgress> rooms) const;

 private:
  RoomLimits limits_;
};

}  // namespace kerf::host
