#include "server/storage/result_index.hpp"

#include <algorithm>

#include "server/replay/framing.hpp"
#include "server/storage/whole_file.hpp"

namespace kerf {
namespace {

constexpr FileFormat kIndexFormat{"KERFLIST", 1, "index of results"};
constexpr const char* kIndexPath = "results.index";
constexpr std::size_t kIndexEntryBytes = 32;  // A match's id, and six bytes of checksum.
constexpr std::string_view kNoMatch = "--------------------------";
constexpr std::size_t kEntriesPerFlush = 4096;

Bytes index_entry(std::uint64_t sequence, std::string_view match) {
  Bytes entry;
  if (sequence == 0) {
    entry = kIndexFormat.preamble();
  } else {
    put_bytes(entry, as_view(match.empty() ? kNoMatch : match));
    put_word(entry, checksum_of(entry, sequence));
  }
  entry.resize(kIndexEntryBytes);
  return entry;
}

ResultIndex::Entry entry_from(std::uint64_t sequence, ByteView bytes) {
  const std::string match = as_text(bytes.first(kNoMatch.size()));
  if (!std::ranges::equal(bytes, index_entry(sequence, match))) return std::nullopt;
  return is_match_id(match) ? match : "";
}

}  // namespace

void ResultIndex::open() {
  file_entries_ = disk_.size(kIndexPath).value_or(0) / kIndexEntryBytes;
  if (file_entries_ > 0 && read_whole(disk_, kIndexPath, kIndexEntryBytes) != index_entry(0, "")) set(0, "");
  if (last_ > 0 && last_ >= file_entries_) unwritten_.try_emplace(last_);
  last_ = std::max(last_, std::max<std::uint64_t>(file_entries_, 1) - 1);
}

bool ResultIndex::has_shrunk() {
  return disk_.size(kIndexPath).value_or(0) < file_entries_ * kIndexEntryBytes;
}

std::vector<ResultIndex::Entry> ResultIndex::read(std::uint64_t first, std::size_t count) {
  const bool in_file = first < file_entries_ && disk_.size(kIndexPath);
  const Bytes bytes =
      in_file ? disk_.read(kIndexPath, first * kIndexEntryBytes, count * kIndexEntryBytes) : Bytes{};
  std::vector<Entry> entries(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (const auto unwritten = unwritten_.find(first + i); unwritten != unwritten_.end()) {
      entries[i] = unwritten->second;
    } else if (first + i >= file_entries_) {
      entries[i] = "";
    } else if ((i + 1) * kIndexEntryBytes <= bytes.size()) {
      entries[i] = entry_from(first + i, ByteView{bytes}.subspan(i * kIndexEntryBytes, kIndexEntryBytes));
    }
  }
  return entries;
}

void ResultIndex::set(std::uint64_t sequence, std::string match) {
  unwritten_[sequence] = std::move(match);
  last_ = std::max(last_, sequence);
}

// One run of entries is written, from the first change on. Past the file's end, it fills the gaps between
// them.
void ResultIndex::flush() {
  if (unwritten_.empty()) return;
  const std::uint64_t first = std::min(unwritten_.begin()->first, file_entries_);
  const std::uint64_t end = std::min(first + kEntriesPerFlush, unwritten_.rbegin()->first + 1);
  Bytes run = first < file_entries_
                  ? disk_.read(kIndexPath, first * kIndexEntryBytes, (end - first) * kIndexEntryBytes)
                  : Bytes{};
  run.resize((end - first) * kIndexEntryBytes);
  for (std::uint64_t sequence = first; sequence < end; ++sequence) {
    const auto change = unwritten_.find(sequence);
    if (change == unwritten_.end() && sequence < file_entries_) continue;
    std::ranges::copy(index_entry(sequence, change == unwritten_.end() ? "" : change->second),
                      &run[(sequence - first) * kIndexEntryBytes]);
  }
  disk_.write(kIndexPath, first * kIndexEntryBytes, run);
  disk_.release(kIndexPath);
  disk_.sync(kIndexPath);
  if (first == 0) disk_.sync_folder("");
  file_entries_ = std::max(file_entries_, end);
  unwritten_.erase(unwritten_.begin(), unwritten_.lower_bound(end));
}

}  // namespace kerf
