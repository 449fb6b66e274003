#include "server/game/simulation/blades.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "protocol/system/prefetch.hpp"
#include "server/aiming/blade_path.hpp"
#include "server/aiming/rewind.hpp"
#include "server/game/simulation/budgets.hpp"
#include "server/game/simulation/rope_targets.hpp"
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

}  // namespace

Blades::Blades(const Arena& arena, SimulationVersion version, const Field& field, Referee& referee,
               TickReport& report, Tick first_tick)
    : arena_{arena},
      store_{field.store()},
      joints_{field.joints()},
      referee_{referee},
      report_{report},
      first_tick_{first_tick},
      refused_{version >= SimulationVersion::k3 ? StrokeOutcome::kRefused : StrokeOutcome::kMissed},
      queue_{version},
      fatigue_{arena.limits} {}

std::optional<StrokeOutcome> Blades::refusal_of(const StrokeInput& stroke) const {
  if (!referee_.plays(stroke.player)) return StrokeOutcome::kNotPlaying;
  if (stroke.points.size() < kMinStrokePoints) return StrokeOutcome::kTooFewPoints;
  if (stroke.points.size() > kMaxStrokePoints) return StrokeOutcome::kTooManyPoints;
  if (!std::ranges::all_of(stroke.points, in_range)) return StrokeOutcome::kOutOfRange;
  // A straight stroke is measured once it has been straightened.
  if (!arena_.limits.straight_strokes && length_of_path(stroke.points) > arena_.limits.stroke_length)
    return StrokeOutcome::kTooLong;
  if (queue_.waiting_for(stroke.player) >= budget::kWaitingStrokes) return StrokeOutcome::kTooFrequent;
  return std::nullopt;
}

// Strokes come before the physics, so the newest view that there can be is of the tick before.
Moment Blades::rewound(Moment claimed) const {
  return rewound_moment(claimed, first_tick_, report_.changes.tick - 1,
                        arena_.lag_compensation ? kMaxRewindTicks : 0);
}

void Blades::enqueue(std::span<const StrokeInput> strokes, std::uint64_t seed) {
  queue_.begin_tick(report_.changes.tick, seed);
  for (const StrokeInput& stroke : strokes) {
    if (const auto refusal = refusal_of(stroke)) {
      report_.strokes.push_back({stroke.player, stroke.ticket, *refusal});
    } else {
      queue_.add(stroke, rewound(stroke.moment));
    }
  }
}

void Blades::work() {
  fatigue_.recover();
  queue_.run(*this);
  for (Blade& blade : blades_) {
    if (!blade.down || report_.changes.tick - blade.last_heard <= kMaxSwipeSilence) continue;
    if (queue_.is_busy(blade.player)) continue;  // Its next stretch may be waiting in the queue.
    blade.down = false;
    blade.paths.clear();
  }
  // These swipes ended by silence, or with a crash.
  for (std::size_t i = whole_strokes_.open().size(); i-- > 0;) {
    const PlayerId player = whole_strokes_.open()[i].player;
    if (!blade_of(player).down && job_of(player) == nullptr) end_stroke(player);
  }
}

std::int32_t Blades::end_stroke(PlayerId player) {
  const std::optional<WholeStroke> stroke = whole_strokes_.close(player);
  return stroke && referee_.plays(player) ? referee_.end_stroke(*stroke) : 0;
}

bool Blades::is_granted(Permission permission, StrokeReport& report) const {
  if (!permission.allowed && report.outcome == StrokeOutcome::kMissed) {
    report.outcome = refused_;
    report.reason = std::move(permission.reason);
  }
  return permission.allowed;
}

void Blades::abandon(std::vector<StrokeReport>& reports) {
  for (Job& job : jobs_) {
    if (job.report.player == PlayerId::kNone) continue;
    if (job.report.outcome != StrokeOutcome::kCut) job.report.outcome = StrokeOutcome::kNotPlaying;
    reports.push_back(job.report);
  }
  jobs_.clear();
  queue_.abandon(reports);
}

void Blades::forget(PlayerId player) {
  std::erase_if(blades_, [player](const Blade& blade) { return blade.player == player; });
  queue_.forget(player);
  fatigue_.forget(player);
  whole_strokes_.forget(player);
  if (Job* job = job_of(player)) {
    job->splitting = FragmentId::kNone;
    job->next_target = job->targets.size();
  }
}

