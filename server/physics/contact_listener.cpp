#include "server/physics/contact_listener.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include <box2d/b2_contact.h>
#include <box2d/b2_time_of_impact.h>

namespace kerf {
namespace {

b2Sweep sweep_between(const BodyPosture& from, const BodyPosture& to) {
  return {{0, 0}, from.position, to.position, from.angle, to.angle, 0};
}

BodyPosture posture_along(std::span<const BodyPosture> way, float share) {
  const float legs = share * static_cast<float>(way.size() - 1);
  const std::size_t leg = std::min(static_cast<std::size_t>(legs), way.size() - 2);
  const float rest = legs - static_cast<float>(leg);
  return {(1 - rest) * way[leg].position + rest * way[leg + 1].position,
          (1 - rest) * way[leg].angle + rest * way[leg + 1].angle};
}

Vec2 meeting_point(const b2TOIInput& parts, float time) {
  b2DistanceInput input{parts.proxyA, parts.proxyB, {}, {}, true};
  parts.sweepA.GetTransform(&input.transformA, time);
  parts.sweepB.GetTransform(&input.transformB, time);
  b2SimplexCache cache{};
  b2DistanceOutput nearest{};
  b2Distance(&nearest, &cache, &input);
  return from_box2d(0.5F * (nearest.pointA + nearest.pointB));
}

// One touch for each pair: the hardest one's point, and the sum of the impulses.
void merge_by_pair(std::vector<BodyTouch>& touches) {
  std::ranges::sort(touches, {}, [](const BodyTouch& touch) {
    return std::tuple{touch.pair, -touch.impulse, touch.at.x, touch.at.y, touch.normal.x, touch.normal.y};
  });
  std::size_t kept = 0;
  for (const BodyTouch& touch : touches) {
    if (kept > 0 && touches[kept - 1].pair == touch.pair) {
      touches[kept - 1].impulse += touch.impulse;
    } else {
      touches[kept++] = touch;
    }
  }
  touches.resize(kept);
}

}  // namespace

bool ContactListener::may_touch(b2Fixture& a, b2Fixture& b) const {
  return layers_collide(a, b) &&
         (joints == nullptr || !joints->excuses(BodyTable::id_of(a), BodyTable::id_of(b)));
}

BodyPair ContactListener::pair_of(b2Contact& contact) const {
  const auto [low, high] = std::minmax(table_.facts_of(*contact.GetFixtureA()).label,
                                       table_.facts_of(*contact.GetFixtureB()).label);
  return {low, high};
}

bool ContactListener::was_touching(BodyPair pair) const { return std::ranges::binary_search(touching, pair); }

// Box2D also calls this with a fast body moved to its point of impact, where its way then has a corner.
void ContactListener::PreSolve(b2Contact* contact, const b2Manifold* /*before*/) {
  if (!may_touch(*contact->GetFixtureA(), *contact->GetFixtureB())) {
    contact->SetEnabled(false);
    return;
  }
  if (!watches_sensors) return;
  for (b2Fixture* fixture : {contact->GetFixtureA(), contact->GetFixtureB()}) {
    const BodyFacts& facts = table_.facts_of(*fixture);
    const Impact impact{BodyTable::id_of(*fixture), impacts_.size(), BodyPosture::of(*fixture->GetBody())};
    const bool is_repeat =
        !impacts_.empty() && impacts_.back().body == impact.body && impacts_.back().posture == impact.posture;
    if (facts.is_free && impact.posture != facts.departure && !is_repeat) impacts_.push_back(impact);
  }
}

void ContactListener::PostSolve(b2Contact* contact, const b2ContactImpulse* impulse) {
  if (!watches_solids) return;
  const BodyPair pair = found_.emplace_back(pair_of(*contact));
  if (was_touching(pair)) return;
  b2WorldManifold manifold;
  contact->GetWorldManifold(&manifold);
  const int last = contact->GetManifold()->pointCount - 1;
  const bool is_in_order = table_.facts_of(*contact->GetFixtureA()).label == pair.low;
  BodyTouch& touch =
      began.emplace_back(BodyTouch{pair, from_box2d(0.5F * (manifold.points[0] + manifold.points[last])),
                                   from_box2d(is_in_order ? manifold.normal : -manifold.normal)});
  for (int i = 0; i < impulse->count; ++i) touch.impulse += impulse->normalImpulses[i];
}

std::vector<BodyPosture> ContactListener::way_of(b2Fixture& fixture) const {
  std::vector<BodyPosture> way{table_.facts_of(fixture).departure};
  const auto own = std::ranges::equal_range(impacts_, BodyTable::id_of(fixture), {}, &Impact::body);
  for (const Impact& impact : own) way.push_back(impact.posture);
  way.push_back(BodyPosture::of(*fixture.GetBody()));
  return way;
}

// Box2D tests a sensor only where a step begins, so what is fast can pass between two tests. But by the end
// of the step it has a contact for all that came near, and this follows those two along their ways.
void ContactListener::follow_sensor(b2Contact& contact) {
  b2Fixture& a = *contact.GetFixtureA();
  b2Fixture& b = *contact.GetFixtureB();
  const BodyPair pair = pair_of(contact);
  const bool is_known = was_touching(pair);
  if (contact.IsTouching() && is_known) {
    found_.push_back(pair);
    return;
  }
  if (!contact.IsTouching()) {
    const auto travel = [this](b2Fixture& fixture) {
      const BodyFacts& facts = table_.facts_of(fixture);
      const BodyPosture now = BodyPosture::of(*fixture.GetBody());
      return b2Distance(now.position, facts.departure.position) +
             std::abs(now.angle - facts.departure.angle) * facts.radius;
    };
    const auto has_bounced = [this](b2Fixture& fixture) {
      return std::ranges::binary_search(impacts_, BodyTable::id_of(fixture), {}, &Impact::body);
    };
    // Nothing is thinner than its skin, so the next step's own test finds what moves less than that.
    const bool may_have_met =
        travel(a) + travel(b) > b2_polygonRadius && b2TestOverlap(a.GetAABB(0), b.GetAABB(0));
    if (!may_have_met && !has_bounced(a) && !has_bounced(b)) return;
  }
  const std::vector<BodyPosture> way_a = way_of(a);
  const std::vector<BodyPosture> way_b = way_of(b);
  const std::size_t legs = std::max(way_a.size(), way_b.size()) - 1;
  b2TOIInput input;
  input.proxyA.Set(a.GetShape(), 0);
  input.proxyB.Set(b.GetShape(), 0);
  input.tMax = 1;
  for (std::size_t leg = 0; leg < legs; ++leg) {
    const float from = static_cast<float>(leg) / static_cast<float>(legs);
    const float to = static_cast<float>(leg + 1) / static_cast<float>(legs);
    input.sweepA = sweep_between(posture_along(way_a, from), posture_along(way_a, to));
    input.sweepB = sweep_between(posture_along(way_b, from), posture_along(way_b, to));
    b2TOIOutput impact{b2TOIOutput::e_overlapped, 0};
    if (!contact.IsTouching()) b2TimeOfImpact(&impact, &input);
    if (impact.state != b2TOIOutput::e_touching && impact.state != b2TOIOutput::e_overlapped) continue;
    found_.push_back(pair);
    if (!is_known) began.push_back({pair, meeting_point(input, impact.t)});
    return;
  }
}

void ContactListener::end_step(b2Contact* first_contact) {
  std::ranges::sort(impacts_, {}, [](const Impact& impact) { return std::pair{impact.body, impact.order}; });
  for (b2Contact* contact = first_contact; contact != nullptr; contact = contact->GetNext()) {
    b2Fixture& a = *contact->GetFixtureA();
    b2Fixture& b = *contact->GetFixtureB();
    // Box2D does not look at two sleepers, and in a restored world it has never seen them touch.
    if (table_.facts_of(a).was_asleep && table_.facts_of(b).was_asleep && was_touching(pair_of(*contact))) {
      found_.push_back(pair_of(*contact));
    } else if ((a.IsSensor() || b.IsSensor()) && may_touch(a, b)) {
      follow_sensor(*contact);
    }
  }
  merge_by_pair(began);
  std::ranges::sort(found_);
  found_.erase(std::ranges::unique(found_).begin(), found_.end());
  ended.clear();
  std::ranges::set_difference(touching, found_, std::back_inserter(ended));
  touching.swap(found_);
  found_.clear();
  impacts_.clear();
}

}  // namespace kerf
