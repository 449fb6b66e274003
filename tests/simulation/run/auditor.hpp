#pragma once

#include <map>
#include <optional>
#include <set>
#include <stdexcept>

#include "tests/host/support/world.hpp"
#include "tests/simulation/run/simulation_run.hpp"

namespace kerf::test {

class BrokenInvariant : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Watches a world as its players and its operator's backend would. Each check throws BrokenInvariant.
class Auditor {
 public:
  explicit Auditor(World& world) : world_{world} {}

  void check_rooms();
  void check_bot(SimBot& bot);
  /// Before it is removed.
  void retire(SimBot& bot);
  /// Asks for the results after the last cursor.
  void collect();
  [[nodiscard]] std::set<RoomKey> open_rooms();
  /// Just after a start.
  void check_resumed(std::size_t least_rooms);
  /// Just after a start: the player has no seat in the room, or with no player, the room is closed.
  void check_gone(const std::string& id, std::optional<PlayerId> player);
  /// `lost` is how many results the server said it could not store. With `must_store`, it had no excuse for
  /// any.
  void check_stop(std::optional<std::size_t> lost, bool must_store);
  /// While the server is down, on a sound disk.
  void check_before_start();
  /// Once the server has stopped on a sound disk. With `lossless`, the disk has lost nothing that it took.
  void check_storage(bool lossless);

  [[nodiscard]] const SimulationCounts& counts() const { return counts_; }
  [[nodiscard]] std::uint64_t trace() const { return trace_; }

 private:
  void compare(SimBot& bot, const Room& room);
  void note_ranking(const std::string& match, const std::vector<Standing>& ranking);
  void add_page(const ResultPage& page);

  World& world_;
  SimulationCounts counts_;
  std::uint64_t trace_ = 0;
  std::map<std::string, std::vector<Standing>> seen_;  // By match.
  std::set<std::string> ended_;                        // The matches that this run of the server has ended.
  bool stopped_cleanly_ = false;                       // It said that it had stored them all.
  std::uint64_t cursor_ = 0;
  std::vector<MatchResult> collected_;
};

}  // namespace kerf::test
