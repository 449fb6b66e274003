#include "server/arenas/loader.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "server/arenas/arena_keys.hpp"
#include "server/arenas/forms.hpp"
#include "server/arenas/mechanics_reader.hpp"
#include "server/arenas/script_reader.hpp"
#include "server/arenas/start_budget.hpp"
#include "server/game/allowed.hpp"
#include "server/game/arena_check.hpp"
#include "server/game/arena_views.hpp"
#include "server/game/mode.hpp"
#include "server/game/mode_registry.hpp"
#include "server/geometry/collision.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/parts.hpp"
#include "server/settings/setting.hpp"

namespace kerf {
namespace {

static_assert(allowed::kSpin.holds(kSpinDegrees.high * kRadiansPerDegree));

/// TOML puts a key into the last table that was opened, which is easily overlooked.
void allow_table_keys(const Setting& table, const arena_keys::Keys& keys) {
  for (const Setting& entry : table.entries()) {
    if (std::ranges::count(keys, entry.name()) == 0 &&
        std::ranges::count(arena_keys::kTop, entry.name()) > 0) {
      entry.refuse("unknown key " + in_quotes(entry.name()) +
                   " here; it is the arena's own, so write it above the first table");
    }
  }
  table.allow_keys(keys);
}

void read_radians(const Setting& table, std::string_view key, Range& radians, Range limits) {
  const Setting* setting = table.find(key);
  if (!setting) return;
  const Range degrees = setting->interval(limits);
  radians = {degrees.low * kRadiansPerDegree, degrees.high * kRadiansPerDegree};
}

Sides sides_in(const Setting& list) {
  constexpr std::array<std::string_view, 4> kNames{"floor", "left", "right", "ceiling"};
  std::array<bool, kNames.size()> closed{};
  for (const Setting& side : list.list(kNames.size())) {
    const auto* const found = std::ranges::find(kNames, lower_cased(side.text()));
    if (found == kNames.end()) side.refuse_unknown("side", side.text(), kNames);
    closed.at(found - kNames.begin()) = true;
  }
  return {.floor = closed[0], .left = closed[1], .right = closed[2], .ceiling = closed[3]};
}

/// Gives each name of a layer its number, when it is first met.
class LayerNames {
 public:
  void read(const Setting& table, Layers& layers) {
    if (const Setting* own = table.find("layer")) {
      layers.own = number_of(*own);
      used_ |= 1U << layers.own;
    }
    const Setting* passes = table.find("passes");
    if (!passes) return;
    layers.passes = 0;
    for (const Setting& name :
         passes->is(Setting::Kind::kText) ? std::span{passes, 1} : passes->list(allowed::kLayers)) {
      layers.passes = static_cast<std::uint16_t>(layers.passes | 1U << number_of(name));
      passed_.push_back(&name);
    }
  }

  /// Refuses a layer that something passes and nothing is on, which is a slip.
  void check() {
    std::vector<std::string_view> known;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if ((used_ >> i & 1U) != 0) known.push_back(names_[i]);
    }
    for (const Setting* name : passed_) {
      if ((used_ >> number_of(*name) & 1U) == 0) name->refuse_unknown("layer", name->text(), known);
    }
  }

 private:
  std::uint8_t number_of(const Setting& name) {
    const std::size_t number = std::ranges::find(names_, name.text()) - names_.begin();
    if (number == allowed::kLayers)
      name.refuse("there are more than " + std::to_string(allowed::kLayers) + " layers");
    if (number == names_.size()) names_.emplace_back(name.text());
    return static_cast<std::uint8_t>(number);
  }

  std::vector<std::string_view> names_{"default", "wall"};  // The others are views of the document.
  unsigned used_ = 3;
  std::vector<const Setting*> passed_;
};

std::optional<Bomb> bomb_in(const Setting& setting) {
  if (!setting.is(Setting::Kind::kTable)) return setting.flag() ? std::optional{Bomb{}} : std::nullopt;
  setting.allow_keys({"radius", "speed"});
  Bomb bomb;
  setting.read("radius", bomb.radius, allowed::kBlastRadius);
  setting.read("speed", bomb.speed, allowed::kBlastSpeed);
  return bomb;
}

class ArenaReader {
 public:
  explicit ArenaReader(const ArenaSource& source) : art_{source}, forms_{source, art_} {
    arena_.name = source.name;
  }

