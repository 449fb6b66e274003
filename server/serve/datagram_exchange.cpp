#include "server/serve/datagram_exchange.hpp"

#include <algorithm>

namespace kerf {
namespace {

constexpr std::size_t kRoutesPerWorker = 2048;

}  // namespace

DatagramExchange::DatagramExchange(std::size_t workers, std::function<void()> wake_front)
    : routes_{workers * kRoutesPerWorker}, wake_front_{std::move(wake_front)} {}

void DatagramExchange::read(net::ReceiveBatch& batch, host::HostStats& stats, Instant now) {
  bool has_strangers = false;
  const auto pass_on = [&](const net::Datagram& datagram) {
    if (const auto handle = routes_.find(datagram.from.address))
      return handle->shard->deliver(handle->id, datagram.bytes, now);
    has_strangers = true;
    return strangers_.put([&](Stranger& slot) {
      slot.from = datagram.from;
      slot.size = datagram.bytes.size();
      std::copy_n(datagram.bytes.data(), slot.size, slot.bytes.data());
    });
  };
  batch.read([&](const net::Datagram& datagram) {
    if (!pass_on(datagram)) stats.dropped_queue_full.add();
  });
  if (has_strangers && !is_front_woken_.exchange(true)) wake_front_();
}

void DatagramExchange::pass_strangers(host::Router& router, Instant now) {
  is_front_woken_.exchange(false);  // Unlike a store, this also shows what the last waker put in the ring.
  strangers_.take_all(
      [&](Stranger& slot) { router.receive(std::span{slot.bytes}.first(slot.size), slot.from, now); });
}

}  // namespace kerf
