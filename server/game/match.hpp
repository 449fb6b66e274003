// One round of play: a pure function of an arena, a seed and each tick's inputs.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "server/game/arena.hpp"
#include "server/game/match_io.hpp"
#include "server/game/simulation_version.hpp"

namespace kerf {

/// A swipe that has gone on for longer gets kTooLong, so a client starts a new one before then.
inline constexpr Tick kMaxSwipeTicks = 5 * kTicksPerSecond;
/// With no stretch for longer than this, a swipe's blade is lifted. A resting blade repeats its point.
inline constexpr Tick kMaxSwipeSilence = kTicksPerSecond * 3 / 4;

/// Accounts for all the area that a match has had, in m².
struct Ledger {
  double spawned = 0;
  double live = 0;
  double debris = 0;
  double removed = 0;   // It fell out, blew up, or the mode took it.
  double rounding = 0;  // The most that snapping cuts to the grid can have made or lost.

  [[nodiscard]] bool balances() const {
    return std::abs(spawned - live - debris - removed) <= rounding + 1e-9 * spawned;
  }
};

/// Called on either side of Box2D's step, so that a host can time it while the match reads no clock.
class StepObserver {
 public:
  virtual ~StepObserver() = default;
  virtual void before_physics() = 0;
  virtual void after_physics() = 0;
};

/// Builds that share a fingerprint compute the same hashes from the same inputs.
struct Fingerprint {
  std::uint32_t rules_version = 0;  // The mode's own.
  std::uint64_t scene_hash = 0;     // Of a small scene that uses the cut, the physics and the generator.
  SimulationVersion simulation = SimulationVersion::k1;

  friend bool operator==(const Fingerprint&, const Fingerprint&) = default;
};

class Game;
class Simulation;

/// References and spans that it returns last until the next step.
class Match {
 public:
  /// Stands at tick 0, with the arena's places filled and no births reported for them. The arena must have
  /// passed check_arena. Throws std::invalid_argument for an unknown version.
  Match(std::shared_ptr<const Arena> arena, std::uint64_t seed, SimulationVersion version = kNewestSimulation,
        RoundData data = {});
  Match(Match&& other) noexcept;
  Match& operator=(Match&& other) noexcept;
  ~Match();

  /// Advances one tick: inputs, the mode, physics. Births are posed as at the end of it, and a fragment that
  /// came and went within it is in both lists, or past kMaxReportedPerTick in neither. Once the match is
  /// finished, only the physics goes on. Strokes get kNotPlaying then, and from a player who has not joined.
  const TickReport& step(const Inputs& inputs);

  /// Asks the CPU for the memory that the next step will read.
  void prefetch() const;

  /// Answers the strokes that still wait their turn: kNotPlaying, or kCut for one that got part of the way.
  /// Call it when a round ends.
  std::vector<StrokeReport> abandon_waiting();

  /// Borrowed; null for none.
  void observe(StepObserver* observer);

  /// As its mode sees it.
  [[nodiscard]] const Game& game() const;
  [[nodiscard]] const Arena& arena() const;
  /// The one that it was made with, which a restored match keeps.
  [[nodiscard]] SimulationVersion version() const;
  /// For its mode and version. A replay stores it at the start and at each resume.
  [[nodiscard]] Fingerprint fingerprint() const;
  [[nodiscard]] Tick tick() const;
  /// The tick at which the round's seconds are up.
  [[nodiscard]] Tick last_tick() const;
  /// The time is up, or the mode ended the round.
  [[nodiscard]] bool finished() const;

  // These three are in order of id.
  [[nodiscard]] std::span<const FragmentState> fragments() const;
  [[nodiscard]] std::span<const Score> scores() const;
  [[nodiscard]] std::span<const TeamScore> team_scores() const;

  /// Every joint and anchor, for a client that starts from nothing.
  [[nodiscard]] Attachments attachments() const;
  /// What the mode last published.
  [[nodiscard]] ByteView mode_state() const;
  /// Every prompt, private ones too, for a client that starts from nothing.
  [[nodiscard]] Prompts prompts() const;
  /// As the mode last gave it.
  [[nodiscard]] const Conclusion& conclusion() const;
  /// What the mode has logged since the last call.
  std::vector<std::string> take_log();
  /// The file-level locals of its script that have changed since it loaded, as "FILE:LINE: NAME".
  [[nodiscard]] std::vector<std::string> changed_locals() const;
  /// Best first.
  [[nodiscard]] std::vector<Standing> ranking() const;
  /// Of the whole state at this tick: what `save` keeps and, from version 2, unanswered strokes and open
  /// swipes.
  [[nodiscard]] std::uint64_t hash() const;
  /// Of only what `save` keeps, so a match that is restored from that starts with this hash.
  [[nodiscard]] std::uint64_t saved_hash() const;
  [[nodiscard]] Ledger ledger() const;
  /// How many fragments have been split so far.
  [[nodiscard]] std::uint64_t cuts() const;
  /// The convex rings that Box2D has for a fragment, in its material frame. None once it is gone.
  [[nodiscard]] std::vector<Ring> parts_of(FragmentId id) const;

  /// All but Box2D's contacts, waiting strokes, open swipes and past poses.
  [[nodiscard]] Bytes save() const;
  /// Takes any bytes, and throws std::invalid_argument unless they hold a sound match in this arena. Two
  /// matches restored from the same bytes go on bit for bit alike, but not like the one that was saved.
  [[nodiscard]] static Match restore(std::shared_ptr<const Arena> arena, ByteView bytes);

 private:
  explicit Match(std::unique_ptr<Simulation> simulation);

  std::unique_ptr<Simulation> simulation_;
};

/// Throws std::invalid_argument for an unknown mode or version.
[[nodiscard]] Fingerprint fingerprint(std::string_view mode, SimulationVersion version = kNewestSimulation);

/// Does what is done once for all matches, such as filling Box2D's global table of contacts. Call it before
/// worker threads start.
void warm_up_matches();

}  // namespace kerf
