// An arena to and from arena.fbs.
#include "server/game/arena_format.hpp"

#include <algorithm>

#include "schemas/arena_generated.h"
#include "server/game/allowed.hpp"
#include "server/game/arena_check.hpp"
#include "server/game/mechanics_format.hpp"
#include "server/game/stored_buffer.hpp"

namespace kerf {
namespace {

namespace kept = stored_arena;

constexpr std::uint32_t kArenaVersion = 2;
constexpr std::size_t kMaxArenaFiles = 2 * allowed::kShapes + allowed::kWalls + 1 + allowed::kSounds;
constexpr std::string_view kSavedArena = "the saved arena";

class ArenaWriter {
 public:
  Bytes write(const Arena& arena) {
    const auto rules = write_all(arena.rules);
    const auto shapes = write_all(arena.shapes);
    const auto places = write_all(arena.places);
    const auto walls = write_all(arena.walls);
    const auto spawners = write_all(arena.spawners);
    const auto zones = write_all(arena.zones);
    const auto joints = write_all(arena.joints);
    const auto backdrop = write_sprite(arena.backdrop);
    const auto sounds = write_all(arena.sounds);
    const auto script = arena.script ? write_one(*arena.script) : 0;
    const kept::Pair size = pair(arena.size);
    const kept::Pair gravity = pair(arena.gravity);
    kept::FinishArenaBuffer(
        builder_,
        kept::CreateArenaDirect(
            builder_, kArenaVersion, arena.name.c_str(), arena.mode.c_str(), &size, arena.sides.floor,
            arena.sides.left, arena.sides.right, arena.sides.ceiling, &gravity, raw(arena.background),
            arena.seconds, arena.lobby_seconds, arena.countdown_seconds, arena.results_seconds,
            arena.min_players, arena.max_players, arena.cut_push, arena.keep_colour, arena.swipes,
            arena.lag_compensation, arena.limits.fragments, arena.limits.strokes_per_second,
            arena.limits.stroke_length, &rules, &pictures_, &shapes, &places, &walls, &spawners, &zones,
            arena.limits.blade_stamina, arena.limits.blade_recovery, arena.limits.straight_strokes, &joints,
            backdrop, &sounds, arena.title.c_str(), arena.description.c_str(), arena.listed, script,
            stored_json(arena.rule_data).c_str()));
    return finished_bytes(builder_);
  }

 private:
  template <typename Table>
  using Offset = flatbuffers::Offset<Table>;

  static kept::Pair pair(Vec2 v) { return {v.x, v.y}; }
  static kept::Span span(Range range) { return {range.low, range.high}; }

  static std::vector<kept::Vertex> vertices(std::span<const Point> points) {
    std::vector<kept::Vertex> all;
    for (const Point point : points) all.emplace_back(point.x, point.y);
    return all;
  }

  std::vector<Offset<kept::Ring>> write_rings(const Shape& shape) {
    std::vector<Offset<kept::Ring>> rings;
    for (const Ring& ring : shape) {
      rings.push_back(kept::CreateRing(builder_, builder_.CreateVectorOfStructs(vertices(ring))));
    }
    return rings;
  }

  Offset<kept::Rule> write_one(const RuleValues::value_type& rule) {
    return kept::CreateRuleDirect(builder_, rule.first.c_str(), rule.second);
  }

  std::uint32_t write_file(const Bytes& file, const std::string& hash) {
    const auto index = static_cast<std::uint32_t>(std::ranges::find(hashes_, hash) - hashes_.begin());
    if (index == hashes_.size()) {
      hashes_.push_back(hash);
      pictures_.push_back(kept::CreatePictureDirect(builder_, &file, hash.c_str()));
    }
    return index;
  }

  Offset<kept::Sprite> write_sprite(const std::optional<Sprite>& sprite) {
    if (!sprite) return 0;
    const kept::Pair low = pair(sprite->extent.low);
    const kept::Pair high = pair(sprite->extent.high);
    return kept::CreateSprite(builder_, write_file(*sprite->png, sprite->hash), &low, &high, sprite->crisp,
                              sprite->repeats);
  }

  Offset<kept::Sound> write_one(const Sound& sound) {
    return kept::CreateSoundDirect(builder_, sound.name.c_str(), write_file(*sound.file, sound.hash));
  }

