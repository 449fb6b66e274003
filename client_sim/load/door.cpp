#include "kerf/client_sim/load/door.hpp"

#include <algorithm>
#include <random>

#include "kerf/client_sim/load/json.hpp"

namespace kerf::sim {
namespace {

bool is_room_id(const std::string& text) {
  return std::ranges::all_of(text,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; });
}

}  // namespace

Door::Door(const Plan& plan) : plan_{plan}, run_{"sim-" + std::to_string(std::random_device{}())} {
  if (!plan.admin.empty() && !is_room_id(plan.room)) {
    throw BadSetup{"with --admin, --room takes a room's id: letters, digits, _ and -"};
  }
}

JoinCall Door::first_call(std::size_t bot) const {
  const bool plays = bot < plan_.clients;
  return {.name = (plays ? "Bot " : "Watcher ") + std::to_string(bot + 1 - (plays ? 0 : plan_.clients)),
          .arena = plan_.arena,
          .room = plan_.room,
          .role = plays ? Role::kPlayer : Role::kSpectator};
}

JoinAnswer Door::join(std::size_t bot, const JoinCall& call) {
  if (!plan_.admin.empty() && call.seat.empty()) return join_as_backend(bot, call);
  return join_answer_from(http_fetch(http_call_for(plan_.server, call)));
}

JoinAnswer Door::join_as_backend(std::size_t bot, const JoinCall& call) {
  const std::size_t number = room_number_of(bot);
  const std::string route =
      "/v1/admin/rooms/" + (call.room.empty() ? run_ + "-" + std::to_string(number + 1) : call.room);
  if (call.room.empty()) {
    // Opening is idempotent, so each bot opens its own room and none waits for another.
    const std::string arena = plan_.arena.empty() ? "frenzy" : plan_.arena;
    const HttpAnswer opened = ask_admin("PUT", route, endless_room_json(arena, plan_.seed + number));
    const std::size_t capacity = opened.status / 100 == 2 ? capacity_in(opened.body) : 0;
    if (capacity == 0) return failure_from(opened);
    capacity_ = capacity;
  }
  const std::string account = run_ + "-bot-" + std::to_string(bot + 1);
  return join_answer_from(ask_admin("POST", route + "/tokens", token_request_json(account, call)));
}

std::size_t Door::room_number_of(std::size_t bot) const {
  if (bot < plan_.clients) return bot / capacity_;
  const std::size_t rooms = std::max<std::size_t>((plan_.clients + capacity_ - 1) / capacity_, 1);
  return (bot - plan_.clients) % rooms;
}

HttpAnswer Door::ask_admin(const char* method, const std::string& route, std::string body) const {
  return http_fetch(
      {.method = method,
       .url = join_url(plan_.admin, route),
       .headers = {{"Authorization", "Bearer " + plan_.admin_token}, {"Content-Type", "application/json"}},
       .body = std::move(body)});
}

}  // namespace kerf::sim
