#include "server/host/shard/worker.hpp"

#include <algorithm>

#include <pthread.h>

namespace kerf::host {

Worker::Worker(ShardWiring wiring) : shard_{std::move(wiring)}, thread_{[this] { work(); }} {}

Worker::~Worker() {
  stopping_ = true;
  waker_.wake();
  thread_.join();
}

void Worker::post(ShardOrder order) {
  if (orders_.post(std::move(order))) waker_.wake();
}

bool Worker::deliver(ConnectionId id, std::span<std::uint8_t> bytes, Instant now) {
  return bytes.size() <= netcode::kMaxDatagramBytes && deliveries_.put([&](Delivery& slot) {
    slot.id = id;
    slot.arrived = now;
    slot.size = bytes.size();
    std::ranges::copy(bytes, slot.bytes.begin());
  });
}

void Worker::work() {
  pthread_setname_np(pthread_self(), "kerf-worker");
  for (bool is_last_pass = false; !is_last_pass;) {
    sleep();
    is_last_pass = stopping_;  // Read before the orders, so that none posted earlier is missed.
    const Instant now = std::chrono::steady_clock::now();
    woke_at_ = now;
    orders_.take_all([&](ShardOrder& order) { shard_.carry_out(std::move(order), now); });
    deliveries_.take_all([&](Delivery& slot) {
      shard_.receive(slot.id, std::span{slot.bytes}.first(slot.size), slot.arrived);
    });
    shard_.add_busy_time(std::chrono::steady_clock::now() - now);
    shard_.run();
  }
}

void Worker::sleep() const {
  // An idle worker still wakes now and then, so that it is not taken for a stalled one.
  constexpr Duration kIdleSleep = std::chrono::milliseconds{250};
  const std::optional<Instant> due = shard_.next_turn();
  waker_.wait(due ? *due - std::chrono::steady_clock::now() : kIdleSleep);
}

}  // namespace kerf::host
