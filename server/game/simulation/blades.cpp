#include "server/game/simulation/blades.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "server/aiming/aim.hpp"
#include "server/aiming/rewind.hpp"
#include "server/game/simulation/budgets.hpp"
#include "server/game/simulation/scoreboard.hpp"
#include "server/geometry/cut.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/shape.hpp"

namespace kerf {
namespace {

// What the match's own steps cost, in the units of CutResult::work.
constexpr std::size_t kWorkPerLook = 4;    // Finding where one fragment was.
constexpr std::size_t kWorkPerPoint = 8;   // Taking one point into a material frame.
constexpr std::size_t kWorkPerPiece = 20;  // Measuring one.
constexpr std::size_t kWorkPerPart = 500;  // Box2D's making of a fixture and its first contacts.

// Fewer points cannot close a loop, which is the only way to cut without meeting the rim twice.
constexpr std::size_t kLoopPoints = 4;

}  // namespace

Blades::Blades(const Arena& arena, const FragmentStore& store, Referee& referee, TickReport& report,
               Tick first_tick)
    : arena_{arena}, store_{store}, referee_{referee}, report_{report}, first_tick_{first_tick} {}

std::optional<StrokeOutcome> Blades::refusal_of(const StrokeInput& stroke) const {
  if (!referee_.plays(stroke.player)) return StrokeOutcome::kNotPlaying;
  if (stroke.points.size() < kMinStrokePoints) return StrokeOutcome::kTooFewPoints;
  if (stroke.points.size() > kMaxStrokePoints) return StrokeOutcome::kTooManyPoints;
  if (!std::ranges::all_of(stroke.points, in_range)) return StrokeOutcome::kOutOfRange;
  if (length_of_path(stroke.points) > arena_.limits.stroke_length) return StrokeOutcome::kTooLong;
  const auto queued =
      std::ranges::count(waiting_, stroke.player, [](const Waiting& w) { return w.stroke.player; });
  if (static_cast<std::size_t>(queued) >= budget::kWaitingStrokes) return StrokeOutcome::kTooFrequent;
  return std::nullopt;
}

// Strokes come before the physics, so the newest view that there can be is of the tick before.
Moment Blades::held(Moment moment) const {
  return rewound_moment(moment, first_tick_, report_.changes.tick - 1,
                        arena_.lag_compensation ? kMaxRewindTicks : 0);
}

void Blades::take(std::span<const StrokeInput> strokes, std::uint64_t lots) {
  const auto earlier = static_cast<std::ptrdiff_t>(waiting_.size());
  for (const StrokeInput& stroke : strokes) {
    if (const auto refusal = refusal_of(stroke)) {
      report_.strokes.push_back({stroke.player, stroke.ticket, *refusal});
      continue;
    }
    Moment turn = held(stroke.moment);
    for (auto other = waiting_.begin() + earlier; other != waiting_.end(); ++other) {
      if (other->stroke.player == stroke.player) turn = std::max(turn, other->turn);
    }
    waiting_.push_back(
        {stroke, report_.changes.tick, turn, scrambled(lots + raw(stroke.player)), waiting_.size()});
  }
  std::ranges::sort(waiting_.begin() + earlier, waiting_.end(), {},
                    [](const Waiting& w) { return std::tuple{w.turn, w.lot, w.place}; });
}

void Blades::spend(std::size_t work) {
  credit_ -= static_cast<std::int64_t>(work);
  work_done_ += work;
}

void Blades::work() {
  credit_ = std::min(credit_, std::int64_t{0}) + budget::kWorkPerTick;
  while (job_ || !waiting_.empty()) {
    const bool is_splitting = job_ && job_->splitting != FragmentId::kNone;
    if (job_ && !is_splitting && job_->next_target == targets_.size()) {
      report_.strokes.push_back(job_->report);
      job_.reset();
    } else if (credit_ <= 0) {
      return;
    } else if (!job_) {
      begin(std::move(waiting_.front()));
      waiting_.pop_front();
    } else if (!is_splitting) {
      strike(targets_[job_->next_target++]);
    } else if (job_->split.hulls.size() < job_->split.shapes.size()) {
      prepare_piece();
    } else {
      finish_cut();
    }
  }
  // Silence is judged only now, since a segment that waits here is not its player's fault.
  for (Blade& blade : blades_) {
    if (!blade.down || report_.changes.tick - blade.last_heard <= kMaxSwipeSilence) continue;
    blade.down = false;
    blade.paths.clear();
  }
}

void Blades::abandon(std::vector<StrokeReport>& reports) {
  if (job_) {
    if (job_->report.outcome != StrokeOutcome::kCut) job_->report.outcome = StrokeOutcome::kNotPlaying;
    reports.push_back(job_->report);
  }
  for (const Waiting& waiting : waiting_) {
    reports.push_back({waiting.stroke.player, waiting.stroke.ticket, StrokeOutcome::kNotPlaying});
  }
  job_.reset();
  waiting_.clear();
}

void Blades::forget(PlayerId player) {
  std::erase_if(blades_, [player](const Blade& blade) { return blade.player == player; });
  if (job_ && job_->report.player == player) {
    job_->splitting = FragmentId::kNone;
    job_->next_target = targets_.size();
  }
}

Blades::Blade& Blades::blade_of(PlayerId player) {
  const auto found = std::ranges::find(blades_, player, &Blade::player);
  return found != blades_.end() ? *found : blades_.emplace_back(Blade{.player = player});
}

void Blades::begin(Waiting waiting) {
  StrokeInput& stroke = waiting.stroke;
  if (!referee_.plays(stroke.player)) {
    report_.strokes.push_back({stroke.player, stroke.ticket, StrokeOutcome::kNotPlaying});
    return;
  }
  Blade& blade = blade_of(stroke.player);
  if (stroke.swipe == 0 || stroke.swipe != blade.swipe) {
    blade.swipe = stroke.swipe;
    blade.began = waiting.arrived;
    blade.down = false;
    blade.length = 0;
    blade.cuts = 0;
    blade.own_pieces.clear();
  }
  if (!blade.down) {
    blade.paths.clear();
    blade.moment = held(stroke.moment);
    blade.tip = stroke.points.front();
  }
  blade.length +=
      length_of_path(std::array{blade.tip, stroke.points.front()}) + length_of_path(stroke.points);
  if (blade.length > arena_.limits.stroke_length || waiting.arrived - blade.began > kMaxSwipeTicks) {
    blade.down = false;
    report_.strokes.push_back({stroke.player, stroke.ticket, StrokeOutcome::kTooLong});
    return;
  }

  const bool lifts = stroke.swipe == 0 || stroke.lifts;
  const Moment moment = std::max(held(stroke.moment), blade.moment);
  aim(stroke.points, blade.moment, moment);
  add_paths_left_behind(blade);
  blade.down = !lifts;
  blade.last_heard = report_.changes.tick;
  blade.moment = moment;
  blade.tip = stroke.points.back();
  job_ = Job{.report = {.player = stroke.player,
                        .ticket = stroke.ticket,
                        .outcome = StrokeOutcome::kMissed,
                        .rewind = Moment::of(report_.changes.tick - 1).value - moment.value},
             .lifts = lifts};
  report_.changes.slashes.push_back({stroke.player, !lifts, std::move(stroke.points)});
}

void Blades::aim(std::span<const Point> points, Moment from, Moment to) {
  targets_.clear();
  traces_.clear();
  const TimedStroke stroke{points, from, to};
  spend(kWorkPerLook * store_.entries().size());
  for (const auto& owned : store_.entries()) {
    const FragmentEntry& entry = *owned;
    const bool is_candidate = arena_.lag_compensation
                                  ? entry.born <= to.tick() && to.tick() < entry.died &&
                                        entry.history.may_reach(stroke.bounds, entry.radius, from, to)
                                  : entry.alive();
    if (!is_candidate) continue;
    const auto pose_at = [&](Moment moment) {
      const bool is_now = !arena_.lag_compensation && (moment == to || !entry.announced());
      return is_now ? entry.motion.pose : entry.history.at(moment);
    };
    const std::size_t first = traces_.size();
    if (!aim_stroke(stroke, entry.info.centre, entry.radius, pose_at, traces_)) continue;
    spend(kWorkPerPoint * points.size());
    target_what_lives_of(entry, first);
  }
  std::ranges::sort(targets_, {}, &Target::id);
}

void Blades::target_what_lives_of(const FragmentEntry& seen, std::size_t first) {
  const std::span trace = std::span{traces_}.subspan(first);
  const Rect bounds = bounds_of(trace);
  lineage_.assign(1, &seen);
  while (!lineage_.empty()) {
    const FragmentEntry& entry = *lineage_.back();
    lineage_.pop_back();
    if (!rects_hit(entry.hull->bounds, bounds)) continue;
    if (entry.alive()) targets_.push_back({entry.info.id, first, trace.size()});
    spend(kWorkPerLook * entry.piece_count);
    for (std::uint32_t i = 0; i < entry.piece_count; ++i) {
      if (const FragmentEntry* piece = store_.find(FragmentId{entry.first_piece + i}))
        lineage_.push_back(piece);
    }
  }
}

// Another player's cut can carry a piece off with this blade's path right across it.
void Blades::add_paths_left_behind(const Blade& blade) {
  const std::size_t aimed_at = targets_.size();
  for (const OpenPath& path : blade.paths) {
    if (!std::ranges::binary_search(std::span{targets_}.first(aimed_at), path.id, {}, &Target::id)) {
      targets_.push_back({path.id});
    }
  }
}

void Blades::strike(const Target& target) {
  const PlayerId player = job_->report.player;
  Blade& blade = blade_of(player);
  std::uint32_t meetings = 0;
  path_.clear();
  if (const auto open = std::ranges::find(blade.paths, target.id, &OpenPath::id); open != blade.paths.end()) {
    path_.swap(open->points);
    meetings = open->meetings;
    blade.paths.erase(open);
  }
  FragmentEntry* entry = store_.live(target.id);
  if (entry == nullptr || std::ranges::binary_search(blade.own_pieces, target.id)) return;
  if (entry->info.uncuttable && !entry->info.bomb) return;
  const Shape& shape = *entry->info.shape;

  // A path that is open has the segment's first point as its last.
  const std::span trace = std::span{traces_}.subspan(target.first, target.size);
  const std::size_t known = path_.size();
  path_.insert(path_.end(), trace.begin() + (known > 0 && !trace.empty() ? 1 : 0), trace.end());
  const RimMeetings met = rim_meetings(shape, std::span{path_}.subspan(known > 0 ? known - 1 : 0));
  meetings += met.count;
  spend(kWorkPerPiece + vertex_count(shape) * (trace.size() + 1) / 2);

  if (entry->info.bomb) {
    const bool touched = met.count > 0 || locate(shape, path_.back()) != Whereabouts::kOutside;
    if (!touched || !referee_.allows(player, *entry)) return;
    spend(kWorkPerLook * store_.entries().size());
    job_->report.outcome = StrokeOutcome::kCut;
    const std::int64_t points = referee_.set_off(player, *entry);
    job_->report.points = saturated(job_->report.points + points);
    return;
  }

  // In a hole the blade has not left: a ring falls apart only when it comes out on the far side.
  const bool is_inside = locate(shape[0], path_.back()) != Whereabouts::kOutside;
  if (meetings == 0 && !is_inside) return;
  if (known == 0 && met.first_segment > 0 && locate(shape[0], path_.front()) == Whereabouts::kOutside) {
    path_.erase(path_.begin(), path_.begin() + static_cast<std::ptrdiff_t>(met.first_segment));
  }
  spend(path_.size() * (path_.size() - std::min(path_.size(), kMaxStrokePoints)));
  thin_path(path_);
  const bool ends = job_->lifts || !is_inside || trace.empty();
  const bool may_split = ends ? meetings >= 2 || path_.size() >= kLoopPoints : meetings >= 2 && met.count > 0;
  if (may_split && path_.size() >= kMinStrokePoints) try_cut(*entry);
  if (!ends && job_->splitting == FragmentId::kNone) blade.paths.push_back({target.id, path_, meetings});
}

void Blades::try_cut(FragmentEntry& entry) {
  if (!referee_.allows(job_->report.player, entry)) return;
  const Shape& shape = *entry.info.shape;
  const std::size_t vertices = vertex_count(shape);
  std::size_t followed = path_.size();
  if (vertices * (followed - 1) > budget::kRimMeetings) {
    std::uint32_t meetings = 0;
    for (followed = 1; followed < path_.size(); ++followed) {
      meetings += rim_meetings(shape, std::span{path_}.subspan(followed - 1, 2)).count;
      if (meetings > budget::kRimMeetings) break;
    }
    spend(vertices * followed / 2);
  }
  CutResult result = cut(shape, std::span{path_}.first(followed));
  spend(result.work);
  const auto is_too_fine = [](const Shape& piece) { return vertex_count(piece) > kMaxShapeVertices; };
  if (result.pieces.empty() || std::ranges::any_of(result.pieces, is_too_fine)) return;
  job_->splitting = entry.info.id;
  job_->split = {.shapes = std::move(result.pieces)};
  job_->split.hulls.reserve(job_->split.shapes.size());
  job_->live_pieces = 0;
}

void Blades::prepare_piece() {
  Split& split = job_->split;
  const Shape& shape = split.shapes[split.hulls.size()];
  // They come largest first, so those past the limit are the ones that it would take anyway.
  const auto& hull =
      split.hulls.emplace_back(job_->live_pieces < arena_.limits.fragments ? live_hull(shape) : nullptr);
  spend(kWorkPerPiece + vertex_count(shape));
  if (!hull) return;
  ++job_->live_pieces;
  spend(hull->work);
}

void Blades::finish_cut() {
  FragmentEntry* parent = store_.live(std::exchange(job_->splitting, FragmentId::kNone));
  if (parent == nullptr) return;  // A budget or the mode took it while the cut was being worked out.
  StrokeReport& report = job_->report;
  Blade& cutter = blade_of(report.player);
  for (const auto& hull : job_->split.hulls) spend(hull ? kWorkPerPart * hull->parts.size() : 0);
  report.outcome = StrokeOutcome::kCut;
  ++report.cuts;
  const std::int64_t points = referee_.make_cut(report.player, *parent, job_->split, ++cutter.cuts);
  report.points = saturated(report.points + points);
  for (Blade& blade : blades_) {
    if (!blade.down) continue;
    if (&blade == &cutter || std::ranges::binary_search(blade.own_pieces, parent->info.id)) {
      for (std::uint32_t i = 0; i < parent->piece_count; ++i) {
        blade.own_pieces.push_back(FragmentId{parent->first_piece + i});
      }
    } else {
      hand_on(blade, *parent);
    }
  }
}

void Blades::hand_on(Blade& blade, const FragmentEntry& parent) const {
  const auto open = std::ranges::find(blade.paths, parent.info.id, &OpenPath::id);
  if (open == blade.paths.end()) return;
  const std::vector<Point> points = std::move(open->points);
  blade.paths.erase(open);
  const Rect bounds = bounds_of(points);
  for (std::uint32_t i = 0; i < parent.piece_count; ++i) {
    const FragmentEntry* piece = store_.live(FragmentId{parent.first_piece + i});
    // How often the path meets the new rims is not known, so it is taken to be often enough.
    if (piece != nullptr && rects_hit(piece->hull->bounds, bounds)) {
      blade.paths.push_back({piece->info.id, points, 2});
    }
  }
}

}  // namespace kerf
