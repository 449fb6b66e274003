#include "server/game/simulation/rope_targets.hpp"

#include "server/aiming/rope_aim.hpp"

namespace kerf {
namespace {

constexpr std::size_t kWorkPerRopeLook = 24;
constexpr std::size_t kWorkPerRopeCurve = 60;
constexpr std::size_t kWorkPerRopeSegment = 10;

// The fragment that holds an end now may not have been born then, but its ancestor had the same point.
Vec2 rope_end_at(const JointEnd& end, std::optional<Moment> moment, const FragmentStore& fragments) {
  const FragmentEntry* entry = fragments.find(end.fragment);
  if (entry == nullptr) return to_metres(end.at);
  while (moment && entry->born > moment->tick()) {
    const FragmentEntry* parent = fragments.find(entry->info.parent);
    if (parent == nullptr) break;
    entry = parent;
  }
  const Pose pose = moment && entry->announced() ? entry->history.at(*moment) : entry->motion.pose;
  return Placement{pose, entry->info.centre}.to_world(to_metres(end.at));
}

}  // namespace

RopeTargets find_rope_targets(const TimedStroke& stroke, const Arena& arena, const FragmentStore& fragments,
                              const JointStore& joints) {
  RopeTargets targets;
  const std::optional<Moment> now = arena.lag_compensation ? std::optional{stroke.to} : std::nullopt;
  for (const JointEntry& rope : joints.entries()) {
    if (rope.terms.kind != JointKind::kRope || rope.terms.uncuttable) continue;
    if ((now && rope.born > now->tick()) || joints.live(rope.id) == nullptr) continue;
    targets.work += kWorkPerRopeLook;
    const auto ends_at = [&](std::optional<Moment> moment) {
      return std::pair{rope_end_at(rope.a, moment, fragments), rope_end_at(rope.b, moment, fragments)};
    };
    const auto after = ends_at(now);
    const auto before = stroke.from == stroke.to ? after : ends_at(stroke.from);
    // No point of a rope is further from the middle of its ends than half its length.
    const auto reach = [&](const std::pair<Vec2, Vec2>& ends) {
      const auto [a, b] = ends;
      return rect_about((a + b) * 0.5, std::max(*rope.terms.length, length(b - a)) / 2);
    };
    if (!rects_hit(rect_over(reach(before), reach(after)), stroke.bounds)) continue;

    const auto curve_of = [&](const std::pair<Vec2, Vec2>& ends) {
      targets.work += kWorkPerRopeCurve;
      return rope_curve(ends.first, ends.second, *rope.terms.length, arena.gravity);
    };
    const std::vector<Vec2> last = curve_of(after);
    targets.work += kWorkPerRopeSegment * stroke.points.size();
    if (const auto at = rope_crossing(stroke.points, before == after ? last : curve_of(before), last)) {
      targets.crossed.emplace_back(rope.id, *at);
    }
  }
  return targets;
}

}  // namespace kerf
