#pragma once

#include <algorithm>
#include <array>

#include "protocol/transport/channel.hpp"

namespace kerf::host {

/// How fast one client may be sent to. It slows down when the round trip grows, which means that a queue is
/// filling, or when about half is lost. Lesser loss is taken for a bad radio, which sending less does not
/// mend.
class CongestionControl {
 public:
  // Bytes a second, headers included.
  static constexpr double kMinRate = 3'000;
  static constexpr double kFirstRate = 150'000;  // The whole of a large room in a few round trips.
  static constexpr double kMaxRate = 400'000;    // 512 moving bodies in the plain encoding.

  explicit CongestionControl(Instant now) : refilled_at_{now}, period_start_{now}, base_start_{now} {}

  /// Whether a packet may go. It may overdraw, and later ones then wait.
  [[nodiscard]] bool allows(Instant now);
  void spend(std::size_t payload_bytes) { credit_ -= static_cast<double>(payload_bytes + kHeaderBytes); }
  void learn(const Channel::Feedback& feedback, Instant now);

  /// Whether it has lately had to hold a packet back.
  [[nodiscard]] bool is_limiting(Instant now) const { return now < limiting_until_; }

  /// Of the last 20 to 40 s, since a route can get longer. Duration::max() before the first sample.
  [[nodiscard]] Duration least_round_trip() const {
    return std::min(base_round_trip_[0], base_round_trip_[1]);
  }

 private:
  static constexpr std::size_t kHeaderBytes = 48;  // IPv4, UDP and netcode.

  void adjust(Instant now);

  double rate_ = kFirstRate;
  double credit_ = 4 * kMaxPayloadBytes;
  Instant refilled_at_;
  Instant limiting_until_;

  Instant period_start_;
  double delivered_ = 0;  // Bytes in this period.
  double last_delivery_rate_ = 0;
  int samples_ = 0;
  Duration min_round_trip_ = Duration::max();  // In this period.
  bool held_back_ = false;
  bool was_delayed_ = false;  // In the period before.
  double loss_ = 0;
  double ceiling_ = 0;  // What the link carried when it was last full.

  Instant base_start_;
  std::array<Duration, 2> base_round_trip_{Duration::max(), Duration::max()};  // In this window and the last.
};

}  // namespace kerf::host
