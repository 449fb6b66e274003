#include "server/tiled/bodies.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "server/settings/setting.hpp"
#include "server/tiled/keys.hpp"
#include "server/tiled/limits.hpp"
#include "server/tiled/roles.hpp"
#include "server/tiled/toml_text.hpp"

namespace kerf::tiled {
namespace {

const arena_keys::Keys kDrawnKeys{"box", "circle", "outline", "scale", "flip_y", "at", "angle"};
constexpr double kLineWallThickness = 0.1;  // Metres.
constexpr double kSameProportion = 0.01;    // A resize by hand is seldom exact.

bool are_alike(double a, double b) { return std::abs(a - b) <= kSameProportion * std::max(a, b); }

void set_form(const MapObject& object, const Figure& figure, Json& table) {
  if (object.outline == Outline::kEllipse && are_alike(figure.size.x, figure.size.y)) {
    table["circle"] = rounded((figure.size.x + figure.size.y) / 4);
  } else if (object.outline == Outline::kEllipse || object.outline == Outline::kPolygon) {
    table["outline"] = points_value(figure.points);
  } else {
    table["box"] = pair_value(figure.size);
  }
}

void set_pose(const Figure& figure, Json& table) {
  table["at"] = pair_value(figure.at);
  if (rounded(figure.angle) != 0) table["angle"] = rounded(figure.angle);
}

/// The property "name", or else the object's own.
std::string take_name(const MapObject& object, Json& keys) {
  const Json name = take(keys, "name");
  return name.is_string() ? name.get<std::string>() : object.name;
}

/// A class that is no role is the designer's word for a kind of thing.
std::string kind_of(const MapObject& object) {
  return role_named(object.class_name) ? "" : object.class_name;
}

Json interval_value(double low, double high) {
  return rounded(low) == rounded(high) ? Json(rounded(low)) : pair_value({low, high});
}

}  // namespace

Json BodyWriter::keys_of(const MapObject& object, const arena_keys::Keys& keys, const std::string& owner) {
  if (object.outline == Outline::kCapsule) draft_.notes.leave_out(object.where, "its round ends");
  return table_from(object.properties, keys, owner, object.where, draft_.folder, draft_.notes);
}

void BodyWriter::add_tile_picture(const MapObject& object, const char* key, Json& table) {
  const Tile& tile = *object.tile;
  table[key] = draft_.folder.name_of(tile.image);
  if (tile.corner)
    table.emplace("frame", Json::array({tile.corner->x, tile.corner->y, tile.size.x, tile.size.y}));
  if (tile.flipped_x != tile.flipped_y)
    draft_.notes.leave_out(object.where, "its flip; use a mirrored picture");
  for (const std::string& feature : tile.unused) draft_.notes.leave_out(object.where, feature);
}

std::size_t BodyWriter::add_shape(const MapObject& object, Json keys, std::string name) {
  const Figure figure = draft_.figure(object);
  if (object.tile && !keys.contains("sprite") && !keys.contains("picture")) {
    const bool is_stretched =
        !are_alike(figure.size.x / object.tile->size.x, figure.size.y / object.tile->size.y);
    if (is_stretched)
      draft_.notes.add(object.where, "it is stretched, so it is a box with a picture, and is not traced");
    add_tile_picture(object, is_stretched ? "picture" : "sprite", keys);
  }
  if (keys.contains("sprite")) {
    keys.emplace("width", rounded(figure.size.x));
  } else {
    set_form(object, figure, keys);
  }

  if (name.empty()) {
    name = kind_of(object);
    if (!name.empty() && classes_.insert(name).second) {
      draft_.notes.add(object.where,
                       "the class " + in_quotes(name) + " is no role, so it only names the shape");
    }
  }
  // A mode tells shapes apart by name, so those that are named on purpose are not merged with others.
  keys["name"] = name;
  const auto [entry, is_new] =
      shapes_by_text_.emplace(toml_lines(keys, arena_keys::kShape), draft_.shapes.size());
  if (is_new) {
    if (name.empty()) name = object.name;
    if (name.empty() && object.tile) name = object.tile->image.stem();
    if (name.empty()) name = keys.contains("box") ? "box" : keys.contains("circle") ? "circle" : "shape";
    keys["name"] = keys["name"] == name ? shape_names_.claim(name, object.where, draft_.notes)
                                        : shape_names_.claim(name);
    draft_.shapes.push_back({std::move(keys), object.where});
  }
  shapes_by_object_.emplace(object.id, entry->second);
  if (!object.name.empty()) shapes_by_object_.emplace(object.name, entry->second);
  return entry->second;
}

void BodyWriter::add_prototype(const MapObject& object) {
  Json keys = keys_of(object, without(arena_keys::kShape, kDrawnKeys), "a prototype");
  std::string name = take_name(object, keys);
  add_shape(object, std::move(keys), std::move(name));
}

void BodyWriter::add_place(const MapObject& object) {
  arena_keys::Keys both = arena_keys::kShape;
  both.insert(both.end(), arena_keys::kPlace.begin(), arena_keys::kPlace.end());
  Json keys = keys_of(object, without(both, kDrawnKeys), "a place");
  PlaceDraft place{{.where = object.where}, &object, draft_.figure(object)};
  Json& own = place.table.keys;
  if (const std::string name = take_name(object, keys); !name.empty()) {
    own["name"] = draft_.place_names.claim(name, object.where, draft_.notes);
  }
  const Json shape_name = take(keys, "shape");
  for (const std::string_view key : arena_keys::kPlace) {
    if (keys.contains(key)) own[key] = take(keys, key);
  }
  place.shape =
      add_shape(object, std::move(keys), shape_name.is_string() ? shape_name.get<std::string>() : "");
  own["shape"] = draft_.shapes[place.shape].keys["name"];
  set_pose(place.figure, own);
  draft_.places.push_back(std::move(place));
}

void BodyWriter::add_wall(const MapObject& object) {
  Json keys = keys_of(object, without(arena_keys::kWall, kDrawnKeys), "a wall");
  const Figure figure = draft_.figure(object);
  if (object.outline != Outline::kPolyline) {
    if (object.tile && !keys.contains("picture")) add_tile_picture(object, "picture", keys);
    set_form(object, figure, keys);
    set_pose(figure, keys);
    draft_.walls.push_back({std::move(keys), object.where});
    return;
  }
  const std::vector<Vec2> line = figure.world_points();
  for (std::size_t i = 1; i < line.size(); ++i) {
    const Vec2 along = line[i] - line[i - 1];
    if (length(along) < kLineWallThickness / 10) continue;
    if (draft_.walls.size() == kMaxObjects) throw ImportError{object.where + ": it makes too many walls"};
    Table wall{keys, object.where};
    wall.keys["box"] = pair_value({length(along), kLineWallThickness});
    set_pose({line[i - 1] + along * 0.5, std::atan2(along.y, along.x) * 180 / std::numbers::pi}, wall.keys);
    draft_.walls.push_back(std::move(wall));
  }
}

void BodyWriter::add_zone(const MapObject& object) {
  Json keys = keys_of(object, without(arena_keys::kZone, kDrawnKeys), "a zone");
  if (object.tile) draft_.notes.leave_out(object.where, "its picture, which a zone cannot have");
  const std::string name = take_name(object, keys);
  keys["name"] = name.empty() ? "zone-" + std::to_string(object.id) : name;
  const Figure figure = draft_.figure(object);
  set_form(object, figure, keys);
  set_pose(figure, keys);
  draft_.zones.push_back({std::move(keys), object.where});
}

Json BodyWriter::shape_meant_by(const Json& reference) const {
  const auto is_named = [&](const Table& shape) { return shape.keys.at("name") == reference; };
  const auto found = shapes_by_object_.find(reference);
  if (found == shapes_by_object_.end() || std::ranges::any_of(draft_.shapes, is_named)) return reference;
  return draft_.shapes[found->second].keys.at("name");
}

void BodyWriter::add_spawner(const MapObject& object) {
  Json keys = keys_of(object, arena_keys::kSpawner, "a spawner");
  if (object.tile) draft_.notes.leave_out(object.where, "its picture, which a spawner cannot have");
  Json given = take(keys, "shapes");
  if (given.is_null()) {
    draft_.notes.leave_out(object.where, "a spawner needs the property \"shapes\"");
    return;
  }
  if (!given.is_structured()) given = Json::array({given});
  Json& shapes = keys["shapes"] = Json(given.type());
  for (const auto& item : given.items()) {
    if (given.is_array()) {
      shapes.push_back(shape_meant_by(item.value()));
      continue;
    }
    // Two objects may share one shape, which then has both their weights.
    Json& weight = shapes[shape_meant_by(item.key()).get<std::string>()];
    weight = weight.is_number() && item.value().is_number()
                 ? Json(weight.get<double>() + item.value().get<double>())
                 : item.value();
  }
  const Figure figure = draft_.figure(object);
  const bool is_upright_box = object.outline == Outline::kRectangle && std::remainder(figure.angle, 90) == 0;
  if (!is_upright_box && object.outline != Outline::kPoint) {
    draft_.notes.add(object.where, "it spawns anywhere in the upright box around it");
  }
  const auto [low, high] = bounds_around(figure.world_points());
  keys.emplace("x", interval_value(low.x, high.x));
  keys.emplace("y", interval_value(low.y, high.y));
  draft_.spawners.push_back({std::move(keys), object.where});
}

}  // namespace kerf::tiled
