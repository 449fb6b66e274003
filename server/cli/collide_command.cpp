#include "server/cli/collide_command.hpp"

#include <algorithm>
#include <cctype>
#include <memory>

#include "server/cli/json_lines.hpp"
#include "server/geometry/collision.hpp"

namespace kerf {
namespace {

constexpr int kMaxCircleRadius = 1024;  // Metres. A circle this large covers all that is in range.

Point collider_point(Vec2 metres, const JsonField& owner) {
  if (const std::optional<Point> point = to_grid(metres)) return *point;
  throw LineRefusal{
      {Flaw::kOutside, "\"" + owner.path() + "\" is not within 256 m of the origin in x and y"}};
}

double collider_size(const JsonField& field) {
  if (field.number() < 0) field.refuse("0 or more");
  return field.number();
}

Rect read_collider_rect(const JsonField& field) {
  const Vec2 low{field["x"].number(), field["y"].number()};
  const Vec2 size{collider_size(field["width"]), collider_size(field["height"])};
  return {collider_point(low, field), collider_point(low + size, field)};
}

Circle read_collider_circle(const JsonField& field) {
  const Vec2 centre{field["x"].number(), field["y"].number()};
  const double radius = collider_size(field["radius"]);
  if (radius > kMaxCircleRadius) {
    throw LineRefusal{{Flaw::kOutside,
                       "\"" + field.path() + ".radius\" is over " + std::to_string(kMaxCircleRadius) + " m"}};
  }
  return {collider_point(centre, field), static_cast<std::int32_t>(std::lround(radius * kGridPerMetre))};
}

Ring read_collider_polygon(const JsonField& field) {
  const OrRefusal<Shape> shape = make_shape(RawShape{field.points()});
  if (const auto* refusal = std::get_if<GeometryRefusal>(&shape)) {
    throw LineRefusal{{refusal->flaw, "in \"" + field.path() + "\", " + refusal->message}};
  }
  const Ring& ring = std::get<Shape>(shape).front();
  if (!is_convex_polygon(ring)) throw LineRefusal{"concave", "\"" + field.path() + "\" is not convex"};
  return ring;
}

/// Reads "a" before "b", so that the first fault is the one reported.
template <typename Read, typename Hit>
bool test_colliders(const JsonField& line, const Read& read, const Hit& hit) {
  const auto a = read(line["a"]);
  return hit(a, read(line["b"]));
}

bool colliders_hit(const JsonField& line) {
  std::string kind = line["kind"].text();
  std::ranges::transform(kind, kind.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  if (kind == "rect") return test_colliders(line, read_collider_rect, rects_hit);
  if (kind == "circle") return test_colliders(line, read_collider_circle, circles_hit);
  if (kind == "polygon") return test_colliders(line, read_collider_polygon, polygons_hit);
  line["kind"].refuse("rect, circle or polygon");
}

}  // namespace

Command collide_command() {
  const auto file = std::make_shared<std::string>();
  return {
      {"collide"},
      "Test pairs of rectangles, circles or convex polygons, one pair for each line of JSON",
      R"(  echo '{"name":"near","kind":"circle","a":{"x":0,"y":0,"radius":2},"b":{"x":3,"y":0,"radius":2}}' |
    kerf collide)",
      {{"FILE", "", R"(Lines of {"name","kind","a","b"}; standard input by default)", file.get()}},
      [file](Console& console) {
        return answer_json_lines(*file, console, [](const JsonField& line, const std::string&) {
          return colliders_hit(line) ? "\"hit\":true" : "\"hit\":false";
        });
      }};
}

}  // namespace kerf
