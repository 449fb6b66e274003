#pragma once

#include <map>
#include <stdexcept>

#include "tests/host/support/world.hpp"
#include "tests/simulation/run/simulation_run.hpp"

namespace kerf::test {

class BrokenPromise : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Watches a world as its players and its operator's backend would. Each check throws BrokenPromise.
class Auditor {
 public:
  explicit Auditor(World& world) : world_{world} {}

  void check_rooms();
  void check_bot(SimBot& bot);
  /// Before it is removed.
  void retire(SimBot& bot);
  /// Asks for the results after the last cursor.
  void collect();
  /// Once the server has stopped on a sound disk. With `lossless`, the disk has lost nothing that it took.
  void check_storage(bool lossless);

  [[nodiscard]] const OrdealCounts& counts() const { return counts_; }
  [[nodiscard]] std::uint64_t trace() const { return trace_; }

 private:
  void compare(SimBot& bot, const Room& room);
  void note_ranking(const std::string& match, const std::vector<Standing>& ranking);
  void take(const ResultPage& page);

  World& world_;
  OrdealCounts counts_;
  std::uint64_t trace_ = 0;
  std::map<std::string, std::vector<Standing>> seen_;  // By match.
  std::uint64_t cursor_ = 0;
  std::vector<MatchResult> collected_;
};

}  // namespace kerf::test