  Arena read(const Setting& top) && {
    top.allow_keys(arena_keys::kTop);
    read_mode(top);
    if (const Setting* rules = top.find("rules")) read_rules(*rules);
    read_listing(top);
    read_world(top);
    read_round(top);
    if (const Setting* limits = top.find("limits")) read_limits(*limits);
    if (const Setting* sounds = top.find("sounds")) read_sounds(*sounds);
    if (const Setting* materials = top.find("material")) read_materials(*materials);
    for (const Setting& table : top.tables("shape", allowed::kShapes)) read_shape(table);
    if (arena_.shapes.empty()) top.refuse("there is nothing to cut: an arena needs a [[shape]]");
    for (const Setting& table : top.tables("wall", allowed::kWalls)) read_wall(table);
    for (const Setting& table : top.tables("zone", allowed::kZones)) read_zone(table);
    for (const Setting& table : top.tables("spawner", allowed::kSpawners)) read_spawner(table);
    StartBudget budget{arena_};
    for (const Setting& table : top.tables("place", allowed::kPlaces)) {
      arena_.places.push_back(place_in(table));
      if (auto excess = budget.add(arena_.places.back())) table.refuse(std::move(*excess));
    }
    for (const Setting& table : top.tables("rope", kMaxJoints))
      arena_.joints.push_back(rope_in(table, arena_));
    for (const Setting& table : top.tables("joint", kMaxJoints))
      arena_.joints.push_back(joint_in(table, arena_));
    layers_.check();
    return std::move(arena_);
  }

 private:
  void read_mode(const Setting& top) {
    if (const Setting* mode = top.find("mode")) {
      arena_.mode = lower_cased(mode->text());
      if (!find_mode(arena_.mode)) {
        const std::vector<std::string> names = mode_names();
        mode->refuse_unknown("mode", mode->text(), std::vector<std::string_view>{names.begin(), names.end()});
      }
    }
    if (const Setting* script = top.find("script")) {
      if (top.find("mode") && arena_.mode != kScriptMode)
        script->refuse(R"(takes the place of "mode"; leave that out)");
      arena_.mode = kScriptMode;
    }
  }

  void read_rules(const Setting& given) {
    const ModeType& type = known_mode(arena_.mode);
    std::vector<std::string_view> names{type.data_rules.begin(), type.data_rules.end()};
    Value::Table data;
    for (const Rule& rule : type.rules) names.push_back(rule.name);
    for (const Setting& entry : given.entries()) {
      if (const auto rule = std::ranges::find(type.rules, entry.name(), &Rule::name);
          rule != type.rules.end()) {
        arena_.rules[rule->name] = entry.number(rule->range);
      } else if (arena_.mode == kScriptMode || std::ranges::count(type.data_rules, entry.name()) > 0) {
        data.emplace(entry.name(), value_in(entry));
      } else {
        entry.refuse_unknown(arena_.mode + " rule", entry.name(), names);
      }
    }
    if (!data.empty()) arena_.rule_data = std::move(data);
    try {
      static_cast<void>(arena_.rule_data.json());
    } catch (const std::invalid_argument& error) {
      given.refuse(error.what());
    }
  }

  void read_listing(const Setting& top) {
    if (const Setting* title = top.find("title")) arena_.title = name_in(*title);
    if (const Setting* description = top.find("description")) {
      arena_.description = description->text();
      if (arena_.description.size() > allowed::kDescriptionBytes)
        description->refuse("is longer than " + std::to_string(allowed::kDescriptionBytes) + " bytes");
    }
    top.read("listed", arena_.listed);
  }

