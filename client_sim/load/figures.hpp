// What a run has come to so far.
#pragma once

#include <map>
#include <set>

#include "kerf/client_sim/bots/bot.hpp"

namespace kerf::sim {

/// Those of several threads add up.
struct Figures {
  Tally tally;
  ClientCounts counts;
  std::uint64_t clients_connected = 0;  // Players that reached a room, whatever became of them.
  std::uint64_t spectators_connected = 0;
  std::uint64_t connected_now = 0;
  std::uint64_t rejoins = 0;
  std::uint64_t disconnects = 0;     // Drops that no rejoin mended.
  std::uint64_t clients_failed = 0;  // Never reached a room.
  std::set<std::string> rooms;
  std::map<std::string, std::uint64_t> failures;  // How many bots gave each reason for those two.
  std::string no_udp_answer;                      // What a bot says that has had a token, and nothing since.

  /// Counts a bot in, but for its tally.
  void add(const Bot& bot);
  Figures& operator+=(const Figures& other);

  [[nodiscard]] bool anyone_connected() const { return clients_connected + spectators_connected > 0; }
  /// What went wrong, in a few words each. Empty for a run that passes.
  [[nodiscard]] std::vector<std::string> faults() const;

  // UDP payload, for each client, while it is connected.
  [[nodiscard]] double down_kbps() const;
  [[nodiscard]] double up_kbps() const;
  // In a frame of poses, during play.
  [[nodiscard]] double mean_bodies() const;
  [[nodiscard]] double mean_moving_bodies() const;
};

/// A finished run.
struct Outcome {
  Figures figures;
  Duration played{};    // From the start until the bots were told to stop.
  Duration cpu_time{};  // The tool's own.
};

[[nodiscard]] inline double in_seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

}  // namespace kerf::sim
