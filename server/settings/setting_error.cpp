#include "server/settings/setting_error.hpp"

#include <algorithm>
#include <utility>

namespace kerf {
namespace {

std::string one_line(const SettingFault& fault) {
  std::string text = fault.file;
  if (fault.line > 0) text += ':' + std::to_string(fault.line);
  if (!fault.key.empty()) text += ": " + fault.key;
  text += ": " + fault.cause;
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return text;
}

}  // namespace

SettingError::SettingError(SettingFault fault)
    : std::runtime_error{one_line(fault)}, fault_{std::move(fault)} {}

}  // namespace kerf
