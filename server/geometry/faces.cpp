#include "server/geometry/faces.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

namespace kerf::exact {
namespace {

constexpr std::uint32_t forward_from(std::uint32_t stop) { return 2 * stop; }
constexpr std::uint32_t backward_from(std::uint32_t stop) { return 2 * stop + 1; }
constexpr std::uint32_t stop_of(std::uint32_t edge) { return edge / 2; }
constexpr Step reversed(Step s) { return {-s.x, -s.y}; }

/// Where a ray to the west meets a line. The ray runs infinitesimally above its height, so it meets no
/// vertex.
struct RayHit {
  std::uint32_t line = 0;
  Fraction x;
  Step upward;

  [[nodiscard]] bool is_east_of(const RayHit& other) const {
    return other.x < x || (!(x < other.x) && cross(upward, other.upward) > 0);
  }
};

std::optional<RayHit> ray_hit(Point origin, std::uint32_t line, Segment segment) {
  const auto [low, high] = std::minmax(segment.from, segment.to, [](Point a, Point b) { return a.y < b.y; });
  if (origin.y < low.y || origin.y >= high.y || turn(low, high, origin) >= 0) return std::nullopt;
  const Step upward = step(low, high);
  return RayHit{line, {low.x * upward.y + upward.x * (origin.y - low.y), upward.y}, upward};
}

}  // namespace

bool Faces::find(const Lines& lines, const Contacts& contacts, std::uint64_t& work) {
  const std::span<const Stop> stops = contacts.stops();
  const std::uint32_t first_stroke_stop = contacts.first_stop(lines.rim.size());
  work += 5 * stops.size();
  make_half_edges(lines, contacts);
  order_half_edges(lines, stops);
  trace_cycles();
  if (lines.rim.rings() > 1 || !contacts.stroke_meets_rim()) work += join_islands(lines, contacts) / 3;
  if (!find_dividers(stops, first_stroke_stop)) return false;
  list_junctions(lines, stops);
  list_rim_borders(lines, contacts);
  list_stroke_borders(stops, first_stroke_stop);
  return true;
}

void Faces::make_half_edges(const Lines& lines, const Contacts& contacts) {
  const std::span<const Stop> stops = contacts.stops();
  half_edges_.assign(2 * stops.size(), HalfEdge{});
  nodes_.assign(contacts.nodes() + 1, Node{});
  const auto link = [&](std::uint32_t stop, std::uint32_t next) {
    const bool at_vertex = stops[next].at.is_zero();
    const std::uint32_t arriving = at_vertex ? lines.rim.before(stops[next].line) : stops[next].line;
    half_edges_[forward_from(stop)] = {lines[stops[stop].line].direction(), backward_from(next)};
    half_edges_[backward_from(next)] = {reversed(lines[arriving].direction()), forward_from(stop)};
    ++nodes_[stops[stop].node].first_outgoing;
    ++nodes_[stops[next].node].first_outgoing;
  };
  for (std::uint32_t ring = 0; ring < lines.rim.rings(); ++ring) {
    const std::uint32_t begin = contacts.first_stop(lines.rim.ring_starts[ring]);
    const std::uint32_t end = contacts.first_stop(lines.rim.ring_starts[ring + 1]);
    for (std::uint32_t stop = begin; stop < end; ++stop) {
      link(stop, stop + 1 < end ? stop + 1 : begin);
      ++nodes_[stops[stop].node].borders;
    }
  }
  for (std::uint32_t stop = contacts.first_stop(lines.rim.size()); stop + 1 < stops.size(); ++stop) {
    if (stops[stop].line == stops[stop + 1].line) link(stop, stop + 1);
  }
}

void Faces::order_half_edges(const Lines& lines, std::span<const Stop> stops) {
  std::uint32_t total = 0;
  for (Node& node : nodes_) node.first_outgoing = total += node.first_outgoing;
  outgoing_.resize(total);
  for (std::uint32_t edge = 0; edge < half_edges_.size(); ++edge) {
    if (half_edges_[edge].twin != kAbsent)
      outgoing_[--nodes_[stops[stop_of(edge)].node].first_outgoing] = edge;
  }
  const auto earlier = [&](std::uint32_t a, std::uint32_t b) {
    return turns_earlier(half_edges_[a].direction, half_edges_[b].direction);
  };
  for (std::size_t node = 0; node + 1 < nodes_.size(); ++node) {
    const std::span outgoing{outgoing_.begin() + nodes_[node].first_outgoing,
                             outgoing_.begin() + nodes_[node + 1].first_outgoing};
    if (outgoing.empty()) continue;
    std::ranges::sort(outgoing, earlier);
    for (std::size_t i = 1; i < outgoing.size(); ++i) {
      if (earlier(outgoing[i - 1], outgoing[i])) continue;
      // The stroke runs along the rim here. The same happens to its twin at the other end.
      half_edges_[lines.is_rim(stops[stop_of(outgoing[i])].line) ? outgoing[i - 1] : outgoing[i]].twin =
          kAbsent;
    }
    auto present =
        outgoing | std::views::filter([&](std::uint32_t s) { return half_edges_[s].twin != kAbsent; });
    std::uint32_t previous = present.back();
    for (const std::uint32_t edge : present) half_edges_[edge].clockwise = std::exchange(previous, edge);
  }
}

void Faces::trace_cycles() {
  cycles_ = 0;
  for (HalfEdge& first : half_edges_) {
    if (first.twin == kAbsent || first.face != kNoFace) continue;
    for (HalfEdge* edge = &first; edge->face == kNoFace;
         edge = &half_edges_[half_edges_[edge->twin].clockwise]) {
      edge->face = cycles_;
    }
    ++cycles_;
  }
  same_face_.reset(cycles_);
}

/// A hole or a loop that touches nothing has a cycle of its own round it, which is part of the face that
/// lies west of its least point. That point starts a ring or a stroke segment.
std::uint64_t Faces::join_islands(const Lines& lines, const Contacts& contacts) {
  std::uint64_t looked_at = 0;
  const auto join_westward = [&](std::uint32_t line) {
    const std::uint32_t across = edge_west_of(lines[line].from, lines, contacts, looked_at);
    if (across == kAbsent) return;
    const std::uint32_t here = edge_facing_west(contacts.stops()[contacts.first_stop(line)].node);
    same_face_.unite(half_edges_[here].face, half_edges_[across].face);
  };
  for (std::uint32_t ring = 1; ring < lines.rim.rings(); ++ring) join_westward(lines.rim.ring_starts[ring]);
  for (std::uint32_t line = lines.rim.size(); line < lines.size(); ++line) join_westward(line);
  for (HalfEdge& edge : half_edges_) {
    if (edge.face != kNoFace) edge.face = same_face_.find(edge.face);
  }
  return looked_at;
}

/// The half-edge whose face holds the direction infinitesimally north of west.
std::uint32_t Faces::edge_facing_west(std::uint32_t node) const {
  std::uint32_t last = kAbsent;
  for (std::uint32_t i = nodes_[node].first_outgoing; i < nodes_[node + 1].first_outgoing; ++i) {
    const HalfEdge& edge = half_edges_[outgoing_[i]];
    if (edge.twin == kAbsent) continue;
    if (!turns_earlier(edge.direction, {-1, 0})) return edge.clockwise;
    last = outgoing_[i];
  }
  return last;
}

/// The half-edge whose face a ray to the west runs through, if it meets any line.
std::uint32_t Faces::edge_west_of(Point point, const Lines& lines, const Contacts& contacts,
                                  std::uint64_t& looked_at) const {
  std::optional<RayHit> nearest;  // Of lines that coincide the first stays, which is the rim's.
  const auto consider = [&](std::uint32_t line) {
    const std::optional<RayHit> hit = ray_hit(point, line, lines[line]);
    if (hit && (!nearest || hit->is_east_of(*nearest))) nearest = hit;
  };
  looked_at += lines.rim.tree.search(Rect{{-kMaxCoordinate, point.y}, point}, consider);
  for (std::uint32_t line = lines.rim.size(); line < lines.size(); ++line) consider(line);
  looked_at += lines.stroke.size();
  if (!nearest) return kAbsent;

  const Segment line = lines[nearest->line];
  const bool rises = line.to.y > line.from.y;
  const Fraction at{point.y - line.from.y, line.to.y - line.from.y};
  const auto stops = contacts.stops().begin();
  const auto after = std::partition_point(
      stops + contacts.first_stop(nearest->line), stops + contacts.first_stop(nearest->line + 1),
      [&](const Stop& stop) { return rises ? !(at < stop.at) : stop.at < at; });
  const std::uint32_t forward = forward_from(static_cast<std::uint32_t>(after - stops) - 1);
  return rises ? half_edges_[forward].twin : forward;
}

bool Faces::find_dividers(std::span<const Stop> stops, std::uint32_t first_stroke_stop) {
  same_side_of_rim_.reset(cycles_);
  for (std::uint32_t stop = first_stroke_stop; stop < stops.size(); ++stop) {
    const HalfEdge& edge = half_edges_[forward_from(stop)];
    if (edge.twin != kAbsent) same_side_of_rim_.unite(edge.face, half_edges_[edge.twin].face);
  }
  // The shape was in one piece, so its faces are those that can be reached across the stroke from any one.
  const std::uint32_t inside = same_side_of_rim_.find(half_edges_[forward_from(0)].face);
  divides_.assign(stops.size(), 0);
  bool any = false;
  for (std::uint32_t stop = first_stroke_stop; stop < stops.size(); ++stop) {
    const HalfEdge& edge = half_edges_[forward_from(stop)];
    if (edge.twin == kAbsent || edge.face == half_edges_[edge.twin].face) continue;
    if (same_side_of_rim_.find(edge.face) != inside) continue;
    divides_[stop] = 1;
    any = true;
    if (divides_[stop - 1] == 0) ++nodes_[stops[stop].node].borders;
    ++nodes_[stops[stop + 1].node].borders;
  }
  return any;
}

void Faces::list_junctions(const Lines& lines, std::span<const Stop> stops) {
  junctions_.clear();
  for (const Stop& stop : std::views::reverse(stops)) {  // The stroke's stops come last.
    Node& node = nodes_[stop.node];
    if (node.listed || node.borders < 2) continue;
    node.listed = true;
    node.pixel = stop.at.pixel_on(lines[stop.line]);
    junctions_.push_back(node.pixel);
  }
}

void Faces::list_rim_borders(const Lines& lines, const Contacts& contacts) {
  const std::span<const Stop> stops = contacts.stops();
  borders_.clear();
  for (std::uint32_t ring = 0; ring < lines.rim.rings(); ++ring) {
    const std::uint32_t first_edge = lines.rim.ring_starts[ring];
    const std::uint32_t last_edge = lines.rim.ring_starts[ring + 1] - 1;
    const Point start = lines.rim.edges[first_edge].from;
    std::uint32_t stop = contacts.first_stop(first_edge);
    borders_.push_back({first_edge, last_edge, start, start, half_edges_[forward_from(stop)].face});
    while (stops[++stop].line <= last_edge) {
      const Node& node = nodes_[stops[stop].node];
      if (!node.listed) continue;
      borders_.back().last_line = stops[stop].line;
      borders_.back().to = node.pixel;
      borders_.push_back(
          {stops[stop].line, last_edge, node.pixel, start, half_edges_[forward_from(stop)].face});
    }
  }
}

void Faces::list_stroke_borders(std::span<const Stop> stops, std::uint32_t first_stroke_stop) {
  Point from;
  for (std::uint32_t stop = first_stroke_stop; stop < stops.size(); ++stop) {
    if (divides_[stop] == 0) continue;
    if (const Node& start = nodes_[stops[stop].node]; start.listed) from = start.pixel;
    const HalfEdge& edge = half_edges_[forward_from(stop)];
    if (const Node& end = nodes_[stops[stop + 1].node]; end.listed) {
      borders_.push_back(
          {stops[stop].line, stops[stop].line, from, end.pixel, edge.face, half_edges_[edge.twin].face});
    }
  }
}

}  // namespace kerf::exact
