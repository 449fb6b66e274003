#include "client_sim/bots/bot.hpp"

#include <algorithm>

#include "client_sim/bots/aim.hpp"

namespace kerf::sim {
namespace {

using namespace std::chrono_literals;

constexpr Duration kShortestPause =
    125ms;  // Applies while it catches up, since a server takes ten strokes a second.
constexpr Duration kIdleBeforeResetVote = 8s;
constexpr Duration kLiveSilence = 1500ms;  // A server sends ten packets a second, so longer means trouble.
constexpr Duration kStall = 1s;            // A bot that is polled this late was not running.

Duration pause_for(double strokes_per_second) {
  if (strokes_per_second <= 0) return {};
  return Random::scaled(1s, 1 / std::clamp(strokes_per_second, 1e-3, Bot::kMaxStrokesPerSecond));
}

}  // namespace

Bot::Bot(BotSetup setup, ClientPort& port, Tally& tally, Instant now)
    : client_{std::move(setup.client), port, now},
      tally_{tally},
      random_{setup.seed},
      skill_{setup.skill},
      mean_pause_{pause_for(setup.strokes_per_second)},
      due_{now},
      think_at_{now},
      fresh_at_{now} {}

void Bot::poll(Instant now) {
  if (ended()) return;
  // The server cannot answer a bot that is not running, so a stall extends the deadline.
  if (stop_by_ && now - polled_at_ > kStall) *stop_by_ += now - polled_at_;
  polled_at_ = now;
  skip_own_stall(now);
  track_service(now);
  take_results(now);
  if (swipe_ && now >= swipe_->next_at()) continue_swipe(now);
  if (!swipe_ && now >= think_at_) think(now);
  if (stop_by_) leave_when_done(now);
  client_.poll(now);
  if (client_.state() == ClientState::kRejoining && !rejoin_) rejoin_ = Rejoin{.first_unsent = due_};
  take_results(now);
  track_service(now);
  if (!ended()) return;
  const ClientReason& reason = *client_.reason();
  if (reason.kind != ClientReason::Kind::kLeft && reason.code != name_of(GoodbyeReason::kFinished))
    failure_ = reason;
}

Instant Bot::wake_at() const {
  if (ended()) return Instant::max();
  if (client_.state() == ClientState::kLeaving) return client_.wake_at();
  return std::min(
      {client_.wake_at(), swipe_ ? swipe_->next_at() : think_at_, stop_by_.value_or(Instant::max())});
}

void Bot::stop(Instant now, Duration timeout) {
  stop_by_ = std::min(stop_by_.value_or(Instant::max()), now + timeout);
  stopped_at_ = std::min(stopped_at_, now);
  skip_own_stall(now);
  think_at_ = polled_at_ = now;
}

void Bot::add_overdue_strokes(Histogram& waits) const {
  for (const Awaited& stroke : awaited_) {
    if (polled_at_ - stroke.due >= ServiceClock::kShortestOutage) waits.add(polled_at_ - stroke.due);
  }
}

void Bot::skip_own_stall(Instant now) {
  const Duration overdue = now - (swipe_ ? swipe_->next_at() : think_at_);
  if (service_ && overdue > kStall) service_->skip(overdue, now);
}

void Bot::track_service(Instant now) {
  const ClientState state = client_.state();
  if (state == ClientState::kJoining || state == ClientState::kRejoining) return;
  const bool is_connected = state == ClientState::kConnected;
  if (is_connected && !service_) service_.emplace(tally_, client_.heard_at());
  if (service_) service_->count_up_to(is_connected ? client_.heard_at() : now, rejoin_.has_value());
  if (rejoin_) count_missed_strokes(*std::exchange(rejoin_, std::nullopt), now);
  if (!is_connected) service_.reset();
}

// A player would have gone on cutting, and waited until now for each stroke. Leaving these strokes out would
// make a long outage look better than a short one.
void Bot::count_missed_strokes(const Rejoin& rejoin, Instant now) {
  for (const Instant due : rejoin.lost) tally_.stroke_time.add(now - due);
  if (mean_pause_ == Duration{} || client_.mirror().welcome().role != Role::kPlayer) return;
  for (Instant due = rejoin.first_unsent; due < std::min(now, stopped_at_); due += mean_pause_) {
    ++tally_.strokes_unsent;
    tally_.stroke_time.add(now - due);
  }
}

void Bot::take_results(Instant now) {
  for (const GestureResult& result : client_.take_results()) {
    const auto awaited = std::ranges::find(awaited_, result.id, &Awaited::id);
    if (awaited == awaited_.end()) continue;  // The bot's owner made that stroke, through client().
    const Instant due = awaited->due;
    awaited_.erase(awaited);
    if (swipe_ && swipe_->id == result.id) swipe_.reset();
    if (result.lost) {
      // A player's strokes are applied in order, so the server skipped this one if it applied a later
      // one.
      ++(gave_up_on_results_ || result.id < newest_applied_ ? tally_.strokes_unanswered
                                                            : tally_.strokes_lost);
      if (rejoin_) {
        rejoin_->lost.push_back(due);
      } else {
        tally_.stroke_time.add(now - due);
      }
      continue;
    }
    ++tally_.strokes_answered;
    tally_.stroke_time.add(now - due);
    tally_.cuts += result.outcome == StrokeOutcome::kCut ? 1 : 0;
    // What a mode forbids is part of its game, and says nothing of the server.
    if (result.outcome <= StrokeOutcome::kMissed || result.outcome == StrokeOutcome::kRefused) {
      newest_applied_ = std::max(newest_applied_, result.id);
    } else if (result.outcome != StrokeOutcome::kNotPlaying) {
      ++tally_.strokes_refused;
    }
  }
}

void Bot::think(Instant now) {
  client_.advance(now);
  const bool plays = client_.can_cut() && mean_pause_ > Duration{} && !stop_by_;
  if (plays) {
    consider_reset(now);
  } else {
    fresh_at_ = now;
  }
  if (plays && start_stroke(now)) {
    due_ += random_.between(mean_pause_ * 3 / 5, mean_pause_ * 7 / 5);
    think_at_ = std::max(due_, now + kShortestPause);
  } else {
    // With nothing to aim at, nothing is due.
    think_at_ = due_ = now + (plays ? random_.between(80ms, 200ms) : random_.between(200ms, 600ms));
  }
}

bool Bot::start_stroke(Instant now) {
  AimStyle style{.skill = skill_};
  const bool swipes = client_.mirror().welcome().scenery->swipes;
  if (swipes) {
    style.segments = 3 + random_.below(3);
    style.drawn_over = random_.between(100ms, 200ms);
  }
  std::vector<Point> path = aim(client_.mirror(), style, random_);
  if (path.empty()) return false;
  const GestureId id = swipes ? client_.swipe_to(path.front(), now) : client_.stroke(path, now);
  if (id == GestureId::kNone) return false;

  ++tally_.strokes_sent;
  if (!swipes) {
    tally_.lateness.add(now - due_);
    awaited_.push_back({id, due_});
    return true;
  }
  const auto stretches = static_cast<int>(path.size() - 1);
  swipe_ = Swipe{.id = id, .path = std::move(path), .began = now, .step = style.drawn_over / stretches};
  awaited_.push_back({id, due_ + swipe_->step * stretches});
  return true;
}

void Bot::continue_swipe(Instant now) {
  client_.advance(now);
  if (client_.gestures().swiping() != swipe_->id) {  // Leaving has lifted the blade.
    swipe_.reset();
    return;
  }
  for (; swipe_->next < swipe_->path.size() && now >= swipe_->next_at(); ++swipe_->next) {
    client_.swipe_to(swipe_->path[swipe_->next], now);
  }
  if (swipe_->next < swipe_->path.size()) return;
  client_.lift();
  tally_.lateness.add(now - awaited_.back().due);
  swipe_.reset();
}

// In a sandbox the bot joins any vote to reset, and starts one when it has seen nothing uncut for a while.
void Bot::consider_reset(Instant now) {
  const Mirror& mirror = client_.mirror();
  if (mirror.welcome().scenery->mode != "sandbox") return;
  const auto is_fresh = [](const MirrorFragment* fragment) {
    return fragment->info.parent == FragmentId::kNone && !fragment->info.uncuttable && !fragment->info.bomb;
  };
  // The newest are the likeliest.
  if (std::any_of(mirror.fragments().rbegin(), mirror.fragments().rend(), is_fresh)) fresh_at_ = now;
  const bool is_called = !mirror.mode_state().empty() && mirror.mode_state().front() > 0;
  if (now - fresh_at_ < kIdleBeforeResetVote && !(is_called && random_.happens(0.3))) return;
  client_.send(ModeInput{{1}}, now);
  fresh_at_ = now;
}

void Bot::leave_when_done(Instant now) {
  const ClientState state = client_.state();
  if (state == ClientState::kLeaving) return;
  const bool is_live = state == ClientState::kConnected && now - client_.heard_at() < kLiveSilence;
  if (!(is_live && awaited_.empty()) && now < *stop_by_) return;

  gave_up_on_results_ = is_live;
  if (!is_live) {
    failure_ = client_.reason().value_or(ClientReason{
        ClientReason::Kind::kLost, "timed_out",
        state == ClientState::kJoining ? "the run ended before it had joined" : "the server went silent"});
  }
  client_.leave(now);
}

}  // namespace kerf::sim
