#include "kerf/client_sim/link/link.hpp"

#include <algorithm>
#include <functional>

namespace kerf::sim {

bool LinkProfile::perfect() const {
  return outages.empty() && loss == 0 && burst_loss == 0 && kbps == 0 && duplicate == 0 && reorder == 0 &&
         latency == Duration{} && jitter == Duration{};
}

Link::Link(LinkProfile profile, std::uint64_t seed, Instant start)
    : profile_{std::move(profile)},
      luck_{seed},
      start_{start},
      burst_begins_{start},
      burst_ends_{start},
      wire_free_at_{start} {}

bool Link::in_outage(Instant now) const {
  return std::ranges::any_of(profile_.outages, [&](const Outage& outage) {
    const Duration since = now - start_ - outage.at;
    return since >= Duration{} && (outage.every > Duration{} ? since % outage.every : since) < outage.length;
  });
}

// Gilbert's model, in time rather than in datagrams, so that sending more does not get one through sooner.
bool Link::in_burst(Instant now) {
  constexpr double kLongestCalm = 1e6;  // In bursts. Keeps a tiny share from overflowing the clock.
  if (profile_.burst_loss <= 0 || profile_.burst_length <= Duration{}) return false;
  const Duration calm =
      Luck::scaled(profile_.burst_length, std::min(1 / profile_.burst_loss - 1, kLongestCalm));
  while (now >= burst_ends_) {
    burst_begins_ = burst_ends_ + luck_.wait(calm);
    burst_ends_ = burst_begins_ + luck_.wait(profile_.burst_length);
  }
  return now >= burst_begins_;
}

void Link::send(ByteView datagram, Instant now) {
  ++counts_.sent;
  if (in_outage(now) || luck_.happens(profile_.loss) || in_burst(now)) {
    ++counts_.lost;
    return;
  }
  if (wire_free_at_ - now > profile_.queue || flying_.size() >= kMaxInFlight) {
    ++counts_.overflowed;
    return;
  }
  wire_free_at_ = std::max(wire_free_at_, now);
  if (profile_.kbps > 0) {
    const auto bits = static_cast<double>(8 * (datagram.size() + kHeaderBytes));
    wire_free_at_ += Luck::scaled(std::chrono::milliseconds{1}, bits / profile_.kbps);
  }
  launch(datagram, wire_free_at_);
  if (luck_.happens(profile_.duplicate)) {
    ++counts_.duplicated;
    launch(datagram, wire_free_at_);
  }
}

void Link::launch(ByteView datagram, Instant leaves) {
  Duration delay = std::max(profile_.latency + luck_.between(-profile_.jitter, profile_.jitter), Duration{});
  if (luck_.happens(profile_.reorder)) delay += profile_.reorder_delay;
  flying_.push_back({leaves + delay, launched_++, {datagram.begin(), datagram.end()}});
  std::ranges::push_heap(flying_, std::greater{});
}

std::optional<Bytes> Link::receive(Instant now) {
  if (flying_.empty() || now < wake_at()) return std::nullopt;
  std::ranges::pop_heap(flying_, std::greater{});
  Bytes bytes = std::move(flying_.back().bytes);
  flying_.pop_back();
  return bytes;
}

}  // namespace kerf::sim
