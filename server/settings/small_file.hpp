// Reads files that people write by hand. Each error is a std::invalid_argument that has the cause; the caller
// adds the file's name.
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
