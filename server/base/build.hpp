#pragma once

#include <string_view>

namespace kerf {

/// The release and the processor, such as "kerf 1.2.0 x86_64".
[[nodiscard]] std::string_view build_name();

}  // namespace kerf
