// What everything that is stored shares.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace kerf {

using UnixSeconds = std::int64_t;

/// 26 digits and small letters, which are safe in a file's name.
[[nodiscard]] constexpr bool is_match_id(std::string_view text) {
  return text.size() == 26 &&
         std::ranges::all_of(text, [](char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z'); });
}

/// Bytes that cannot be read as the file that they should be.
class BadFile : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t { kForeign, kNewer, kCutOff, kDamaged };

  BadFile(Kind kind, const std::string& message) : std::runtime_error{message}, kind_{kind} {}
  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

/// A file could not be read or written. Its message names the file and the cause.
class DiskError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The answer to something that a disk can refuse.
template <typename Value>
struct Attempt {
  Value value{};
  std::string fault;  // Empty if all went well; or else the file and the cause.
};

}  // namespace kerf
