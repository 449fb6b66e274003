// results.index, which lists matches by sequence number. The result files are the truth; this only saves
// reading all of them to find the next.
#pragma once

#include <map>

#include "server/storage/disk.hpp"

namespace kerf {

/// Changes count at once, and wait in memory until they are flushed. Calls that use the disk throw DiskError.
class ResultIndex {
 public:
  /// A match's id, or "" for a number that has no result. Empty if the entry is damaged.
  using Entry = std::optional<std::string>;

  explicit ResultIndex(Disk& disk) : disk_{disk} {}

  /// Looks at the file anew. The last number never falls.
  void open();
  /// Whether the file has been deleted or cut short since.
  [[nodiscard]] bool has_shrunk();

  /// The highest number that was given out.
  [[nodiscard]] std::uint64_t last() const { return last_; }
  /// The entries from `first`, which is at least 1.
  [[nodiscard]] std::vector<Entry> read(std::uint64_t first, std::size_t count);
  void set(std::uint64_t sequence, std::string match);

  [[nodiscard]] bool is_flushed() const { return unwritten_.empty(); }
  /// Writes and syncs one slice of the changes, lowest numbers first.
  void flush();

 private:
  Disk& disk_;
  std::uint64_t last_ = 0;
  std::uint64_t file_entries_ = 0;  // The preamble counts as entry 0.
  std::map<std::uint64_t, std::string> unwritten_;
};

}  // namespace kerf
