// How an import tells of what it cannot read, and of what it leaves out.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace kerf::tiled {

/// The text with no control characters, so that it is fit for a terminal or a comment.
[[nodiscard]] inline std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return text;
}

/// Why a map cannot be imported.
class ImportError : public std::runtime_error {
 public:
  explicit ImportError(std::string cause) : std::runtime_error{one_line(std::move(cause))} {}
};

/// Calls `read`, and puts `where` in front of any ImportError from it.
template <typename Read>
// It recurses: its callers bound their own depth.
auto within(const std::string& where, const Read& read) {
  try {
    return read();
  } catch (const ImportError& error) {
    throw ImportError{where + ": " + error.what()};
  }
}

/// One line for each thing that is left out or changed.
struct Notes {
  std::vector<std::string> lines;

  void add(const std::string& where, const std::string& what) {
    lines.push_back(one_line(where + ": " + what));
  }
  void leave_out(const std::string& where, const std::string& what) { add(where, "left out: " + what); }
};

}  // namespace kerf::tiled
