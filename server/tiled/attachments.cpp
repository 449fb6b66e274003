#include "server/tiled/attachments.hpp"

#include <algorithm>
#include <utility>

#include "server/settings/setting.hpp"
#include "server/tiled/keys.hpp"
#include "server/tiled/toml_text.hpp"

namespace kerf::tiled {
namespace {

double length_along(const std::vector<Vec2>& line) {
  double sum = 0;
  for (std::size_t i = 1; i < line.size(); ++i) sum += length(line[i] - line[i - 1]);
  return sum;
}

bool refers_to_path(const PlaceDraft& place, const MapObject& path) {
  return place.table.keys.value("path", Json{}) == path.id;
}

}  // namespace

Json AttachmentWriter::keys_of(const MapObject& object, const arena_keys::Keys& keys, Role role) {
  if (object.tile) draft_.notes.leave_out(object.where, "its picture");
  const std::string owner = (role == Role::kAnchor ? "an " : "a ") + name_of(role);
  return table_from(object.properties, keys, owner, object.where, draft_.folder, draft_.notes);
}

Hit AttachmentWriter::find_end(const MapObject& object, const Json& reference, Vec2 point,
                               const PlaceDraft* other) {
  std::optional<Hit> hit;
  if (PlaceDraft* place = place_meant_by(object, reference)) {
    hit = finder_.on(*place, point);
    if (!hit) {
      draft_.notes.add(object.where,
                       "it misses the place that its property names, and was moved to the middle of it");
      return {place, place->figure.at};
    }
  } else {
    const std::vector<Hit> hits = finder_.under(point);
    const auto top = std::ranges::find_if(hits, [&](const Hit& under) { return under.place != other; });
    if (top == hits.end()) return {nullptr, point};
    hit = *top;
  }
  if (hit->was_moved)
    draft_.notes.add(object.where, "it is on a clear part of a sprite, and was moved to the rim");
  return *hit;
}

PlaceDraft* AttachmentWriter::place_meant_by(const MapObject& object, const Json& reference) {
  if (reference.is_null()) return nullptr;
  for (PlaceDraft& place : draft_.places) {
    if (reference == place.object->id || reference == place.table.keys.value("name", Json{})) return &place;
  }
  const std::string meant = reference.is_string()   ? in_quotes(reference.get<std::string>())
                            : reference.is_number() ? "object " + spelled(reference.get<double>())
                                                    : "something";
  throw ImportError{object.where + ": a property ties it to " + meant + ", which is not a place"};
}

Json AttachmentWriter::place_name(PlaceDraft& place) {
  Json& name = place.table.keys["name"];
  if (name.is_null()) name = draft_.place_names.claim("object-" + std::to_string(place.object->id));
  return name;
}

void AttachmentWriter::add_named(const MapObject& object, Json keys, std::vector<Table>& tables) {
  if (!object.name.empty()) keys.emplace("name", object.name);
  if (keys.contains("name") && keys["name"].is_string()) {
    keys["name"] = names_.claim(keys["name"].get<std::string>(), object.where, draft_.notes);
  }
  tables.push_back({std::move(keys), object.where});
}

void AttachmentWriter::add_anchor(const MapObject& object) {
  (void)keys_of(object, {}, Role::kAnchor);
  const Hit hit = find_end(object, nullptr, draft_.figure(object).at, nullptr);
  if (!hit.place) {
    draft_.notes.leave_out(object.where, "there is no place under this anchor");
    return;
  }
  Json& anchors = hit.place->table.keys["anchors"];
  // The loader refuses any other value that a property has put here.
  if (anchors.is_null() || anchors.is_array()) anchors.push_back(pair_value(finder_.solid_point(hit)));
}

void AttachmentWriter::add_path(const MapObject& object) {
  Json path = keys_of(object, {"seconds", "loop", "ease", "spin", "path"}, Role::kPath);
  if (const Json nested = take(path, "path"); nested.is_object()) path.update(nested);
  if (object.outline == Outline::kPolygon) path.emplace("loop", true);
  const std::vector<Vec2> line = draft_.figure(object).world_points();

  std::vector<PlaceDraft*> riders;
  for (PlaceDraft& place : draft_.places) {
    if (refers_to_path(place, object)) riders.push_back(&place);
  }
  if (riders.empty()) {
    PlaceDraft* place = find_end(object, nullptr, line.front(), nullptr).place;
    const Json own = place ? place->table.keys.value("path", Json::object()) : Json{};
    if (!own.is_object() || own.contains("to")) {
      draft_.notes.leave_out(object.where, place ? "the place at its start has a path already"
                                                 : "there is no place under the start of this path");
      return;
    }
    path.update(own);
    riders.push_back(place);
  }
  for (PlaceDraft* place : riders) {
    // The place keeps its offset from the line, so it does not jump when the round starts.
    std::vector<Vec2> stops{line.begin() + 1, line.end()};
    for (Vec2& stop : stops) stop = stop - line.front() + place->figure.at;
    path["to"] = points_value(stops);
    place->table.keys["path"] = path;
  }
}

void AttachmentWriter::add_rope(const MapObject& object) {
  Json keys = keys_of(object, without(arena_keys::kRope, {"from_at", "to_at"}), Role::kRope);
  const std::vector<Vec2> line = draft_.figure(object).world_points();
  // The last point is tied first: a short rope that lies all on one shape hangs it from its first point.
  const Json from_reference = take(keys, "from");
  const Hit to = find_end(object, take(keys, "to"), line.back(), place_meant_by(object, from_reference));
  const Hit from = find_end(object, from_reference, line.front(), to.place);
  if (!from.place && !to.place) {
    draft_.notes.leave_out(object.where, "there is no place under either end of this rope");
    return;
  }
  const auto tie = [&](const std::string& key, const Hit& end) {
    keys[key] = end.place ? place_name(*end.place) : pair_value(end.point);
    if (!end.place) return;
    const Json own = pair_value(end.place->figure.to_own(end.point));
    if (own != pair_value({})) keys[key + "_at"] = own;
  };
  tie("from", from);
  tie("to", to);
  keys.emplace("length", rounded(std::max(length_along(line), length(to.point - from.point))));
  add_named(object, std::move(keys), draft_.ropes);
}

void AttachmentWriter::add_spring(const MapObject& object) {
  Json keys = keys_of(object, without(arena_keys::kJoint, {"kind", "at", "b_at"}), Role::kSpring);
  const std::vector<Vec2> line = draft_.figure(object).world_points();
  const Json b_reference = take(keys, "b");
  Hit a = find_end(object, take(keys, "a"), line.front(), place_meant_by(object, b_reference));
  Hit b = find_end(object, b_reference, line.back(), a.place);
  if (!a.place) std::swap(a, b);
  if (!a.place) {
    draft_.notes.leave_out(object.where, "there is no place under either end of this spring");
    return;
  }
  keys.update({{"kind", "spring"},
               {"a", place_name(*a.place)},
               {"at", pair_value(a.point)},
               {"b_at", pair_value(b.point)}});
  if (b.place) keys["b"] = place_name(*b.place);
  add_named(object, std::move(keys), draft_.joints);
}

void AttachmentWriter::add_joint(const MapObject& object, Role role) {
  Json keys = keys_of(object, without(arena_keys::kJoint, {"kind", "at", "b_at"}), role);
  const Figure figure = draft_.figure(object);
  Vec2 point = figure.at;
  if (object.outline == Outline::kPolyline) {
    const std::vector<Vec2> line = figure.world_points();
    point = line.front();
    keys.emplace("axis", pair_value(line.back() - line.front()));
  }
  const Json a_reference = take(keys, "a");
  const Json b_reference = take(keys, "b");
  PlaceDraft* b = place_meant_by(object, b_reference);
  const Hit a = find_end(object, a_reference, point, b);
  if (!a.place) {
    draft_.notes.leave_out(object.where, "there is no place under this " + name_of(role));
    return;
  }
  if (a_reference.is_null() && b_reference.is_null()) {
    std::vector<Hit> others = finder_.under(a.point);
    std::erase_if(others, [&](const Hit& hit) { return hit.place == a.place || hit.was_moved; });
    if (!others.empty()) b = others.front().place;
    if (others.size() > 1)
      draft_.notes.add(object.where, "it is on more than two places, and joins the top two");
  }
  keys.update({{"kind", name_of(role)}, {"a", place_name(*a.place)}, {"at", pair_value(a.point)}});
  if (b) keys["b"] = place_name(*b);
  add_named(object, std::move(keys), draft_.joints);
}

}  // namespace kerf::tiled