  // A script may hold any byte, so its text goes in by its length.
  Offset<kept::Script> write_one(const ArenaScript& script) {
    std::vector<Offset<kept::ScriptFile>> files;
    for (const ScriptFile& file : script.files) {
      const auto path = builder_.CreateString(file.path);
      files.push_back(kept::CreateScriptFile(builder_, path, builder_.CreateString(file.text)));
    }
    return kept::CreateScriptDirect(builder_, &files, raw(script.ranking), script.has_races);
  }

  Offset<kept::Shape> write_one(const ArenaShape& shape) {
    const auto rings = write_rings(*shape.shape);
    const auto sprite = write_sprite(shape.sprite);
    const auto cut_sprite = write_sprite(shape.cut_sprite);
    const auto bomb = shape.bomb ? kept::CreateBomb(builder_, shape.bomb->radius, shape.bomb->speed) : 0;
    const Material& material = shape.material;
    return kept::CreateShapeDirect(builder_, shape.name.c_str(), &rings, raw(shape.colour), material.density,
                                   material.friction, material.bounce, material.uncuttable, sprite, bomb,
                                   material.sensor, material.gravity_scale, material.damping,
                                   material.spin_damping, material.layers.own, material.layers.passes,
                                   shape.circle, cut_sprite, shape.cut_sound.c_str());
  }

  Offset<kept::Place> write_one(const Place& place) {
    const kept::Pair at = pair(place.at);
    const kept::Pair velocity = pair(place.velocity.linear);
    const auto anchors = vertices(place.anchors);
    const auto path = place.path ? write_path(builder_, *place.path) : 0;
    return kept::CreatePlaceDirect(builder_, raw(place.shape), &at, place.angle, &velocity,
                                   place.velocity.spin, &anchors, place.name.c_str(), path);
  }

  Offset<kept::PlacedJoint> write_one(const PlacedJoint& placed) {
    const auto index = [](std::optional<std::uint32_t> place) {
      return place ? static_cast<std::int32_t>(*place) : -1;
    };
    return kept::CreatePlacedJoint(builder_, write_joint(builder_, placed.joint), index(placed.a),
                                   index(placed.b));
  }

  Offset<kept::Wall> write_one(const Wall& wall) {
    const auto rings = write_rings(wall.shape);
    const auto sprite = write_sprite(wall.sprite);
    const kept::Pair at = pair(wall.sprite_pose.position);
    return kept::CreateWallDirect(builder_, &rings, raw(wall.colour), wall.friction, wall.bounce, wall.circle,
                                  wall.layers.own, wall.layers.passes, sprite, &at, wall.sprite_pose.angle);
  }

  Offset<kept::Spawner> write_one(const Spawner& spawner) {
    std::vector<kept::Choice> choices;
    choices.reserve(spawner.shapes.size());
    for (const WeightedShape& choice : spawner.shapes) choices.emplace_back(choice.weight, raw(choice.shape));
    const kept::Pair low = pair(spawner.area.low);
    const kept::Pair high = pair(spawner.area.high);
    const kept::Span velocity_x = span(spawner.velocity_x);
    const kept::Span velocity_y = span(spawner.velocity_y);
    const kept::Span spin = span(spawner.spin);
    const kept::Span angle = span(spawner.angle);
    return kept::CreateSpawnerDirect(builder_, spawner.rate, spawner.rate_per_player, &low, &high,
                                     &velocity_x, &velocity_y, &spin, &angle, spawner.needs_room, &choices);
  }

  Offset<kept::Zone> write_one(const Zone& zone) {
    const auto outline = vertices(zone.outline);
    return kept::CreateZoneDirect(builder_, zone.name.c_str(), &outline, raw(zone.colour), zone.label.c_str(),
                                  zone.value);
  }

  template <typename Items>
  auto write_all(const Items& items) -> std::vector<decltype(write_one(*items.begin()))> {
    std::vector<decltype(write_one(*items.begin()))> written;
    written.reserve(items.size());
    for (const auto& item : items) written.push_back(write_one(item));
    return written;
  }

  flatbuffers::FlatBufferBuilder builder_;
  std::vector<std::string> hashes_;
  std::vector<Offset<kept::Picture>> pictures_;
};

/// Many offsets may point at one long vector, so all that is copied is held to the size of the buffer.
class ArenaReader {
 public:
  explicit ArenaReader(std::size_t buffer_bytes) : allowance_{buffer_bytes} {}

