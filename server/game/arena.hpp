// An arena as plain data: what a mode finds in Game::arena. docs/arenas.md has the file that it is read from.
// Lengths are metres, times seconds, angles radians anticlockwise, and y runs up.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <numbers>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "../../protocol/match_types.hpp"
#include "../../protocol/placement.hpp"
#include "mechanics.hpp"
#include "value.hpp"

namespace kerf {

/// Two things collide unless either passes the other's layer.
struct Layers {
  std::uint8_t own = 0;      // From 0 to 15. Shapes are on 0 and walls on 1, unless they say otherwise.
  std::uint16_t passes = 0;  // A bit for each layer.
};

struct Material {
  double density = 1;  // kg/m².
  double friction = 0.5;
  double bounce = 0.1;
  bool uncuttable = false;
  bool sensor = false;  // A mode is told of its touches, and it stops nothing.
  double gravity_scale = 1;
  double damping = 0;       // The share of its speed that it loses, per second.
  double spin_damping = 0;  // The same for its spin.
  Layers layers{};

  KERF_UNPACKS_AS(density, friction, bounce, uncuttable)
};

struct Sprite {
  std::shared_ptr<const Bytes> png;  // Never null. The islands of one picture share it.
  std::string hash;                  // Of those bytes, in lower-case hexadecimal.
  Extent extent;                     // What the whole picture covers in the material frame.
  bool crisp = false;                // It is drawn with no smoothing.
  bool repeats = false;              // It tiles the plane.

  KERF_UNPACKS_AS(png, hash, extent)
};

struct Sound {
  std::string name;
  std::shared_ptr<const Bytes> file;  // Ogg, MP3 or WAV. Never null.
  std::string hash;
};

/// A stroke that touches a bomb sets it off. What that costs is up to the mode.
struct Bomb {
  double radius = 3;  // How far the blast reaches.
  double speed = 10;  // What it adds at its middle; less further out.
};

/// Neighbours in Arena::shapes that share a name are the islands of one sprite. They share a material
/// frame, the first stands for them all, and they are placed and spawned together.
struct ArenaShape {
  std::string name;
  std::shared_ptr<const Shape> shape;  // Valid and canonical. Never null.
  Colour colour{0xc0c0c0};
  Material material;
  std::optional<Sprite> sprite;
  std::optional<Bomb> bomb;
  double circle = 0;                   // If not 0, it collides as a circle of this radius until it is cut.
  std::optional<Sprite> cut_sprite{};  // For its pieces.
  std::string cut_sound{};             // The name of one of Arena::sounds, or empty.

  KERF_UNPACKS_AS(name, shape, colour, material, sprite, bomb)
};

/// A shape that is there from the start.
struct Place {
  ModelId shape{};
  Vec2 at;  // Where the origin of its material frame goes.
  double angle = 0;
  Velocity velocity;
  /// In the material frame. A fragment that holds one, on its edge or inside, is static.
  std::vector<Point> anchors;
  std::string name{};  // Empty, or unique among places. Its fragments have it.
  std::optional<MovingPath> path{};

  KERF_UNPACKS_AS(shape, at, angle, velocity, anchors)
};

/// A joint that is there from the start.
struct PlacedJoint {
  Joint joint;
  std::optional<std::uint32_t> a;  // An index into Arena::places; empty for the world.
  std::optional<std::uint32_t> b;
};

struct Wall {
  Shape shape;  // In the world; valid and canonical.
  Colour colour{0x3a4150};
  double friction = 0.6;
  double bounce = 0;
  double circle = 0;  // If not 0, it collides as a circle of this radius.
  Layers layers{1, 0};
  std::optional<Sprite> sprite{};
  Pose sprite_pose{};  // Where the frame of the sprite's extent lies in the world.

