// Anchors, paths, ropes and joints: the objects that belong to the places under them.
#pragma once

#include <optional>
#include <string>

#include "server/arenas/arena_keys.hpp"
#include "server/tiled/draft.hpp"
#include "server/tiled/place_finder.hpp"
#include "server/tiled/roles.hpp"

namespace kerf::tiled {

/// Make it once all places are there. Each call takes an object that misfit_of has passed for that role.
class AttachmentWriter {
 public:
  explicit AttachmentWriter(Draft& draft) : draft_{draft}, finder_{draft} {}

  void add_anchor(const MapObject& object);
  void add_path(const MapObject& object);
  void add_rope(const MapObject& object);
  void add_spring(const MapObject& object);
  /// A hinge, a slider or a weld.
  void add_joint(const MapObject& object, Role role);

 private:
  [[nodiscard]] Json keys_of(const MapObject& object, const arena_keys::Keys& keys, Role role);
  /// The place that a property names or refers to; without one, the topmost under `point` that is not
  /// `other`. Its place is null if there is none.
  [[nodiscard]] Hit find_end(const MapObject& object, const Json& reference, Vec2 point,
                             const PlaceDraft* other);
  /// By its id or its name. Null if the property is not set.
  [[nodiscard]] PlaceDraft* place_meant_by(const MapObject& object, const Json& reference);
  /// Gives the place a name if it has none.
  [[nodiscard]] Json place_name(PlaceDraft& place);
  void add_named(const MapObject& object, Json keys, std::vector<Table>& tables);

  Draft& draft_;
  PlaceFinder finder_;
  UniqueNames names_;  // Ropes and joints share them.
};

}  // namespace kerf::tiled
