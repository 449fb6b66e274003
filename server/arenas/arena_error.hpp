#pragma once

#include "kerf/server/settings/setting_error.hpp"

namespace kerf {

/// Why an arena does not load.
using ArenaError = SettingError;
using ArenaFault = SettingFault;

}  // namespace kerf
