// Shapes, places, walls, zones and spawners: the objects that stand by themselves.
#pragma once

#include <map>
#include <set>
#include <string>

#include "server/arenas/arena_keys.hpp"
#include "server/tiled/draft.hpp"

namespace kerf::tiled {

/// Each call takes an object that misfit_of has passed for that role.
class BodyWriter {
 public:
  explicit BodyWriter(Draft& draft) : draft_{draft} {}

  void add_prototype(const MapObject& object);
  void add_place(const MapObject& object);
  void add_wall(const MapObject& object);
  void add_zone(const MapObject& object);
  /// Call it once all shapes are there.
  void add_spawner(const MapObject& object);

 private:
  [[nodiscard]] Json keys_of(const MapObject& object, const arena_keys::Keys& keys, const std::string& owner);
  void add_tile_picture(const MapObject& object, const char* key, Json& table);
  /// Gives the index of the shape, which an equal one may have already. `name` may be empty.
  std::size_t add_shape(const MapObject& object, Json keys, std::string name);
  /// The name of the shape that a spawner means by an object's id, an object's name or a shape's name.
  [[nodiscard]] Json shape_meant_by(const Json& reference) const;

  Draft& draft_;
  UniqueNames shape_names_;
  std::map<std::string, std::size_t> shapes_by_text_;
  std::map<Json, std::size_t> shapes_by_object_;  // By id and by name.
  std::set<std::string> classes_;
};

}  // namespace kerf::tiled
