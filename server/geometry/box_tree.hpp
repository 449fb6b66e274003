// A bounding-volume hierarchy over items in the order given. Items along a ring or a stroke are near their
// neighbours already, so it is built in one pass, with no sorting.
#pragma once

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

#include "server/geometry/collision.hpp"
#include "server/geometry/predicates.hpp"

namespace kerf::exact {

[[nodiscard]] constexpr Rect box_of(Point a, Point b) {
  return {{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}};
}

[[nodiscard]] constexpr Rect joined(Rect a, Rect b) {
  return {{std::min(a.low.x, b.low.x), std::min(a.low.y, b.low.y)},
          {std::max(a.high.x, b.high.x), std::max(a.high.y, b.high.y)}};
}

/// A search calls `visit(index)`, in rising order, for every item that matches and for some that do not.
/// It returns the number of boxes and items that it looked at.
class BoxTree {
 public:
  template <typename BoxOfItem>
  void build(std::size_t items, const BoxOfItem& box_of_item) {
    items_ = static_cast<std::uint32_t>(items);
    first_leaf_ = std::bit_ceil((items_ + kLeafItems - 1) / kLeafItems);
    boxes_.resize(2 * std::size_t{first_leaf_});
    for (std::uint32_t leaf = 0; leaf < first_leaf_; ++leaf) {
      Rect box = kNothing;
      const std::uint32_t end = std::min(items_, (leaf + 1) * kLeafItems);
      for (std::uint32_t i = leaf * kLeafItems; i < end; ++i) box = joined(box, box_of_item(i));
      boxes_[first_leaf_ + leaf] = box;
    }
    for (std::size_t i = first_leaf_ - 1; i > 0; --i) boxes_[i] = joined(boxes_[2 * i], boxes_[2 * i + 1]);
  }

  void build(std::span<const Point> points) {
    build(points.size(), [&](std::uint32_t i) { return Rect{points[i], points[i]}; });
  }

  void build(std::span<const Segment> segments) {
    build(segments.size(), [&](std::uint32_t i) { return box_of(segments[i].from, segments[i].to); });
  }

  /// Finds the items that meet `box`.
  template <typename Visit>
  std::uint32_t search(Rect box, const Visit& visit) const {
    return descend([&](Rect other) { return rects_hit(box, other); }, visit);
  }

  /// Finds the items with a point in the segment's box that is within half a step of it in x and y.
  template <typename Visit>
  std::uint32_t search(Segment segment, const Visit& visit) const {
    const Rect box = box_of(segment.from, segment.to);
    const auto is_near = [&](Rect other) {
      if (!rects_hit(box, other)) return false;
      const Step along = segment.direction();
      const Step size = step(other.low, other.high);
      const std::int64_t twice_off_centre =
          2 * cross(along, step(segment.from, other.low)) + cross(along, size);
      return std::abs(twice_off_centre) <=
             std::abs(along.x) * (size.y + 1) + std::abs(along.y) * (size.x + 1);
    };
    return descend(is_near, visit);
  }

 private:
  static constexpr std::uint32_t kLeafItems = 8;
  static constexpr Rect kNothing{{INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN}};

  template <typename Wanted, typename Visit>
  std::uint32_t descend(const Wanted& wanted, const Visit& visit) const {
    std::uint32_t looked_at = 0;
    std::uint32_t node = 1;
    do {
      ++looked_at;
      if (wanted(boxes_[node])) {
        if (node < first_leaf_) {
          node *= 2;
          continue;
        }
        const std::uint32_t begin = (node - first_leaf_) * kLeafItems;
        const std::uint32_t end = std::min(items_, begin + kLeafItems);
        for (std::uint32_t i = begin; i < end; ++i) visit(i);
        looked_at += end - begin;
      }
      ++node;
      node >>= std::countr_zero(node);  // Up past every finished right child, then across.
    } while (node != 1);
    return looked_at;
  }

  std::vector<Rect> boxes_;  // The children of box i are 2i and 2i + 1.
  std::uint32_t first_leaf_ = 1;
  std::uint32_t items_ = 0;
};

}  // namespace kerf::exact
