// The browser client, which is compiled into the program.
#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "server/web/routes.hpp"

namespace kerf {

/// Each file's path and bytes. cmake/embed.cmake writes its definition.
std::span<const std::pair<std::string_view, std::string_view>> embedded_page();

/// One route for each file. index.html is at "/" alone, since its links are relative.
[[nodiscard]] std::vector<HttpRoute> page_routes();

}  // namespace kerf
