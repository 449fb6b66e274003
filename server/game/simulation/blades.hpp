// Strokes and swipes: their order, the view that each was aimed at, and the work that they may cost a tick.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "server/game/simulation/field.hpp"

namespace kerf {

/// The rest of the match, as a blade needs it.
class Referee {
 public:
  [[nodiscard]] virtual bool plays(PlayerId player) const = 0;
  virtual bool allows(PlayerId player, const FragmentEntry& entry) = 0;
  // These two return the points that the player won by it.
  virtual std::int32_t make_cut(PlayerId player, FragmentEntry& entry, Split& split, std::uint32_t combo) = 0;
  virtual std::int32_t set_off(PlayerId player, FragmentEntry& bomb) = 0;

 protected:
  ~Referee() = default;
};

/// Strokes are applied one at a time, in small steps. A step speaks only of material frames, so a stroke that
/// runs out of work goes on in the next tick, and cuts the same although everything has moved.
class Blades {
 public:
  /// All are borrowed. Results and slashes go into `report`. No stroke reaches back before `first_tick`.
  Blades(const Arena& arena, const FragmentStore& store, Referee& referee, TickReport& report,
         Tick first_tick);

  /// Queues a tick's strokes, or refuses them. `lots` settles the order of those with equal moments.
  void take(std::span<const StrokeInput> strokes, std::uint64_t lots);
  /// Applies what the tick's budget allows.
  void work();
  void abandon(std::vector<StrokeReport>& reports);
  void forget(PlayerId player);

  [[nodiscard]] std::uint64_t work_done() const { return work_done_; }

 private:
  struct Waiting {
    StrokeInput stroke;
    Tick arrived = 0;
    Moment turn;  // Its moment, but never before that of the same player's earlier stroke.
    std::uint64_t lot = 0;
    std::size_t place = 0;  // In the order of arrival.
  };

  /// Where a blade has been since it entered a fragment, in the material frame.
  struct OpenPath {
    FragmentId id{};
    std::vector<Point> points;
    std::uint32_t meetings = 0;
  };

  /// A player's latest swipe. A stroke that stands alone is a swipe of one segment.
  struct Blade {
    PlayerId player{};
    std::uint32_t swipe = 0;
    Tick began = 0;
    Tick last_heard = 0;
    bool down = false;
    Moment moment;
    Point tip;
    double length = 0;
    std::uint32_t cuts = 0;
    std::vector<OpenPath> paths;
    std::vector<FragmentId> own_pieces;  // In order of id.
  };

  /// A live fragment, and the stretch of `traces_` that the stroke draws in its frame.
  struct Target {
    FragmentId id{};
    std::size_t first = 0;
    std::size_t size = 0;  // 0 when the blade has left it behind.
  };

  struct Job {
    StrokeReport report;
    bool lifts = false;
    std::size_t next_target = 0;
    FragmentId splitting{};  // What `split` is of, or kNone.
    Split split;
    std::size_t live_pieces = 0;
  };

  [[nodiscard]] std::optional<StrokeOutcome> refusal_of(const StrokeInput& stroke) const;
  [[nodiscard]] Moment held(Moment moment) const;
  Blade& blade_of(PlayerId player);
  void begin(Waiting waiting);
  void aim(std::span<const Point> points, Moment from, Moment to);
  void target_what_lives_of(const FragmentEntry& seen, std::size_t first);
  void add_paths_left_behind(const Blade& blade);
  void strike(const Target& target);
  void try_cut(FragmentEntry& entry);
  void prepare_piece();
  void finish_cut();
  void hand_on(Blade& blade, const FragmentEntry& parent) const;
  void spend(std::size_t work);

  const Arena& arena_;
  const FragmentStore& store_;
  Referee& referee_;
  TickReport& report_;
  Tick first_tick_;

  std::deque<Waiting> waiting_;
  std::vector<Blade> blades_;
  std::optional<Job> job_;
  std::int64_t credit_ = 0;  // Below zero after a step that was dearer than what was left.
  std::uint64_t work_done_ = 0;

  // Kept between strokes for their memory.
  std::vector<Target> targets_;
  std::vector<Point> traces_;
  std::vector<Point> path_;
  std::vector<const FragmentEntry*> lineage_;
};

}  // namespace kerf
