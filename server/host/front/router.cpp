#include "server/host/front/router.hpp"

#include <algorithm>

#include <boost/unordered/unordered_flat_map.hpp>

#include "protocol/codec/packet.hpp"

namespace kerf::host {

// A flat map, since it is searched for every datagram.
struct Router::HandlesByAddress : boost::unordered_flat_map<Address, ConnectionHandle, AddressHash> {};

Router::Router(const Directory& directory, AddressLimits& limits, ShardPort& spare,
               net::DatagramOutlet& datagrams, netcode::Gate gate)
    : directory_{directory},
      limits_{limits},
      spare_{spare},
      datagrams_{datagrams},
      gate_{std::move(gate)},
      handles_{std::make_unique<HandlesByAddress>()} {}

Router::~Router() = default;

Bytes Router::mint(SeatId seat, const Address& server, Instant now) {
  // A token names the address that its client asked at, and the handshake accepts only listed addresses. A
  // machine has few, so a full list drops its oldest.
  if (std::ranges::find(gate_.public_addresses(), server) == gate_.public_addresses().end()) {
    std::vector<Address> addresses = gate_.public_addresses();
    if (addresses.size() == netcode::kMaxTokenAddresses) addresses.erase(addresses.begin());
    addresses.push_back(server);
    gate_.set_public_addresses(std::move(addresses));
  }
  netcode::UserData user_data{};
  write_seat(seat, user_data.data());
  return gate_.mint(user_data, now, {&server, 1}).to_bytes();
}

void Router::receive(std::span<std::uint8_t> datagram, const net::Peer& from, Instant now) {
  stats_.front_datagrams.add();
  if (const auto known = handles_->find(from.address); known != handles_->end()) {
    const auto [shard, id] = known->second;
    if (!shard->deliver(id, datagram, now)) stats_.dropped_queue_full.add();
    return;
  }
  const netcode::Verdict verdict = gate_.receive(datagram, from.address, now);
  if (verdict.drop) stats_.dropped.at(raw(*verdict.drop)).add();
  if (!verdict.answer.empty()) {
    std::ranges::copy(verdict.answer, datagrams_.buffer().begin());
    datagrams_.commit(verdict.answer.size(), from);
  }
  if (!verdict.admission) return;
  const ConnectionHandle handle = (*handles_)[from.address] = admit(*verdict.admission, from.route, nullptr);
  if (routes_) routes_->add(from.address, handle);
}

std::optional<ConnectionHandle> Router::open_socket(ByteView token, const Address& from,
                                                    std::shared_ptr<WebSocketOutlet> socket, Instant now) {
  const netcode::Verdict verdict = gate_.redeem(token, from, now);
  if (verdict.admission) return admit(*verdict.admission, {}, std::move(socket));

  const netcode::Drop drop = verdict.drop.value_or(netcode::Drop::kMalformed);
  stats_.dropped.at(raw(drop)).add();
  const GoodbyeReason reason =
      drop == netcode::Drop::kServerFull ? GoodbyeReason::kFull : GoodbyeReason::kBadToken;
  socket->send(
      write_packet({.goodbye = Goodbye{reason, "the token was refused: " + std::string{name_of(drop)}}}));
  socket->close(reason);
  return std::nullopt;
}

ConnectionHandle Router::admit(const netcode::Admission& admission, const net::Route& route,
                               std::shared_ptr<WebSocketOutlet> socket) {
  const SeatId seat = read_seat(admission.user_data.data());
  ShardPort* shard = directory_.shard_of(seat.room);
  const ConnectionHandle handle{shard ? shard : &spare_, ConnectionId{++connections_made_}};
  const bool counted = limits_.add_connection(admission.address);
  if (!counted) stats_.dropped_address_limit.add();

  // One that was replaced stops counting at once, so that a whole classroom can change its ports together.
  Task on_leave = [this, counted, address = admission.address](Instant) {
    if (counted) limits_.remove_connection(address);
  };
  Task on_end = [this, udp = !socket, address = admission.address, client = admission.client_id](Instant) {
    gate_.release(client);
    if (udp) handles_->erase(address);
    if (udp && routes_) routes_->remove(address);
  };
  order::Connect client{handle.id,        seat, admission, route, std::move(socket), std::move(on_leave),
                        std::move(on_end)};
  if (!counted) client.refusal = Goodbye{GoodbyeReason::kFull, "this address has too many connections"};
  handle.shard->post(std::move(client));
  return handle;
}

}  // namespace kerf::host
