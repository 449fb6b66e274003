// How bots get their tokens: as any player does, or through the admin API as a backend would.
#pragma once

#include <atomic>

#include "client_sim/client/join.hpp"
#include "client_sim/load/plan.hpp"

namespace kerf::sim {

/// A bot's place in its group. When a bot leaves for a newcomer, that one has the same place.
struct Place {
  Role role = Role::kPlayer;
  std::size_t number = 0;      // Among those of its role, from 0.
  std::size_t generation = 0;  // How many had it before.
};

/// One group's.
class Door {
 public:
  /// `group` must outlive it.
  Door(const Group& group, std::uint64_t seed);

  [[nodiscard]] JoinCall first_call(const Place& place) const;
  /// Blocks. Once it has let one bot in, any number of threads may call it.
  [[nodiscard]] JoinAnswer join(const Place& place, const JoinCall& call);
  /// Spectators are spread over the rooms that so many players fill.
  void expect_players(std::size_t players) { players_ = players; }

 private:
  [[nodiscard]] JoinAnswer join_as_backend(const Place& place, const JoinCall& call);
  [[nodiscard]] std::size_t room_number_of(const Place& place) const;
  [[nodiscard]] HttpAnswer ask_admin(const char* method, const std::string& route, std::string body) const;

  const Group& group_;
  std::uint64_t seed_;
  std::string run_;  // Keeps this run's rooms and accounts apart from another's, even with the same seed.
  std::atomic<std::size_t> room_size_ = 1;  // Known once a room has been opened.
  std::atomic<std::size_t> players_ = 0;
};

}  // namespace kerf::sim
