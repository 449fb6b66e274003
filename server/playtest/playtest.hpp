// One round of a mode, played from a test, with no server, socket or clock.
//
//   kerf::register_mode(my_mode());
//   kerf::Playtest round{"arenas/mine.toml"};
//   const kerf::PlayerId ada = round.join();
//   assert(round.stroke(ada, {{0, 0}, {0, 9}}).points == 10);
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "../game/mode.hpp"

namespace kerf {

/// It runs the same cut, physics and mode as a server does, but sets no limit on how often a player acts.
/// An exception from the mode reaches the caller; do not play on after one.
class Playtest {
 public:
  struct Stroked {
    StrokeOutcome outcome{};
    std::uint32_t cuts = 0;   // Fragments that it split.
    std::int32_t points = 0;  // Won or lost by it.
    std::uint32_t ropes = 0;  // That it cut.
    std::string reason{};     // The mode's, with kRefused.

    KERF_UNPACKS_AS(outcome, cuts, points)
  };

  /// Stands at tick 0, with nobody in it. The same file, seed and calls give the same round.
  /// Throws std::runtime_error, with the file, line and cause, if the arena does not load.
  explicit Playtest(const std::filesystem::path& arena_file, std::uint64_t seed = 1, RoundData data = {});
  Playtest(Playtest&&) noexcept;
  Playtest& operator=(Playtest&&) noexcept;
  ~Playtest();

  // Each of these takes one tick.
  /// `asked` reaches Mode::choose_team. Gives kNone if the arena's seats are all taken.
  PlayerId join(TeamId asked = TeamId::kNone);
  PlayerId join_as(Profile profile, TeamId asked = TeamId::kNone);
  /// To Mode::on_press, if they have that button.
  void press(PlayerId player, std::string key);
  void leave(PlayerId player);
  /// To Mode::on_message, unless it is over kMaxModeInputBytes.
  void send(PlayerId player, ByteView message);
  /// Through the round as it stands, in metres. A stroke that is too much work for one tick takes more.
  Stroked stroke(PlayerId player, std::span<const Vec2> points);
  Stroked stroke(PlayerId player, std::initializer_list<Vec2> points) {
    return stroke(player, std::span{points.begin(), points.size()});
  }

  /// Lets time pass.
  void run(Tick ticks);
  /// Does what a server does after a crash: a new Mode object gets what the old one's `save` gave.
  void restart();

  /// The tick, players, scores and fragments, as the mode sees them. It lasts until restart().
  [[nodiscard]] const Game& game() const;
  /// What clients have as their mode_state(). It lasts until the next tick.
  [[nodiscard]] ByteView published() const;
  /// The time is up, or the mode has ended the round.
  [[nodiscard]] bool finished() const;
  /// What the mode has given to Game::finish.
  [[nodiscard]] const Conclusion& conclusion() const;
  /// What the mode has logged, or its script has printed, since the last call.
  std::vector<std::string> take_log();
  /// The file-level locals that its script has changed, and that a crash would lose, as "FILE:LINE: NAME".
  [[nodiscard]] std::vector<std::string> changed_locals() const;
  /// Best first.
  [[nodiscard]] std::vector<Standing> ranking() const;
  /// Of the whole state, Mode::save included. If the same calls give two hashes, replays will not verify.
  [[nodiscard]] std::uint64_t hash() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace kerf
