#pragma once

#include <filesystem>
#include <string>

namespace kerf {

/// The secret in a file. If there is no such file, a new secret is made and stored there, for its owner
/// alone. Throws std::runtime_error, naming the file and the cause.
[[nodiscard]] std::string secret_kept_in(const std::filesystem::path& file);

}  // namespace kerf
