// Decides which bodies a step needs in Box2D. When in doubt, a body is needed.
//
// Box2D collides two free bodies only as they stand when a step begins. It follows a body through the step
// only against walls, driven bodies and sensors. So the first are told apart by their outlines, and the
// others by the boxes around their ways.
#include <algorithm>
#include <optional>

#include <box2d/b2_contact.h>
#include <box2d/b2_distance.h>

#include "protocol/system/prefetch.hpp"
#include "server/physics/flight.hpp"

namespace kerf {
namespace {

constexpr float kBothSkins = 2 * b2_polygonRadius;
// Two corners touch from √2 times as far as two faces.
constexpr float kTouchingDistance = 1.5F * kBothSkins;
// A joint can take a body as far as Box2D lets anything go in a step, and its three corrections on top.
constexpr float kFurthestYank = b2_maxTranslation + 3 * b2_maxLinearCorrection;

bool may_fall_asleep(const FlightState& state) {
  return state.velocity.LengthSquared() <= b2_linearSleepTolerance * b2_linearSleepTolerance &&
         std::abs(state.spin) <= b2_angularSleepTolerance;
}

// Box2D slows a very fast body before it moves it, and what spins fast leaves a straight way.
bool moves_as_its_velocity_says(const FlightState& state) {
  return (kStepSeconds * state.velocity).LengthSquared() <= b2_maxTranslationSquared &&
         kStepSeconds * std::abs(state.spin) <= shortcut::kMaxPartingTurn;
}

/// A box in steps of 1/32 m, rounded outwards, with its four sides in one word. So one subtraction compares
/// two of them. Beyond ±512 m, boxes meet more often than they should.
class CoarseBox {
 public:
  explicit CoarseBox(const b2AABB& box) {
    const auto steps = [](float metres) {
      return static_cast<std::uint64_t>(
          static_cast<int>(b2Clamp(metres * 32 + kSideLimit / 2.0F, 0.0F, kSideLimit - 1.0F)));
    };
    const std::uint64_t low = steps(box.lowerBound.x) << 16U | steps(box.lowerBound.y);
    const std::uint64_t high = (steps(box.upperBound.x) + 1) << 16U | (steps(box.upperBound.y) + 1);
    constexpr std::uint64_t kBothLimits = std::uint64_t{kSideLimit} << 16U | kSideLimit;
    sides_ = low << 32U | (kBothLimits - high);
    limits_ = high << 32U | (kBothLimits - low) | kBorrowBits;
  }

  [[nodiscard]] bool meets(const CoarseBox& other) const {
    return ((limits_ - other.sides_) & kBorrowBits) == kBorrowBits;
  }

 private:
  static constexpr int kSideLimit = 0x7fff;
  static constexpr std::uint64_t kBorrowBits = 0x8000'8000'8000'8000;

  std::uint64_t sides_;   // The low x and y, and then the high ones counted down from the limit.
  std::uint64_t limits_;  // The most that each of another's sides may be.
};

b2AABB box_around_way(const FlightState& state, float reach) {
  const b2Vec2 from = state.posture.position;
  const b2Vec2 to = from + kStepSeconds * state.velocity;
  return {b2Min(from, to) - b2Vec2{reach, reach}, b2Max(from, to) + b2Vec2{reach, reach}};
}

}  // namespace

class Flight::Planner {
 public:
  void plan(Flight& flight, bool hears_touches) {
    flight_ = &flight;
    hears_touches_ = hears_touches;
    chart_courses();
    parting_.clear();
    find_neighbours();
    for (const auto& [a, b] : neighbours_) meet(*a, *b);
    keep_parting_pairs_together();
    write_plan();
  }

 private:
  /// A body as the step would find it.
  struct Course {
    BodyId id{};
    FlightState state;
    float radius = 0;
    Kind kind{};
    bool is_needed = false;
    std::uint32_t crowding = 0;
    std::optional<b2Rot> rotation{};  // Worked out when it is first asked for.
  };
  enum class Approach : std::uint8_t { kApart, kParting, kMayTouch };

  bool is_due_a_look(Body& body, const b2Body& resident) {
    if (body.kind != Kind::kSolid || body.is_jointed || body.next_look > flight_->steps_ ||
        !resident.IsAwake())
      return false;
    // What has lain in a pile for long will probably stay there. What has only just hit something will not.
    const std::uint32_t wait = std::min((flight_->steps_ - body.landed) / 3, shortcut::kLongestWait);
    body.next_look = flight_->steps_ + wait;
    for (const b2ContactEdge* edge = resident.GetContactList(); wait > 0 && edge != nullptr;
         edge = edge->next) {
      if (edge->contact->IsTouching()) return false;
    }
    return true;
  }

