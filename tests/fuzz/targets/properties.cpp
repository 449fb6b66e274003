#include "tests/fuzz/targets/properties.hpp"

#include <utility>

#include "server/geometry/collision.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/parts.hpp"
#include "server/geometry/shape.hpp"
#include "server/geometry/triangles.hpp"
#include "tests/fuzz/targets/script.hpp"

namespace kerf::fuzz {

void require_sound(const Shape& shape) {
  const OrRefusal<Shape> again = make_shape(shape);
  if (const auto* refusal = std::get_if<GeometryRefusal>(&again)) require(false, refusal->message);
  require(std::get<Shape>(again) == shape, "a shape is canonical");

  Ring vertices;
  for (const Ring& ring : shape) vertices.insert(vertices.end(), ring.begin(), ring.end());
  std::int64_t covered = 0;
  for (const auto& [a, b, c] : triangulate(shape)) {
    const std::int64_t area = twice_area(std::array{vertices.at(a), vertices.at(b), vertices.at(c)});
    require(area > 0, "a triangle runs anticlockwise");
    covered += area;
  }
  require(covered == twice_area(shape), "triangles cover their shape exactly");

  const std::vector<ConvexPart> parts = convex_parts(shape).parts;
  require(parts.size() <= kMaxShapeParts, "a shape has few parts");
  for (const ConvexPart& part : parts) require(is_convex_polygon(part.points()), "a part is convex");
}

void require_sound(const Match& match) {
  require(match.ledger().balances(), "the ledger balances");
  require(match.fragments().size() <= kMaxFragments, "a match keeps to its budget of fragments");
  const std::shared_ptr<const Arena> borrowed{std::shared_ptr<const Arena>{}, &match.arena()};
  const Match restored = Match::restore(borrowed, match.save());
  require(restored.tick() == match.tick() && restored.fragments().size() == match.fragments().size() &&
              std::ranges::equal(restored.scores(), match.scores()),
          "a saved match comes back");
}

void require_drawable(const Mirror& mirror) {
  FragmentId last{};
  for (const MirrorFragment* fragment : mirror.fragments()) {
    require(std::exchange(last, fragment->info.id) < fragment->info.id, "a mirror's fragments are in order");
    require(mirror.find(last) == fragment, "a mirror finds its fragments");
    const Point corner = fragment->info.shape->at(0).at(2);
    require(std::isfinite(length(fragment->placement_at(mirror.moment()).to_world(to_metres(corner)))),
            "a fragment has a finite position");
  }
}

}  // namespace kerf::fuzz
