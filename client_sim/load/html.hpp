#pragma once

#include "client_sim/load/report.hpp"

namespace kerf::sim {

/// One page with the summary and plots over time. It has no script, and loads nothing.
[[nodiscard]] std::string report_html(const Report& report);

}  // namespace kerf::sim
