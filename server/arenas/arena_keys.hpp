// The keys that each table of an arena file may have. docs/arenas.md says what they mean.
#pragma once

#include <string_view>
#include <vector>

namespace kerf::arena_keys {

using Keys = std::vector<std::string_view>;

// clang-format off
inline const Keys kTop{
    "mode", "size", "sides", "gravity", "background", "backdrop", "seconds", "lobby_seconds",
    "countdown_seconds", "results_seconds", "players", "cut_push", "keep_colour", "swipes", "lag_compensation",
    "limits", "rules", "sounds", "material", "shape", "place", "rope", "joint", "wall", "spawner", "zone",
    "title", "description", "listed", "script", "ranking", "races"};
inline const Keys kMaterial{
    "density", "friction", "bounce", "uncuttable", "sensor", "gravity_scale", "damping", "spin_damping",
    "layer", "passes"};
inline const Keys kShape{
    "name", "box", "circle", "segments", "outline", "holes", "scale", "flip_y", "sprite", "width", "tolerance",
    "alpha", "join_corners", "picture", "frame", "crisp", "cut_picture", "cut_frame", "cut_sound", "warn",
    "colour", "material", "bomb", "density", "friction", "bounce", "uncuttable", "sensor", "gravity_scale",
    "damping", "spin_damping", "layer", "passes"};
inline const Keys kPlace{"name", "shape", "at", "angle", "velocity", "spin", "anchors", "path"};
inline const Keys kRope{
    "name", "from", "to", "from_at", "to_at", "length", "break_force", "uncuttable", "colour"};
inline const Keys kJoint{
    "name", "kind", "a", "b", "at", "b_at", "length", "frequency", "damping", "axis", "limits", "motor",
    "break_force", "collide", "colour"};
inline const Keys kWall{
    "box", "circle", "segments", "outline", "holes", "scale", "flip_y", "at", "angle", "colour", "friction",
    "bounce", "layer", "passes", "picture", "frame", "crisp", "tile", "warn"};
inline const Keys kZone{
    "name", "box", "circle", "segments", "outline", "scale", "flip_y", "at", "angle", "colour", "label",
    "value", "warn"};
inline const Keys kSpawner{
    "shapes", "rate", "rate_per_player", "x", "y", "velocity_x", "velocity_y", "spin", "angle", "needs_room"};
// clang-format on

}  // namespace kerf::arena_keys
