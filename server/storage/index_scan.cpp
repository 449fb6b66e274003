#include "server/storage/index_scan.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "server/storage/fault.hpp"
#include "server/storage/match_id.hpp"

namespace kerf {
namespace {

// A slice's work, counted in entries of the index or names in the folder. Reading a file counts as several.
constexpr std::size_t kScanSliceCost = 4096;
constexpr std::size_t kFileReadCost = 16;
constexpr std::size_t kEntriesPerRead = 512;
constexpr std::size_t kNewestToCheck = 128;
constexpr int kMaxFailedReads = 3;
// A mangled number in one result must not make the index huge.
constexpr std::uint64_t kMaxSequenceGap = std::uint64_t{1} << 26U;

}  // namespace

IndexScan::IndexScan(Disk& disk, ResultIndex& index, ReadSequence read_sequence,
                     const std::vector<std::string>& reserved, Logger log)
    : disk_{disk},
      index_{index},
      read_sequence_{std::move(read_sequence)},
      log_{std::move(log)},
      unread_{reserved.begin(), reserved.end()} {}

bool IndexScan::advance() {
  for (std::size_t cost = 0; cost < kScanSliceCost && stage_ != Stage::kDone;) cost += step();
  return stage_ == Stage::kDone;
}

std::size_t IndexScan::step() {
  switch (stage_) {
    case Stage::kOpen:
      index_.open();
      highest_plausible_ = index_.last() + kMaxSequenceGap;
      stage_ = Stage::kReadIndex;
      return 0;
    case Stage::kReadIndex:
      return read_index();
    case Stage::kListFiles:
      return list_file();
    case Stage::kCheckNewest:
      return check_newest();
    case Stage::kReadFiles:
      return read_file();
    case Stage::kListDamaged:
      return list_damaged();
    default:
      return free_memory();
  }
}

std::size_t IndexScan::read_index() {
  const std::size_t count = std::min<std::uint64_t>(kEntriesPerRead, index_.last() + 1 - next_entry_);
  for (const ResultIndex::Entry& entry : index_.read(next_entry_, count)) {
    if (!entry) {
      index_.set(next_entry_, "");
      disagrees_ = true;
    } else if (!entry->empty()) {
      listed_.emplace_hint(listed_.end(), next_entry_, *entry);
      listed_matches_.insert(*entry);
    }
    ++next_entry_;
  }
  if (count > 0) return count;
  disagrees_ = disagrees_ || !std::ranges::includes(listed_matches_, unread_);
  stage_ = Stage::kListFiles;
  return 0;
}

std::size_t IndexScan::list_file() {
  // A reader that has thrown is dropped, and the listing starts over.
  std::unique_ptr<FolderReader> folder = folder_ ? std::move(folder_) : disk_.open_folder("results");
  const std::optional<std::string> name = folder->next();
  if (!name) {
    stage_ = Stage::kCheckNewest;
    return 0;
  }
  folder_ = std::move(folder);
  if (const std::optional<std::string> match = match_of_file(*name, ".json")) {
    disagrees_ = disagrees_ || !listed_matches_.contains(*match);
    unread_.insert(*match);
  }
  return 1;
}

std::size_t IndexScan::check_newest() {
  if (disagrees_) {
    log_({LogLevel::kWarning,
          "results.index does not agree with the results, so it is being rebuilt from all " +
              std::to_string(unread_.size()) + " of them"});
    stage_ = Stage::kReadFiles;
    return 0;
  }
  if (newest_checked_ == std::min(kNewestToCheck, listed_.size())) {
    stage_ = Stage::kFree;
    return 0;
  }
  const auto& [sequence, match] = *std::next(listed_.rbegin(), static_cast<std::ptrdiff_t>(newest_checked_));
  // A crash can leave an entry behind, and its match is then listed again under a later number.
  if (const std::optional<std::uint64_t> own = unread_.contains(match) ? sequence_of(match) : std::nullopt) {
    const auto entry = listed_.find(*own);
    disagrees_ = entry == listed_.end() || entry->second != match;
  }
  ++newest_checked_;
  return kFileReadCost;
}

std::size_t IndexScan::read_file() {
  if (unread_.empty()) {
    stage_ = Stage::kListDamaged;
    return 0;
  }
  const std::string& match = *unread_.begin();
  const std::optional<std::uint64_t> sequence = sequence_of(match);
  if (!sequence) {
    if (!listed_matches_.contains(match)) damaged_.push_back(match);
  } else if (*sequence == 0 || *sequence > highest_plausible_) {
    unnumbered_.push_back(match);
  } else {
    claim(*sequence, match);
  }
  unread_.erase(unread_.begin());
  return kFileReadCost;
}

// A fault may pass, so the read is tried again. But one file that stays unreadable must not hold up all the
// others.
std::optional<std::uint64_t> IndexScan::sequence_of(const std::string& match) {
  const Attempt<std::optional<std::uint64_t>> read = attempt([&] { return read_sequence_(match); });
  if (!read.fault.empty()) {
    if (++failed_reads_ < kMaxFailedReads) throw DiskError{read.fault};
    log_({LogLevel::kError, "results.index is checked without a result that cannot be read: " + read.fault});
  }
  failed_reads_ = 0;
  return read.value;
}

// Of two results with one number, the one that the index lists keeps it, since a backend may have read it
// there.
void IndexScan::claim(std::uint64_t sequence, const std::string& match) {
  const auto entry = listed_.find(sequence);
  const bool is_listed = entry != listed_.end() && entry->second == match;
  const auto [owner, is_first] = owners_.try_emplace(sequence, match);
  if (!is_first) unnumbered_.push_back(is_listed ? std::exchange(owner->second, match) : match);
  // The index changes if it lists another match, or if an earlier claim has overwritten this one.
  if (is_first != is_listed) index_.set(sequence, owner->second);
}

// A file with no readable number is listed after the rest, so that a page can count it as unreadable.
std::size_t IndexScan::list_damaged() {
  if (damaged_.empty()) {
    log_({LogLevel::kInfo, "results.index is rebuilt, with " + std::to_string(owners_.size()) + " results; " +
                               std::to_string(unnumbered_.size()) + " more need a new number"});
    stage_ = Stage::kFree;
    return 0;
  }
  index_.set(index_.last() + 1, damaged_.front());
  damaged_.pop_front();
  return 1;
}

// Freeing millions of nodes in one go would be a stall of its own.
std::size_t IndexScan::free_memory() {
  const auto drop_one = [](auto& nodes) {
    if (!nodes.empty()) nodes.erase(nodes.begin());
    return nodes.size();
  };
  if (drop_one(listed_) + drop_one(listed_matches_) + drop_one(unread_) + drop_one(owners_) == 0)
    stage_ = Stage::kDone;
  return 1;
}

}  // namespace kerf
