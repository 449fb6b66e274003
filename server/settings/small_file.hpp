// Files that people write by hand. Each fault is a std::invalid_argument with the cause, and not the name.
#pragma once

#include <filesystem>
#include <system_error>

#include "protocol/units.hpp"

namespace kerf {

/// A file over `limit` bytes is refused before it is read.
[[nodiscard]] Bytes read_small_file(const std::filesystem::path& path, std::size_t limit);

/// Throws if there is an error.
void refuse_unreadable(const std::error_code& error);

}  // namespace kerf
