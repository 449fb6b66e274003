// Fragments in the form that an engine draws.
#pragma once

#include <array>
#include <map>
#include <span>

#include "kerf/protocol/messages.hpp"

namespace kerf {

class Mirror;

/// From a mesh's vertices to its sprite, where (0, 0) is the top left corner and (1, 1) the bottom right.
struct TextureTransform {
  Vec2 scale;
  Vec2 offset;

  [[nodiscard]] Vec2 uv(Vec2 vertex) const {
    return {vertex.x * scale.x + offset.x, vertex.y * scale.y + offset.y};
  }
};

/// What never changes about a fragment's look.
struct FragmentMesh {
  std::vector<Vec2> vertices;  // In metres from its centre: the outline, then each hole.
  std::vector<std::array<std::uint32_t, 3>> triangles;  // Anticlockwise.
  std::string sprite;  // The hash in /v1/sprites/<hash>.png; empty for plain colour.
  TextureTransform texture;
};

struct DrawnFragment {
  const FragmentInfo& info;  // Its id, colour, tag and outline.
  const FragmentMesh& mesh;
  Pose pose;            // Turn the mesh by the angle, then move it to the position;
  Placement placement;  // or take each vertex through placement.to_world().
  bool is_new;          // The drawing before did not have this mesh: time to upload it.
};

/// Keeps each fragment's mesh for as long as it shows.
class Drawing {
 public:
  /// What the mirror shows at its moment, in order of id. Valid until the next call, or the mirror changes.
  std::span<const DrawnFragment> of(const Mirror& mirror);

 private:
  struct Kept {
    std::shared_ptr<const Shape> shape;  // Tells a fragment from an earlier match's with the same id.
    ModelId model{};
    FragmentMesh mesh;
  };

  std::map<FragmentId, Kept> kept_;
  std::vector<DrawnFragment> drawn_;
};

}  // namespace kerf
