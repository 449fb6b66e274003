#include "client_sim/client/gestures.hpp"

#include <algorithm>

namespace kerf {
namespace {

using namespace std::chrono_literals;

constexpr Duration kStretchPeriod = 17ms;  // The server takes 60 a second.
constexpr Duration kRestPeriod = 100ms;    // A blade at rest still cuts what flies through it.
// The server ends a swipe at 5 s, and at 64 m unless the arena says otherwise.
constexpr Duration kLongestRun = 4s;
constexpr double kLongestRunMetres = 40;

// Every second point goes, and the first stays.
void thin_out(std::vector<Point>& points) {
  const std::size_t kept = (points.size() + 1) / 2;
  for (std::size_t i = 1; i < kept; ++i) points[i] = points[2 * i];
  points.resize(kept);
}

}  // namespace

GestureId Gestures::begin() {
  return open_.emplace_back(Open{.result = {.id = GestureId{++last_gesture_}}}).result.id;
}

Stroke Gestures::make_message(GestureId gesture, std::vector<Point> points, Sight sight) {
  ++in_flight_;
  std::ranges::find(open_, gesture, [](const Open& open) {
    return open.result.id;
  })->owed.push_back(++last_message_);
  return {last_message_, sight.epoch, sight.moment, std::move(points)};
}

GestureId Gestures::stroke(std::span<const Point> points, Sight sight, Instant now) {
  if (in_flight_ >= kMaxInFlight) return GestureId::kNone;
  lift();
  touched_at_ = now;
  const GestureId id = begin();
  // One point too many earns the same refusal as a million, which would not fit a message.
  points = points.first(std::min(points.size(), kMaxStrokePoints + 1));
  ready_.push_back(make_message(id, {points.begin(), points.end()}, sight));
  return id;
}

GestureId Gestures::swipe_to(Point point, Sight sight, Instant now) {
  if (!swipe_) {
    if (in_flight_ >= kMaxInFlight) return GestureId::kNone;
    swipe_ = Swipe{.gesture = begin(), .points = {point}, .sent_at = now};
  }
  touched_at_ = now;
  swipe_->sight = sight;
  if (point != swipe_->points.back()) {
    if (swipe_->points.size() == kMaxStrokePoints) thin_out(swipe_->points);
    swipe_->points.push_back(point);
  }
  return swipe_->gesture;
}

// The last stretch does not wait its turn: the server allows for a burst.
void Gestures::lift() {
  if (!swipe_) return;
  if (swipe_->points.size() == 1) swipe_->points.push_back(swipe_->points.front());
  Stroke& last = ready_.emplace_back(make_message(swipe_->gesture, std::move(swipe_->points), swipe_->sight));
  last.swipe = swipe_->run == 0 ? last.id : swipe_->run;
  last.lifts = true;
  swipe_.reset();
}

Instant Gestures::stretch_due() const {
  if (!swipe_ || in_flight_ >= kMaxInFlight) return Instant::max();
  return swipe_->sent_at + (swipe_->points.size() > 1 ? kStretchPeriod : kRestPeriod);
}

Instant Gestures::wake_at() const { return ready_.empty() ? stretch_due() : touched_at_; }

std::optional<Stroke> Gestures::poll(Sight sight, Instant now) {
  if (!ready_.empty()) {
    Stroke next = std::move(ready_.front());
    ready_.erase(ready_.begin());
    return next;
  }
  if (now < stretch_due()) return std::nullopt;

  Swipe& swipe = *swipe_;
  const Point tip = swipe.points.back();
  if (swipe.points.size() == 1) {
    swipe.points.push_back(tip);
    swipe.sight = sight;
  }
  Stroke stretch = make_message(swipe.gesture, std::exchange(swipe.points, {tip}), swipe.sight);
  if (swipe.run == 0) {
    swipe.run = stretch.id;
    swipe.run_began = now;
    swipe.run_length = 0;
  }
  for (std::size_t i = 1; i < stretch.points.size(); ++i) {
    swipe.run_length += length(to_metres(stretch.points[i]) - to_metres(stretch.points[i - 1]));
  }
  stretch.swipe = swipe.run;
  stretch.lifts = now - swipe.run_began >= kLongestRun || swipe.run_length >= kLongestRunMetres;
  if (stretch.lifts) swipe.run = 0;
  swipe.sent_at = now;
  return stretch;
}

bool Gestures::settle(const StrokeResult& result) {
  for (auto open = open_.begin(); open != open_.end(); ++open) {
    if (std::erase(open->owed, result.id) == 0) continue;
    --in_flight_;
    GestureResult& sum = open->result;
    sum.cuts += result.cuts;
    sum.points += result.points;
    if (result.outcome == StrokeOutcome::kCut || sum.outcome == StrokeOutcome::kMissed)
      sum.outcome = result.outcome;
    if (open->owed.empty() && sum.id != swiping()) {
      results_.push_back(sum);
      open_.erase(open);
    }
    return true;
  }
  return false;
}

void Gestures::lose_all() {
  for (const Open& open : open_) results_.emplace_back(open.result).lost = true;
  open_.clear();
  ready_.clear();
  swipe_.reset();
  in_flight_ = 0;
}

}  // namespace kerf
