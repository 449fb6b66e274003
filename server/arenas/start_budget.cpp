#include "server/arenas/start_budget.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "server/game/arena_views.hpp"
#include "server/game/match.hpp"
#include "server/game/simulation/budgets.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/parts.hpp"

namespace kerf {
namespace {

constexpr double kBroadPhaseMargin = 0.11;  // Box2D's b2_aabbExtension and b2_polygonRadius, in metres.

Point steps_of(Vec2 metres) {
  return {static_cast<std::int32_t>(metres.x * kGridPerMetre),
          static_cast<std::int32_t>(metres.y * kGridPerMetre)};
}

}  // namespace

StartBudget::StartBudget(const Arena& arena) : arena_{arena} {
  for (const Wall& wall : walls_of(arena)) add_body(wall.shape, {}, false);
  wall_parts_ = boxes_.size();
}

std::optional<std::string> StartBudget::add(const Place& place) {
  for (const ArenaShape& island : islands_of(arena_, place.shape)) {
    const bool moves = place.path || std::ranges::all_of(place.anchors, [&](Point anchor) {
                         return locate(*island.shape, anchor) == Whereabouts::kOutside;
                       });
    add_body(*island.shape, {place.at, place.angle}, moves);
    ++fragments_;
  }
  const auto excess = [](std::size_t count, const std::string& what, std::size_t limit) {
    return "with this, the match starts with " + std::to_string(count) + ' ' + what + ", and its limit is " +
           std::to_string(limit);
  };
  const std::size_t parts = boxes_.size() - wall_parts_;
  if (fragments_ > arena_.limits.fragments) return excess(fragments_, "fragments", arena_.limits.fragments);
  if (parts > budget::kParts) return excess(parts, "convex parts", budget::kParts);
  if (contacts_ > budget::kContacts) {
    return excess(contacts_, "contacts", budget::kContacts) + "; set the places further apart";
  }
  return std::nullopt;
}

void StartBudget::add_body(const Shape& shape, const Pose& pose, bool moves) {
  const Placement placement{pose, {}};
  const Vec2 margin{kBroadPhaseMargin, kBroadPhaseMargin};
  const auto others = static_cast<std::ptrdiff_t>(boxes_.size());
  for (const ConvexPart& part : convex_parts(shape).parts) {
    Ring corners;
    for (const Point point : part.points()) {
      const Vec2 at = placement.to_world(to_metres(point));
      corners.insert(corners.end(), {steps_of(at - margin), steps_of(at + margin)});
    }
    const Rect reach = bounds_of(corners);
    contacts_ += std::count_if(boxes_.begin(), boxes_.begin() + others, [&](const PartBox& other) {
      return (moves || other.moves) && rects_hit(reach, other.reach);
    });
    boxes_.push_back({reach, moves});
  }
}

std::optional<StartLoss> loss_at_start(const Arena& arena) {
  if (arena.places.empty()) return std::nullopt;
  // With no spawner and a mode that does nothing, the ids count up through the places' islands.
  const auto bare = std::make_shared<Arena>(arena);
  bare->mode = "sandbox";
  bare->script.reset();
  bare->rules.clear();
  bare->spawners.clear();
  std::map<FragmentId, std::size_t> place_of;
  for (std::size_t place = 0; place < arena.places.size(); ++place) {
    for (std::size_t left = islands_of(arena, arena.places[place].shape).size(); left > 0; --left)
      place_of.emplace(static_cast<FragmentId>(place_of.size() + 1), place);
  }
  std::map<FragmentId, std::size_t> lost = place_of;
  Match match{bare, 1};
  for (const FragmentState& fragment : match.fragments()) lost.erase(fragment.info->id);
  while (match.tick() < kTicksPerSecond / 2) {
    for (const Gone& gone : match.step({}).changes.gone) {
      if (gone.reason == GoneReason::kDebris) lost.emplace(gone.id, place_of.at(gone.id));
    }
  }
  if (lost.empty()) return std::nullopt;
  return StartLoss{lost.begin()->second,
                   "the match's start loses " + std::to_string(lost.size()) + " of the " +
                       std::to_string(place_of.size()) +
                       " placed fragments, this among them, to the limits on contacts: " +
                       std::to_string(budget::kContactsOfOneBody) + " for one body, even a sensor, and " +
                       std::to_string(budget::kContacts) +
                       " in all; set the places further apart, or make a large one of several"};
}

}  // namespace kerf
