// Follows the edges of the pixels, drops the corners that the tolerance allows, and then puts corners back
// wherever that made rings meet or change sides. With every corner kept they never do, so this ends.
#include "server/geometry/trace.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "server/geometry/canonical.hpp"
#include "server/geometry/collision.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/predicates.hpp"
#include "server/geometry/shape.hpp"

namespace kerf {
namespace {

/// Walks round the solid pixels, keeping them on its left. Its points count pixels from the bottom left.
class PixelWalker {
 public:
  PixelWalker(const Mask& mask, const TraceOptions& options)
      : mask_{mask},
        pitch_{options.pixel * kGridPerMetre},
        bridge_{options.join_corners ? static_cast<int>(pitch_ / 4) : 0},
        walked_(mask.solid.size()) {}

  /// Whether the bottom edge of a pixel is on a ring that has not been walked.
  [[nodiscard]] bool starts_ring(Point pixel) const {
    return solid(pixel) && !solid({pixel.x, pixel.y - 1}) && !walked_[index_of(pixel)];
  }

  [[nodiscard]] Ring walk(Point start) {
    constexpr Point kEast{1, 0};
    Ring corners;
    Point at = start;
    Point heading = kEast;
    do {
      if (heading == kEast) walked_[index_of(at)] = true;
      at = {at.x + heading.x, at.y + heading.y};
      const Point left{-heading.y, heading.x};
      const bool ahead_left = solid_beside(at, {heading.x + left.x, heading.y + left.y});
      const bool ahead_right = solid_beside(at, {heading.x - left.x, heading.y - left.y});
      if (!ahead_left && ahead_right && bridge_ > 0) {
        // The bridge takes a corner off each of the two clear pixels.
        corners.push_back(on_grid(at, {-heading.x * bridge_, -heading.y * bridge_}));
        heading = {-left.x, -left.y};
        corners.push_back(on_grid(at, {heading.x * bridge_, heading.y * bridge_}));
      } else if (!ahead_left) {
        // Where two pixels meet at a corner only, each draws back by one step, so that no rings touch.
        corners.push_back(on_grid(at, ahead_right ? Point{left.x - heading.x, left.y - heading.y} : Point{}));
        heading = left;
      } else if (ahead_right) {
        corners.push_back(on_grid(at, {}));
        heading = {-left.x, -left.y};
      }
    } while (at != start || heading != kEast);
    return corners;
  }

 private:
  [[nodiscard]] std::size_t index_of(Point pixel) const {
    return static_cast<std::size_t>(mask_.height - 1 - pixel.y) * mask_.width + pixel.x;
  }
  [[nodiscard]] bool solid(Point pixel) const {
    return pixel.x >= 0 && pixel.y >= 0 && pixel.x < mask_.width && pixel.y < mask_.height &&
           mask_.solid[index_of(pixel)];
  }
  [[nodiscard]] bool solid_beside(Point corner, Point diagonal) const {
    return solid({corner.x + (diagonal.x - 1) / 2, corner.y + (diagonal.y - 1) / 2});
  }
  [[nodiscard]] Point on_grid(Point corner, Point nudge) const {
    return {static_cast<std::int32_t>(std::lround((corner.x - mask_.width / 2.0) * pitch_)) + nudge.x,
            static_cast<std::int32_t>(std::lround((corner.y - mask_.height / 2.0) * pitch_)) + nudge.y};
  }

  const Mask& mask_;
  double pitch_;  // Grid steps to a pixel.
  int bridge_;    // How far a bridge reaches along a pixel's side, in grid steps; 0 for no bridges.
  std::vector<bool> walked_;
};

/// A ring of pixel corners, and which of them are kept. A position counts corners and may wrap round.
class Contour {
 public:
  /// The corners from one kept position to the next, and the straight edge that stands for them.
  struct Chord {
    std::size_t from;
    std::size_t to;
  };

  Contour(Ring corners, double tolerance) : corners_{std::move(corners)}, tolerance_{tolerance} {
    for (std::size_t at = size(); at < 2 * size(); at = reach_from(at)) kept_.push_back(at);
    for (int pass = 0; pass < kEasingPasses; ++pass) ease();
  }

  [[nodiscard]] bool is_hole() const { return twice_area(corners_) < 0; }
  [[nodiscard]] Point operator[](std::size_t position) const { return corners_[position % size()]; }
  [[nodiscard]] std::size_t chords() const { return kept_.size(); }
  [[nodiscard]] Chord chord(std::size_t index) const {
    return {kept_[index], index + 1 < kept_.size() ? kept_[index + 1] : kept_.front() + size()};
  }

