// The second stage of a cut: the faces that the lines enclose, before anything is rounded. Whether a stroke
// cuts is decided here, so rounding can never turn a half cut or a graze into pieces.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/geometry/contacts.hpp"

namespace kerf::exact {

inline constexpr std::uint32_t kNoFace = UINT32_MAX;

/// A stretch of one stroke segment, or of one ring, with one face on each side. Its ends are rounded.
struct Border {
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
  Point from;
  Point to;
  std::uint32_t left = kNoFace;
  std::uint32_t right = kNoFace;  // The rim has none.
};

class Faces {
 public:
  /// False when the shape is left as one face.
  bool find(const Lines& lines, const Contacts& contacts, std::uint64_t& work);

  /// All of the rim, and what of the stroke lies between two faces of the shape: by line, then along it.
  [[nodiscard]] std::span<const Border> borders() const { return borders_; }
  /// Where those borders meet, rounded to the grid, in order along the stroke.
  [[nodiscard]] std::span<const Point> junctions() const { return junctions_; }

 private:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  /// A directed edge that leaves a node. Half-edge 2i runs forward from stop i, and 2i + 1 backward.
  struct HalfEdge {
    Step direction;
    std::uint32_t twin = kAbsent;  // Its reverse. Absent past a segment's end, or for a stroke on the rim.
    std::uint32_t clockwise = kAbsent;  // Its neighbour at the node.
    std::uint32_t face = kNoFace;       // On its left.
  };

  struct Node {
    std::uint32_t first_outgoing = 0;
    std::uint32_t borders = 0;  // The lines here that border a face. Two or more make it a junction.
    bool listed = false;        // Whether it is in junctions_, which also sets `pixel`.
    Point pixel;
  };

  void make_half_edges(const Lines& lines, const Contacts& contacts);
  void order_half_edges(const Lines& lines, std::span<const Stop> stops);
  void trace_cycles();
  std::uint64_t join_islands(const Lines& lines, const Contacts& contacts);
  [[nodiscard]] std::uint32_t edge_facing_west(std::uint32_t node) const;
  [[nodiscard]] std::uint32_t edge_west_of(Point point, const Lines& lines, const Contacts& contacts,
                                           std::uint64_t& looked_at) const;
  bool find_dividers(std::span<const Stop> stops, std::uint32_t first_stroke_stop);
  void list_junctions(const Lines& lines, std::span<const Stop> stops);
  void list_rim_borders(const Lines& lines, const Contacts& contacts);
  void list_stroke_borders(std::span<const Stop> stops, std::uint32_t first_stroke_stop);

  std::vector<HalfEdge> half_edges_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> outgoing_;  // The half-edges of each node in turn, anticlockwise.
  std::uint32_t cycles_ = 0;
  DisjointSets same_face_;
  DisjointSets same_side_of_rim_;
  std::vector<std::uint8_t> divides_;  // For each stop, whether the stroke from there on divides two faces.
  std::vector<Border> borders_;
  std::vector<Point> junctions_;
};

}  // namespace kerf::exact
