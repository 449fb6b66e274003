#include "server/game/arena_check.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

#include "server/game/allowed.hpp"
#include "server/game/arena_views.hpp"
#include "server/game/mechanics_check.hpp"
#include "server/game/mode_registry.hpp"
#include "server/game/simulation/budgets.hpp"
#include "server/game/simulation/field.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/shape.hpp"

namespace kerf {
namespace {

std::string number_text(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

std::string field_of(std::string_view what, std::string_view field) {
  return std::string{what}.append(" ").append(field);
}

/// Such as "wall 2", counted from 1.
std::string item_of(std::string_view list, std::size_t index) {
  return field_of(list, std::to_string(index + 1));
}

void check_points(std::span<const Point> points, std::string_view what) {
  for (const Point point : points) check_pair(to_metres(point), allowed::kCoordinate, what, "coordinate");
}

void check_model(const Arena& arena, ModelId model, std::string_view what) {
  if (raw(model) >= arena.shapes.size()) refuse_value(what, "names a shape that the arena does not have");
}

void check_script(const Arena& arena) {
  if (arena.script.has_value() != (arena.mode == kScriptMode))
    refuse_value("the arena", "needs a mode or a script");
  if (!arena.script) return;
  if (arena.script->files.empty()) refuse_value("the script", "has no file");
  if (arena.script->ranking > Ranking::kTeams) refuse_value("the script", "has no known ranking");
  check_count(arena.script->files.size(), allowed::kScriptFiles, "the script's files");
  std::size_t bytes = 0;
  for (const ScriptFile& file : arena.script->files) {
    check_count(file.path.size(), allowed::kScriptPathBytes, "the bytes of a script's path");
    bytes += file.text.size();
  }
  check_count(bytes, allowed::kScriptBytes, "the script's bytes");
}

void check_settings(const Arena& arena) {
  check_name(arena.name, "name");
  check_name(arena.title, "title");
  check_count(arena.description.size(), allowed::kDescriptionBytes, "the description's bytes");
  check_script(arena);
  check_pair(arena.size, allowed::kSize, "arena", "size");
  check_pair(arena.gravity, allowed::kGravity, "arena", "gravity");
  check_colour(arena.background, "background");
  check_number(arena.seconds, allowed::kRoundSeconds, "seconds");
  check_number(arena.lobby_seconds, allowed::kPauseSeconds, "lobby seconds");
  check_number(arena.countdown_seconds, allowed::kPauseSeconds, "countdown seconds");
  check_number(arena.results_seconds, allowed::kPauseSeconds, "results seconds");
  check_number(arena.max_players, allowed::kPlayers, "players max");
  check_number(arena.min_players, {1, static_cast<double>(arena.max_players)}, "players min");
  check_number(arena.cut_push, allowed::kCutPush, "cut push");
  check_number(arena.limits.fragments, allowed::kFragments, "limits fragments");
  check_number(arena.limits.strokes_per_second, allowed::kStrokeRate, "limits strokes per second");
  check_number(arena.limits.stroke_length, allowed::kStrokeLength, "limits stroke length");
  check_number(arena.limits.blade_stamina, allowed::kBladeStamina, "limits blade stamina");
  if (arena.limits.blade_stamina > 0) {
    check_number(arena.limits.blade_recovery, allowed::kBladeRecovery, "limits blade recovery");
  }
  check_count(arena.shapes.size(), allowed::kShapes, "shapes");
  check_count(arena.places.size(), allowed::kPlaces, "places");
  check_count(arena.joints.size(), kMaxJoints, "ropes and joints");
  check_count(arena.sounds.size(), allowed::kSounds, "sounds");
  check_count(arena.walls.size(), allowed::kWalls, "walls");
  check_count(arena.spawners.size(), allowed::kSpawners, "spawners");
  check_count(arena.zones.size(), allowed::kZones, "zones");

  const ModeType& type = known_mode(arena.mode);
  for (const auto& [name, value] : arena.rules) {
    check_name(name, "a rule's name");
    const auto rule = std::ranges::find(type.rules, name, &Rule::name);
    if (rule == type.rules.end()) refuse_value(field_of("rule", name), "is not one of the mode " + type.name);
    check_field(value, rule->range, "rule", name);
  }
}

void check_file(const std::shared_ptr<const Bytes>& file, const std::string& hash, std::string_view what,
                const std::string& kind) {
  if (!file) refuse_value(what, "has a " + kind + " with no file");
  check_count(file->size(), allowed::kSpriteBytes, field_of(what, kind + " in bytes"));
  check_name(hash, field_of(what, kind + " hash"));
  if (hash.empty() || hash.find_first_not_of("0123456789abcdef") != std::string::npos) {
    refuse_value(what, "has a " + kind + " whose hash is not lower-case hexadecimal");
  }
}

void check_body(double circle, Layers layers, std::string_view what) {
  if (circle != 0) check_field(circle, allowed::kCircleRadius, what, "circle");
  check_field(layers.own, {0, allowed::kLayers - 1}, what, "layer");
}

void check_sprite(const Sprite& sprite, std::string_view what) {
  check_file(sprite.png, sprite.hash, what, "sprite");
  constexpr Range kReach{-1e6, 1e6};  // A picture may be mostly empty, and so far larger than its shape.
  check_span({sprite.extent.low.x, sprite.extent.high.x}, kReach, what, "sprite extent");
  check_span({sprite.extent.low.y, sprite.extent.high.y}, kReach, what, "sprite extent");
}

/// Returns each shape's number of parts, which is 0 for a speck.
std::vector<std::size_t> check_shapes(const Arena& arena) {
  std::vector<std::size_t> parts;
  bool has_body = false;
  for (std::size_t i = 0; i < arena.shapes.size(); ++i) {
    const ArenaShape& shape = arena.shapes[i];
    check_name(shape.name, item_of("the name of shape", i));
    const std::string what = "shape \"" + shape.name + "\"";
    if (!shape.shape) refuse_value(what, "has no outline");
    check_shape(*shape.shape, what);
    check_points(shape.shape->front(), what);
    check_colour(shape.colour, what);
    check_field(shape.material.density, allowed::kDensity, what, "density");
    check_field(shape.material.friction, allowed::kFriction, what, "friction");
    check_field(shape.material.bounce, allowed::kBounce, what, "bounce");
    check_field(shape.material.gravity_scale, allowed::kGravityScale, what, "gravity scale");
    check_field(shape.material.damping, allowed::kDamping, what, "damping");
    check_field(shape.material.spin_damping, allowed::kDamping, what, "spin damping");
    check_body(shape.circle, shape.material.layers, what);
    if (shape.sprite) check_sprite(*shape.sprite, what);
    if (shape.cut_sprite) check_sprite(*shape.cut_sprite, what);
    if (!shape.cut_sound.empty() && std::ranges::count(arena.sounds, shape.cut_sound, &Sound::name) == 0) {
      refuse_value(what, "names a sound that the arena does not have");
    }
    if (shape.bomb) check_bomb(*shape.bomb, what);

    const auto hull = live_hull(*shape.shape);
    parts.push_back(hull ? hull->parts.size() : 0);
    has_body = has_body || hull != nullptr;
    if (i + 1 < arena.shapes.size() && arena.shapes[i + 1].name == shape.name) continue;
    if (!has_body) refuse_value(what, "would be debris: it needs 0.0025 m² and a mean thickness of 1 cm");
    has_body = false;
  }
  return parts;
}

void check_places(const Arena& arena, std::span<const std::size_t> parts_by_model) {
  std::size_t fragments = 0;
  std::size_t parts = 0;
  for (std::size_t i = 0; i < arena.places.size(); ++i) {
    const Place& place = arena.places[i];
    check_place(arena, place, item_of("place", i));
    for (const std::size_t count :
         parts_by_model.subspan(raw(place.shape), islands_of(arena, place.shape).size())) {
      fragments += count > 0 ? 1 : 0;
      parts += count;
    }
  }
  check_count(fragments, arena.limits.fragments, "placed fragments");
  check_count(parts, budget::kParts, "convex parts of the placed fragments");
}

void check_wall(const Wall& wall, std::string_view what) {
  check_shape(wall.shape, what);
  check_points(wall.shape.front(), what);
  check_colour(wall.colour, what);
  check_field(wall.friction, allowed::kFriction, what, "friction");
  check_field(wall.bounce, allowed::kBounce, what, "bounce");
  if (convex_parts(wall.shape).parts.empty()) refuse_value(what, "is too thin to stop anything");
  check_body(wall.circle, wall.layers, what);
  if (wall.sprite) check_sprite(*wall.sprite, what);
  check_pair(wall.sprite_pose.position, allowed::kCoordinate, what, "sprite position");
  check_field(wall.sprite_pose.angle, allowed::kAngle, what, "sprite angle");
}

void check_placed_joint(const Arena& arena, const PlacedJoint& placed, std::string_view what) {
  check_joint(placed.joint, what);
  for (const std::optional<std::uint32_t> place : {placed.a, placed.b}) {
    if (place && *place >= arena.places.size())
      refuse_value(what, "names a place that the arena does not have");
  }
  if (placed.a && placed.a == placed.b) refuse_value(what, "has both ends on one place");
}

void check_spawner(const Arena& arena, const Spawner& spawner, std::string_view what) {
  check_field(spawner.rate, allowed::kSpawnRate, what, "rate");
  check_field(spawner.rate_per_player, allowed::kSpawnRate, what, "rate per player");
  check_span({spawner.area.low.x, spawner.area.high.x}, allowed::kCoordinate, what, "area");
  check_span({spawner.area.low.y, spawner.area.high.y}, allowed::kCoordinate, what, "area");
  check_span(spawner.velocity_x, allowed::kVelocity, what, "velocity");
  check_span(spawner.velocity_y, allowed::kVelocity, what, "velocity");
  check_span(spawner.spin, allowed::kSpin, what, "spin");
  check_span(spawner.angle, allowed::kAngle, what, "angle");
  if (spawner.shapes.empty()) refuse_value(what, "has no shapes");
  check_count(spawner.shapes.size(), allowed::kShapes, field_of(what, "shapes"));
  for (const WeightedShape& choice : spawner.shapes) {
    check_model(arena, choice.shape, what);
    check_field(choice.weight, allowed::kWeight, what, "weight");
  }
}

void check_zone(const Zone& zone, std::string_view what) {
  check_name(zone.name, field_of(what, "name"));
  check_name(zone.label, field_of(what, "label"));
  check_count(zone.outline.size(), allowed::kZoneVertices, field_of(what, "vertices"));
  check_points(zone.outline, what);
  if (!is_convex_polygon(zone.outline)) refuse_value(what, "is not a convex polygon");
  check_colour(zone.colour, what);
  check_field(zone.value, allowed::kZoneValue, what, "value");
}

}  // namespace

void refuse_value(std::string_view what, std::string_view cause) {
  throw std::invalid_argument{field_of(what, cause)};
}

void check_number(double value, Range range, std::string_view what) {
  if (range.holds(value)) return;
  refuse_value(what, "is " + number_text(value) + ", and must be from " + number_text(range.low) + " to " +
                         number_text(range.high));
}

void check_field(double value, Range range, std::string_view what, std::string_view field) {
  if (!range.holds(value)) check_number(value, range, field_of(what, field));
}

void check_pair(Vec2 pair, Range range, std::string_view what, std::string_view field) {
  check_field(pair.x, range, what, field);
  check_field(pair.y, range, what, field);
}

void check_span(Range span, Range range, std::string_view what, std::string_view field) {
  check_pair({span.low, span.high}, range, what, field);
  if (span.low > span.high) refuse_value(field_of(what, field), "runs from high to low");
}

void check_name(const std::string& name, std::string_view what) {
  check_count(name.size(), allowed::kNameBytes, field_of(what, "in bytes"));
}

void check_count(std::size_t count, std::size_t limit, std::string_view what) {
  if (count <= limit) return;
  refuse_value(what, "come to " + std::to_string(count) + ", and the limit is " + std::to_string(limit));
}

void check_colour(Colour colour, std::string_view what) {
  if (colour > kWhitest) refuse_value(what, "has a colour of more than 24 bits");
}

void check_shape(const Shape& shape, std::string_view what) {
  const auto made = make_shape(shape);
  if (const auto* refusal = std::get_if<GeometryRefusal>(&made)) {
    refuse_value(what, "is no valid shape: " + refusal->message);
  }
  if (std::get<Shape>(made) != shape) refuse_value(what, "is not in the form that make_shape gives");
}

void check_bomb(const Bomb& bomb, std::string_view what) {
  check_field(bomb.radius, allowed::kBlastRadius, what, "radius");
  check_field(bomb.speed, allowed::kBlastSpeed, what, "speed");
}

void check_place(const Arena& arena, const Place& place, std::string_view what) {
  check_model(arena, place.shape, what);
  check_pair(place.at, allowed::kCoordinate, what, "at");
  check_field(place.angle, allowed::kAngle, what, "angle");
  check_pair(place.velocity.linear, allowed::kVelocity, what, "velocity");
  check_field(place.velocity.spin, allowed::kSpin, what, "spin");
  check_name(place.name, field_of(what, "name"));
  if (place.path) check_path(*place.path, place.at, what);
  check_count(place.anchors.size(), allowed::kAnchors, field_of(what, "anchors"));
  check_points(place.anchors, what);
  for (const Point anchor : place.anchors) {
    const auto holds_it = [anchor](const ArenaShape& island) {
      return locate(*island.shape, anchor) != Whereabouts::kOutside;
    };
    if (std::ranges::none_of(islands_of(arena, place.shape), holds_it)) {
      refuse_value(what, "has an anchor outside its shape");
    }
  }
}

const ModeType& known_mode(std::string_view name) {
  if (const ModeType* type = find_mode(name)) return *type;
  std::string known;
  for (const std::string& other : mode_names()) known += (known.empty() ? "" : ", ") + other;
  refuse_value("mode \"" + std::string{name.substr(0, allowed::kNameBytes)} + "\"",
               "is not in this build, which has " + known);
}

void check_arena(const Arena& arena) {
  check_settings(arena);
  check_places(arena, check_shapes(arena));
  for (std::size_t i = 0; i < arena.walls.size(); ++i) check_wall(arena.walls[i], item_of("wall", i));
  for (std::size_t i = 0; i < arena.spawners.size(); ++i) {
    check_spawner(arena, arena.spawners[i], item_of("spawner", i));
  }
  for (std::size_t i = 0; i < arena.zones.size(); ++i) check_zone(arena.zones[i], item_of("zone", i));
  for (std::size_t i = 0; i < arena.joints.size(); ++i)
    check_placed_joint(arena, arena.joints[i], item_of("joint", i));
  if (arena.backdrop) check_sprite(*arena.backdrop, "the backdrop");
  for (const Sound& sound : arena.sounds) {
    check_name(sound.name, "a sound's name");
    check_file(sound.file, sound.hash, "the arena", "sound");
  }
}

}  // namespace kerf
