#include "client_sim/bots/aim.hpp"

#include <algorithm>
#include <numbers>

namespace kerf::sim {
namespace {

using Path = std::vector<Vec2>;
using Seen = std::vector<const MirrorFragment*>;

constexpr int kCandidates =
    4;  // A bot picks the best of this many at random, so that bots pick different targets.
constexpr int kAttempts = 3;
constexpr double kBombMargin = 0.15;
constexpr double kSmallestSlab = 1;  // The radius under which an anchored piece is just sliced.
constexpr std::size_t kScoopSegments = 5;

double dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
Vec2 heading(double angle) { return {std::cos(angle), std::sin(angle)}; }

double radius_of(const MirrorFragment& fragment) {
  const Vec2 centre = to_metres(fragment.info.centre);
  double square = 0;
  for (const Point point : fragment.info.shape->front()) {
    const Vec2 spoke = to_metres(point) - centre;
    square = std::max(square, dot(spoke, spoke));
  }
  return std::sqrt(square);
}

double distance_to_segment(Vec2 point, Vec2 from, Vec2 to) {
  const Vec2 run = to - from;
  const double along = std::clamp(dot(point - from, run) / std::max(dot(run, run), 1e-12), 0.0, 1.0);
  return length(point - from - run * along);
}

/// Where a player expects a fragment to go.
class Flight {
 public:
  Flight(const MirrorFragment& fragment, const Mirror& mirror)
      : position_{fragment.track.at(mirror.moment()).position} {
    const Moment next{mirror.moment().value + Moment::kPerTick};
    velocity_ = (fragment.track.at(next).position - position_) * kTicksPerSecond;
    if (length(velocity_) > 1) gravity_ = mirror.welcome().scenery->gravity;
  }

  [[nodiscard]] Vec2 after(double seconds) const {
    return position_ + (velocity_ + gravity_ * (seconds / 2)) * seconds;
  }

 private:
  Vec2 position_;
  Vec2 velocity_;
  Vec2 gravity_;
};

class Aimer {
 public:
  Aimer(const Mirror& mirror, const AimStyle& style, Random& random)
      : mirror_{mirror},
        style_{style},
        random_{random},
        seconds_{std::chrono::duration<double>(style.drawn_over).count()} {
    const Extent& view = mirror.welcome().scenery->view;
    for (const MirrorFragment* fragment : mirror.fragments()) {
      if (!fragment->visible_at(mirror.moment())) continue;
      const FragmentInfo& info = fragment->info;
      const Vec2 at = from_wire(fragment->track.newest().pose).position;
      const bool in_view =
          at.x >= view.low.x && at.x <= view.high.x && at.y >= view.low.y && at.y <= view.high.y;
      if (info.bomb) {
        bombs_.push_back(fragment);
      } else if (!info.uncuttable && (in_view || info.anchored)) {
        (info.anchored ? anchored_ : loose_).push_back(fragment);
      }
    }
    for (const JointInfo& joint : mirror.joints()) {
      if (joint.kind == JointKind::kRope && !joint.uncuttable) ropes_.push_back(&joint);
    }
  }

  Path plan() {
    const auto targets = static_cast<double>(ropes_.size() + loose_.size() + anchored_.size());
    if (!ropes_.empty() && random_.happens(static_cast<double>(ropes_.size()) / targets)) return snip();
    if (loose_.empty() && anchored_.empty()) return {};
    const bool avoids_bombs = random_.happens(0.5 + style_.skill / 2);
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      const bool mines = !anchored_.empty() && (loose_.empty() || random_.happens(anchored_share()));
      const MirrorFragment& target = pick(mines ? anchored_ : loose_);
      const double radius = radius_of(target);
      Path path = mines && radius > kSmallestSlab ? scoop(target) : slice(target, radius);
      if (!avoids_bombs ||
          std::ranges::none_of(bombs_, [&](const auto* bomb) { return sets_off(path, *bomb); })) {
        return path;
      }
    }
    return {};
  }

 private:
  // Where there are bins, only what is cut free scores.
  [[nodiscard]] double anchored_share() const {
    if (!mirror_.welcome().scenery->zones.empty()) return 0.9;
    return static_cast<double>(anchored_.size()) / static_cast<double>(anchored_.size() + loose_.size());
  }

  const MirrorFragment& pick(const Seen& seen) {
    const MirrorFragment* best = seen[random_.below(seen.size())];
    for (int candidate = 1; candidate < kCandidates; ++candidate) {
      const MirrorFragment* other = seen[random_.below(seen.size())];
      if (radius_of(*other) > radius_of(*best)) best = other;
    }
    return *best;
  }