  void chart_courses() {
    courses_.clear();
    others_.clear();
    for (const BodyId id : flight_->ids_) {
      Body& body = flight_->bodies_[raw(id)];
      const b2Body* resident = flight_->table_.bodies[raw(id)];
      if (resident != nullptr)
        body.state = {BodyPosture::of(*resident), resident->GetLinearVelocity(),
                      resident->GetAngularVelocity()};
      const bool is_candidate = resident == nullptr || is_due_a_look(body, *resident);
      const FlightState next = accelerated(body);
      (is_candidate ? courses_ : others_)
          .push_back({id, next, body.radius, body.kind, !is_candidate || may_fall_asleep(next)});
    }
    candidates_ = courses_.size();
    courses_.insert(courses_.end(), others_.begin(), others_.end());
    boxes_.clear();
    for (const Course& course : courses_) boxes_.emplace_back(box_of(course));
  }

  [[nodiscard]] const Body& body_of(const Course& course) const { return flight_->bodies_[raw(course.id)]; }

  [[nodiscard]] b2AABB box_of(const Course& course) const {
    if (course.kind == Kind::kWall || course.kind == Kind::kZone)
      return {body_of(course).outline[0], body_of(course).outline[1]};
    const bool may_be_yanked = course.kind == Kind::kSensor && body_of(course).is_jointed;
    return box_around_way(course.state,
                          course.radius + kTouchingDistance + (may_be_yanked ? kFurthestYank : 0));
  }

  // Lists the pairs of solids that only their outlines can tell apart.
  void find_neighbours() {
    neighbours_.clear();
    near_.resize(boxes_.size());
    const std::span boxes{boxes_};
    const std::span met{near_};
    for (std::size_t i = 0; i < candidates_; ++i) {
      // Few boxes meet, and which do cannot be foreseen, so this loop has no branch.
      std::size_t count = 0;
      const CoarseBox box = boxes[i];
      for (std::size_t j = i + 1; j < boxes.size(); ++j) {
        met[count] = static_cast<std::uint32_t>(j);
        count += box.meets(boxes[j]) ? 1 : 0;
      }
      for (const std::size_t j : met.first(count)) note_neighbours(courses_[i], courses_[j]);
    }
  }

  void note_neighbours(Course& a, Course& b) {
    const std::uint32_t weight =
        std::max(body_of(a).parts * body_of(b).parts, shortcut::kLeastNeighbourWeight);
    for (Course* course : {&a, &b}) {
      course->crowding += weight;
      course->is_needed =
          course->is_needed || b.kind != Kind::kSolid || course->crowding > shortcut::kMaxCrowding;
    }
    const float reach = a.radius + b.radius + kTouchingDistance;
    if ((a.is_needed && b.is_needed) ||
        b2DistanceSquared(a.state.posture.position, b.state.posture.position) > reach * reach)
      return;
    neighbours_.emplace_back(&a, &b);
    os::prefetch_items(body_of(a).outline, body_of(b).outline);
  }

  [[nodiscard]] bool is_newborn(const Course& course) const {
    return flight_->steps_ - body_of(course).born < shortcut::kPartingSteps;
  }

  void meet(Course& a, Course& b) {
    if (a.is_needed && b.is_needed) return;
    const Approach approach = approach_of(a, b);
    if (approach == Approach::kApart) return;
    if (approach == Approach::kParting && !hears_touches_ && is_newborn(a) && is_newborn(b)) {
      parting_.emplace_back(&a, &b);
    } else {
      a.is_needed = b.is_needed = true;
    }
  }

  static b2Rot rotation_of(Course& course) {
    if (!course.rotation) course.rotation.emplace(course.state.posture.angle);
    return *course.rotation;
  }

  /// How far from its centre a body reaches in a direction.
  [[nodiscard]] float extent_of(Course& course, b2Vec2 direction) const {
    const Body& body = body_of(course);
    const b2Vec2 own = b2MulT(rotation_of(course), direction);
    float furthest = 0;
    for (const b2Vec2 point : body.outline) furthest = std::max(furthest, b2Dot(own, point));
    return furthest + body.skin;
  }

  /// The direction from `a` to `b` across the narrowest gap, once `b` is moved by `shift`. Zero if they
  /// overlap.
  [[nodiscard]] b2Vec2 axis_between(Course& a, Course& b, b2Vec2 shift) const {
    b2DistanceInput input;
    const auto set = [this](b2DistanceProxy& proxy, const Course& course) {
      const std::vector<b2Vec2>& points = body_of(course).outline;
      proxy.Set(points.data(), static_cast<int32>(points.size()), 0);
    };
    set(input.proxyA, a);
    set(input.proxyB, b);
    input.transformA = {{0, 0}, rotation_of(a)};
    input.transformB = {b.state.posture.position - a.state.posture.position + shift, rotation_of(b)};
    input.useRadii = false;
    b2SimplexCache cache{};
    b2DistanceOutput nearest{};
    b2Distance(&nearest, &cache, &input);
    return nearest.distance > b2_linearSlop ? (1 / nearest.distance) * (nearest.pointB - nearest.pointA)
                                            : b2Vec2{0, 0};
  }

