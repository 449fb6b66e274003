// Counts that one thread writes and any may read, with no lock on either side.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "kerf/protocol/messages.hpp"
#include "kerf/protocol/netcode/drop.hpp"

namespace kerf {

class Count {
 public:
  void add(std::uint64_t amount = 1) { set(get() + amount); }
  void add(Duration time) { add(static_cast<std::uint64_t>(time.count())); }
  void set(std::uint64_t value) { value_.store(value, std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t get() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> value_{0};
};

/// The upper ends of kerf_tick_seconds' buckets.
inline constexpr std::array kTickBucketSeconds{25e-6,  50e-6, 100e-6, 250e-6,   500e-6, 1e-3,
                                               2.5e-3, 5e-3,  10e-3,  1.0 / 60, 50e-3,  250e-3};

/// One thread's. Times are nanoseconds.
struct HostStats {
  Count ticks;
  Count late_ticks;
  Count paired_ticks;
  Count tick_time;
  std::array<Count, kTickBucketSeconds.size() + 1> tick_buckets;
  Count physics_time;
  Count load_permille;  // The share of lately that the thread was busy.
  Count turns;          // It rises as long as the thread does its work.

  Count frames_sent;  // On WebSockets.
  Count frames_received;
  std::array<Count, netcode::kDropCount> dropped;  // By netcode::Drop.
  Count dropped_not_a_packet;
  Count dropped_too_frequent;
  Count dropped_queue_full;
  Count dropped_address_limit;
  Count bad_messages;

  std::array<Count, raw(StrokeOutcome::kSpectator) + 1> strokes;  // By outcome.
  std::array<Count, raw(GoodbyeReason::kBadToken) + 1> goodbyes;  // By reason.
  Count timeouts;
  Count cuts;
  Count resyncs;
  Count matches;
  Count room_failures;
  Count checkpoints_skipped;
};

}  // namespace kerf