void Blades::add_to(StateHash& hash) const {
  queue_.add_to(hash);
  for (const Job& job : jobs_) {
    if (job.report.player == PlayerId::kNone) continue;
    hash.add(raw(job.report.player), raw(job.splitting));
    hash.add(job.targets.size() - job.next_target);
    hash.add_points(job.traces);
  }
  for (const Blade& blade : blades_) {
    if (!blade.down) continue;
    hash.add(raw(blade.player), blade.swipe);
    hash.add(blade.began, blade.last_heard);
    hash.add(static_cast<std::uint64_t>(blade.moment.value));
    hash.add_point(blade.tip);
    hash.add_real(blade.length);
    hash.add(blade.cuts, static_cast<std::uint32_t>(blade.own_pieces.size()));
    for (const OpenPath& path : blade.paths) {
      hash.add(raw(path.id), path.meetings);
      hash.add_points(path.points);
    }
  }
}

Blades::Blade& Blades::blade_of(PlayerId player) {
  const auto found = std::ranges::find(blades_, player, &Blade::player);
  return found != blades_.end() ? *found : blades_.emplace_back(Blade{.player = player});
}

Blades::Job* Blades::job_of(PlayerId player) {
  const auto found = std::ranges::find(jobs_, player, [](const Job& job) { return job.report.player; });
  return found != jobs_.end() ? &*found : nullptr;
}

// Starts a new swipe if the stroke is not part of the blade's last one, and checks the limits on its length
// and time.
std::optional<StrokeOutcome> Blades::extend_swipe(Blade& blade, const StrokeInput& stroke, Tick arrived) {
  if (stroke.swipe == 0 || stroke.swipe != blade.swipe) {
    blade.swipe = stroke.swipe;
    blade.began = arrived;
    blade.down = false;
    blade.length = 0;
    blade.cuts = 0;
    blade.own_pieces.clear();
    blade.refusal.reset();
  }
  if (!blade.down) {
    end_stroke(blade.player);
    blade.paths.clear();
    blade.moment = rewound(stroke.moment);
    blade.tip = stroke.points.front();
  }
  const double length =
      length_of_path(std::array{blade.tip, stroke.points.front()}) + length_of_path(stroke.points);
  blade.length += length;
  if (blade.length > arena_.limits.stroke_length || arrived - blade.began > kMaxSwipeTicks) {
    return StrokeOutcome::kTooLong;
  }
  return fatigue_.draw(stroke.player, length);
}

std::optional<StrokeReport> Blades::admit(Blade& blade, StrokeInput& stroke, Tick arrived) {
  StrokeReport report{stroke.player, stroke.ticket, StrokeOutcome::kMissed};
  if (arena_.limits.straight_strokes && !whole_strokes_.straighten(stroke)) return report;
  if (blade.refusal && stroke.swipe != 0 && stroke.swipe == blade.swipe) {
    is_granted({false, *blade.refusal}, report);
    return report;
  }
  if (const auto refusal = extend_swipe(blade, stroke, arrived)) {
    report.outcome = *refusal;
    return report;
  }
  whole_strokes_.draw(stroke.player, stroke.points);
  if (blade.down ||
      is_granted(referee_.allows_stroke(stroke.player, whole_strokes_.of(stroke.player)->path), report)) {
    return std::nullopt;
  }
  whole_strokes_.close(stroke.player);
  blade.refusal = report.reason;
  return report;
}

void Blades::cut_ropes(StrokeReport& report, const TimedStroke& stroke) {
  const RopeTargets targets = find_rope_targets(stroke, arena_, store_, joints_);
  spend(targets.work);
  for (const auto& [id, at] : targets.crossed) {
    const JointEntry* rope = joints_.live(id);
    if (rope == nullptr || !is_granted(referee_.allows(report.player, *rope), report)) continue;
    report.outcome = StrokeOutcome::kCut;
    ++report.ropes;
    ++whole_strokes_.of(report.player)->ropes;
    report.points = saturated(std::int64_t{report.points} + referee_.cut_rope(report.player, *rope, at));
  }
}

bool Blades::begin(StrokeInput stroke, Tick arrived) {
  if (!referee_.plays(stroke.player)) {
    report_.strokes.push_back({stroke.player, stroke.ticket, StrokeOutcome::kNotPlaying});
    return false;
  }
  Blade& blade = blade_of(stroke.player);
  if (std::optional<StrokeReport> refused = admit(blade, stroke, arrived)) {
    blade.down = false;
    report_.strokes.push_back(std::move(*refused));
    return false;
  }

  const Moment moment = std::max(rewound(stroke.moment), blade.moment);
  Job* unused = job_of(PlayerId::kNone);
  Job& job = unused != nullptr ? *unused : jobs_.emplace_back();
  job.report = {.player = stroke.player,
                .ticket = stroke.ticket,
                .outcome = StrokeOutcome::kMissed,
                .rewind = Moment::of(report_.changes.tick - 1).value - moment.value};
  job.lifts = stroke.swipe == 0 || stroke.lifts;
  const TimedStroke timed{stroke.points, blade.moment, moment};
  aim(job, timed);
  cut_ropes(job.report, timed);
  target_paths_left_behind(job, blade);
  blade.down = !job.lifts;
  blade.last_heard = report_.changes.tick;
  blade.moment = moment;
  blade.tip = stroke.points.back();
  report_.changes.slashes.push_back({stroke.player, !job.lifts, std::move(stroke.points)});
  return true;
}