  void read_world(const Setting& top) {
    top.read("size", arena_.size, allowed::kSize);
    if (const Setting* sides = top.find("sides")) arena_.sides = sides_in(*sides);
    top.read("gravity", arena_.gravity, allowed::kGravity);
    top.read("background", arena_.background);
    if (const Setting* backdrop = top.find("backdrop"))
      arena_.backdrop = art_.read_backdrop(*backdrop, arena_.size);
    top.read("cut_push", arena_.cut_push, allowed::kCutPush);
    top.read("keep_colour", arena_.keep_colour);
    top.read("swipes", arena_.swipes);
    top.read("lag_compensation", arena_.lag_compensation);
  }

  void read_round(const Setting& top) {
    top.read("seconds", arena_.seconds, allowed::kRoundSeconds);
    top.read("lobby_seconds", arena_.lobby_seconds, allowed::kPauseSeconds);
    top.read("countdown_seconds", arena_.countdown_seconds, allowed::kPauseSeconds);
    top.read("results_seconds", arena_.results_seconds, allowed::kPauseSeconds);
    const Setting* players = top.find("players");
    if (!players) return;
    players->allow_keys({"min", "max"});
    players->read("min", arena_.min_players, allowed::kPlayers);
    arena_.max_players = std::max(arena_.max_players, arena_.min_players);
    players->read("max", arena_.max_players, allowed::kPlayers);
    if (arena_.min_players > arena_.max_players) players->refuse(R"("min" is more than "max")");
  }

  void read_limits(const Setting& table) {
    table.allow_keys({"fragments", "strokes_per_second", "stroke_length", "blade_stamina", "blade_recovery",
                      "straight_strokes"});
    table.read("straight_strokes", arena_.limits.straight_strokes);
    if (arena_.limits.straight_strokes && arena_.swipes) {
      table.require("straight_strokes")
          .refuse("cannot go with swipes = true: a swipe cuts before its last point is known");
    }
    table.read("fragments", arena_.limits.fragments, allowed::kFragments);
    table.read("strokes_per_second", arena_.limits.strokes_per_second, allowed::kStrokeRate);
    table.read("stroke_length", arena_.limits.stroke_length, allowed::kStrokeLength);
    table.read("blade_stamina", arena_.limits.blade_stamina, allowed::kBladeStamina);
    table.read("blade_recovery", arena_.limits.blade_recovery, allowed::kBladeRecovery);
    if (arena_.limits.blade_stamina > 0 && arena_.limits.blade_recovery == 0) {
      table.refuse(
          "has blade_stamina, and so needs blade_recovery: the metres that an empty blade gets back each "
          "second");
    }
    if (arena_.limits.blade_recovery > 0 && !table.find("blade_stamina")) {
      table.refuse("has blade_recovery, and so needs blade_stamina: the metres that a rested blade can draw");
    }
  }

  void read_sounds(const Setting& table) {
    for (const Setting& entry : table.entries()) {
      if (arena_.sounds.size() == allowed::kSounds)
        entry.refuse("there are more than " + std::to_string(allowed::kSounds) + " sounds");
      if (entry.name().empty() || entry.name().size() > allowed::kNameBytes)
        entry.refuse("a sound's name takes 1 to 64 bytes");
      arena_.sounds.push_back(art_.read_sound(entry));
      sounds_.emplace(entry.name(), entry.name());
    }
  }

  void read_material(const Setting& table, Material& material) {
    table.read("density", material.density, allowed::kDensity);
    table.read("friction", material.friction, allowed::kFriction);
    table.read("bounce", material.bounce, allowed::kBounce);
    table.read("sensor", material.sensor);
    if (table.find("sensor")) material.uncuttable = material.uncuttable || material.sensor;
    table.read("uncuttable", material.uncuttable);
    table.read("gravity_scale", material.gravity_scale, allowed::kGravityScale);
    table.read("damping", material.damping, allowed::kDamping);
    table.read("spin_damping", material.spin_damping, allowed::kDamping);
    layers_.read(table, material.layers);
  }

