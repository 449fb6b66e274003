// All the JSON that the load tool reads and writes.
#pragma once

#include "client_sim/load/report.hpp"

namespace kerf::sim {

/// docs/load-testing.md lists the keys.
[[nodiscard]] std::string report_json(const Report& report);
/// Reads a file that report_json() wrote. Throws BadSetup, which names the file and the cause.
[[nodiscard]] Report read_report(const std::string& path);

// For the admin API.
[[nodiscard]] std::string endless_room_json(const std::string& arena, std::uint64_t seed);
[[nodiscard]] std::string token_request_json(const std::string& account, const JoinCall& call);
/// 0 if the answer to opening a room has none.
[[nodiscard]] std::size_t capacity_in(const std::string& room_json);

struct RosterEntry {
  std::string account;
  std::string name;  // Empty if the roster gives none.
};

/// The roster in the answer to GET /v1/admin/rooms/{room}, without those who are connected. Those who have
/// no seat yet come first. Empty if the room has no roster, or the server is too old to show it.
[[nodiscard]] std::optional<std::vector<RosterEntry>> absent_roster_in(const std::string& room_json);

/// The most players of each arena, by name, in the answer to GET /v1/arenas. Empty for any other text.
[[nodiscard]] std::map<std::string, std::size_t> arena_capacities_in(const std::string& arenas_json);

}  // namespace kerf::sim
