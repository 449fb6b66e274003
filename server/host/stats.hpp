// What the front and each shard count, for the metrics.
#pragma once

#include <array>
#include <cstdint>

#include "protocol/messages.hpp"
#include "protocol/netcode/drop.hpp"
#include "server/base/counter.hpp"

namespace kerf::host {

/// The upper ends of kerf_tick_seconds' buckets.
inline constexpr std::array kTickBucketSeconds{25e-6,  50e-6, 100e-6, 250e-6,   500e-6, 1e-3,
                                               2.5e-3, 5e-3,  10e-3,  1.0 / 60, 50e-3,  250e-3};

/// One thread's. Times are nanoseconds.
struct HostStats {
  Counter ticks;
  Counter late_ticks;
  Counter skipped_ticks;
  Counter paired_ticks;
  Counter tick_time;
  std::array<Counter, kTickBucketSeconds.size() + 1> tick_buckets;
  Counter physics_time;
  Counter load_permille;  // The thread's recent busy time, in thousandths.

  Counter frames_sent;       // On WebSockets.
  Counter frame_bytes_sent;  // Without the frames' own headers.
  Counter frames_received;
  Counter front_datagrams;
  std::array<Counter, netcode::kDropCount> dropped;  // By netcode::Drop.
  Counter dropped_not_a_packet;
  Counter dropped_too_frequent;
  Counter dropped_queue_full;
  Counter dropped_address_limit;
  Counter bad_messages;

  std::array<Counter, raw(StrokeOutcome::kRefused) + 1> strokes;    // By outcome.
  std::array<Counter, raw(GoodbyeReason::kBadToken) + 1> goodbyes;  // By reason.
  Counter timeouts;
  Counter cuts;
  Counter resyncs;
  Counter matches;
  Counter room_failures;
  Counter checkpoints_skipped;
};

}  // namespace kerf::host
