// Checks the index against the result files, and corrects it, one slice at a time. A restore can leave it
// short, missing, longer than the files, or from another time.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>

#include "server/base/log.hpp"
#include "server/storage/result_index.hpp"

namespace kerf {

/// It first compares the names of the files with the index, and reads only the newest files. If anything
/// disagrees, it reads the number in every file, and corrects the index.
class IndexScan {
 public:
  /// The number that a match's result gives itself: 0 if it has none yet, and empty if it is damaged or gone.
  using ReadSequence = std::function<std::optional<std::uint64_t>(const std::string& match)>;

  /// The references are borrowed. `reserved` are the matches whose results have no file yet.
  IndexScan(Disk& disk, ResultIndex& index, ReadSequence read_sequence,
            const std::vector<std::string>& reserved, Logger log);

  /// Does one slice, and says whether the scan is over. After a DiskError it can be called again.
  bool advance();
  /// A result has been stored during the scan. It is no fault that the index lacks it.
  void expect(const std::string& match) { listed_matches_.insert(match); }
  /// The results that need a new number: they have none, or another result has theirs.
  [[nodiscard]] const std::vector<std::string>& unnumbered() const { return unnumbered_; }

 private:
  enum class Stage : std::uint8_t {
    kOpen,
    kReadIndex,
    kListFiles,
    kCheckNewest,
    kReadFiles,
    kListDamaged,
    kFree,
    kDone
  };

  // Each does one step, and gives its cost.
  std::size_t step();
  std::size_t read_index();
  std::size_t list_file();
  std::size_t check_newest();
  std::size_t read_file();
  std::size_t list_damaged();
  std::size_t free_memory();

  std::optional<std::uint64_t> sequence_of(const std::string& match);
  void claim(std::uint64_t sequence, const std::string& match);

  Disk& disk_;
  ResultIndex& index_;
  ReadSequence read_sequence_;
  Logger log_;

  Stage stage_ = Stage::kOpen;
  std::uint64_t next_entry_ = 1;
  std::map<std::uint64_t, std::string> listed_;  // What the index said, by number.
  std::set<std::string> listed_matches_;
  std::unique_ptr<FolderReader> folder_;
  std::set<std::string> unread_;  // Results whose number has not been read.
  int failed_reads_ = 0;          // Of the file that is next.
  bool disagrees_ = false;
  std::size_t newest_checked_ = 0;
  std::map<std::uint64_t, std::string> owners_;  // What the files say, by number.
  std::uint64_t highest_plausible_ = 0;
  std::deque<std::string> damaged_;
  std::vector<std::string> unnumbered_;
};

}  // namespace kerf
