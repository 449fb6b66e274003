#include "server/tiled/roles.hpp"

#include <array>

#include "server/settings/setting.hpp"

namespace kerf::tiled {
namespace {

constexpr std::array<std::string_view, 12> kRoleNames{"place",   "prototype", "wall",   "zone",
                                                      "spawner", "anchor",    "path",   "rope",
                                                      "spring",  "hinge",     "slider", "weld"};

}  // namespace

std::optional<Role> role_named(std::string_view word) {
  std::string name = lower_cased(word);
  if (name.ends_with('s')) name.pop_back();
  for (std::size_t i = 0; i < kRoleNames.size(); ++i) {
    if (name == kRoleNames.at(i)) return static_cast<Role>(i);
  }
  return std::nullopt;
}

std::string name_of(Role role) { return std::string{kRoleNames.at(static_cast<std::size_t>(role))}; }

Role role_of(const MapObject& object) {
  if (const std::optional<Role> role = role_named(object.class_name)) return *role;
  for (const std::string& word : object.layer_words) {
    if (const std::optional<Role> role = role_named(word)) return *role;
  }
  return object.outline == Outline::kPolyline ? Role::kRope : Role::kPlace;
}

std::string misfit_of(const MapObject& object, Role role) {
  if (object.outline == Outline::kText) return "it is text; a zone can have a \"label\"";
  const bool is_line = object.outline == Outline::kPolyline;
  const bool is_polygon = object.outline == Outline::kPolygon;
  if ((is_line && object.points.size() < 2) || (is_polygon && object.points.size() < 3))
    return "it has too few points";
  switch (role) {
    case Role::kPlace:
    case Role::kPrototype:
    case Role::kZone:
    case Role::kWall:
      if (object.outline == Outline::kPoint)
        return "a point must be an anchor, hinge, slider, weld or spawner";
      if (is_line) return role == Role::kWall ? "" : "a " + name_of(role) + " cannot be a polyline";
      return is_polygon || (object.size.x > 0 && object.size.y > 0) ? "" : "it has no area";
    case Role::kPath:
      return is_line || is_polygon ? "" : "a path must be a polyline or a polygon";
    case Role::kRope:
    case Role::kSpring:
      return is_line ? "" : "a " + name_of(role) + " must be a polyline";
    case Role::kAnchor:
    case Role::kHinge:
    case Role::kWeld:
      return is_line ? "anchors, hinges and welds cannot be polylines" : "";
    case Role::kSpawner:
    case Role::kSlider:
      break;
  }
  return "";
}

}  // namespace kerf::tiled
