#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace kerf {

/// Cuts a mode's text to a number of bytes, but never in the middle of a UTF-8 character.
[[nodiscard]] inline std::string shortened_text(std::string_view text, std::size_t most) {
  std::size_t size = std::min(text.size(), most);
  while (size > 0 && size < text.size() && (static_cast<unsigned char>(text[size]) & 0xc0) == 0x80) --size;
  return std::string{text.substr(0, size)};
}

}  // namespace kerf
