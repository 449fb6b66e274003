#include "server/game/simulation/whole_strokes.hpp"

#include <algorithm>

namespace kerf {

WholeStroke* WholeStrokes::of(PlayerId player) {
  const auto found = std::ranges::find(open_, player, &WholeStroke::player);
  return found == open_.end() ? nullptr : &*found;
}

void WholeStrokes::draw(PlayerId player, std::span<const Point> points) {
  WholeStroke* stroke = of(player);
  std::vector<Vec2>& path = (stroke != nullptr ? *stroke : open_.emplace_back(WholeStroke{player})).path;
  path.reserve(kMaxStrokePoints);
  for (const Point point : points) {
    if (path.size() >= kMinStrokePoints && path.back() == to_metres(point)) continue;
    if (path.size() == kMaxWholeStrokePoints) {
      for (std::size_t i = 1; i < path.size() / 2; ++i) path[i] = path[2 * i];
      path.resize(path.size() / 2);
    }
    path.push_back(to_metres(point));
  }
}

std::optional<WholeStroke> WholeStrokes::close(PlayerId player) {
  const auto found = std::ranges::find(open_, player, &WholeStroke::player);
  if (found == open_.end()) return std::nullopt;
  WholeStroke stroke = std::move(*found);
  open_.erase(found);
  return stroke;
}

bool WholeStrokes::straighten(StrokeInput& stroke) {
  auto start = std::ranges::find(starts_, stroke.player, &SwipeStart::player);
  if (start == starts_.end()) start = starts_.insert(start, {stroke.player});
  if (stroke.swipe == 0 || stroke.swipe != start->swipe)
    *start = {stroke.player, stroke.swipe, stroke.points.front()};
  if (stroke.swipe != 0 && !stroke.lifts) return false;
  stroke.points = {start->at, stroke.points.back()};
  stroke.swipe = start->swipe = 0;
  return true;
}

void WholeStrokes::forget(PlayerId player) {
  close(player);
  std::erase_if(starts_, [player](const SwipeStart& start) { return start.player == player; });
}

}  // namespace kerf
