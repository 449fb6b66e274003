#include "kerf/server/host/worker.hpp"

#include <algorithm>
#include <system_error>

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace kerf {

Worker::Worker(ShardWiring wiring)
    : shard_{std::move(wiring)}, bell_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
  if (bell_ < 0) throw std::system_error{errno, std::generic_category(), "cannot start a worker"};
  thread_ = std::thread{[this] { work(); }};
}

Worker::~Worker() {
  post([this](Shard&, Instant) { stopping_ = true; });
  thread_.join();
  close(bell_);
}

void Worker::post(Order order) {
  if (orders_.post(std::move(order))) eventfd_write(bell_, 1);
}

bool Worker::deliver(ConnectionId id, std::span<std::uint8_t> bytes, Instant) {
  return bytes.size() <= netcode::kMaxDatagramBytes && deliveries_.put([&](Delivery& slot) {
    slot.id = id;
    slot.size = bytes.size();
    std::ranges::copy(bytes, slot.bytes.begin());
  });
}

void Worker::work() {
  pthread_setname_np(pthread_self(), "kerf-worker");
  while (!stopping_) {
    sleep();
    const Instant now = std::chrono::steady_clock::now();
    orders_.take_all([&](const Order& order) { order(shard_, now); });
    deliveries_.take_all(
        [&](Delivery& slot) { shard_.receive(slot.id, std::span{slot.bytes}.first(slot.size), now); });
    shard_.add_busy_time(std::chrono::steady_clock::now() - now);
    shard_.run();
  }
}

void Worker::sleep() const {
  // An idle worker still wakes now and then, so that its count of turns shows it to be alive.
  constexpr Duration kIdleSleep = std::chrono::milliseconds{500};
  const std::optional<Instant> due = shard_.next_turn();
  const Duration wait = due ? std::max(*due - std::chrono::steady_clock::now(), Duration{}) : kIdleSleep;
  const timespec timeout{0, wait.count()};
  pollfd bell{bell_, POLLIN, 0};
  eventfd_t rings = 0;
  if (ppoll(&bell, 1, &timeout, nullptr) > 0) eventfd_read(bell_, &rings);
}

}  // namespace kerf
