#include "server/game/simulation/stroke_queue.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "server/game/simulation/budgets.hpp"

namespace kerf {

void StrokeQueue::begin_tick(Tick tick, std::uint64_t seed) {
  tick_ = tick;
  seed_ = seed;
  left_in_tick_ = budget::kWorkPerTick;
}

std::deque<StrokeQueue::Waiting>::iterator StrokeQueue::first_of_this_tick() {
  return std::ranges::lower_bound(waiting_, tick_, {}, &Waiting::arrived);
}

void StrokeQueue::add(const StrokeInput& stroke, Moment moment) {
  const PlayerId owner = lane_of(stroke.player);
  const auto lane = std::ranges::find(lanes_, owner, &Lane::owner);
  ++(lane != lanes_.end() ? *lane : lanes_.emplace_back(Lane{owner})).waiting;
  if (!is_shared_) {
    waiting_.push_back({stroke, tick_});
    return;
  }
  for (auto other = first_of_this_tick(); other != waiting_.end(); ++other) {
    if (other->stroke.player == stroke.player) moment = std::max(moment, other->moment);
  }
  waiting_.push_back({stroke, tick_, moment, waiting_.size()});
}

void StrokeQueue::run(StrokeWorker& worker) {
  if (is_shared_) {
    std::ranges::sort(first_of_this_tick(), waiting_.end(), {}, [this](const Waiting& waiting) {
      return std::tuple{waiting.moment, scrambled(seed_ + raw(waiting.stroke.player)), waiting.index};
    });
  }
  // A lane that is done hands back what it did not use, so each further pass has fewer lanes.
  std::int64_t unshared = budget::kWorkPerTick;
  while (unshared > 0 && !lanes_.empty()) {
    const std::int64_t share = std::exchange(unshared, 0) / std::ssize(lanes_);
    for (Lane& lane : lanes_) lane.credit += share;
    take_turns(worker);
    const auto is_done = [](const Lane& lane) { return !lane.is_busy() && lane.credit >= 0; };
    for (const Lane& lane : lanes_) unshared += is_done(lane) ? lane.credit : 0;
    std::erase_if(lanes_, is_done);
  }
  for (Lane& lane : lanes_) lane.credit = std::min<std::int64_t>(lane.credit, 0);
}

void StrokeQueue::take_turns(StrokeWorker& worker) {
  for (bool again = true; again;) {
    // A stroke that is in progress has been aimed already, and loses no rewind by going last.
    seed_ = scrambled(seed_);
    std::ranges::sort(lanes_, {}, [this](const Lane& lane) {
      return std::pair{lane.running != PlayerId::kNone, scrambled(seed_ + raw(lane.owner))};
    });
    again = false;
    for (Lane& lane : lanes_) again = take_turn(lane, worker) || again;
  }
}

// Works on one stroke for as long as the budget allows. Returns true if it is done and another waits.
bool StrokeQueue::take_turn(Lane& lane, StrokeWorker& worker) {
  const auto can_work = [&] { return lane.credit > 0 && left_in_tick_ > 0; };
  const auto charge_for = [&](const auto& work) {
    const std::uint64_t before = worker.work_done();
    work();
    const auto cost = static_cast<std::int64_t>(worker.work_done() - before);
    lane.credit -= cost;
    left_in_tick_ -= cost;
  };
  if (lane.running == PlayerId::kNone) {
    if (lane.waiting == 0 || !can_work()) return false;
    const auto found = std::ranges::find(waiting_, lane.owner,
                                         [this](const Waiting& w) { return lane_of(w.stroke.player); });
    Waiting next = std::move(*found);
    waiting_.erase(found);
    --lane.waiting;
    const PlayerId player = next.stroke.player;
    charge_for([&] {
      if (worker.begin(std::move(next.stroke), next.arrived)) lane.running = player;
    });
  }
  while (lane.running != PlayerId::kNone && !worker.try_finish(lane.running)) {
    if (!can_work()) return false;
    charge_for([&] { worker.step(lane.running); });
  }
  lane.running = PlayerId::kNone;
  return lane.waiting > 0;
}

std::size_t StrokeQueue::waiting_for(PlayerId player) const {
  return static_cast<std::size_t>(
      std::ranges::count(waiting_, player, [](const Waiting& waiting) { return waiting.stroke.player; }));
}

bool StrokeQueue::is_busy(PlayerId player) const {
  const auto lane = std::ranges::find(lanes_, lane_of(player), &Lane::owner);
  return lane != lanes_.end() && lane->is_busy();
}

void StrokeQueue::forget(PlayerId player) {
  const auto lane = std::ranges::find(lanes_, player, &Lane::owner);
  if (lane != lanes_.end()) lane->credit = 0;
}

void StrokeQueue::abandon(std::vector<StrokeReport>& reports) {
  for (const Waiting& waiting : waiting_) {
    reports.push_back({waiting.stroke.player, waiting.stroke.ticket, StrokeOutcome::kNotPlaying});
  }
  waiting_.clear();
  for (Lane& lane : lanes_) lane = {.owner = lane.owner, .credit = lane.credit};
}

void StrokeQueue::add_to(StateHash& hash) const {
  for (const Waiting& waiting : waiting_) {
    const StrokeInput& stroke = waiting.stroke;
    hash.add(raw(stroke.player), waiting.arrived);
    hash.add(stroke.swipe, stroke.lifts ? 1 : 0);
    hash.add(static_cast<std::uint64_t>(stroke.moment.value));
    hash.add_points(stroke.points);
  }
}

}  // namespace kerf
