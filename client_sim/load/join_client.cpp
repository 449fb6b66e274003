#include "client_sim/load/join_client.hpp"

#include <algorithm>
#include <random>

#include "client_sim/load/json.hpp"

namespace kerf::sim {
namespace {

bool is_room_id(const std::string& text) {
  return std::ranges::all_of(text,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; });
}

}  // namespace

JoinClient::JoinClient(const Group& group, std::uint64_t seed)
    : group_{group}, seed_{seed}, run_{"sim-" + std::to_string(std::random_device{}())} {
  if (!group.admin.empty() && !is_room_id(group.room)) {
    throw BadSetup{"with --admin, --room takes a room's id: letters, digits, _ and -"};
  }
}

JoinCall JoinClient::first_call(const BotSlot& slot) const {
  return {.name = (slot.role == Role::kPlayer ? "Bot " : "Watcher ") + std::to_string(slot.number + 1),
          .arena = group_.arena,
          .room = group_.room,
          .role = slot.role};
}

JoinAnswer JoinClient::join(const BotSlot& slot, const JoinCall& call) {
  if (!group_.admin.empty() && call.seat.empty()) return join_as_backend(slot, call);
  return join_answer_from(http_fetch(http_call_for(group_.server, call)));
}

JoinAnswer JoinClient::join_as_backend(const BotSlot& slot, const JoinCall& call) {
  const std::size_t number = room_number_of(slot);
  const std::string route =
      "/v1/admin/rooms/" + (call.room.empty() ? run_ + "-" + std::to_string(number + 1) : call.room);
  if (call.room.empty()) {
    // Opening is idempotent, so each bot opens its own room and none waits for another.
    const std::string arena = group_.arena.empty() ? "frenzy" : group_.arena;
    const HttpAnswer opened = ask_admin("PUT", route, endless_room_json(arena, seed_ + number));
    const std::size_t capacity = opened.status / 100 == 2 ? capacity_in(opened.body) : 0;
    if (capacity == 0) return failure_from(opened);
    if (group_.room_size > capacity) {
      return JoinFailure{400, "room_size",
                         "room_size is " + std::to_string(group_.room_size) + ", but a room of " + arena +
                             " holds " + std::to_string(capacity)};
    }
    room_size_ = group_.room_size > 0 ? group_.room_size : capacity;
  }
  const std::string account = run_ + "-" + std::string{name_of(slot.role)} + "-" +
                              std::to_string(slot.number + 1) + "-" + std::to_string(slot.generation + 1);
  return join_answer_from(ask_admin("POST", route + "/tokens", token_request_json(account, call)));
}

std::size_t JoinClient::room_number_of(const BotSlot& slot) const {
  if (slot.role == Role::kPlayer) return slot.number / room_size_;
  return slot.number % std::max<std::size_t>((players_ + room_size_ - 1) / room_size_, 1);
}

HttpAnswer JoinClient::ask_admin(const char* method, const std::string& route, std::string body) const {
  return http_fetch(
      {.method = method,
       .url = join_url(group_.admin, route),
       .headers = {{"Authorization", "Bearer " + group_.admin_token}, {"Content-Type", "application/json"}},
       .body = std::move(body)});
}

}  // namespace kerf::sim
