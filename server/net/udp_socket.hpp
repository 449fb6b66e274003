// The server's UDP socket. Datagrams move in batches, one system call for many, and nothing here blocks.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "server/net/bound_socket.hpp"
#include "server/net/peer.hpp"

namespace kerf::net {

struct Datagram {
  std::span<std::uint8_t> bytes;  // Writable, so that it can be decrypted without a copy.
  Peer from;
};

struct UdpCounts {
  std::uint64_t received = 0;
  std::uint64_t received_bytes = 0;
  std::uint64_t oversized = 0;   // Over netcode::kMaxDatagramBytes, and dropped.
  std::uint64_t overflowed = 0;  // Dropped by the system, mostly because they were not read in time.
  std::uint64_t sent = 0;
  std::uint64_t sent_bytes = 0;
  std::uint64_t send_errors = 0;  // Datagrams that did not leave: the kernel refused or dropped them.
};

/// Any number of threads may use one socket, each through batches of its own.
class UdpSocket {
 public:
  /// Enough to hold one tick's datagrams for some thousands of players.
  static constexpr int kDefaultBufferBytes = 8 << 20;

  /// Port 0 takes a free port; [::] takes IPv4 as well. Throws ListenError.
  explicit UdpSocket(const Address& address, int buffer_bytes = kDefaultBufferBytes);

  [[nodiscard]] int descriptor() const { return socket_.descriptor(); }
  [[nodiscard]] const Address& address() const { return socket_.address(); }
  /// The size that the kernel granted. net.core.rmem_max may keep it below the size asked for.
  [[nodiscard]] int receive_buffer_bytes() const;
  [[nodiscard]] UdpCounts counts() const;

 private:
  friend class ReceiveBatch;
  friend class SendBatch;
  using Counter = std::atomic<std::uint64_t>;

  BoundSocket socket_;
  Counter received_{0};
  Counter received_bytes_{0};
  Counter oversized_{0};
  Counter sent_{0};
  Counter sent_bytes_{0};
  Counter send_errors_{0};
};

inline constexpr std::size_t kDatagramsPerBatch = 64;
struct DatagramSlots;

/// Reads datagrams with recvmmsg.
class ReceiveBatch {
 public:
  /// A flood is read this many batches at a time, so that the rooms get their turns in between.
  static constexpr int kBatchesPerRead = 16;
  /// Even a small receive buffer holds what a busy server gets in this time.
  static constexpr Duration kBusyPause = std::chrono::milliseconds{1};

  explicit ReceiveBatch(UdpSocket& socket);
  ~ReceiveBatch();

  /// Hands `take` the datagrams that wait, each valid during its call, and returns how many.
  template <typename Take>
  std::size_t read(Take take) {
    taken_ = 0;
    int batches = 0;
    do {
      const std::span<Datagram> datagrams = receive();
      for (const Datagram& datagram : datagrams) take(datagram);
      taken_ += datagrams.size();
    } while (was_full() && ++batches < kBatchesPerRead);
    return taken_;
  }

  /// How soon to read again, going by how much the last read found. Empty if that was little.
  [[nodiscard]] std::optional<Duration> longest_pause() const {
    if (was_full()) return Duration{};
    return taken_ >= 4 * kDatagramsPerBatch ? std::optional{kBusyPause} : std::nullopt;
  }

 private:
  [[nodiscard]] std::span<Datagram> receive();
  [[nodiscard]] bool was_full() const { return read_count_ == kDatagramsPerBatch; }

  UdpSocket& socket_;
  std::unique_ptr<DatagramSlots> slots_;
  std::size_t read_count_ = 0;  // In the last batch.
  std::size_t taken_ = 0;       // In the last read.
  std::array<Datagram, kDatagramsPerBatch> datagrams_;
};

/// Sends datagrams with sendmmsg:
///   batch.commit(connection.seal_payload(payload, batch.buffer(), now), peer);  ...  batch.flush();
class SendBatch final : public DatagramOutlet {
 public:
  explicit SendBatch(UdpSocket& socket);
  ~SendBatch();  // Flushes.

  /// The space in which to write the next datagram.
  [[nodiscard]] netcode::DatagramBuffer buffer() override;
  /// Queues the first `size` bytes of buffer(), unless that is 0. A full batch is flushed.
  void commit(std::size_t size, const Peer& to) override;
  /// Queues a copy. One over netcode::kMaxDatagramBytes counts as a send error.
  void send(ByteView datagram, const Peer& to);
  /// Sends what is queued. A datagram that fails is counted, and the rest still go.
  void flush() override;

 private:
  UdpSocket& socket_;
  std::unique_ptr<DatagramSlots> slots_;
  std::size_t queued_ = 0;
};

}  // namespace kerf::net
