#pragma once

#include <span>
#include <string_view>
#include <utility>

namespace kerf {

/// The name and the bytes of each arena, script, picture and sound in builtin/. cmake/embed.cmake writes the
/// definition.
[[nodiscard]] std::span<const std::pair<std::string_view, std::string_view>> builtin_arena_files();

}  // namespace kerf
