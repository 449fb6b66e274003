#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace kerf {

/// The stream offsets from `begin` up to, but not including, `end`.
struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::uint64_t size() const { return end - begin; }
  friend bool operator==(ByteRange, ByteRange) = default;
};

/// A set of stream offsets, kept as sorted ranges that do not touch. It is meant for a handful of ranges.
class RangeSet {
 public:
  void add(ByteRange range) {
    if (range.begin >= range.end) return;
    auto first = std::ranges::lower_bound(ranges_, range.begin, {}, &ByteRange::end);
    auto last = first;
    for (; last != ranges_.end() && last->begin <= range.end; ++last) {
      range = {std::min(range.begin, last->begin), std::max(range.end, last->end)};
    }
    ranges_.insert(ranges_.erase(first, last), range);
  }

  void remove(ByteRange range) {
    if (range.begin >= range.end) return;
    auto first = std::ranges::upper_bound(ranges_, range.begin, {}, &ByteRange::end);
    const auto last = std::ranges::lower_bound(first, ranges_.end(), range.end, {}, &ByteRange::begin);
    if (first == last) return;
    const ByteRange before{first->begin, range.begin};
    const ByteRange after{range.end, std::prev(last)->end};
    ranges_.erase(first, last);
    add(before);
    add(after);
  }

  [[nodiscard]] bool empty() const { return ranges_.empty(); }
  [[nodiscard]] const std::vector<ByteRange>& ranges() const { return ranges_; }

 private:
  std::vector<ByteRange> ranges_;
};

/// The parts of a stream that have arrived. Most arrive in order, which only moves one number.
class ReceivedRanges {
 public:
  void add(ByteRange range) {
    if (range.begin > prefix_) {
      out_of_order_.add(range);
      return;
    }
    prefix_ = std::max(prefix_, range.end);
    while (!out_of_order_.empty() && out_of_order().front().begin <= prefix_) {
      prefix_ = std::max(prefix_, out_of_order().front().end);
      out_of_order_.remove(out_of_order().front());
    }
  }

  /// Every byte before this offset has arrived.
  [[nodiscard]] std::uint64_t prefix() const { return prefix_; }
  /// The ranges that have arrived beyond the first gap.
  [[nodiscard]] const std::vector<ByteRange>& out_of_order() const { return out_of_order_.ranges(); }

 private:
  std::uint64_t prefix_ = 0;
  RangeSet out_of_order_;
};

}  // namespace kerf
