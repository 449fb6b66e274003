#include "server/tiled/place_finder.hpp"

#include <algorithm>
#include <cmath>

#include "server/arenas/loader.hpp"
#include "server/game/allowed.hpp"
#include "server/tiled/toml_text.hpp"

namespace kerf::tiled {
namespace {

constexpr double kRimReach = 0.04;  // Metres. The loader lets a point miss its shape by a little more.
constexpr double kInset = 0.002;    // Enough that rounding cannot put a point back outside.

bool encloses(const std::vector<std::vector<Vec2>>& rings, Vec2 point) {
  bool inside = false;
  for (const std::vector<Vec2>& ring : rings) {
    Vec2 a = ring.back();
    for (const Vec2 b : ring) {
      if ((a.y > point.y) != (b.y > point.y) && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y))
        inside = !inside;
      a = b;
    }
  }
  return inside;
}

Vec2 nearest_on_rim(const std::vector<std::vector<Vec2>>& rings, Vec2 point) {
  Vec2 nearest = rings.front().front();
  for (const std::vector<Vec2>& ring : rings) {
    Vec2 a = ring.back();
    for (const Vec2 b : ring) {
      const Vec2 edge = b - a;
      const double along = ((point.x - a.x) * edge.x + (point.y - a.y) * edge.y) /
                           std::max(edge.x * edge.x + edge.y * edge.y, 1e-18);
      const Vec2 foot = a + edge * std::clamp(along, 0.0, 1.0);
      if (length(foot - point) < length(nearest - point)) nearest = foot;
      a = b;
    }
  }
  return nearest;
}

}  // namespace

const PlaceFinder::Rings& PlaceFinder::rings_of(const PlaceDraft& place) {
  if (const auto known = rings_.find(place.shape); known != rings_.end()) return known->second;
  Rings& rings = rings_[place.shape];
  const std::string toml =
      "[[shape]]\n" + toml_lines(draft_.shapes[place.shape].keys,
                                 {"name", "box", "circle", "segments", "outline", "holes", "sprite", "frame",
                                  "width", "tolerance", "alpha", "join_corners", "picture"});
  try {
    // An arena with more shapes is refused, so tracing them would be wasted.
    if (place.shape < allowed::kShapes) {
      const Arena arena =
          parse_arena({"shape", "", toml, [&](const std::string& name) { return draft_.folder.read(name); }});
      for (const ArenaShape& island : arena.shapes) {
        for (const Ring& ring : *island.shape) {
          std::vector<Vec2>& points = rings.all.emplace_back();
          for (const Point point : ring) points.push_back(to_metres(point));
          if (&ring == &island.shape->front()) rings.outer.push_back(points);
        }
      }
    }
  } catch (const SettingError&) {
    rings = {};  // The fault is reported when the whole arena is loaded.
  }
  if (rings.all.empty()) rings.all = rings.outer = {place.figure.points};
  return rings;
}

std::optional<Hit> PlaceFinder::on(PlaceDraft& place, Vec2 point) {
  const Vec2 own = place.figure.to_own(point);
  const Vec2 half = place.figure.size * 0.5;
  if (std::abs(own.x) > half.x + kRimReach || std::abs(own.y) > half.y + kRimReach) return std::nullopt;
  const Rings& rings = rings_of(place);
  if (encloses(rings.all, own) || encloses(rings.outer, own)) return Hit{&place, point};
  const Vec2 rim = nearest_on_rim(rings.all, own);
  if (length(rim - own) <= kRimReach) return Hit{&place, point};
  if (!draft_.shapes[place.shape].keys.contains("sprite")) return std::nullopt;
  return Hit{&place, place.figure.to_world(rim), true};
}

std::vector<Hit> PlaceFinder::under(Vec2 point) {
  std::vector<Hit> hits;
  for (PlaceDraft& place : draft_.places) {
    if (const std::optional<Hit> hit = on(place, point)) hits.push_back(*hit);
  }
  std::ranges::sort(hits, std::greater{},
                    [](const Hit& hit) { return std::pair{!hit.was_moved, hit.place->object->z_order}; });
  return hits;
}

Vec2 PlaceFinder::solid_point(const Hit& hit) {
  const auto& rings = rings_of(*hit.place).all;
  const auto is_well_inside = [&](Vec2 point) {
    return encloses(rings, point) && length(nearest_on_rim(rings, point) - point) > kInset / 10;
  };
  const Vec2 own = hit.place->figure.to_own(hit.point);
  if (is_well_inside(own)) return own;
  const Vec2 rim = nearest_on_rim(rings, own);
  for (int degrees = 0; degrees < 360; degrees += 5) {
    const Vec2 nudged = Figure{rim, static_cast<double>(degrees)}.to_world({kInset, 0});
    if (is_well_inside(nudged)) return nudged;
  }
  return rim;
}

}  // namespace kerf::tiled
