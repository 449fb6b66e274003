// Writes TOML, and reads the single values that people type into a property.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/units.hpp"
#include "server/arenas/arena_keys.hpp"
#include "server/tiled/document.hpp"

namespace kerf::tiled {

/// To four decimals, which hides the noise of turning and scaling, so that equal shapes compare equal.
[[nodiscard]] double rounded(double number);
[[nodiscard]] Json pair_value(Vec2 pair);
[[nodiscard]] Json points_value(const std::vector<Vec2>& points);

/// A line of "key = value" for each of `keys` that the table has, in their order.
[[nodiscard]] std::string toml_lines(const Json& table, const arena_keys::Keys& keys);

/// Empty unless the text is exactly one TOML value.
[[nodiscard]] std::optional<Json> parse_toml_value(const std::string& text);

}  // namespace kerf::tiled
