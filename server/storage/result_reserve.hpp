// results.reserve: space that is set aside while the disk has it, for results that come when it is full. They
// are written into the file's own blocks, since space that was given back could go to another program.
#pragma once

#include <span>

#include "server/storage/disk.hpp"

namespace kerf {

/// Call load() first. Every call that uses the disk throws DiskError.
class ResultReserve {
 public:
  static constexpr std::uint64_t kFullSize = 4 << 20;  // About 3,000 results of eight players.

  explicit ResultReserve(Disk& disk) : disk_{disk} {}

  /// The JSON of each result that it holds, all synced.
  [[nodiscard]] std::vector<std::string> load();
  /// Makes the file as large as the disk allows, up to kFullSize.
  void grow();
  /// Whether the file has been deleted or cut short. If so, the reserve is empty from then on.
  [[nodiscard]] bool was_lost();

  /// Adds and syncs as many of these lines of JSON as fit, from the first on, and gives their number.
  [[nodiscard]] std::size_t append(std::span<const std::string> results);
  void clear();

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t used() const { return used_; }

 private:
  void write_synced(std::uint64_t offset, ByteView bytes);

  Disk& disk_;
  std::uint64_t size_ = 0;
  std::uint64_t used_ = 0;
  bool allocated_ = false;  // A restored file may have holes, so each process allocates it again.
};

}  // namespace kerf