  // Any direction along which there is a gap proves that they are apart, so the cheapest are tried first.
  [[nodiscard]] Approach approach_of(Course& a, Course& b) const {
    const b2Vec2 offset = b.state.posture.position - a.state.posture.position;
    const float distance = offset.Length();
    const auto gap_along = [&](b2Vec2 axis) {
      return b2Dot(offset, axis) - extent_of(a, axis) - extent_of(b, -axis);
    };
    Body& later = flight_->bodies_[raw(b.id)];
    const bool is_known = later.last_neighbour == a.id;
    if (is_known && gap_along(b2Mul(rotation_of(a), later.last_axis)) > kTouchingDistance)
      return Approach::kApart;
    if (distance > b2_linearSlop && gap_along((1 / distance) * offset) > kTouchingDistance)
      return Approach::kApart;

    // How the centre of `b` moves in the step, as seen from `a`, which turns.
    const b2Vec2 drift = kStepSeconds * (b.state.velocity - a.state.velocity - b2Cross(a.state.spin, offset));
    const b2Vec2 axis = axis_between(a, b, b2Dot(drift, offset) > 0 ? drift : b2Vec2{0, 0});
    if (axis == b2Vec2{0, 0}) return Approach::kMayTouch;
    later.last_neighbour = a.id;
    later.last_axis = b2MulT(rotation_of(a), axis);
    const float gap = gap_along(axis);
    if (gap > kTouchingDistance) return Approach::kApart;
    if (!moves_as_its_velocity_says(a.state) || !moves_as_its_velocity_says(b.state))
      return Approach::kMayTouch;

    // The halves of a cut touch, but every point of one moves away from the other. If that takes them out of
    // each other's skins, Box2D would push neither.
    const float widening =
        b2Dot(drift, axis) - kStepSeconds * std::abs(b.state.spin - a.state.spin) * b.radius;
    return gap > -b2_linearSlop && widening > 0 && gap + widening > kBothSkins ? Approach::kParting
                                                                               : Approach::kMayTouch;
  }

  // If something else may push one of them, they may not part after all.
  void keep_parting_pairs_together() {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (const auto& [a, b] : parting_) {
        if (a->is_needed != b->is_needed) has_changed = a->is_needed = b->is_needed = true;
      }
    }
  }

  void write_plan() {
    Plan& plan = flight_->plan_;
    plan.landing.clear();
    plan.taking_off.clear();
    for (const Course& course : std::span{courses_}.first(candidates_)) {
      const bool flies = flight_->table_.bodies[raw(course.id)] == nullptr;
      if (flies == course.is_needed) (flies ? plan.landing : plan.taking_off).push_back(course.id);
    }
    plan.nears_wall_fast = nears_wall_fast();
  }

  static bool is_fast(const Course& course, float speed) {
    return (speed + std::abs(course.state.spin) * course.radius) * kStepSeconds > shortcut::kFastTravel;
  }

  /// Whether all of its way lies beside one flat side of the wall, which it nears only slowly.
  [[nodiscard]] bool passes_along(const Course& course, const Course& wall) const {
    if (!body_of(wall).fills_its_box) return false;
    const b2AABB way = box_of(course);
    const b2AABB box = box_of(wall);
    const b2Vec2 centre = course.state.posture.position;
    for (const int along : {0, 1}) {
      if (way.lowerBound(along) < box.lowerBound(along) || way.upperBound(along) > box.upperBound(along))
        continue;
      const int across = 1 - along;
      if (centre(across) > box.upperBound(across)) return !is_fast(course, -course.state.velocity(across));
      if (centre(across) < box.lowerBound(across)) return !is_fast(course, course.state.velocity(across));
    }
    return false;
  }

  [[nodiscard]] bool nears_wall_fast() {
    near_.clear();
    for (std::size_t j = candidates_; j < courses_.size(); ++j) {
      if (courses_[j].kind == Kind::kDriven) return true;
      if (courses_[j].kind == Kind::kWall) near_.push_back(static_cast<std::uint32_t>(j));
    }
    for (std::size_t i = 0; i < courses_.size() && !near_.empty(); ++i) {
      const Course& course = courses_[i];
      if (course.kind != Kind::kSolid || !course.is_needed ||
          !is_fast(course, course.state.velocity.Length()))
        continue;
      const auto may_hit = [&](std::uint32_t wall) {
        return boxes_[i].meets(boxes_[wall]) && !passes_along(course, courses_[wall]);
      };
      if (std::ranges::any_of(near_, may_hit)) return true;
    }
    return false;
  }

  Flight* flight_ = nullptr;
  bool hears_touches_ = false;
  std::vector<Course> courses_;  // First the candidates: the flyers, and those that are due a look.
  std::size_t candidates_ = 0;
  std::vector<CoarseBox> boxes_;  // Around each course.
  std::vector<Course> others_;
  std::vector<std::uint32_t> near_;
  std::vector<std::pair<Course*, Course*>> neighbours_;
  std::vector<std::pair<Course*, Course*>> parting_;
};

const Flight::Plan& Flight::plan(bool hears_touches) {
  // All of a thread's worlds share its lists, which therefore stay in the cache.
  static thread_local Planner planner;
  planner.plan(*this, hears_touches);
  return plan_;
}

}  // namespace kerf
