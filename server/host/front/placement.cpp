#include "server/host/front/placement.hpp"

#include <algorithm>

namespace kerf::host {

std::optional<Refusal> Placement::refuse_at_once(std::size_t rooms, std::span<const double> loads) const {
  if (rooms >= limits_.max_rooms) {
    return Refusal{503, "server_full",
                   "the server is full: it has its limit of " + std::to_string(limits_.max_rooms) + " rooms"};
  }
  if (std::ranges::min(loads) > limits_.max_load)
    return Refusal{503, "server_full", "the server is full: another room would slow the running ones"};
  return std::nullopt;
}

Refusable<std::size_t> Placement::choose(std::span<const double> loads,
                                         std::span<const RoomProgress> rooms) const {
  const std::vector<double> forecast = forecast_loads({loads.begin(), loads.end()}, rooms);
  const auto least = std::ranges::min_element(forecast);
  if (*least > limits_.max_load)
    return Refusal{503, "server_busy",
                   "the server may be full once its newest rooms are in play; try again shortly"};
  return static_cast<std::size_t>(least - forecast.begin());
}

}  // namespace kerf::host