  KERF_UNPACKS_AS(shape, colour, friction, bounce)
};

/// Which edges of the arena are closed. What leaves by an open one is gone.
struct Sides {
  bool floor = true;
  bool left = true;
  bool right = true;
  bool ceiling = false;
};

struct WeightedShape {
  ModelId shape{};
  double weight = 1;
};

/// Adds shapes at an even pace, with all else drawn from the match's seed.
struct Spawner {
  double rate = 1;             // Shapes a second,
  double rate_per_player = 0;  // and this many more for each player.
  Extent area;                 // Where a shape's origin may go. It may lie outside the view.
  Range velocity_x;
  Range velocity_y;
  Range spin;
  Range angle{-std::numbers::pi, std::numbers::pi};
  bool needs_room = true;  // It waits for a position where the shape touches nothing.
  std::vector<WeightedShape> shapes;
};

/// A region that a mode gives a meaning, such as a bin.
struct Zone {
  std::string name;
  Ring outline;  // Convex and anticlockwise, in the world.
  Colour colour{0x2f6f4f};
  std::string label;
  double value = 1;  // For the mode: in quarry, what points are multiplied by.
};

struct ArenaLimits {
  std::uint32_t fragments = kMaxFragments;
  double strokes_per_second = 10;  // For one player; a swipe counts once.
  double stroke_length = 64;       // Of one stroke, or of a whole swipe.
  double blade_stamina = 0;        // The metres that a rested blade can draw; with 0, it never tires.
  double blade_recovery = 0;       // The metres that an empty one gets back each second.
  bool straight_strokes = false;   // The first and the last point make the stroke.

  KERF_UNPACKS_AS(fragments, strokes_per_second, stroke_length)
};

/// Numbers for the mode, by name. Each mode declares its own; one that is left out has its default.
using RuleValues = std::map<std::string, double, std::less<>>;

enum class Ranking : std::uint8_t {
  kNone,     // Nobody wins.
  kPlayers,  // By each player's points.
  kTeams,    // By their team's points.
};

/// Arena::mode, if the arena has a script. No registered mode can have this name.
inline constexpr std::string_view kScriptMode = "lua5.4";

struct ScriptFile {
  std::string path;  // From the arena's folder.
  std::string text;
};

/// A game's rules in Lua. See docs/scripts.md.
struct ArenaScript {
  std::vector<ScriptFile> files;  // The first is run, and requires the others.
  Ranking ranking = Ranking::kPlayers;
  bool has_races = false;
};

struct Arena {
  std::string name;
  std::string mode = "sandbox";
  Vec2 size{16, 9};  // The view: x from -size.x / 2 to size.x / 2, y from 0 to size.y.
  Sides sides;
  Vec2 gravity{0, -10};
  Colour background{0x14161c};

  double seconds = 60;  // A round's length.
  double lobby_seconds = 1;
  double countdown_seconds = 2;
  double results_seconds = 5;
  std::uint32_t min_players = 1;
  std::uint32_t max_players = 8;

  double cut_push = 0.3;     // The speed at which two halves part.
  bool keep_colour = false;  // Whether every piece keeps its parent's colour, or only the largest.
  bool swipes = false;
  bool lag_compensation = true;
  ArenaLimits limits;
  RuleValues rules;

  std::vector<ArenaShape> shapes;  // By ModelId.
  std::vector<Place> places;
  std::vector<Wall> walls;  // Besides the sides.
  std::vector<Spawner> spawners;
  std::vector<Zone> zones;
  std::vector<PlacedJoint> joints{};  // Ropes too.
  std::optional<Sprite> backdrop{};   // Its extent is in the world.
  std::vector<Sound> sounds{};

  std::string title{};
  std::string description{};  // How to play.
  bool listed = true;         // Whether the lobby offers it. A later level is not.
  std::optional<ArenaScript> script{};
  Value rule_data{};  // A table of a script's rules, or of a mode's `data_rules`. Null if there are none.

  KERF_UNPACKS_AS(name, mode, size, sides, gravity, background, seconds, lobby_seconds, countdown_seconds,
                  results_seconds, min_players, max_players, cut_push, keep_colour, swipes, lag_compensation,
                  limits, rules, shapes, places, walls, spawners, zones)
};

}  // namespace kerf
