#include "server/tiled/convert.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <set>

#include "server/game/allowed.hpp"
#include "server/settings/setting.hpp"
#include "server/tiled/attachments.hpp"
#include "server/tiled/bodies.hpp"
#include "server/tiled/importer.hpp"
#include "server/tiled/keys.hpp"
#include "server/tiled/roles.hpp"
#include "server/tiled/toml_text.hpp"

namespace kerf::tiled {
namespace {

/// Removes the map's own scale from its properties, in either spelling.
double take_scale(Properties& properties, double fallback) {
  double scale = fallback;
  for (const char* name : {"pixels_per_meter", "pixels_per_metre"}) {
    if (const auto given = properties.extract(name)) scale = number_in({{name, given.mapped().value}}, name);
  }
  return scale;
}

/// Empty if the file is not a PNG, which the loader will say.
std::optional<Vec2> png_size(const std::filesystem::path& file) {
  std::array<char, 24> header{};
  std::error_code absent;
  if (!std::filesystem::is_regular_file(file, absent) ||
      !std::ifstream{file, std::ios::binary}.read(header.data(), header.size()) ||
      std::string_view{&header[12], 4} != "IHDR") {
    return std::nullopt;
  }
  const auto number_at = [&](std::size_t start) {
    double number = 0;
    for (std::size_t i = start; i < start + 4; ++i)
      number = number * 256 + static_cast<std::uint8_t>(header.at(i));
    return number;
  };
  return Vec2{number_at(16), number_at(20)};
}

void add_top_keys(const Properties& properties, Draft& draft) {
  const arena_keys::Keys keys =
      without(arena_keys::kTop, {"shape", "place", "rope", "joint", "wall", "spawner", "zone"});
  Json& top = draft.top.keys = table_from(properties, keys, "an arena", "map", draft.folder, draft.notes);
  const Vec2 size = draft.map.size * (1 / draft.pixels_per_metre);
  if (!top.contains("size") &&
      !(allowed::kSize.holds(rounded(size.x)) && allowed::kSize.holds(rounded(size.y)))) {
    throw ImportError{"at " + spelled(draft.pixels_per_metre) + " pixels a metre it is " + spelled(size.x) +
                      " by " + spelled(size.y) + " m, and an arena's sides are " +
                      spelled(allowed::kSize.low) + " to " + spelled(allowed::kSize.high) +
                      " m; give another --pixels-per-metre"};
  }
  top.emplace("size", pair_value(size));
  for (const ImageLayer& layer : draft.map.images) {
    if (top.contains("backdrop")) {
      draft.notes.leave_out(layer.where, "an arena has only one backdrop");
      continue;
    }
    top["backdrop"] = draft.folder.name_of(layer.image);
    if (layer.offset != Vec2{} || layer.repeats ||
        png_size(layer.image).value_or(draft.map.size) != draft.map.size) {
      draft.notes.add(layer.where,
                      "as the backdrop it covers the view, whatever its size, offset and repeats");
    }
  }
}

using ObjectRoles = std::vector<std::pair<const MapObject*, Role>>;

/// The objects that can be imported, each with its role.
ObjectRoles assign_roles(const Map& map, Notes& notes) {
  std::set<Json> paths;  // A line that a place refers to as its path needs no class.
  for (const MapObject& object : map.objects) {
    if (const auto path = object.properties.find("path"); path != object.properties.end())
      paths.insert(path->second.value);
  }
  ObjectRoles roles;
  for (const MapObject& object : map.objects) {
    const Role role = paths.contains(object.id) ? Role::kPath : role_of(object);
    if (const std::string misfit = misfit_of(object, role); !misfit.empty()) {
      notes.leave_out(object.where, misfit);
      continue;
    }
    if (role != Role::kPlace && role != Role::kPrototype && !object.class_name.empty() &&
        !role_named(object.class_name)) {
      notes.leave_out(object.where, "the class " + in_quotes(object.class_name) +
                                        ", which is no role; its role is " + name_of(role));
    }
    roles.emplace_back(&object, role);
  }
  return roles;
}

void add_bodies(const ObjectRoles& roles, Draft& draft) {
  BodyWriter bodies{draft};
  // Prototypes have the first choice of names, and spawners need every shape.
  for (const auto& [object, role] : roles) {
    if (role == Role::kPrototype) bodies.add_prototype(*object);
  }
  for (const auto& [object, role] : roles) {
    if (role == Role::kPlace) bodies.add_place(*object);
    if (role == Role::kWall) bodies.add_wall(*object);
    if (role == Role::kZone) bodies.add_zone(*object);
  }
  for (const auto& [object, role] : roles) {
    if (role == Role::kSpawner) bodies.add_spawner(*object);
  }
}

void add_attachments(const ObjectRoles& roles, Draft& draft) {
  AttachmentWriter attachments{draft};
  for (const auto& [object, role] : roles) {
    if (role == Role::kAnchor) attachments.add_anchor(*object);
    if (role == Role::kPath) attachments.add_path(*object);
    if (role == Role::kRope) attachments.add_rope(*object);
    if (role == Role::kSpring) attachments.add_spring(*object);
    if (role == Role::kHinge || role == Role::kSlider || role == Role::kWeld)
      attachments.add_joint(*object, role);
  }
  for (PlaceDraft& place : draft.places) {
    if (!place.table.keys.value("path", Json{}).is_number()) continue;
    place.table.keys.erase("path");
    draft.notes.leave_out(place.table.where,
                          "property \"path\", which refers to no visible polyline or polygon");
  }
}

}  // namespace

ArenaText convert(const Map& map, double pixels_per_metre, OutputFolder& folder, Notes& notes) {
  Properties properties = map.properties;
  const double own_scale = take_scale(properties, map.tile_width);
  Draft draft{map, pixels_per_metre == 0 ? own_scale : pixels_per_metre, folder, notes};
  if (!kPixelsPerMetre.holds(draft.pixels_per_metre)) {
    throw ImportError{"pixels_per_metre must be from " + spelled(kPixelsPerMetre.low) + " to " +
                      spelled(kPixelsPerMetre.high)};
  }
  add_top_keys(properties, draft);
  const ObjectRoles roles = assign_roles(map, notes);
  add_bodies(roles, draft);
  add_attachments(roles, draft);
  return text_of(draft);
}

}  // namespace kerf::tiled