bool Blades::try_finish(PlayerId player) {
  Job& job = *job_of(player);
  if (job.splitting != FragmentId::kNone || job.next_target < job.targets.size()) return false;
  if (job.lifts) job.report.points = saturated(std::int64_t{job.report.points} + end_stroke(player));
  if (job.report.outcome != StrokeOutcome::kRefused) job.report.reason.clear();
  report_.strokes.push_back(std::exchange(job.report, {}));
  job.split = {};
  return true;
}

void Blades::step(PlayerId player) {
  Job& job = *job_of(player);
  if (job.splitting == FragmentId::kNone) {
    strike(job, job.targets[job.next_target++]);
  } else if (job.split.hulls.size() < job.split.shapes.size()) {
    prepare_piece(job);
  } else {
    finish_cut(job);
  }
}

// Lists the live fragments that the stroke may cut, each with the stroke's path in its material frame.
void Blades::aim(Job& job, const TimedStroke& stroke) {
  job.targets.clear();
  job.traces.clear();
  job.next_target = 0;
  const Moment from = stroke.from;
  const Moment to = stroke.to;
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
    const std::size_t first = job.traces.size();
    if (!aim_stroke(stroke, entry.info.centre, entry.radius, pose_at, job.traces)) continue;
    spend(kWorkPerPoint * stroke.points.size());
    target_live_descendants(job, entry, first);
  }
  std::ranges::sort(job.targets, {}, &Target::id);
}

// What the player saw may have been cut since. Its pieces share its material frame, and so the same trace.
void Blades::target_live_descendants(Job& job, const FragmentEntry& seen, std::size_t first) {
  const std::span trace = std::span{job.traces}.subspan(first);
  const Rect bounds = bounds_of(trace);
  descendants_.assign(1, &seen);
  while (!descendants_.empty()) {
    const FragmentEntry& entry = *descendants_.back();
    descendants_.pop_back();
    if (!rects_hit(entry.hull->bounds, bounds)) continue;
    if (entry.alive()) job.targets.push_back({entry.info.id, first, trace.size()});
    spend(kWorkPerLook * entry.piece_count);
    for (std::uint32_t i = 0; i < entry.piece_count; ++i) {
      if (const FragmentEntry* piece = store_.find(FragmentId{entry.first_piece + i}))
        descendants_.push_back(piece);
    }
  }
}

// Another player's cut can carry a piece off with this blade's path right across it.
void Blades::target_paths_left_behind(Job& job, const Blade& blade) {
  const std::size_t aimed_at = job.targets.size();
  for (const OpenPath& path : blade.paths) {
    if (!std::ranges::binary_search(std::span{job.targets}.first(aimed_at), path.id, {}, &Target::id)) {
      job.targets.push_back({path.id});
    }
  }
}

// Follows the blade through one fragment, and decides whether to set it off, cut it, or remember the path.
void Blades::strike(Job& job, Target target) {
  const PlayerId player = job.report.player;
  Blade& blade = blade_of(player);

  // Take over the path that earlier stretches left open. It is put back at the end, if it stays open.
  std::vector<Point>& path = job.path;
  std::uint32_t meetings = 0;
  path.clear();
  if (const auto open = std::ranges::find(blade.paths, target.id, &OpenPath::id); open != blade.paths.end()) {
    path.swap(open->points);
    meetings = open->meetings;
    blade.paths.erase(open);
  }
  FragmentEntry* entry = store_.live(target.id);
  if (entry == nullptr || std::ranges::binary_search(blade.own_pieces, target.id)) return;
  if (entry->info.uncuttable && !entry->info.bomb) return;
  const Shape& shape = *entry->info.shape;

  const std::span trace = std::span{job.traces}.subspan(target.first, target.size);
  if (path.empty() && trace.empty()) return;
  const PathExtension extension = extend_blade_path(shape, path, trace);
  meetings += extension.met.count;
  spend(kWorkPerPiece + vertex_count(shape) * (trace.size() + 1) / 2);

  // A bomb goes off at a touch.
  if (entry->info.bomb) {
    const bool touched = extension.met.count > 0 || locate(shape, path.back()) != Whereabouts::kOutside;
    if (!touched || !is_granted(referee_.allows(player, *entry), job.report)) return;
    ++whole_strokes_.of(player)->bombs;
    spend(kWorkPerLook * store_.entries().size());
    job.report.outcome = StrokeOutcome::kCut;
    const std::int64_t points = referee_.set_off(player, *entry);
    job.report.points = saturated(job.report.points + points);
    return;
  }

  const PathVerdict verdict = judge_blade_path(shape, path, meetings, extension, job.lifts || trace.empty());
  spend(verdict.work);
  if (verdict.may_split) try_cut(job, *entry);
  if (verdict.stays_open && job.splitting == FragmentId::kNone)
    blade.paths.push_back({target.id, path, meetings});
}

