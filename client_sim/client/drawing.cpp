#include "client_sim/client/drawing.hpp"

#include "protocol/client/mirror.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/shape.hpp"
#include "server/geometry/triangles.hpp"

namespace kerf {
namespace {

FragmentMesh mesh_of(const MirrorFragment& fragment, const Scenery* scenery) {
  const FragmentInfo& info = fragment.info;
  FragmentMesh mesh;
  // triangulate() takes only valid shapes, and this one came from the network.
  const OrRefusal<Shape> checked = make_shape(*info.shape);
  const Shape* shape = std::get_if<Shape>(&checked);
  if (shape == nullptr) return mesh;
  const Vec2 centre = to_metres(info.centre);
  for (const Ring& ring : *shape) {
    for (const Point point : ring) mesh.vertices.push_back(to_metres(point) - centre);
  }
  mesh.triangles = triangulate(*shape);
  for (const Point anchor : fragment.anchors ? std::span{*fragment.anchors} : std::span<const Point>{}) {
    if (locate(*shape, anchor) != Whereabouts::kOutside) mesh.anchors.push_back(to_metres(anchor) - centre);
  }

  if (scenery == nullptr || raw(info.model) >= scenery->models.size()) return mesh;
  const Model& model = scenery->models[raw(info.model)];
  const bool shows_cut = model.cut_sprite && info.parent != FragmentId::kNone;
  if (const std::optional<SpriteRef>& sprite = shows_cut ? model.cut_sprite : model.sprite) {
    const auto [low, high] = sprite->extent;
    const Vec2 scale{1 / (high.x - low.x), -1 / (high.y - low.y)};
    mesh.sprite = sprite->hash;
    mesh.crisp = sprite->crisp;
    mesh.texture = {scale, {(centre.x - low.x) * scale.x, (centre.y - high.y) * scale.y}};
  }
  return mesh;
}

}  // namespace

std::span<const DrawnFragment> Drawing::of(const Mirror& mirror) {
  drawn_.clear();
  auto next = kept_.begin();
  for (const MirrorFragment* fragment : mirror.fragments()) {
    if (!fragment->visible_at(mirror.moment())) continue;
    const FragmentInfo& info = fragment->info;
    while (next != kept_.end() && next->first < info.id) next = kept_.erase(next);
    next = kept_.try_emplace(next, info.id);
    Kept& kept = (next++)->second;
    const bool is_new = kept.shape != info.shape || kept.model != info.model;
    if (is_new)
      kept = {info.shape, info.model,
              std::make_shared<const FragmentMesh>(mesh_of(*fragment, mirror.welcome().scenery.get()))};
    const Pose pose = fragment->track.at(mirror.moment());
    drawn_.push_back({info, kept.mesh, pose, is_new, fragment->cut_by});
  }
  kept_.erase(next, kept_.end());
  return drawn_;
}

Effects effects_of(const Mirror& mirror) {
  Effects all;
  const auto append = [](auto& list, const auto& more) { list.insert(list.end(), more.begin(), more.end()); };
  for (const Changes& tick : mirror.effects()) {
    append(all.gone, tick.gone);
    append(all.debris, tick.debris);
    append(all.slashes, tick.slashes);
    append(all.awards, tick.awards);
    append(all.blasts, tick.blasts);
  }
  append(all.sounds, mirror.sounds());
  for (const LostJoint& lost : mirror.lost_joints()) all.joints_gone.push_back(lost.gone);
  return all;
}

std::vector<PosedJoint> joints_of(const Mirror& mirror) {
  std::vector<PosedJoint> all;
  for (const JointInfo& joint : mirror.joints()) {
    if (std::optional<PosedJoint> posed = mirror.posed(joint)) all.push_back(std::move(*posed));
  }
  return all;
}

}  // namespace kerf
