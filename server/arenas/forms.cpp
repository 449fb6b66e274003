#include "server/arenas/forms.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <utility>

#include <xxhash.h>

#include "server/arenas/picture.hpp"
#include "server/game/allowed.hpp"
#include "server/game/simulation/budgets.hpp"
#include "server/game/simulation/field.hpp"
#include "server/geometry/shape.hpp"

namespace kerf {
namespace {

constexpr Range kSideMetres{0.01, 200};
constexpr Range kRadiusMetres{0.01, 100};
constexpr Range kCircleSegments{3, 256};
constexpr Range kToleranceMetres{0, 1};
constexpr Range kAlphaLevels{1, 255};
constexpr std::size_t kMaxRingPoints = 4 * kMaxShapeVertices;  // As written, with repeats.

bool would_be_debris(const Shape& shape) { return live_hull(shape) == nullptr; }

/// The one key that gives the table its form.
const Setting& form_in(const Setting& table, std::string_view choices) {
  constexpr std::array<std::string_view, 4> kForms{"box", "circle", "outline", "sprite"};
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kCompanions{{{"segments", "circle"},
                                                                                      {"holes", "outline"},
                                                                                      {"width", "sprite"},
                                                                                      {"tolerance", "sprite"},
                                                                                      {"alpha", "sprite"}}};
  const Setting* form = nullptr;
  for (const Setting& entry : table.entries()) {
    if (std::ranges::find(kForms, entry.name()) == kForms.end()) continue;
    if (form) entry.refuse("cannot go with " + in_quotes(form->name()) + "; give one of them");
    form = &entry;
  }
  if (!form) table.refuse("needs one of " + std::string{choices});
  for (const auto& [key, owner] : kCompanions) {
    const Setting* stray = table.find(key);
    if (stray && form->name() != owner) stray->refuse("goes only with " + in_quotes(owner));
  }
  return *form;
}

std::vector<Vec2> ring_in(const Setting& list) {
  std::vector<Vec2> ring;
  for (const Setting& point : list.list(kMaxRingPoints)) ring.push_back(point.pair(allowed::kCoordinate));
  return ring;
}

RawShape rings_in(const Setting& table, const Setting& form) {
  if (form.name() == "box") {
    const Vec2 half = form.pair(kSideMetres) * 0.5;
    return {{{-half.x, -half.y}, {half.x, -half.y}, half, {-half.x, half.y}}};
  }
  if (form.name() == "circle") {
    const double radius = form.number(kRadiusMetres);
    std::uint32_t segments = 32;
    table.read("segments", segments, kCircleSegments);
    std::vector<Vec2> ring;
    for (std::uint32_t i = 0; i < segments; ++i) {
      const double angle = 360 * kRadiansPerDegree * i / segments;
      ring.push_back(Vec2{std::cos(angle), std::sin(angle)} * radius);
    }
    return {ring};
  }
  RawShape rings{ring_in(form)};
  if (const Setting* holes = table.find("holes")) {
    for (const Setting& hole : holes->list(kMaxShapeVertices / 3)) rings.push_back(ring_in(hole));
  }
  return rings;
}

Shape checked_shape(const Setting& table, const Setting& form, const RawShape& rings) {
  OrRefusal<Shape> made = make_shape(rings);
  if (auto* shape = std::get_if<Shape>(&made)) return std::move(*shape);
  const bool outline_is_sound = rings.size() > 1 && make_shape(RawShape{rings[0]}).index() == 0;
  const GeometryRefusal& refusal = std::get<GeometryRefusal>(made);
  (outline_is_sound ? table.require("holes") : form)
      .refuse(refusal.message + " (" + std::string{name_of(refusal.flaw)} + ")");
}

std::string content_hash(ByteView bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  XXH128_canonical_t digest;
  XXH128_canonicalFromHash(&digest, XXH3_128bits(bytes.data(), bytes.size()));
  std::string hex;
  for (const unsigned byte : digest.digest) hex += {kDigits[byte >> 4U], kDigits[byte & 15U]};
  return hex;
}

/// Throws std::invalid_argument. With no tolerance given, it takes a fine one, and coarser ones if it must.
std::vector<Shape> trace_islands(const Mask& mask, double pixel, std::optional<double> given) {
  // A pixel's worth smooths the stairs on a slope; but in a picture of few pixels, the stairs are meant.
  const double fine = std::min(std::max(pixel, 0.005), pixel * std::max(mask.width, mask.height) / 40);
  for (const double coarseness : {1.0, 2.0, 4.0}) {
    const double tolerance = given.value_or(fine * coarseness);
    if (auto islands = trace_mask(mask, {pixel, tolerance, 2 * tolerance * tolerance})) {
      std::erase_if(*islands, would_be_debris);
      if (islands->empty())
        throw std::invalid_argument{"nothing in it is opaque and large enough to be a fragment"};
      return std::move(*islands);
    }
    if (given) break;
  }
  throw std::invalid_argument{"its outline is too intricate, at over " + std::to_string(kMaxShapeVertices) +
                              " vertices in one island or " + std::to_string(kMaxTracedVertices) +
                              " in all; raise \"tolerance\""};
}

void add_within(std::size_t& sum, std::size_t more, std::size_t limit, const Setting& at,
                std::string_view what) {
  sum += more;
  if (sum > limit) {
    at.refuse("this takes the arena to " + std::to_string(sum) + ' ' + std::string{what} +
              ", and the limit is " + std::to_string(limit));
  }
}

}  // namespace

Pose read_pose(const Setting& table) {
  Pose pose;
  table.read("at", pose.position, allowed::kCoordinate);
  table.read("angle", pose.angle, kAngleDegrees);
  pose.angle *= kRadiansPerDegree;
  return pose;
}

Form FormReader::read_model(const Setting& table) {
  const Setting& key = form_in(table, R"("box", "circle", "outline" or "sprite")");
  Form form;
  if (key.name() == "sprite") {
    form = read_sprite(table, key);
  } else {
    form.islands.push_back(checked_shape(table, key, rings_in(table, key)));
    if (would_be_debris(form.islands[0])) {
      key.refuse("is too small or thin: a fragment needs an area of " + spelled(budget::kMinArea) +
                 " m² and a mean thickness of " + spelled(budget::kMinThickness) + " m");
    }
  }
  for (const Shape& island : form.islands) count_vertices(key, island);
  return form;
}

Shape FormReader::read_fixed(const Setting& table) {
  const Setting& key = form_in(table, R"("box", "circle" or "outline")");
  const Placement placement{read_pose(table), {}};
  RawShape rings = rings_in(table, key);
  for (auto& ring : rings) {
    for (Vec2& point : ring) {
      point = placement.to_world(point);
      if (!allowed::kCoordinate.holds(point.x) || !allowed::kCoordinate.holds(point.y)) {
        key.refuse("reaches more than " + spelled(allowed::kCoordinate.high) + " m from the origin");
      }
    }
  }
  Shape shape = checked_shape(table, key, rings);
  count_vertices(key, shape);
  return shape;
}

Form FormReader::read_sprite(const Setting& table, const Setting& path) {
  const Setting& width = table.require("width");
  const double metres = width.number(kSideMetres);
  std::uint32_t alpha = 128;
  table.read("alpha", alpha, kAlphaLevels);
  std::optional<double> tolerance;
  if (const Setting* given = table.find("tolerance")) tolerance = given->number(kToleranceMetres);

  try {
    Bytes png = source_.read_sprite(path.text());
    const auto [mask, colour] = read_silhouette(png, alpha);
    add_within(sprite_pixels_, mask.solid.size(), kMaxArenaSpritePixels, path, "pixels of sprites");
    const double pixel = metres / mask.width;
    const Vec2 half = Vec2{metres, pixel * mask.height} * 0.5;
    if (pixel < kMinTracedPixel) {
      width.refuse("must be at least " + spelled(kMinTracedPixel * mask.width) + " for so many pixels");
    }
    if (2 * half.y > kSideMetres.high)
      width.refuse("makes the picture over " + spelled(kSideMetres.high) + " m high");

    std::string hash = content_hash(png);
    std::shared_ptr<const Bytes>& shared = pictures_[hash];
    if (!shared) {
      add_within(sprite_bytes_, png.size(), kMaxArenaSpriteBytes, path, "bytes of sprites");
      shared = std::make_shared<const Bytes>(std::move(png));
    }
    return {trace_islands(mask, pixel, tolerance), Sprite{shared, std::move(hash), {half * -1, half}},
            colour};
  } catch (const std::invalid_argument& error) {
    path.refuse(in_quotes(path.text()) + ": " + error.what());
  }
}

void FormReader::count_vertices(const Setting& form, const Shape& shape) {
  add_within(vertices_, vertex_count(shape), kMaxArenaVertices, form, "vertices");
}

}  // namespace kerf
