// The reliable, ordered stream: records in, chunks over the network in any order, the same records out.
// A record is a varint, twice its body's length plus one if the body is packed, and then the body.
#pragma once

#include <optional>

#include "protocol/codec/record.hpp"
#include "protocol/system/prefetch.hpp"
#include "protocol/transport/range_set.hpp"
#include "protocol/units.hpp"

namespace kerf {

struct StreamLimits {
  std::size_t window = 0;      // How far past the first unacknowledged byte a sender may go.
  std::size_t max_record = 0;  // The longest body.
};

/// From the server. The longest message is the whole state: 512 fragments of 1,024 vertices, in plain.
inline constexpr StreamLimits kDownstream{256 * 1024, 16 * 1024 * 1024};
/// From a client. A stroke with far too many points still fits, so that it is refused by name.
inline constexpr StreamLimits kUpstream{16 * 1024, 16 * 1024};

class StreamSender {
 public:
  struct Chunk {
    ByteRange range;
    ByteView bytes;
  };

  explicit StreamSender(StreamLimits limits) : window_{limits.window} {}

  /// Queues whole records, from append_record.
  void append(ByteView records);

  void prefetch() const { os::prefetch_end(buffer_, 1); }

  [[nodiscard]] bool has_chunk() const { return !lost_.empty() || sent_ < sendable_end(); }
  /// Returns up to `capacity` bytes: the oldest lost ones, or else new ones. They are valid until the next
  /// append. If there is space, the chunk also repeats the last `repeat` bytes that were sent and not yet
  /// acknowledged.
  Chunk take_chunk(std::size_t capacity, std::size_t repeat = 0);
  void acknowledge(ByteRange range);
  void lose(ByteRange range);

  [[nodiscard]] std::uint64_t appended() const { return start_ + buffer_.size(); }
  [[nodiscard]] std::uint64_t sent() const { return sent_; }
  /// The peer has every byte before this.
  [[nodiscard]] std::uint64_t delivered() const { return acknowledged_.prefix(); }

 private:
  [[nodiscard]] std::uint64_t sendable_end() const { return std::min(appended(), delivered() + window_); }

  std::size_t window_;
  Bytes buffer_;
  std::uint64_t start_ = 0;  // The stream offset of buffer_[0].
  std::uint64_t sent_ = 0;
  ReceivedRanges acknowledged_;
  RangeSet lost_;
};

class StreamReceiver {
 public:
  static constexpr std::size_t kMaxGaps = 256;  // More than a window of full packets can leave.

  explicit StreamReceiver(StreamLimits limits) : limits_{limits} {}

  /// False for a chunk that lies beyond the window or leaves too many gaps. Its packet must not be
  /// acknowledged. `at` is the low 32 bits of its stream offset.
  [[nodiscard]] bool take(std::uint32_t at, ByteView bytes);

  /// The next whole record, which is valid until the next take. Throws Malformed for one over the limit.
  std::optional<Record> next();
  /// Every byte before this offset has arrived.
  [[nodiscard]] std::uint64_t received() const { return received_.prefix(); }

 private:
  StreamLimits limits_;
  Bytes buffer_;
  std::uint64_t start_ = 0;  // The stream offset of buffer_[0].
  std::uint64_t read_ = 0;
  ReceivedRanges received_;
};

}  // namespace kerf
