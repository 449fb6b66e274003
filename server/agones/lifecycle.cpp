#include "server/agones/lifecycle.hpp"

#include <algorithm>
#include <utility>

#include "server/agones/endpoint.hpp"

namespace kerf::agones {
namespace {

using State = GameServer::State;
using Kind = Call::Kind;

constexpr Duration kPollPeriod = std::chrono::milliseconds{500};
constexpr Duration kFastPollPeriod = std::chrono::milliseconds{100};  // While a request or the exit waits.
constexpr std::chrono::seconds kPlayersPeriod{2};  // Each change is a write to the cluster's API server.
constexpr std::chrono::seconds kLookUpPeriod{2};
constexpr std::chrono::seconds kAskAgainAfter{3};  // A sidecar that restarts forgets what it had queued.
static_assert(kAskAgainAfter > kSettleTime, "a request for a state must settle before it is repeated");

}  // namespace

Lifecycle::Lifecycle(const Terms& terms, Logger log)
    : terms_{terms},
      log_{std::move(log)},
      room_counter_{terms.allocation_time, terms.max_rooms},
      address_{terms.public_address} {}

void Lifecycle::observe(const Activity& activity, Instant now) {
  if (activity.rooms > 0 || activity.rooms_opened != activity_.rooms_opened)
    collection_ends_at_ = now + terms_.collect_time;
  activity_ = activity;
  room_counter_.note_rooms(activity.rooms, activity.rooms_opened, now);
}

bool Lifecycle::health_report_due(Instant now) {
  if (!activity_.ticking || now < health_due_) return false;
  health_due_ = now + kHealthPeriod;
  return true;
}

std::optional<Call> Lifecycle::next_call(Instant now) {
  if (in_flight_) return std::nullopt;
  const auto at = [this](Step step, Step next) {
    if (in_flight_ || step_ != step) return false;
    step_ = next;
    return true;
  };
  if (leave_by_) return in_flight_ = shutdown_call(now);
  if (at(Step::kAddress, Step::kState)) in_flight_ = address_call(now);
  if (at(Step::kState, Step::kRooms)) in_flight_ = state_call(now);
  if (at(Step::kRooms, Step::kPlayers))
    in_flight_ = room_counter_.next_write(!activity_.full && !activity_.draining);
  if (at(Step::kPlayers, Step::kRead)) in_flight_ = players_call(now);
  if (!in_flight_) in_flight_ = read_call(now);
  return in_flight_;
}

std::optional<Call> Lifecycle::read_call(Instant now) {
  const bool urgent = activity_.room_wanted || leave_by_;
  if (now < poll_began_at_ + (urgent ? kFastPollPeriod : kPollPeriod)) return std::nullopt;
  poll_began_at_ = now;
  return Call{server_.rooms ? Kind::kReadWithRooms : Kind::kRead};
}

std::optional<Call> Lifecycle::shutdown_call(Instant now) {
  if (!shutdown_tried_) return Call{Kind::kShutdown};
  std::optional<Call> call = has_left(now) ? std::nullopt : read_call(now);
  if (call) call->kind = state_asked_ == Kind::kShutdown ? Kind::kRead : Kind::kShutdown;
  return call;
}

std::optional<Call> Lifecycle::address_call(Instant now) {
  const std::optional<Endpoint> endpoint = terms_.public_address ? std::nullopt : endpoint_of(server_);
  if (!endpoint) return std::nullopt;
  if (const std::optional<Address> literal = Address::parse_ip(endpoint->host, endpoint->port)) {
    adopt_address(*literal);
    return std::nullopt;
  }
  if (endpoint->host == resolved_host_ || now < look_up_due_) return std::nullopt;
  look_up_due_ = now + kLookUpPeriod;
  return Call{Kind::kLookUp, endpoint->port, endpoint->host};
}

void Lifecycle::adopt_address(const Address& address) {
  if (std::exchange(address_, address) != address)
    log_({LogLevel::kInfo, "Agones: the public address is " + address.to_string()});
}

bool Lifecycle::is_needed(Instant now) const {
  return activity_.rooms > 0 || activity_.room_wanted || room_counter_.awaits_rooms() ||
         now < allocation_expires_at_ || (activity_.results_uncollected && now < collection_ends_at_);
}

std::optional<Call> Lifecycle::state_call(Instant now) {
  const State state = server_.state;
  if (!address_ || state == State::kBecomingReady || state == State::kEnding) return std::nullopt;
  const bool needed = state != State::kStarting && is_needed(now);
  if (needed ? rooms_may_open() : state == State::kReady || activity_.draining || !activity_.ticking)
    return std::nullopt;

  const Kind kind = needed ? Kind::kAllocate : Kind::kReady;
  if (kind == state_asked_ && poll_began_at_ < state_asked_at_ + kAskAgainAfter) return std::nullopt;
  state_asked_ = Kind::kRead;
  if (!needed && state == State::kAllocated) ready_in_flight_ = true;
  return Call{kind};
}

std::optional<Call> Lifecycle::players_call(Instant now) {
  if (!server_.players || now < players_due_) return std::nullopt;
  const std::int64_t count =
      std::min(static_cast<std::int64_t>(activity_.players), server_.players->capacity);
  if (count == server_.players->count) return std::nullopt;
  players_due_ = now + kPlayersPeriod;
  return Call{Kind::kSetPlayers, count};
}

void Lifecycle::handle_outcome(const Outcome& outcome, Instant now) {
  const Call call = std::exchange(in_flight_, std::nullopt).value();
  if (outcome.game_server) handle_reading(*outcome.game_server, outcome.rooms, now);
  if (outcome.address) {
    resolved_host_ = call.host;
    adopt_address(outcome.address->with_port(static_cast<std::uint16_t>(call.amount)));
  }
  if (call.kind == Kind::kAddRooms || call.kind == Kind::kSetRoomCapacity)
    room_counter_.note_write_ended(now);
  if (call.kind == Kind::kShutdown) shutdown_tried_ = true;
  const bool is_state =
      call.kind == Kind::kReady || call.kind == Kind::kAllocate || call.kind == Kind::kShutdown;
  if (is_state && outcome.error.empty()) {
    state_asked_ = call.kind;
    state_asked_at_ = now;
  }
}

void Lifecycle::handle_reading(GameServer server, const std::optional<Counter>& rooms, Instant now) {
  const bool is_first = !std::exchange(has_read_, true);
  const bool allocated = server.state == State::kAllocated;
  if (is_first ? allocated : server.last_allocated != server_.last_allocated) {
    allocation_expires_at_ = now + terms_.allocation_time;
    room_counter_.note_allocation(poll_began_at_);
  }
  if (rooms) room_counter_.note_reading(*rooms, poll_began_at_);

  // A request to allocate replaces one to be ready, unless that has already left the sidecar.
  const bool overruled = state_asked_ == Kind::kAllocate && poll_began_at_ >= state_asked_at_ + kSettleTime;
  if (!allocated || overruled) ready_in_flight_ = false;

  if (is_first && !server.rooms) {
    log_({LogLevel::kWarning, std::string{"Agones: the Fleet declares no counter \""} + kRoomCounter +
                                  "\", so allocations cannot tell how full this server is"});
  }
  if (server.state != server_.state && (allocated || server.state == State::kReady))
    log_({LogLevel::kInfo, allocated ? "Agones: allocated" : "Agones: ready"});
  server_ = std::move(server);
  step_ = Step::kAddress;
}

bool Lifecycle::rooms_may_open() const {
  return address_ && server_.state == State::kAllocated && !ready_in_flight_;
}

bool Lifecycle::has_left(Instant now) const {
  return leave_by_ && shutdown_tried_ &&
         (now >= *leave_by_ || (state_asked_ == Kind::kShutdown && is_ending()));
}

}  // namespace kerf::agones