  Arena read(const kept::Arena& saved) {
    pictures_ = read_all(*saved.pictures(), kMaxArenaFiles, "pictures");
    const auto rules = read_all(*saved.rules(), allowance_, "rules");
    Arena arena{.name = text(*saved.name()),
                .mode = text(*saved.mode()),
                .size = pair(*saved.size()),
                .sides = {saved.floor(), saved.left(), saved.right(), saved.ceiling()},
                .gravity = pair(*saved.gravity()),
                .background = Colour{saved.background()},
                .seconds = saved.seconds(),
                .lobby_seconds = saved.lobby_seconds(),
                .countdown_seconds = saved.countdown_seconds(),
                .results_seconds = saved.results_seconds(),
                .min_players = saved.min_players(),
                .max_players = saved.max_players(),
                .cut_push = saved.cut_push(),
                .keep_colour = saved.keep_colour(),
                .swipes = saved.swipes(),
                .lag_compensation = saved.lag_compensation(),
                .limits = {saved.max_fragments(), saved.strokes_per_second(), saved.stroke_length(),
                           saved.blade_stamina(), saved.blade_recovery(), saved.straight_strokes()},
                .rules = {rules.begin(), rules.end()},
                .shapes = read_all(*saved.shapes(), allowed::kShapes, "shapes"),
                .places = read_all(*saved.places(), allowed::kPlaces, "places"),
                .walls = read_all(*saved.walls(), allowed::kWalls, "walls"),
                .spawners = read_all(*saved.spawners(), allowed::kSpawners, "spawners"),
                .zones = read_all(*saved.zones(), allowed::kZones, "zones")};
    if (saved.joints()) arena.joints = read_all(*saved.joints(), kMaxJoints, "ropes and joints");
    arena.backdrop = read_sprite(saved.backdrop());
    if (saved.sounds()) arena.sounds = read_all(*saved.sounds(), allowed::kSounds, "sounds");
    if (saved.title()) arena.title = text(*saved.title());
    if (saved.description()) arena.description = text(*saved.description());
    arena.listed = saved.listed();
    if (const kept::Script* script = saved.script()) {
      arena.script = {read_all(*script->files(), allowed::kScriptFiles, "the script's files"),
                      Ranking{script->ranking()}, script->has_races()};
    }
    if (saved.rule_data()) arena.rule_data = Value::parse(saved.rule_data()->string_view());
    return arena;
  }

 private:
  template <typename Table>
  using Tables = flatbuffers::Vector<flatbuffers::Offset<Table>>;

  static Vec2 pair(const kept::Pair& saved) { return {saved.x(), saved.y()}; }
  static Range span(const kept::Span& saved) { return {saved.low(), saved.high()}; }

  void charge(std::size_t bytes) {
    if (bytes > allowance_) refuse_value(kSavedArena, "unpacks to more than its size");
    allowance_ -= bytes;
  }

  std::string text(const flatbuffers::String& saved) {
    charge(saved.size());
    return saved.str();
  }

  std::vector<Point> points(const flatbuffers::Vector<const kept::Vertex*>& saved) {
    charge((saved.size() + std::size_t{1}) * sizeof(kept::Vertex));
    std::vector<Point> all;
    all.reserve(saved.size());
    for (const kept::Vertex* vertex : saved) all.push_back({vertex->x(), vertex->y()});
    return all;
  }

  Shape read_rings(const Tables<kept::Ring>& saved) {
    Shape shape;
    for (const kept::Ring* ring : saved) shape.push_back(points(*ring->vertices()));
    return shape;
  }

  std::pair<std::string, double> read_one(const kept::Rule& saved) {
    return {text(*saved.name()), saved.value()};
  }

  ScriptFile read_one(const kept::ScriptFile& saved) {
    std::string path = text(*saved.path());
    return {std::move(path), text(*saved.text())};
  }

  Sprite read_one(const kept::Picture& saved) {
    charge(saved.png()->size());
    return {std::make_shared<const Bytes>(saved.png()->data(), saved.png()->data() + saved.png()->size()),
            text(*saved.hash())};
  }

  [[nodiscard]] const Sprite& file_at(std::uint32_t index) const {
    if (index >= pictures_.size()) refuse_value(kSavedArena, "lacks a picture or a sound");
    return pictures_[index];
  }

  [[nodiscard]] std::optional<Sprite> read_sprite(const kept::Sprite* saved) const {
    if (saved == nullptr) return std::nullopt;
    const Sprite& file = file_at(saved->picture());
    return Sprite{
        file.png, file.hash, {pair(*saved->low()), pair(*saved->high())}, saved->crisp(), saved->repeats()};
  }

