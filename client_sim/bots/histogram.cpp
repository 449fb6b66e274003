#include "client_sim/bots/histogram.hpp"

#include <algorithm>
#include <bit>

namespace kerf::sim {
namespace {

using Micros = std::chrono::microseconds;

constexpr std::uint64_t kBucketsPerOctave = 64;

std::size_t bucket_of(Duration time) {
  const auto micros =
      static_cast<std::uint64_t>(std::chrono::floor<Micros>(std::max(time, Duration{})).count());
  const auto shift = static_cast<std::uint64_t>(std::bit_width(micros / (2 * kBucketsPerOctave)));
  return shift * kBucketsPerOctave + (micros >> shift);
}

Micros start_of(std::size_t bucket) {
  const std::uint64_t shift = std::max<std::uint64_t>(bucket / kBucketsPerOctave, 1) - 1;
  return Micros{(bucket - shift * kBucketsPerOctave) << shift};
}

}  // namespace

void Histogram::add(Duration time, std::uint64_t count) {
  const std::size_t bucket = bucket_of(time);
  if (bucket >= counts_.size()) counts_.resize(bucket + 1);
  counts_[bucket] += count;
  count_ += count;
}

Histogram& Histogram::operator+=(const Histogram& other) {
  for (const Bucket& bucket : other.buckets()) add(bucket.from, bucket.count);
  return *this;
}

Histogram Histogram::since(const Histogram& earlier) const {
  Histogram added = *this;
  for (std::size_t bucket = 0; bucket < earlier.counts_.size(); ++bucket)
    added.counts_.at(bucket) -= earlier.counts_[bucket];
  added.count_ -= earlier.count_;
  return added;
}

Duration Histogram::quantile(double share) const {
  const double rank = std::max(share * static_cast<double>(count_), 1.0);
  std::uint64_t seen = 0;
  for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    seen += counts_[bucket];
    if (static_cast<double>(seen) >= rank) return start_of(bucket + 1) - Micros{1};
  }
  return {};
}

std::vector<Histogram::Bucket> Histogram::buckets() const {
  std::vector<Bucket> filled;
  for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    if (counts_[bucket] > 0) filled.push_back({start_of(bucket), counts_[bucket]});
  }
  return filled;
}

}  // namespace kerf::sim
