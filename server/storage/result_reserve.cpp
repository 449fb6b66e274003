#include "server/storage/result_reserve.hpp"

#include <algorithm>
#include <utility>

#include "server/replay/framing.hpp"
#include "server/storage/fault.hpp"

namespace kerf {
namespace {

constexpr const char* kReservePath = "results.reserve";
constexpr std::uint64_t kLeastReserveSize = 32 << 10;

/// `json` ends with its newline.
std::string reserve_line(std::string_view json) {
  return hexadecimal(checksum_of(as_view(json))) + " " + std::string{json};
}

}  // namespace

std::vector<std::string> ResultReserve::load() {
  size_ = disk_.size(kReservePath).value_or(0);
  used_ = 0;
  if (size_ == 0 || disk_.read(kReservePath, 0, 1) == Bytes{0}) return {};
  const Bytes bytes = disk_.read(kReservePath, 0, kFullSize);
  const std::string text{bytes.begin(), std::ranges::find(bytes, 0)};
  std::vector<std::string> results;
  for (std::size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1) {
    const std::string_view line = std::string_view{text}.substr(start, end + 1 - start);
    const std::string_view json = line.substr(line.find(' ') + 1);
    if (line != reserve_line(json)) continue;
    results.emplace_back(json);
    used_ = end + 1;
  }
  // The last process may have died before its sync, or after one that failed. A disk that takes no write has
  // nothing left to write back.
  if (fault_of([&] { disk_.write(kReservePath, 0, ByteView{bytes}.first(used_)); }).empty()) {
    disk_.release(kReservePath);
    disk_.sync(kReservePath);
  }
  return results;
}

void ResultReserve::grow() {
  for (std::uint64_t size = kFullSize; size >= kLeastReserveSize; size /= 2) {
    if (size < size_ || (size == size_ && allocated_)) return;
    if (fault_of([&] { disk_.allocate(kReservePath, size); }).empty()) {
      disk_.sync(kReservePath);
      disk_.sync_folder("");
      size_ = size;
      allocated_ = true;
      return;
    }
    // An allocation that fails may keep all the space that there was.
    if (disk_.size(kReservePath) > size_) disk_.truncate(kReservePath, size_);
  }
}

bool ResultReserve::was_lost() {
  if (disk_.size(kReservePath).value_or(0) >= size_) return false;
  size_ = used_ = 0;
  return true;
}

std::size_t ResultReserve::append(std::span<const std::string> results) {
  std::string text;
  std::size_t count = 0;
  for (; count < results.size(); ++count) {
    const std::string line = reserve_line(results[count]);
    if (used_ + text.size() + line.size() >= std::min(size_, kFullSize)) break;
    text += line;
  }
  if (count == 0) return 0;
  // The zero ends the text, whatever a write that failed has left after it.
  write_synced(used_, as_view(text + '\0'));
  used_ += text.size();
  return count;
}

void ResultReserve::clear() {
  // After a failure the text may start with zeros, and anything that followed them would be lost.
  const std::uint64_t used = std::exchange(used_, 0);
  if (used > 0) write_synced(0, Bytes(used));
}

void ResultReserve::write_synced(std::uint64_t offset, ByteView bytes) {
  disk_.write(kReservePath, offset, bytes);
  disk_.release(kReservePath);
  disk_.sync(kReservePath);
}

}  // namespace kerf
