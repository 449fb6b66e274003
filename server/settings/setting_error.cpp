#include "server/settings/setting_error.hpp"

#include <algorithm>
#include <utility>

namespace kerf {

std::string SettingFault::text() const {
  std::string text = file;
  if (line > 0) text += ':' + std::to_string(line);
  if (!key.empty()) text += ": " + key;
  text += ": " + cause;
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return text;
}

SettingError::SettingError(SettingFault fault) : std::runtime_error{fault.text()}, fault_{std::move(fault)} {}

}  // namespace kerf
