// Finds the visible parts of a picture that tracing has dropped or scattered, and what would keep them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/arenas/picture.hpp"

namespace kerf {

struct TraceAdvice {
  std::string key;  // The one that cures it.
  std::string cause;
};

/// The islands that are large enough to be fragments. Empty if the mask is too intricate.
[[nodiscard]] std::optional<std::vector<Shape>> trace_fragments(const Mask& mask, double pixel,
                                                                double tolerance, bool join_corners);

/// An `alpha` that would keep a translucent part which is not solid now. Empty if there is none.
[[nodiscard]] std::optional<int> alpha_that_keeps(const Silhouette& silhouette);

/// `islands` are what trace_fragments gave with the other arguments.
[[nodiscard]] std::vector<TraceAdvice> review_trace(const Silhouette& silhouette,
                                                    const std::vector<Shape>& islands, double pixel,
                                                    double tolerance, bool join_corners);

}  // namespace kerf
