// Decides whose stroke is worked on next, and how much cutting work a tick may do.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "server/game/match_io.hpp"
#include "server/game/simulation/state_hash.hpp"
#include "server/game/simulation_version.hpp"

namespace kerf {

/// Applies strokes in small steps. A player has at most one in progress.
class StrokeWorker {
 public:
  /// Returns false if it has refused the stroke, which is then done with.
  virtual bool begin(StrokeInput stroke, Tick arrived) = 0;
  /// Reports the player's stroke and returns true, if it has no step left.
  virtual bool try_finish(PlayerId player) = 0;
  virtual void step(PlayerId player) = 0;
  /// A running total, in the units of CutResult::work.
  [[nodiscard]] virtual std::uint64_t work_done() const = 0;

 protected:
  ~StrokeWorker() = default;
};

/// Each player has a lane, which gets an even share of the tick's budget, and what one lane leaves over goes
/// to the others. Lanes take turns, a stroke at a time, in a random order. A step cannot be interrupted, so a
/// lane may overdraw; it then waits until its share of later ticks has paid the debt.
///
/// In version 1 all players share one lane, and a tick's strokes enter it in order of their moments.
class StrokeQueue {
 public:
  explicit StrokeQueue(SimulationVersion version) : is_shared_{version == SimulationVersion::k1} {}

  /// `seed` decides this tick's random orders.
  void begin_tick(Tick tick, std::uint64_t seed);
  /// `moment` is the stroke's own, within the limit on rewinding.
  void add(const StrokeInput& stroke, Moment moment);
  /// Works until nothing waits or the tick's budget is spent.
  void run(StrokeWorker& worker);

  [[nodiscard]] std::size_t waiting_for(PlayerId player) const;
  /// Whether the player's lane has a stroke that waits or is in progress.
  [[nodiscard]] bool is_busy(PlayerId player) const;
  /// Cancels the debt of a player who has left, so that their lane drains and does not outlast them.
  void forget(PlayerId player);
  /// Drops every stroke. Those that had not begun are reported as kNotPlaying.
  void abandon(std::vector<StrokeReport>& reports);
  void add_to(StateHash& hash) const;

 private:
  struct Waiting {
    StrokeInput stroke;
    Tick arrived = 0;
    Moment moment;          // Never before that of the same player's earlier stroke in its tick.
    std::size_t index = 0;  // In the order of arrival.
  };

  struct Lane {
    PlayerId owner{};    // kNone for the shared one.
    PlayerId running{};  // Whose stroke is in progress, or kNone.
    std::size_t waiting = 0;
    std::int64_t credit = 0;

    [[nodiscard]] bool is_busy() const { return waiting > 0 || running != PlayerId::kNone; }
  };

  [[nodiscard]] PlayerId lane_of(PlayerId player) const { return is_shared_ ? PlayerId::kNone : player; }
  [[nodiscard]] std::deque<Waiting>::iterator first_of_this_tick();
  void take_turns(StrokeWorker& worker);
  bool take_turn(Lane& lane, StrokeWorker& worker);

  bool is_shared_;
  Tick tick_ = 0;
  std::uint64_t seed_ = 0;
  std::int64_t left_in_tick_ = 0;
  std::vector<Lane> lanes_;  // Only those that are busy or in debt.
  std::deque<Waiting> waiting_;
};

}  // namespace kerf
