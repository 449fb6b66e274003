// The results folder, and an index that lists its matches by sequence number. A number is in the index before
// its result has a name, so a crash can skip a number but never hide a result.
#pragma once

#include "server/replay/result.hpp"
#include "server/storage/disk.hpp"

namespace kerf {

[[nodiscard]] inline std::string result_path(std::string_view match) {
  return "results/" + std::string{match} + ".json";
}

/// Every call may throw DiskError, and takes ids that have passed is_match_id. It shows no result that a
/// power cut could still take.
class ResultStore {
 public:
  explicit ResultStore(Disk& disk) : disk_{disk} {}

  [[nodiscard]] bool has(std::string_view match);
  /// For a match that has none.
  void put(MatchResult result);

  /// Throws BadFile too.
  [[nodiscard]] std::optional<StoredResult> find(std::string_view match);
  [[nodiscard]] ResultPage after(std::uint64_t cursor, std::size_t limit);
  [[nodiscard]] std::vector<StoredResult> recent(std::size_t limit);

 private:
  void open_index();
  void rebuild_index();
  void settle();
  std::optional<std::string> read_entry(std::uint64_t sequence);
  void collect(std::uint64_t sequence, ResultPage& page);

  Disk& disk_;
  std::optional<std::uint64_t> last_;  // The last number that was given out; empty until the index is opened.
  bool settled_ = false;  // Every name in the folder is synced. A killed server may have left one.
};

}  // namespace kerf
