// The first stage of a cut: every point where the stroke and the rim meet themselves or each other, exactly.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/geometry/disjoint_sets.hpp"
#include "server/geometry/rim.hpp"

namespace kerf::exact {

/// How far along a line a point is: 0 at its start, 1 at its end.
class Fraction {
 public:
  Fraction() = default;
  Fraction(std::int64_t numerator, std::int64_t denominator)
      : numerator_{denominator < 0 ? -numerator : numerator},
        denominator_{std::abs(denominator)},
        nearest_{static_cast<double>(numerator_) / static_cast<double>(denominator_)} {}

  [[nodiscard]] bool is_zero() const { return numerator_ == 0; }

  /// The grid point nearest to this point of `line`, halves upward.
  [[nodiscard]] Point pixel_on(Segment line) const {
    const Step along = line.direction();
    return {line.from.x + share_of(along.x), line.from.y + share_of(along.y)};
  }

  // Both terms fit a double and division rounds monotonically, so doubles that differ are in the true order.
  friend bool operator<(const Fraction& a, const Fraction& b) {
    if (a.nearest_ != b.nearest_) return a.nearest_ < b.nearest_;
    return Wide{a.numerator_} * b.denominator_ < Wide{b.numerator_} * a.denominator_;
  }

 private:
  [[nodiscard]] std::int32_t share_of(std::int64_t whole) const {
    const auto guess = static_cast<std::int32_t>(static_cast<double>(whole) * nearest_);  // At most one off.
    const Wide twice_rest = 2 * (Wide{whole} * numerator_ - Wide{guess} * denominator_);
    return guess + (twice_rest >= denominator_ ? 1 : twice_rest < -denominator_ ? -1 : 0);
  }

  std::int64_t numerator_ = 0;
  std::int64_t denominator_ = 1;
  double nearest_ = 0;
};

/// The lines of a cut, by number: the rim's edges, then the stroke's segments.
struct Lines {
  Rim rim;
  std::vector<Segment> stroke;  // Each from its lesser end. Those that overlap or run straight on are merged.

  void assign(const Shape& shape, std::span<const Point> points);
  [[nodiscard]] std::uint32_t size() const { return rim.size() + static_cast<std::uint32_t>(stroke.size()); }
  [[nodiscard]] bool is_rim(std::uint32_t line) const { return line < rim.size(); }
  [[nodiscard]] Segment operator[](std::uint32_t line) const {
    return is_rim(line) ? rim.edges[line] : stroke[line - rim.size()];
  }
};

/// A point at which a line is split. Stops at the same point of the plane have the same node.
struct Stop {
  Fraction at;
  std::uint32_t line = 0;
  std::uint32_t node = 0;
};

/// There is a stop at each contact, at the start of each ring and at both ends of each stroke segment.
/// A vertex of the rim belongs to the edge that starts there.
class Contacts {
 public:
  /// Returns false, with no stops worked out, when the stroke clearly cuts nothing.
  bool find(const Shape& shape, const Lines& lines, std::uint64_t& work);

  /// They are sorted by line, and then along it.
  [[nodiscard]] std::span<const Stop> stops() const { return stops_; }
  /// The index of the first stop on this line or a later one.
  [[nodiscard]] std::uint32_t first_stop(std::uint32_t line) const { return first_stop_[line]; }
  /// Every node is less than this.
  [[nodiscard]] std::uint32_t nodes() const { return nodes_; }
  [[nodiscard]] bool stroke_meets_rim() const { return stroke_meets_rim_; }

 private:
  void add(std::uint32_t line, Fraction at);
  void add(std::uint32_t line, Fraction at, std::uint32_t other_line, Fraction other_at);
  void meet_edge(const Lines& lines, std::uint32_t stroke_line, std::uint32_t edge);
  void meet_stroke_with_itself(const Lines& lines);
  std::uint64_t meet_rings_with_each_other(const Rim& rim);
  void put_in_order(std::uint32_t lines);

  std::vector<Stop> found_;
  std::vector<Stop> stops_;
  std::vector<std::uint32_t> first_stop_;
  DisjointSets same_node_;
  std::uint32_t nodes_ = 0;
  bool stroke_meets_rim_ = false;
};

}  // namespace kerf::exact