  void read_materials(const Setting& materials) {
    if (!materials.is(Setting::Kind::kTable)) materials.refuse("must be written as [material.NAME]");
    for (const Setting& table : materials.entries()) {
      allow_table_keys(table, arena_keys::kMaterial);
      read_material(table, materials_[table.name()]);
    }
  }

  void read_shape(const Setting& table) {
    allow_table_keys(table, arena_keys::kShape);
    const Setting& name = table.require("name");
    ArenaShape shape{.name = name_in(name)};
    if (shape.name.empty()) name.refuse("is empty");
    if (!models_.emplace(name.text(), static_cast<ModelId>(arena_.shapes.size())).second) {
      name.refuse("another shape is already called " + in_quotes(shape.name));
    }
    if (const Setting* material = table.find("material")) {
      shape.material = named(materials_, "material", material->text(), *material);
    }
    read_material(table, shape.material);
    if (const Setting* bomb = table.find("bomb")) shape.bomb = bomb_in(*bomb);

    if (const Setting* sound = table.find("cut_sound"))
      shape.cut_sound = named(sounds_, "sound", sound->text(), *sound);

    Form form = forms_.read_model(table, arena_.size);
    shape.circle = form.circle;
    shape.cut_sprite = form.cut_sprite;
    shape.sprite = form.sprite;
    shape.colour = form.colour.value_or(shape.colour);
    table.read("colour", shape.colour);
    for (Shape& island : form.islands) {
      shape.shape = std::make_shared<const Shape>(std::move(island));
      arena_.shapes.push_back(shape);
    }
    if (arena_.shapes.size() > allowed::kShapes) {
      table.refuse("with each island of a sprite counted, this makes " +
                   std::to_string(arena_.shapes.size()) + " shapes, and the limit is " +
                   std::to_string(allowed::kShapes));
    }
  }

  void read_wall(const Setting& table) {
    allow_table_keys(table, arena_keys::kWall);
    const Form form = forms_.read_fixed(table);
    Wall wall{.shape = form.islands[0], .circle = form.circle, .sprite = form.sprite};
    if (wall.sprite) wall.sprite_pose = read_pose(table);
    layers_.read(table, wall.layers);
    if (convex_parts(wall.shape).parts.empty()) table.refuse("is too small or thin to stop anything");
    table.read("colour", wall.colour);
    table.read("friction", wall.friction, allowed::kFriction);
    table.read("bounce", wall.bounce, allowed::kBounce);
    arena_.walls.push_back(std::move(wall));
  }

  void read_zone(const Setting& table) {
    allow_table_keys(table, arena_keys::kZone);
    Zone zone{.name = name_in(table.require("name")), .outline = forms_.read_fixed(table).islands[0].front()};
    if (zone.outline.size() > allowed::kZoneVertices) {
      table.refuse("has more than " + std::to_string(allowed::kZoneVertices) + " vertices");
    }
    if (!is_convex_polygon(zone.outline)) table.refuse("must be convex; make it of several zones");
    if (const Setting* label = table.find("label")) zone.label = name_in(*label);
    table.read("colour", zone.colour);
    table.read("value", zone.value, allowed::kZoneValue);
    arena_.zones.push_back(std::move(zone));
  }

  void read_spawner(const Setting& table) {
    allow_table_keys(table, arena_keys::kSpawner);
    Spawner spawner{.shapes = weighted_shapes_in(table.require("shapes"))};
    table.read("rate", spawner.rate, allowed::kSpawnRate);
    table.read("rate_per_player", spawner.rate_per_player, allowed::kSpawnRate);
    const Range x = table.require("x").interval(allowed::kCoordinate);
    const Range y = table.require("y").interval(allowed::kCoordinate);
    spawner.area = {{x.low, y.low}, {x.high, y.high}};
    table.read("velocity_x", spawner.velocity_x, allowed::kVelocity);
    table.read("velocity_y", spawner.velocity_y, allowed::kVelocity);
    read_radians(table, "spin", spawner.spin, kSpinDegrees);
    read_radians(table, "angle", spawner.angle, kAngleDegrees);
    table.read("needs_room", spawner.needs_room);
    arena_.spawners.push_back(std::move(spawner));
  }

