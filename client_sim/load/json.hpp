// All the JSON that the load tool reads and writes.
#pragma once

#include "client_sim/load/report.hpp"

namespace kerf::sim {

/// docs/load-testing.md lists the keys.
[[nodiscard]] std::string report_json(const Report& report);
/// From a file that holds such a text. Throws BadSetup, which names the file and the cause.
[[nodiscard]] Report read_report(const std::string& path);

// For the admin API.
[[nodiscard]] std::string endless_room_json(const std::string& arena, std::uint64_t seed);
[[nodiscard]] std::string token_request_json(const std::string& account, const JoinCall& call);
/// 0 if the answer to opening a room has none.
[[nodiscard]] std::size_t capacity_in(const std::string& room_json);

}  // namespace kerf::sim
