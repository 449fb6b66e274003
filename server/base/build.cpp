#include "server/base/build.hpp"

namespace kerf {

std::string_view build_name() { return KERF_BUILD_NAME; }

}  // namespace kerf
