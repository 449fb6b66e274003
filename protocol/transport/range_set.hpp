#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace kerf {

/// The places from `begin` up to, but not including, `end`.
struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::uint64_t size() const { return end - begin; }
  friend bool operator==(ByteRange, ByteRange) = default;
};

/// Places in a stream, as ranges in order that do not touch. Meant for a handful of them.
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

/// The places of a stream that have come. Those in order, which is most, touch no memory but this.
class Arrivals {
 public:
  void add(ByteRange range) {
    if (range.begin > prefix_) {
      islands_.add(range);
      return;
    }
    prefix_ = std::max(prefix_, range.end);
    while (!islands_.empty() && islands().front().begin <= prefix_) {
      prefix_ = std::max(prefix_, islands().front().end);
      islands_.remove(islands().front());
    }
  }

  /// How far they reach from 0 without a gap.
  [[nodiscard]] std::uint64_t prefix() const { return prefix_; }
  /// The rest, each after a gap.
  [[nodiscard]] const std::vector<ByteRange>& islands() const { return islands_.ranges(); }

 private:
  std::uint64_t prefix_ = 0;
  RangeSet islands_;
};

}  // namespace kerf