  /// The corners that a chord stands for, both ends included.
  [[nodiscard]] Ring pocket(Chord chord) const {
    Ring ring;
    for (std::size_t at = chord.from; at <= chord.to; ++at) ring.push_back((*this)[at]);
    return ring;
  }

  [[nodiscard]] Ring simplified() const {
    Ring ring;
    for (const std::size_t at : kept_) ring.push_back((*this)[at]);
    return ring;
  }

  /// Keeps more corners, until the chord is two or more, each within the tolerance.
  void split(Chord chord) {
    std::vector<Chord> pending{chord};
    while (!pending.empty()) {
      const Chord next = pending.back();
      pending.pop_back();
      if (next.to - next.from < 2) continue;
      const std::size_t middle = farthest(next).position;
      kept_.insert(std::ranges::upper_bound(kept_, middle), middle);
      for (const Chord half : {Chord{next.from, middle}, Chord{middle, next.to}}) {
        if (!fits(half)) pending.push_back(half);
      }
    }
  }

 private:
  static constexpr int kEasingPasses = 6;
  static constexpr std::size_t kEasingReach = 8;  // How many corners a vertex may move by in one pass.

  struct Stray {
    std::size_t position;
    double distance;  // In metres.
  };

  [[nodiscard]] std::size_t size() const { return corners_.size(); }

  [[nodiscard]] Stray farthest(Chord chord) const {
    const Vec2 start = to_metres((*this)[chord.from]);
    const Vec2 edge = to_metres((*this)[chord.to]) - start;
    const double squared = edge.x * edge.x + edge.y * edge.y;
    Stray worst{chord.from + 1, 0};
    for (std::size_t at = chord.from + 1; at < chord.to; ++at) {
      const Vec2 offset = to_metres((*this)[at]) - start;
      const double along = squared > 0 ? (offset.x * edge.x + offset.y * edge.y) / squared : 0;
      const double distance = length(offset - edge * std::clamp(along, 0.0, 1.0));
      if (distance > worst.distance) worst = {at, distance};
    }
    return worst;
  }

  [[nodiscard]] bool fits(Chord chord) const { return farthest(chord).distance <= tolerance_; }

  /// The end of a long chord that fits. It leaves enough corners for three chords, and stops where the ring
  /// began.
  [[nodiscard]] std::size_t reach_from(std::size_t from) const {
    const std::size_t last = std::min(2 * size(), from + (size() - 1) / 2);
    std::size_t to = from + 1;
    std::size_t stride = 1;
    for (; to + stride <= last && fits({from, to + stride}); stride *= 2) to += stride;
    for (; stride > 0; stride /= 2) {
      if (to + stride <= last && fits({from, to + stride})) to += stride;
    }
    return to;
  }

  /// Long chords run past sharp corners and leave a short one at the end. This drops each vertex that is not
  /// needed, and slides the others to where their two chords stray least.
  void ease() {
    for (std::size_t i = 0; i < kept_.size();) {
      const std::size_t before = i > 0 ? kept_[i - 1] : kept_.back() - size();
      const std::size_t after = chord(i).to;
      if (kept_.size() > 3 && fits({before, after})) {
        kept_.erase(kept_.begin() + static_cast<std::ptrdiff_t>(i));
      } else {
        kept_[i] = best_between(before, kept_[i], after);
        ++i;
      }
      // Positions are counted one lap on, so that the one before the first is not negative.
      if (kept_.front() < size()) std::ranges::for_each(kept_, [&](std::size_t& at) { at += size(); });
    }
  }

  [[nodiscard]] std::size_t best_between(std::size_t before, std::size_t now, std::size_t after) const {
    const auto stray = [&](std::size_t at) {
      return std::max(farthest({before, at}).distance, farthest({at, after}).distance);
    };
    Stray best{now, stray(now)};
    const std::size_t last = std::min(now + kEasingReach, after - 1);
    for (std::size_t at = now - std::min(kEasingReach, now - before - 1); at <= last; ++at) {
      if (const double distance = stray(at); distance < best.distance) best = {at, distance};
    }
    return best.position;
  }

