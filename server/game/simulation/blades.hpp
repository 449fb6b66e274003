// Applies strokes and swipes: finds what each was aimed at, follows it through those fragments, and cuts.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "server/aiming/aim.hpp"
#include "server/game/simulation/blade_fatigue.hpp"
#include "server/game/simulation/field.hpp"
#include "server/game/simulation/stroke_queue.hpp"
#include "server/game/simulation/whole_strokes.hpp"

namespace kerf {

/// The rest of the match, as a blade needs it.
class Referee {
 public:
  [[nodiscard]] virtual bool plays(PlayerId player) const = 0;
  virtual Permission allows_stroke(PlayerId player, std::span<const Vec2> path) = 0;
  virtual Permission allows(PlayerId player, const FragmentEntry& entry) = 0;
  virtual Permission allows(PlayerId player, const JointEntry& rope) = 0;
  // These four return the points that the player won by it.
  virtual std::int32_t make_cut(PlayerId player, FragmentEntry& entry, Split& split, std::uint32_t combo) = 0;
  virtual std::int32_t set_off(PlayerId player, FragmentEntry& bomb) = 0;
  virtual std::int32_t cut_rope(PlayerId player, const JointEntry& rope, Vec2 at) = 0;
  virtual std::int32_t end_stroke(const WholeStroke& stroke) = 0;

 protected:
  ~Referee() = default;
};

/// A stroke is aimed once, and then applied in small steps. The steps use only material frames, so a stroke
/// that runs out of budget goes on in a later tick, and cuts the same although everything has moved.
class Blades final : private StrokeWorker {
 public:
  /// All are borrowed. Results and slashes go into `report`. No stroke reaches back before `first_tick`.
  Blades(const Arena& arena, SimulationVersion version, const Field& field, Referee& referee,
         TickReport& report, Tick first_tick);

  /// Queues a tick's strokes, or refuses them. `seed` decides who goes first. Call it once in each tick.
  void enqueue(std::span<const StrokeInput> strokes, std::uint64_t seed);
  /// Applies what the tick's budget allows.
  void work();
  void prefetch() const;
  /// Answers every stroke that waits or is in progress.
  void abandon(std::vector<StrokeReport>& reports);
  void forget(PlayerId player);

  [[nodiscard]] std::uint64_t work_done() const override { return work_done_; }
  [[nodiscard]] BladeFatigue& fatigue() { return fatigue_; }
  [[nodiscard]] const BladeFatigue& fatigue() const { return fatigue_; }
  [[nodiscard]] WholeStrokes& whole_strokes() { return whole_strokes_; }
  [[nodiscard]] const WholeStrokes& whole_strokes() const { return whole_strokes_; }
  /// Adds the strokes that are not yet answered, and the open swipes. With neither, it adds nothing.
  void add_to(StateHash& hash) const;

 private:
  /// Where a blade has been since it entered a fragment, in the material frame.
  struct OpenPath {
    FragmentId id{};
    std::vector<Point> points;
    std::uint32_t meetings = 0;  // With the fragment's rim.
  };

  /// A player's latest swipe. A stroke that stands alone is a swipe of one stretch.
  struct Blade {
    PlayerId player{};
    std::uint32_t swipe = 0;
    Tick began = 0;
    Tick last_heard = 0;
    bool down = false;  // Whether the next stretch continues from `tip`, at `moment`.
    Moment moment;
    Point tip;
    double length = 0;
    std::uint32_t cuts = 0;
    std::vector<OpenPath> paths;
    std::vector<FragmentId> own_pieces;  // What this swipe has cut off, and so spares. In order of id.
    std::optional<std::string> refusal;  // Why the mode has refused this swipe.
  };

  /// A live fragment, and the range of Job::traces that the stroke draws in its material frame.
  struct Target {
    FragmentId id{};
    std::size_t first = 0;
    std::size_t size = 0;  // 0 when the blade has left it behind.
  };

  /// A stroke in progress. Once done, it is reused for its vectors' memory.
  struct Job {
    StrokeReport report;  // Its player is kNone while the job is unused.
    bool lifts = false;
    std::vector<Target> targets;
    std::vector<Point> traces;
    std::size_t next_target = 0;
    std::vector<Point> path;  // The blade's whole path through the latest target.
    FragmentId splitting{};   // What `split` is of, or kNone.
    Split split;
    std::size_t live_pieces = 0;
  };

  bool begin(StrokeInput stroke, Tick arrived) override;
  bool try_finish(PlayerId player) override;
  void step(PlayerId player) override;

  [[nodiscard]] std::optional<StrokeOutcome> refusal_of(const StrokeInput& stroke) const;
  [[nodiscard]] std::optional<StrokeOutcome> extend_swipe(Blade& blade, const StrokeInput& stroke,
                                                          Tick arrived);
  /// Readies the blade for a stroke or a stretch. Returns its report if it goes no further.
  [[nodiscard]] std::optional<StrokeReport> admit(Blade& blade, StrokeInput& stroke, Tick arrived);
  /// Returns whether it is allowed, and notes in the report if not.
  bool is_granted(Permission permission, StrokeReport& report) const;
  /// Tells the mode of the player's open stroke, if there is one, and returns the points that it gave.
  std::int32_t end_stroke(PlayerId player);
  void cut_ropes(StrokeReport& report, const TimedStroke& stroke);
  [[nodiscard]] Moment rewound(Moment claimed) const;
  Blade& blade_of(PlayerId player);
  Job* job_of(PlayerId player);
  void aim(Job& job, const TimedStroke& stroke);
  void target_live_descendants(Job& job, const FragmentEntry& seen, std::size_t first);
  static void target_paths_left_behind(Job& job, const Blade& blade);
  void strike(Job& job, Target target);
  void try_cut(Job& job, FragmentEntry& entry);
  void prepare_piece(Job& job);
  void finish_cut(Job& job);
  void pass_path_to_pieces(Blade& blade, const FragmentEntry& parent) const;
  static void retarget_to_pieces(Job& job, const FragmentEntry& parent);
  void spend(std::size_t work) { work_done_ += work; }

  const Arena& arena_;
  const FragmentStore& store_;
  const JointStore& joints_;
  Referee& referee_;
  TickReport& report_;
  Tick first_tick_;
  StrokeOutcome refused_;  // The outcome of what the mode forbids, in this version.

  StrokeQueue queue_;
  BladeFatigue fatigue_;
  WholeStrokes whole_strokes_;
  std::vector<Blade> blades_;
  std::vector<Job> jobs_;
  std::uint64_t work_done_ = 0;
  std::vector<const FragmentEntry*> descendants_;  // Scratch space, kept to save allocations.
};

}  // namespace kerf