  [[nodiscard]] Sound read_one(const kept::Sound& saved) const {
    const Sprite& file = file_at(saved.file());
    return {read_stored_name(saved.name()), file.png, file.hash};
  }

  ArenaShape read_one(const kept::Shape& saved) {
    ArenaShape shape{text(*saved.name()),
                     std::make_shared<const Shape>(read_rings(*saved.rings())),
                     Colour{saved.colour()},
                     {saved.density(),
                      saved.friction(),
                      saved.bounce(),
                      saved.uncuttable(),
                      saved.sensor(),
                      saved.gravity_scale(),
                      saved.damping(),
                      saved.spin_damping(),
                      {saved.layer(), saved.passes()}}};
    shape.sprite = read_sprite(saved.sprite());
    if (const kept::Bomb* bomb = saved.bomb()) shape.bomb = Bomb{bomb->radius(), bomb->speed()};
    shape.circle = saved.circle();
    shape.cut_sprite = read_sprite(saved.cut_sprite());
    shape.cut_sound = read_stored_name(saved.cut_sound());
    return shape;
  }

  Place read_one(const kept::Place& saved) {
    Place place{ModelId{saved.shape()},
                pair(*saved.at()),
                saved.angle(),
                {pair(*saved.velocity()), saved.spin()},
                points(*saved.anchors())};
    place.name = read_stored_name(saved.name());
    if (saved.path()) place.path = read_path(*saved.path());
    return place;
  }

  static PlacedJoint read_one(const kept::PlacedJoint& saved) {
    const auto place = [](std::int32_t index) {
      return index < 0 ? std::nullopt : std::optional<std::uint32_t>{index};
    };
    return {read_joint(*saved.joint()), place(saved.a()), place(saved.b())};
  }

  Wall read_one(const kept::Wall& saved) {
    Wall wall{read_rings(*saved.rings()),
              Colour{saved.colour()},
              saved.friction(),
              saved.bounce(),
              saved.circle(),
              {saved.layer(), saved.passes()}};
    wall.sprite = read_sprite(saved.sprite());
    wall.sprite_pose = {saved.sprite_at() ? pair(*saved.sprite_at()) : Vec2{}, saved.sprite_angle()};
    return wall;
  }

  Spawner read_one(const kept::Spawner& saved) {
    Spawner spawner{saved.rate(),
                    saved.rate_per_player(),
                    {pair(*saved.low()), pair(*saved.high())},
                    span(*saved.velocity_x()),
                    span(*saved.velocity_y()),
                    span(*saved.spin()),
                    span(*saved.angle()),
                    saved.needs_room()};
    check_doubles_are_aligned(*saved.shapes(), kSavedArena);
    charge(saved.shapes()->size() * sizeof(kept::Choice));
    for (const kept::Choice* choice : *saved.shapes()) {
      spawner.shapes.push_back({ModelId{choice->shape()}, choice->weight()});
    }
    return spawner;
  }

  Zone read_one(const kept::Zone& saved) {
    return {text(*saved.name()), points(*saved.outline()), Colour{saved.colour()}, text(*saved.label()),
            saved.value()};
  }

  template <typename Table>
  auto read_all(const Tables<Table>& saved, std::size_t limit, std::string_view what)
      -> std::vector<decltype(read_one(*saved.Get(0)))> {
    check_count(saved.size(), limit, what);
    std::vector<decltype(read_one(*saved.Get(0)))> all;
    all.reserve(saved.size());
    for (const Table* table : saved) all.push_back(read_one(*table));
    return all;
  }

  std::size_t allowance_;
  std::vector<Sprite> pictures_;
};

Arena read_unchecked(ByteView bytes) {
  const StoredBuffer<kept::Arena> buffer{bytes, kept::ArenaIdentifier(), kArenaVersion, kSavedArena};
  return ArenaReader{bytes.size()}.read(buffer.root());
}

}  // namespace

Bytes save_arena(const Arena& arena) { return ArenaWriter{}.write(arena); }

Arena load_arena(ByteView bytes) {
  Arena arena = read_unchecked(bytes);
  check_arena(arena);
  return arena;
}

ArenaFiles load_arena_files(ByteView bytes) {
  ArenaFiles files;
  files.add(read_unchecked(bytes));
  return files;
}

}  // namespace kerf
