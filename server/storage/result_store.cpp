#include "server/storage/result_store.hpp"

#include <map>

#include "server/replay/framing.hpp"
#include "server/storage/whole_file.hpp"

namespace kerf {
namespace {

constexpr FileFormat kIndexFormat{"KERFLIST", 1, "index of results"};
constexpr const char* kIndexPath = "results.index";
// A match's id and six bytes of checksum. The preamble takes the place of number 0.
constexpr std::size_t kIndexEntryBytes = 32;
constexpr std::string_view kNoMatch = "--------------------------";
// A mangled number in one result must not make a rebuilt index huge.
constexpr std::uint64_t kMaxSequence = std::uint64_t{1} << 26U;
constexpr std::size_t kMaxRecentMisses = 1024;

Bytes index_entry(std::uint64_t sequence, std::string_view match) {
  Bytes entry{match.begin(), match.end()};
  put_word(entry, checksum_of(entry, sequence));
  entry.resize(kIndexEntryBytes);
  return entry;
}

Bytes index_head() {
  Bytes head = kIndexFormat.preamble();
  head.resize(kIndexEntryBytes);
  return head;
}

}  // namespace

bool ResultStore::has(std::string_view match) {
  if (!disk_.size(result_path(match))) return false;
  settle();
  return true;
}

void ResultStore::put(MatchResult result) {
  open_index();
  result.sequence = *last_ + 1;
  const std::string draft = "results/.new";
  write_whole(disk_, draft, as_view(result_json(result) + "\n"));
  disk_.sync(draft);
  if (result.sequence == 1) disk_.write(kIndexPath, 0, index_head());
  disk_.write(kIndexPath, result.sequence * kIndexEntryBytes, index_entry(result.sequence, result.match));
  disk_.release(kIndexPath);
  disk_.sync(kIndexPath);
  // A rename that reports a failure may have happened, so its number is spent either way.
  last_ = result.sequence;
  settled_ = false;
  disk_.rename(draft, result_path(result.match));
  settle();
}

std::optional<StoredResult> ResultStore::find(std::string_view match) {
  if (!has(match)) return std::nullopt;
  std::string json = as_text(disk_.read(result_path(match), 0, kMaxResultBytes + 1));
  try {
    MatchResult result = parse_result(json);
    if (result.match != match) throw BadFile{BadFile::Kind::kDamaged, "the result of another match"};
    return StoredResult{std::move(result), std::move(json)};
  } catch (const BadFile& error) {
    throw BadFile{error.kind(), result_path(match) + " is " + error.what()};
  }
}

ResultPage ResultStore::after(std::uint64_t cursor, std::size_t limit) {
  open_index();
  ResultPage page{.cursor = cursor};
  while (page.cursor < *last_ && page.results.size() < limit) collect(++page.cursor, page);
  return page;
}

std::vector<StoredResult> ResultStore::recent(std::size_t limit) {
  open_index();
  ResultPage page;
  const std::uint64_t last = *last_;
  for (std::uint64_t tried = 0;
       tried < last && page.results.size() < limit && tried < page.results.size() + kMaxRecentMisses;
       ++tried) {
    collect(last - tried, page);
  }
  return std::move(page.results);
}

void ResultStore::collect(std::uint64_t sequence, ResultPage& page) {
  std::optional<std::string> match = read_entry(sequence);
  if (!match) {
    rebuild_index();
    match = read_entry(sequence);
  }
  if (!match || !is_match_id(*match)) return;
  try {
    // A crash may have left the entry behind, and the match was then stored under a later number.
    std::optional<StoredResult> stored = find(*match);
    if (stored && stored->result.sequence == sequence) page.results.push_back(std::move(*stored));
  } catch (const BadFile& error) {
    page.skipped.emplace_back(error.what());
  }
}

std::optional<std::string> ResultStore::read_entry(std::uint64_t sequence) {
  if (!disk_.size(kIndexPath)) return std::nullopt;
  const Bytes entry = disk_.read(kIndexPath, sequence * kIndexEntryBytes, kIndexEntryBytes);
  std::string match = as_text(entry).substr(0, kNoMatch.size());
  if (entry != index_entry(sequence, match)) return std::nullopt;
  return match;
}

void ResultStore::open_index() {
  if (last_) return;
  if (read_whole(disk_, kIndexPath, kIndexEntryBytes) == index_head()) {
    disk_.sync_folder("");  // It may just have been rebuilt.
    last_ = disk_.size(kIndexPath).value_or(kIndexEntryBytes) / kIndexEntryBytes - 1;
  } else {
    rebuild_index();
  }
}

void ResultStore::rebuild_index() {
  std::map<std::uint64_t, std::string> matches;
  for (const DiskEntry& entry : disk_.list("results")) {
    const std::string match = entry.name.substr(0, kNoMatch.size());
    if (!is_match_id(match) || !entry.name.ends_with(".json")) continue;
    try {
      const std::optional<StoredResult> stored = find(match);
      if (stored && stored->result.sequence <= kMaxSequence) matches.emplace(stored->result.sequence, match);
    } catch (const BadFile&) {
      continue;  // It has no number to go by. Asking for it by its match says what is wrong with it.
    }
  }
  const std::uint64_t entries =
      std::max<std::uint64_t>(disk_.size(kIndexPath).value_or(0) / kIndexEntryBytes, 1);
  const std::uint64_t last =
      std::max({last_.value_or(0), entries - 1, matches.empty() ? 0 : matches.rbegin()->first});
  if (last > 0) {
    Bytes index = index_head();
    for (std::uint64_t sequence = 1; sequence <= last; ++sequence) {
      const auto found = matches.find(sequence);
      put_bytes(index, index_entry(sequence, found == matches.end() ? kNoMatch : found->second));
    }
    const std::string draft = std::string{kIndexPath} + ".new";
    last_.reset();
    replace_whole(disk_, draft, kIndexPath, index);
  }
  disk_.sync_folder("");
  last_ = last;
}

void ResultStore::settle() {
  if (!settled_) disk_.sync_folder("results");
  settled_ = true;
}

}  // namespace kerf