// Works out the pieces, if there are any. The fragment stays whole until finish_cut.
void Blades::try_cut(Job& job, FragmentEntry& entry) {
  if (!is_granted(referee_.allows(job.report.player, entry), job.report)) return;
  const Shape& shape = *entry.info.shape;
  const std::span<const Point> path = job.path;
  const std::size_t vertices = vertex_count(shape);
  std::size_t followed = path.size();
  if (vertices * (followed - 1) > budget::kRimMeetings) {
    std::uint32_t meetings = 0;
    for (followed = 1; followed < path.size(); ++followed) {
      meetings += rim_meetings(shape, path.subspan(followed - 1, 2)).count;
      if (meetings > budget::kRimMeetings) break;
    }
    spend(vertices * followed / 2);
  }
  CutResult result = cut(shape, path.first(followed));
  spend(result.work);
  const auto is_too_fine = [](const Shape& piece) { return vertex_count(piece) > kMaxShapeVertices; };
  if (result.pieces.empty() || std::ranges::any_of(result.pieces, is_too_fine)) return;
  job.splitting = entry.info.id;
  job.split = {.shapes = std::move(result.pieces)};
  job.split.hulls.reserve(job.split.shapes.size());
  job.live_pieces = 0;
}

void Blades::prepare_piece(Job& job) {
  Split& split = job.split;
  const Shape& shape = split.shapes[split.hulls.size()];
  // Pieces come largest first, so those past the arena's limit on fragments are the ones that it would evict
  // anyway.
  const auto& hull =
      split.hulls.emplace_back(job.live_pieces < arena_.limits.fragments ? live_hull(shape) : nullptr);
  spend(kWorkPerPiece + vertex_count(shape));
  if (!hull) return;
  ++job.live_pieces;
  spend(hull->work);
}

void Blades::finish_cut(Job& job) {
  FragmentEntry* parent = store_.live(std::exchange(job.splitting, FragmentId::kNone));
  if (parent == nullptr) return;  // A budget or the mode took it while the cut was being worked out.
  StrokeReport& report = job.report;
  Blade& cutter = blade_of(report.player);
  for (const auto& hull : job.split.hulls) spend(hull ? kWorkPerPart * hull->parts.size() : 0);
  report.outcome = StrokeOutcome::kCut;
  ++report.cuts;
  ++whole_strokes_.of(report.player)->cuts;
  const std::int64_t points = referee_.make_cut(report.player, *parent, job.split, ++cutter.cuts);
  report.points = saturated(report.points + points);
  for (Blade& blade : blades_) {
    Job* paused = &blade == &cutter ? nullptr : job_of(blade.player);
    if (paused != nullptr) retarget_to_pieces(*paused, *parent);
    if (!blade.down && paused == nullptr) continue;
    if (&blade == &cutter || std::ranges::binary_search(blade.own_pieces, parent->info.id)) {
      for (std::uint32_t i = 0; i < parent->piece_count; ++i) {
        blade.own_pieces.push_back(FragmentId{parent->first_piece + i});
      }
    } else {
      pass_path_to_pieces(blade, *parent);
    }
  }
}

void Blades::pass_path_to_pieces(Blade& blade, const FragmentEntry& parent) const {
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

// Another player has cut `parent` while this stroke was paused. If the stroke has yet to cut it, it goes on
// through the pieces.
void Blades::retarget_to_pieces(Job& job, const FragmentEntry& parent) {
  Target target;
  if (job.splitting == parent.info.id) {
    job.splitting = FragmentId::kNone;
    target = {.first = job.traces.size(), .size = job.path.size()};
    job.traces.insert(job.traces.end(), job.path.begin(), job.path.end());
  } else {
    const std::span ahead = std::span{job.targets}.subspan(job.next_target);
    const auto found = std::ranges::find(ahead, parent.info.id, &Target::id);
    if (found == ahead.end()) return;
    target = *found;
  }
  for (std::uint32_t i = 0; i < parent.piece_count; ++i) {
    job.targets.push_back({FragmentId{parent.first_piece + i}, target.first, target.size});
  }
}

void Blades::prefetch() const {
  os::prefetch_items(blades_, jobs_, fatigue_.spent(), whole_strokes_.open(), descendants_);
}

}  // namespace kerf
