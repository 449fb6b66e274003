#pragma once

#include "client_sim/bots/histogram.hpp"

namespace kerf::sim {

/// The counts and timings of bots. The bots of one thread share a Tally. A swipe counts as one stroke.
///
/// Once they have all ended: sent = answered + lost + unanswered.
struct Tally {
  std::uint64_t strokes_sent = 0;
  std::uint64_t strokes_answered = 0;
  std::uint64_t strokes_lost = 0;        // In flight when a connection ended.
  std::uint64_t strokes_unanswered = 0;  // Skipped or never answered, on a live connection.
  std::uint64_t strokes_refused = 0;     // Answered with a refusal, other than for the round's end.
  std::uint64_t cuts = 0;                // Strokes that cut.
  std::uint64_t strokes_unsent = 0;      // Due while the bot was rejoining.

  /// From when a stroke, or a swipe's end, was due until its result. A stroke that was lost or unsent counts
  /// until its bot was back in the room, and an unanswered one until the bot gave up.
  Histogram stroke_time;
  Histogram lateness;  // How long after it was due each stroke was sent, which is the tool's own delay.

  // Summed over the bots, from each one's first connection on. See ServiceClock.
  Duration time_in_room{};
  Duration time_without_service{};
  Histogram outages;  // The length of each span without service.

  Tally& operator+=(const Tally& other) {
    strokes_sent += other.strokes_sent;
    strokes_answered += other.strokes_answered;
    strokes_lost += other.strokes_lost;
    strokes_unanswered += other.strokes_unanswered;
    strokes_refused += other.strokes_refused;
    cuts += other.cuts;
    stroke_time += other.stroke_time;
    lateness += other.lateness;
    strokes_unsent += other.strokes_unsent;
    time_in_room += other.time_in_room;
    time_without_service += other.time_without_service;
    outages += other.outages;
    return *this;
  }
};

}  // namespace kerf::sim