  /// A list of names, or a table of names and weights.
  [[nodiscard]] std::vector<WeightedShape> weighted_shapes_in(const Setting& setting) const {
    const bool weighted = setting.is(Setting::Kind::kTable);
    std::vector<WeightedShape> shapes;
    for (const Setting& entry : weighted ? setting.entries() : setting.list(allowed::kShapes)) {
      shapes.push_back({named(models_, "shape", weighted ? entry.name() : entry.text(), entry),
                        weighted ? entry.number(allowed::kWeight) : 1});
    }
    if (shapes.empty()) setting.refuse("names no shape");
    return shapes;
  }

  [[nodiscard]] Place place_in(const Setting& table) const {
    allow_table_keys(table, arena_keys::kPlace);
    const Setting& name = table.require("shape");
    Place place{.shape = named(models_, "shape", name.text(), name),
                .at = table.require("at").pair(allowed::kCoordinate),
                .angle = read_pose(table).angle};
    table.read("velocity", place.velocity.linear, allowed::kVelocity);
    table.read("spin", place.velocity.spin, kSpinDegrees);
    place.velocity.spin *= kRadiansPerDegree;
    if (const Setting* own = table.find("name")) {
      place.name = name_in(*own);
      if (!place.name.empty() && std::ranges::count(arena_.places, place.name, &Place::name) > 0) {
        own->refuse("another place is already called " + in_quotes(place.name));
      }
    }
    if (const Setting* path = table.find("path")) {
      place.path = path_in(*path, place.at);
      if (place.velocity != Velocity{})
        path->refuse(R"(cannot go with the place's "velocity" or "spin"; give it path.spin to turn)");
    }
    const Setting* anchors = table.find("anchors");
    if (!anchors) return place;
    for (const Setting& anchor : anchors->list(allowed::kAnchors)) {
      const Point point = *to_grid(anchor.pair(allowed::kCoordinate));
      const auto holds = [&](const ArenaShape& island) {
        return locate(*island.shape, point) != Whereabouts::kOutside;
      };
      if (std::ranges::none_of(islands_of(arena_, place.shape), holds)) {
        anchor.refuse("is not on " + in_quotes(name.text()) + "; anchors are in the shape's own coordinates");
      }
      place.anchors.push_back(point);
    }
    return place;
  }

  template <typename Value>
  static Value named(const std::map<std::string_view, Value>& known, std::string_view what,
                     std::string_view name, const Setting& at) {
    if (const auto found = known.find(name); found != known.end()) return found->second;
    std::vector<std::string_view> names(known.size());
    std::ranges::transform(known, names.begin(), [](const auto& entry) { return entry.first; });
    at.refuse_unknown(what, name, names);
  }

  ArtReader art_;
  FormReader forms_;
  LayerNames layers_;
  Arena arena_;
  // Their keys are views of the document.
  std::map<std::string_view, Material> materials_;
  std::map<std::string_view, ModelId> models_;
  std::map<std::string_view, std::string_view> sounds_;
};

}  // namespace

Arena parse_arena(const ArenaSource& source) {
  const Setting top = Setting::parse(source.toml, source.file);
  Arena arena = ArenaReader{source}.read(top);
  read_script(top, source, arena);
  try {
    check_arena(arena);
  } catch (const std::invalid_argument& error) {
    throw SettingError{{.file = source.file, .cause = error.what()}};
  }
  if (const auto loss = source.warnings ? loss_at_start(arena) : std::nullopt)
    source.warnings->push_back(top.tables("place", allowed::kPlaces)[loss->place].fault(loss->cause));
  if (auto fault = source.warnings ? fault_at_start(arena, source.file) : std::nullopt)
    source.warnings->push_back(std::move(*fault));
  return arena;
}

}  // namespace kerf
