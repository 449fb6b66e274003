#include "server/host/front/admission_control.hpp"

#include <algorithm>

namespace kerf::host {

std::optional<Refusal> AdmissionControl::refuse_at_once(std::size_t rooms,
                                                        std::span<const WorkerState> workers,
                                                        double shared_load) const {
  if (rooms >= limits_.max_rooms) {
    return Refusal{503, "server_full",
                   "the server is full: it has its limit of " + std::to_string(limits_.max_rooms) + " rooms"};
  }
  if (std::ranges::all_of(workers, &WorkerState::stalled))
    return Refusal{503, "server_busy", "the server's workers have stopped ticking; try again shortly"};
  if (std::ranges::all_of(workers, [this](const WorkerState& worker) {
        return worker.stalled() || worker.load > limits_.max_load;
      }))
    return Refusal{503, "server_full", "the server is full: another room would slow the running ones"};
  if (shared_load > limits_.max_load)
    return Refusal{503, "server_busy", "the server is busy with requests or its disk; try again shortly"};
  return std::nullopt;
}

Refusable<std::size_t> AdmissionControl::choose(std::span<const WorkerState> workers,
                                                std::span<const RoomProgress> rooms) const {
  std::vector<double> loads;
  loads.reserve(workers.size());
  for (const WorkerState& worker : workers) loads.push_back(worker.load);
  loads = forecast_loads(std::move(loads), rooms);
  const auto rank = [&](std::size_t i) { return std::pair{workers[i].suspect(), loads[i]}; };
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < workers.size(); ++i) {
    if (!workers[i].stalled() && loads[i] <= limits_.max_load && (!best || rank(i) < rank(*best))) best = i;
  }
  if (best) return *best;
  return Refusal{503, "server_busy",
                 "the server may be full once its newest rooms are in play; try again shortly"};
}

}  // namespace kerf::host
