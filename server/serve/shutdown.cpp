#include "server/serve/shutdown.hpp"

#include <algorithm>
#include <utility>

namespace kerf {

void Shutdown::retire() {
  if (stage_ != Stage::kServing) return;
  stage_ = Stage::kDraining;
  actions_.push_back(Action::kRetireRooms);
}

void Shutdown::drain(Instant now) {
  if (drain_ends_at_ || stage_ >= Stage::kStopping) return;
  drain_ends_at_ = now + terms_.drain_time;
  stage_ = std::max(stage_, Stage::kDraining);
  actions_.push_back(Action::kDrainRooms);
}

void Shutdown::terminate(Instant now) {
  if (std::exchange(terminated_, true)) {
    stop();
  } else {
    drain(now);
  }
}

void Shutdown::stop() {
  if (stage_ >= Stage::kStopping) return;
  stage_ = Stage::kStopping;
  actions_.push_back(Action::kStopRooms);
}

std::vector<Shutdown::Action> Shutdown::step(const Facts& facts, Instant now) {
  // Facts from before an action was carried out must not end the wait for it.
  if (actions_.empty()) advance(facts, now);
  return std::exchange(actions_, {});
}

void Shutdown::advance(const Facts& facts, Instant now) {
  switch (stage_) {
    case Stage::kDraining:
      if (!facts.drained && now < drain_ends_at_.value_or(Instant::max())) break;
      if (terms_.disk_is_lost) actions_.push_back(Action::kCloseRooms);
      stage_ = Stage::kCollecting;
      stage_ends_at_ = now + terms_.collect_time;
      break;
    case Stage::kCollecting:
      // A room that is being closed may still give a result.
      if (now >= stage_ends_at_ || !(facts.results_uncollected || (terms_.disk_is_lost && facts.has_rooms))) {
        stop();
      } else if (facts.results_uncollected && !std::exchange(said_awaiting_, true)) {
        actions_.push_back(Action::kAwaitCollection);
      }
      break;
    case Stage::kStopping:
      if (!facts.rooms_stopped) break;
      actions_.push_back(Action::kLeaveOrchestrator);
      stage_ = Stage::kLeaving;
      stage_ends_at_ = now + kGoodbyeTime;
      break;
    case Stage::kLeaving:
      if ((facts.has_sockets && now < stage_ends_at_) || facts.owes_orchestrator) break;
      actions_.push_back(Action::kExit);
      stage_ = Stage::kOver;
      break;
    case Stage::kServing:
    case Stage::kOver:
      break;
  }
}

}  // namespace kerf
