// A mode's timers, by name.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "server/game/arena_check.hpp"

namespace kerf {

class Timers {
 public:
  struct Entry {
    Tick due = 0;
    std::string name;
  };

  /// Throws std::invalid_argument past a limit.
  void set(std::string name, Tick due) {
    check_name(name, "a timer's name");
    cancel(name);
    check_count(entries_.size() + 1, kMaxTimers, "the timers");
    entries_.insert(std::ranges::upper_bound(entries_, due, {}, &Entry::due), {due, std::move(name)});
  }

  void cancel(std::string_view name) {
    std::erase_if(entries_, [name](const Entry& entry) { return entry.name == name; });
  }

  std::optional<std::string> take_due(Tick now) {
    if (entries_.empty() || entries_.front().due > now) return std::nullopt;
    std::string name = std::move(entries_.front().name);
    entries_.erase(entries_.begin());
    return name;
  }

  /// The soonest first, and then as they were set.
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace kerf
