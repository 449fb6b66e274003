// What a run is to do, as plain data.
#pragma once

#include <stdexcept>
#include <string>

#include "client_sim/client/client_core.hpp"
#include "client_sim/link/link.hpp"

namespace kerf::sim {

inline constexpr double kMostBots = 60'000;  // One address has little more than that many ports.
inline constexpr double kMostSeconds = 30 * 24 * 3600;
inline constexpr double kMostMilliseconds = 10'000;
inline constexpr double kMostKbps = 10'000'000;
inline constexpr double kMostThreads = 256;
inline constexpr double kMostDatagramBytes = 65'535;
inline constexpr double kLeastSecondsAtAnAddress = 0.1;

struct Headcount {
  std::size_t players = 0;
  std::size_t spectators = 0;

  friend bool operator==(const Headcount&, const Headcount&) = default;
};

/// Bots that are alike.
struct Group {
  double weight = 1;      // Its part of all bots, against the other groups' weights.
  double spectators = 0;  // The share of its bots that only watch.

  std::string server;
  std::string arena;  // Empty for the server's default.
  std::string room;
  std::string admin;  // The admin port's URL, if bots get their tokens there.
  std::string admin_token;
  std::size_t room_size = 0;  // Players in each room that it opens there; 0 for as many as fit.

  double least_skill = 0.7;  // Each bot draws its own.
  double most_skill = 0.7;
  double strokes_per_second = 2;
  Encoding encoding = Encoding::kDense;
  Transport transport = Transport::kUdp;
  LinkProfile up;
  LinkProfile down;

  /// Why its transport cannot have its links; empty if it can.
  [[nodiscard]] std::string link_refusal() const;
};

struct Stage {
  std::string name;
  Duration length{};     // 0 for until the run is stopped.
  std::size_t bots = 0;  // At its end.
  bool ramps = false;    // Evenly, from the bots of the stage before. If not, it has them all from its start.
  double churn = 0;      // The share of bots that leave in a minute, each for a newcomer.
};

/// A bound on one of measures().
struct Threshold {
  std::string measure;
  double limit = 0;
  bool is_least = false;

  friend bool operator==(const Threshold&, const Threshold&) = default;
};

/// Adds the threshold. It replaces one on the same side of the same measure.
void set_threshold(std::vector<Threshold>& thresholds, const Threshold& threshold);

struct Plan {
  std::string name;
  std::vector<Group> groups;
  std::vector<Stage> stages;
  std::vector<Threshold> thresholds;
  std::vector<std::string> metrics;  // URLs.
  std::uint64_t seed = 0;
  std::size_t threads = 1;
  std::string ca_file;  // Authorities to trust beside the system's; empty for none.

  [[nodiscard]] Duration length() const;
  [[nodiscard]] std::size_t most_bots() const;
  /// Shares `bots` out among the groups. No group's count falls when `bots` rises.
  [[nodiscard]] std::vector<Headcount> share_out(std::size_t bots) const;

  /// Multiplies the bots of each stage. One that had any keeps one.
  void scale(double factor);
  /// Stretches or shrinks the stages to this sum, and with them the times at which outages and changes of
  /// address begin.
  void fit_into(Duration time);
};

/// What a run should be doing at one moment.
struct TargetLoad {
  std::size_t bots = 0;
  double churn = 0;
  std::string stage;
};

/// Empty once the stages are over.
[[nodiscard]] std::optional<TargetLoad> target_load_at(std::span<const Stage> stages, Duration elapsed);

/// The admin token in this file, or with no path in KERF_ADMIN_TOKEN. Throws BadSetup.
[[nodiscard]] std::string admin_token_from(const std::string& path);

/// For "udp", "websocket" or "auto", in any letter case.
[[nodiscard]] std::optional<Transport> transport_named(const std::string& word);
[[nodiscard]] std::optional<Encoding> encoding_named(const std::string& word);

/// The run cannot be made. Its text is one line for the user.
struct BadSetup : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[nodiscard]] inline double in_seconds(Duration time) { return std::chrono::duration<double>(time).count(); }
[[nodiscard]] inline Duration from_seconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>{seconds});
}

}  // namespace kerf::sim