  Ring corners_;
  double tolerance_;
  std::vector<std::size_t> kept_;  // Ascending, and within one lap.
};

struct TracedEdge {
  Contour* contour;
  Contour::Chord chord;
  Point from;
  Point to;
  bool at_fault = false;
};

/// Whether two edges meet anywhere but at the vertex that neighbours share.
bool edges_clash(const TracedEdge& a, const TracedEdge& b) {
  const auto doubles_back = [](Point start, Point shared, Point end) {
    return exact::on_segment(start, shared, end) || exact::on_segment(shared, end, start);
  };
  if (a.to == b.from) return doubles_back(a.from, a.to, b.to);
  if (b.to == a.from) return doubles_back(b.from, b.to, a.to);
  return exact::segments_meet(a.from, a.to, b.from, b.to);
}

/// Whether a whole other ring may lie between an edge and the corners that it stands for.
bool jumps_a_ring(const TracedEdge& edge, const std::vector<Contour>& contours) {
  const Ring pocket = edge.contour->pocket(edge.chord);
  if (pocket.size() < 3) return false;
  const Rect reach = bounds_of(pocket);
  return std::ranges::any_of(contours, [&](const Contour& other) {
    const Point probe = other[other.chord(0).from];
    return &other != edge.contour && rects_hit(reach, {probe, probe}) &&
           locate(pocket, probe) != Whereabouts::kOutside;
  });
}

std::vector<TracedEdge> edges_of_contours(std::vector<Contour>& contours) {
  std::vector<TracedEdge> edges;
  for (Contour& contour : contours) {
    for (std::size_t i = 0; i < contour.chords(); ++i) {
      const Contour::Chord chord = contour.chord(i);
      edges.push_back({&contour, chord, contour[chord.from], contour[chord.to]});
    }
  }
  return edges;
}

/// False if it takes more than kMaxTracedVertices.
bool untangle_contours(std::vector<Contour>& contours) {
  for (bool tangled = true; tangled;) {
    std::vector<TracedEdge> edges = edges_of_contours(contours);
    if (edges.size() > kMaxTracedVertices) return false;
    for (auto a = edges.begin(); a != edges.end(); ++a) {
      for (auto b = edges.begin(); b != a; ++b) {
        if (edges_clash(*a, *b)) a->at_fault = b->at_fault = true;
      }
    }
    tangled = false;
    for (const TracedEdge& edge : edges) {
      if (!edge.at_fault && !jumps_a_ring(edge, contours)) continue;
      edge.contour->split(edge.chord);
      tangled = true;
    }
  }
  return true;
}

std::vector<Shape> islands_of_contours(const std::vector<Contour>& contours) {
  std::vector<Shape> islands;
  for (const Contour& contour : contours) {
    if (!contour.is_hole()) islands.push_back({contour.simplified()});
  }
  // An island may lie in another's hole, so a hole belongs to the smallest outline around it.
  std::ranges::sort(islands, {}, [](const Shape& island) { return std::abs(twice_area(island[0])); });
  for (const Contour& contour : contours) {
    if (!contour.is_hole()) continue;
    Ring hole = contour.simplified();
    const auto around = std::ranges::find_if(
        islands, [&](const Shape& island) { return locate(island[0], hole[0]) == Whereabouts::kInside; });
    around->push_back(std::move(hole));
  }
  for (Shape& island : islands) canonicalise(island);
  std::ranges::sort(islands, {},
                    [](const Shape& island) { return std::pair{-twice_area(island), island[0][0]}; });
  return islands;
}

}  // namespace

std::optional<std::vector<Shape>> trace_mask(const Mask& mask, const TraceOptions& options) {
  const double least_twice_area = 2 * options.min_area * kGridPerMetre * kGridPerMetre;
  PixelWalker walker{mask, options};
  std::vector<Contour> contours;
  std::size_t corners = 0;
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (!walker.starts_ring({x, y})) continue;
      Ring ring = walker.walk({x, y});
      // What lies within a ring is smaller still, so it goes with it.
      if (static_cast<double>(std::abs(twice_area(ring))) < least_twice_area) continue;
      corners += ring.size();
      if (corners > kMaxTracedCorners || contours.size() > kMaxTracedVertices) return std::nullopt;
      contours.emplace_back(std::move(ring), options.tolerance);
    }
  }
  if (!untangle_contours(contours)) return std::nullopt;
  std::vector<Shape> islands = islands_of_contours(contours);
  const auto too_long = [](const Shape& island) { return vertex_count(island) > kMaxShapeVertices; };
  if (std::ranges::any_of(islands, too_long)) return std::nullopt;
  return islands;
}

}  // namespace kerf
