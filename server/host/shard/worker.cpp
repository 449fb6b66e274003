#include "server/host/shard/worker.hpp"

#include <algorithm>

#include <pthread.h>

namespace kerf::host {

Worker::Worker(ShardWiring wiring, SocketReader read_socket)
    : shard_{std::move(wiring)}, read_socket_{std::move(read_socket)}, thread_{[this] { work(); }} {}

void Worker::stop() {
  stopping_ = true;
  waker_.wake();
  if (thread_.joinable()) thread_.join();
}

void Worker::post(ShardOrder order) {
  if (orders_.post(std::move(order))) waker_.wake();
}

bool Worker::deliver(ConnectionId id, std::span<std::uint8_t> bytes, Instant now) {
  return bytes.size() <= netcode::kMaxDatagramBytes && deliveries_.put([&](Delivery& slot) {
    slot.id = id;
    slot.arrived = now;
    slot.size = bytes.size();
    std::copy_n(bytes.data(), bytes.size(), slot.bytes.data());
  });
}

void Worker::work() {
  pthread_setname_np(pthread_self(), "kerf-worker");
  std::optional<Duration> pause;
  Instant newest_arrival;
  for (bool is_last_pass = false; !is_last_pass;) {
    sleep(pause);
    is_last_pass = stopping_;  // Read before the orders, so that none posted earlier is missed.
    const Instant now = std::chrono::steady_clock::now();
    woke_at_ = now;
    if (read_socket_) pause = read_socket_(shard_.stats(), now);
    orders_.take_all([&](ShardOrder& order) { shard_.carry_out(std::move(order), now); });
    deliveries_.take_all([&](Delivery& slot) {
      // Two threads may deliver in another order than they read the clock in.
      newest_arrival = std::max(newest_arrival, slot.arrived);
      shard_.receive(slot.id, std::span{slot.bytes}.first(slot.size), newest_arrival);
    });
    shard_.read_websockets(now);
    shard_.add_busy_time(std::chrono::steady_clock::now() - now);
    shard_.run();
    has_turns_ = shard_.next_turn().has_value();
  }
}

void Worker::sleep(std::optional<Duration> at_most) const {
  // An idle worker still wakes now and then, so that it is not taken for a stalled one.
  constexpr Duration kIdleSleep = std::chrono::milliseconds{250};
  const std::optional<Instant> due = shard_.next_turn();
  const Duration left =
      std::min(due ? *due - std::chrono::steady_clock::now() : kIdleSleep, at_most.value_or(kIdleSleep));
  if (left > Duration{}) waker_.wait(left);
}

}  // namespace kerf::host
