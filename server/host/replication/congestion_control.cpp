#include "server/host/replication/congestion_control.hpp"

#include <algorithm>
#include <utility>

namespace kerf::host {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kAdjustPeriod{250};
constexpr milliseconds kQueueDelay{70};  // A round trip this far over the least is more than jitter explains.
constexpr std::chrono::seconds kBaseWindow{20};
constexpr double kHeavyLoss = 0.45;
constexpr double kLossMemory = 32;  // Packets.

double seconds_of(Duration duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace

bool CongestionControl::allows(Instant now) {
  const double most = std::max<double>(kMaxPayloadBytes, rate_ * 0.04);
  credit_ = std::min(credit_ + rate_ * seconds_of(now - refilled_at_), most);
  refilled_at_ = now;
  if (credit_ > 0) return true;
  held_back_ = true;
  limiting_until_ = now + 4 * kAdjustPeriod;
  return false;
}

void CongestionControl::learn(const Channel::Feedback& feedback, Instant now) {
  delivered_ += static_cast<double>(feedback.acked_bytes + feedback.acked.size() * kHeaderBytes);
  for (std::size_t i = 0; i < feedback.lost; ++i) loss_ += (1 - loss_) / kLossMemory;
  for (std::size_t i = 0; i < feedback.acked.size(); ++i) loss_ -= loss_ / kLossMemory;
  if (feedback.round_trip) {
    ++samples_;
    base_round_trip_[0] = std::min(base_round_trip_[0], *feedback.round_trip);
    // On a slow link, a packet's own length takes time, and that is no queue.
    const std::chrono::duration<double> on_wire{static_cast<double>(feedback.acked_bytes) /
                                                static_cast<double>(feedback.acked.size()) / rate_};
    min_round_trip_ =
        std::min(min_round_trip_, *feedback.round_trip - std::chrono::duration_cast<Duration>(on_wire));
  }
  if (samples_ >= 3 && now - period_start_ >= kAdjustPeriod) adjust(now);
}

void CongestionControl::adjust(Instant now) {
  const double delivery_rate = delivered_ / seconds_of(now - period_start_);

  // Delay counts as congestion only if it lasts two periods, which a hiccup of either machine does not, and
  // only if more than heartbeats were sent.
  const bool delayed = min_round_trip_ - least_round_trip() > kQueueDelay && delivery_rate > kMinRate;
  if ((std::exchange(was_delayed_, delayed) && delayed) || loss_ > kHeavyLoss) {
    ceiling_ = std::max(delivery_rate, last_delivery_rate_);
    rate_ = std::min(rate_, 0.8 * ceiling_);
    loss_ = std::min(loss_, 0.75 * kHeavyLoss);  // What was lost at the old rate must not slow the new one.
  } else if (held_back_ && !delayed) {
    rate_ *= rate_ > 0.75 * ceiling_ && rate_ < 1.1 * ceiling_ ? 1.05 : 1.3;
  }
  rate_ = std::clamp(rate_, kMinRate, kMaxRate);

  if (now - base_start_ >= kBaseWindow) {
    base_round_trip_ = {Duration::max(), base_round_trip_[0]};
    base_start_ = now;
  }
  last_delivery_rate_ = delivery_rate;
  period_start_ = now;
  delivered_ = 0;
  samples_ = 0;
  min_round_trip_ = Duration::max();
  held_back_ = false;
}

}  // namespace kerf::host
