#pragma once

#include "client_sim/bots/histogram.hpp"

namespace kerf::sim {

/// What bots did. Those of one thread share one. A swipe counts as one stroke.
///
/// Once they have all ended: sent = answered + lost + unanswered.
struct Tally {
  std::uint64_t strokes_sent = 0;
  std::uint64_t strokes_answered = 0;
  std::uint64_t strokes_lost = 0;        // In flight when a connection ended.
  std::uint64_t strokes_unanswered = 0;  // Passed over, or waited for in vain, on a live connection.
  std::uint64_t strokes_refused = 0;  // Of those answered. One that came as its round ended is not counted.
  std::uint64_t cuts = 0;             // Strokes that cut.
  Histogram stroke_time;              // From when a stroke, or a swipe's end, was due, to its result.
  Histogram lateness;                 // How much of that had passed before the bot got to send it.

  Tally& operator+=(const Tally& other) {
    strokes_sent += other.strokes_sent;
    strokes_answered += other.strokes_answered;
    strokes_lost += other.strokes_lost;
    strokes_unanswered += other.strokes_unanswered;
    strokes_refused += other.strokes_refused;
    cuts += other.cuts;
    stroke_time += other.stroke_time;
    lateness += other.lateness;
    return *this;
  }
};

}  // namespace kerf::sim