  Path slice(const MirrorFragment& target, double radius) {
    const Flight flight{target, mirror_};
    const Vec2 along = heading(random_.between(0, 2 * std::numbers::pi));
    const Vec2 across{-along.y, along.x};
    const double first_draw = random_.share();
    const double error = (first_draw - random_.share()) * radius * (0.1 + 3.5 * (1 - style_.skill));
    const double reach = radius * 1.15 + random_.between(0.1, 0.4);
    Path path;
    for (std::size_t i = 0; i <= style_.segments; ++i) {
      const double share = static_cast<double>(i) / static_cast<double>(style_.segments);
      path.push_back(flight.after(share * seconds_) + across * error + along * (reach * (2 * share - 1)));
    }
    return path;
  }

  // A short line across the middle half of a rope.
  Path snip() {
    const std::optional<PosedJoint> rope = mirror_.posed(*ropes_[random_.below(ropes_.size())]);
    if (!rope) return {};
    const std::size_t i = kRopePoints / 4 + random_.below(kRopePoints / 2);
    const Vec2 run = rope->line[i + 1] - rope->line[i];
    const Vec2 across = heading(std::atan2(run.y, run.x) + std::numbers::pi / 2);
    const Vec2 middle = rope->line[i] + run * 0.5 + across * (random_.between(-1, 1) * (1 - style_.skill));
    Path path;
    for (std::size_t j = 0; j <= style_.segments; ++j) {
      path.push_back(middle + across * (static_cast<double>(j) / static_cast<double>(style_.segments) - 0.5));
    }
    return path;
  }

  // An arc that goes in on one side of a position on the rim and comes out on the other. Low positions are
  // preferred, since what is freed there can fall.
  Path scoop(const MirrorFragment& slab) {
    const Placement placement = slab.placement_at(mirror_.moment());
    const Ring& rim = slab.info.shape->front();
    Vec2 position;
    Vec2 edge;
    double best = -std::numeric_limits<double>::infinity();
    for (int candidate = 0; candidate < kCandidates; ++candidate) {
      const std::size_t i = random_.below(rim.size());
      const Vec2 from = placement.to_world(to_metres(rim[i]));
      const Vec2 run = placement.to_world(to_metres(rim[(i + 1) % rim.size()])) - from;
      const Vec2 at = from + run * random_.share();
      const double worth = std::min(length(run), 1.0) - at.y;
      if (worth <= best) continue;
      best = worth;
      position = at;
      edge = run;
    }
    // The inside is on the edge's left, so half a turn anticlockwise from its direction is all inside.
    const double overshoot = 0.2 + 0.9 * style_.skill;
    const double first = std::atan2(edge.y, edge.x) - overshoot;
    const double step = (std::numbers::pi + 2 * overshoot) / kScoopSegments;
    const double radius = random_.between(0.45, 0.95);
    Path path;
    for (std::size_t i = 0; i <= kScoopSegments; ++i) {
      path.push_back(position + heading(first + step * static_cast<double>(i)) * radius);
    }
    if (random_.happens(0.5)) std::ranges::reverse(path);
    return path;
  }

  [[nodiscard]] bool sets_off(const Path& path, const MirrorFragment& bomb) const {
    const Flight flight{bomb, mirror_};
    const double danger = radius_of(bomb) + kBombMargin;
    const auto from_bomb = [&](std::size_t i) {
      return path[i] - flight.after(seconds_ * static_cast<double>(i) / static_cast<double>(path.size() - 1));
    };
    for (std::size_t i = 1; i < path.size(); ++i) {
      if (distance_to_segment({}, from_bomb(i - 1), from_bomb(i)) < danger) return true;
    }
    return false;
  }

  const Mirror& mirror_;
  const AimStyle& style_;
  Random& random_;
  double seconds_;
  Seen loose_;
  Seen anchored_;
  Seen bombs_;
  std::vector<const JointInfo*> ropes_;
};

}  // namespace

std::vector<Point> aim(const Mirror& mirror, const AimStyle& style, Random& random) {
  std::vector<Point> points;
  for (const Vec2 position : Aimer{mirror, style, random}.plan()) {
    const std::optional<Point> point = to_grid(position);
    if (!point) return {};
    points.push_back(*point);
  }
  return points;
}

}  // namespace kerf::sim
