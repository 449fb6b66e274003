// How bots get their tokens: as any player does, or through the admin API as a backend would.
#pragma once

#include <atomic>

#include "kerf/client_sim/client/join.hpp"
#include "kerf/client_sim/load/plan.hpp"

namespace kerf::sim {

class Door {
 public:
  /// `plan` must outlive it.
  explicit Door(const Plan& plan);

  /// What the bot with this number first asks for. Players come before spectators.
  [[nodiscard]] JoinCall first_call(std::size_t bot) const;
  /// Blocks. Once it has let bot 0 in, any number of threads may call it.
  [[nodiscard]] JoinAnswer join(std::size_t bot, const JoinCall& call);

 private:
  [[nodiscard]] JoinAnswer join_as_backend(std::size_t bot, const JoinCall& call);
  [[nodiscard]] std::size_t room_number_of(std::size_t bot) const;
  [[nodiscard]] HttpAnswer ask_admin(const char* method, const std::string& route, std::string body) const;

  const Plan& plan_;
  std::string run_;  // Keeps this run's rooms and accounts apart from another's, even with the same seed.
  std::atomic<std::size_t> capacity_ = 1;  // Of a room, once one has been opened.
};

}  // namespace kerf::sim
