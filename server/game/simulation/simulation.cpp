#include "server/game/simulation/simulation.hpp"

#include <algorithm>
#include <stdexcept>

#include "protocol/system/prefetch.hpp"
#include "server/aiming/paths.hpp"
#include "server/game/script/script_mode.hpp"
#include "server/game/simulation/report_limits.hpp"
#include "server/game/simulation/shortened_text.hpp"
#include "server/game/simulation/state_hash.hpp"
#include "server/geometry/measure.hpp"

namespace kerf {
namespace {

// A blocked spawner saves up no more than this many shapes, so that it never releases a flood of them.
constexpr double kMaxSpawnsOwed = 4;
constexpr const char* kBarredReason = "You may not cut now";

RuleValues rules_for(const Arena& arena, const ModeType& type) {
  RuleValues values = arena.rules;
  for (const Rule& rule : type.rules) values.try_emplace(rule.name, rule.preset);
  return values;
}

Place draw_place(const Spawner& spawner, Rng& rng) {
  double total = 0;
  for (const WeightedShape& choice : spawner.shapes) total += choice.weight;
  double draw = rng.share() * total;
  auto chosen = spawner.shapes.begin();
  for (; chosen + 1 != spawner.shapes.end() && draw >= chosen->weight; ++chosen) draw -= chosen->weight;
  // Braces, unlike a call's arguments, are evaluated in the same order by every compiler.
  return {chosen->shape,
          {rng.within({spawner.area.low.x, spawner.area.high.x}),
           rng.within({spawner.area.low.y, spawner.area.high.y})},
          rng.within(spawner.angle),
          {{rng.within(spawner.velocity_x), rng.within(spawner.velocity_y)}, rng.within(spawner.spin)}};
}

/// The one of a place's islands that holds a point of the world. Their ids run from `first` up to `end`.
const FragmentEntry* island_at(const FragmentStore& store, std::uint32_t first, std::uint32_t end, Vec2 at) {
  std::vector<const Shape*> shapes;
  for (std::uint32_t id = first; id < end; ++id)
    shapes.push_back(store.find(FragmentId{id})->info.shape.get());
  const FragmentEntry& any = *store.find(FragmentId{first});
  const Point point = nearest_on_grid(Placement{any.motion.pose, any.info.centre}.to_material(at));
  return store.find(FragmentId{first + static_cast<std::uint32_t>(holder_among(shapes, point))});
}

Permission shortened_permission(const Permission& permission) {
  return {permission.allowed, shortened_text(permission.reason, kMaxRefusalBytes)};
}

}  // namespace

SimulationVersion known_version(SimulationVersion version) {
  if (is_known(version)) return version;
  throw std::invalid_argument{"the match needs simulation version " + std::to_string(raw(version)) +
                              ", and this build has versions up to " +
                              std::to_string(raw(kNewestSimulation))};
}

Simulation::Simulation(std::shared_ptr<const Arena> arena, const ModeType& type, SimulationVersion version,
                       std::uint64_t seed, Tick tick, RoundData data)
    : arena_{std::move(arena)},
      version_{known_version(version)},
      report_{.changes = {.tick = tick}},
      field_{*arena_, version, report_},
      blades_{*arena_, version, field_, *this, report_, tick},
      scoreboard_{report_.changes},
      mode_{arena_->script ? make_script_mode(*arena_) : type.make(rules_for(*arena_, type))},
      listening_{mode_->listening()},
      ranking_{arena_->script ? arena_->script->ranking : type.ranking},
      seed_{seed},
      rng_{scrambled(seed)},
      last_tick_{ticks_in(arena_->seconds)},
      spawn_credits_(arena_->spawners.size()),
      round_data_{std::move(data)} {
  field_.listen(listening_);
}

void Simulation::start() {
  fill_places();
  mode_->on_start(*this);
  digest_script();
  finish_setup();
}

void Simulation::digest_script() {
  if (!arena_->script) return;
  StateHash hash;
  hash.add_bytes(mode_->save());
  mode_digest_ = hash.value();
}

// Gives a new or restored match its bodies and its hash, with no step of the physics and no report.
void Simulation::finish_setup() {
  field_.prepare_physics();
  field_.end_tick();
  clear_report();
}

void Simulation::clear_report() {
  Changes& changes = report_.changes;
  changes.born.clear();
  changes.gone.clear();
  changes.debris.clear();
  changes.slashes.clear();
  changes.awards.clear();
  changes.blasts.clear();
  changes.scores.clear();
  changes.team_scores.clear();
  changes.left.clear();
  changes.mode_state.reset();
  report_.attachments.joints.clear();
  report_.attachments.gone.clear();
  report_.attachments.anchors.clear();
  report_.strokes.clear();
  board_.clear_changes();
}

const TickReport& Simulation::step(const Inputs& inputs) {
  clear_report();
  ++report_.changes.tick;
  apply_joins_and_leaves(inputs);
  apply_updates(inputs);
  for (const MessageInput& message : inputs.messages) {
    if (plays(message.player) && message.data.size() <= kMaxModeInputBytes) {
      mode_->on_message(*this, message.player, message.data);
    }
  }
  apply_presses(inputs);
  blades_.enqueue(inputs.strokes, scrambled(scrambled(seed_) ^ tick()));
  if (finished_) blades_.abandon(report_.strokes);
  blades_.work();
  remove_strays();
  if (!finished_) {
    run_spawners();
    while (const std::optional<std::string> timer = timers_.take_due(tick())) mode_->on_timer(*this, *timer);
    mode_->on_tick(*this);
  }

  field_.prepare_physics();
  if (observer_ != nullptr) observer_->before_physics();
  field_.step_physics();
  if (observer_ != nullptr) observer_->after_physics();
  // What the mode then spawns or removes must be within the budgets too.
  if (tell_of_physics()) field_.prepare_physics();
  const bool is_last = !finished_ && (ends_now_ || tick() >= last_tick_);
  if (is_last) tell_of_finish();
  if (is_last || tick() % kTicksPerSecond == 0) digest_script();
  field_.end_tick();
  limit_report(report_.changes, version_);
  finished_ = finished_ || is_last;
  return report_;
}

void Simulation::tell_of_finish() {
  const auto extent = [this] { return std::pair{report_.changes.gone.size(), field_.store().next_id()}; };
  field_.read_motions();
  const auto before = extent();
  mode_->on_finish(*this);
  if (extent() != before) field_.prepare_physics();
}

void Simulation::apply_joins_and_leaves(const Inputs& inputs) {
  for (const PlayerId player : inputs.leaves) {
    if (scoreboard_.find(player) == nullptr) continue;
    scoreboard_.remove(player);
    blades_.forget(player);
    board_.forget(player);
    if (!finished_) mode_->on_leave(*this, player);
    profiles_.erase(player);
    away_.erase(player);
  }
  for (const JoinInput& join : inputs.joins) {
    if (join.player == PlayerId::kNone || scoreboard_.find(join.player) != nullptr) continue;
    if (players().size() >= kMaxPlayers) break;
    if (join.profile != Profile{}) profiles_[join.player] = join.profile;
    const TeamId team = mode_->choose_team(*this, join.player, join.team);
    scoreboard_.put({join.player, team, join.points});
    scoreboard_.add_to_team(team, 0);
    // Leaving and coming back with one's score must not be a way to rest.
    if (join.points != 0) blades_.fatigue().exhaust(join.player);
    if (!finished_) mode_->on_join(*this, join.player);
  }
}

void Simulation::apply_updates(const Inputs& inputs) {
  for (const PlayerUpdate& update : inputs.updates) {
    if (scoreboard_.find(update.player) == nullptr) continue;
    if (!update.name.empty()) profiles_[update.player].name = update.name;
    if (update.is_away) {
      away_.insert(update.player);
    } else {
      away_.erase(update.player);
    }
  }
}

void Simulation::remove_strays() {
  for (const FragmentId id : field_.strays()) {
    FragmentEntry* entry = field_.store().live(id);
    if (entry == nullptr) continue;
    field_.store().remove(*entry, GoneReason::kFell);
    if (!finished_) mode_->on_fall(*this, entry->view());
  }
}

void Simulation::run_spawners() {
  for (std::size_t i = 0; i < spawn_credits_.size(); ++i) {
    const Spawner& spawner = arena_->spawners[i];
    double& credit = spawn_credits_[i];
    credit += spawner.rate + spawner.rate_per_player * static_cast<double>(players().size());
    credit = std::min(credit, kMaxSpawnsOwed * kTicksPerSecond);
    while (credit >= kTicksPerSecond && spawn_for_arena(draw_place(spawner, rng_), spawner.needs_room)) {
      credit -= kTicksPerSecond;
    }
  }
}

bool Simulation::spawn_for_arena(const Place& place, bool needs_room) {
  const std::uint32_t first = raw(field_.store().next_id());
  if (!field_.spawn(place, needs_room)) return false;
  const std::uint32_t end = raw(field_.store().next_id());
  for (std::uint32_t id = first; id < end; ++id) mode_->on_spawn(*this, FragmentId{id});
  return true;
}

void Simulation::fill_places() {
  // The ids of each place's islands. The mode may spawn more in between.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> islands;
  const FragmentStore& store = field_.store();
  for (const Place& place : arena_->places) {
    const std::uint32_t first = raw(store.next_id());
    field_.spawn(place, false);
    const std::uint32_t end = islands.emplace_back(first, raw(store.next_id())).second;
    for (std::uint32_t id = first; id < end; ++id) mode_->on_spawn(*this, FragmentId{id});
  }
  for (const auto& [joint, a, b] : arena_->joints) {
    const auto holder = [&](std::optional<std::uint32_t> place, Vec2 at) {
      return place ? island_at(store, islands[*place].first, islands[*place].second, at) : nullptr;
    };
    field_.joints().add(joint, holder(a, joint.a_at),
                        holder(b, has_two_points(joint.kind) ? joint.b_at : joint.a_at));
  }
}

std::uint64_t Simulation::hash() const {
  StateHash hash = saved_state_hash();
  if (version_ >= SimulationVersion::k2) blades_.add_to(hash);
  return hash.value();
}

StateHash Simulation::saved_state_hash() const {
  StateHash hash;
  hash.add(field_.hash());
  hash.add(tick(), finished_ ? 1 : 0);
  hash.add(rng_.state);
  hash.add(cuts_);
  for (const double credit : spawn_credits_) hash.add_real(credit);
  for (const Score& score : players()) {
    hash.add(raw(score.player), raw(score.team));
    hash.add(static_cast<std::uint32_t>(score.points));
  }
  for (const TeamScore& score : scoreboard_.teams()) {
    hash.add(raw(score.team), static_cast<std::uint32_t>(score.points));
  }
  for (const auto& [player, metres] : blades_.fatigue().spent()) {
    hash.add(raw(player));
    hash.add_real(metres);
  }
  hash.add_bytes(published_);
  if (!arena_->script) hash.add_bytes(mode_->save());
  // What a match does not use stays out, so that one of an earlier release keeps its hash.
  for (const std::uint64_t part : {mode_digest_, board_.hash(), conclusion_hash_}) {
    if (part != 0) hash.add(part);
  }
  for (const PlayerId player : away_) hash.add(raw(player));
  for (const Timers::Entry& timer : timers_.entries()) {
    hash.add(timer.due);
    hash.add_text(timer.name);
  }
  return hash;
}

bool Simulation::plays(PlayerId player) const { return !finished_ && scoreboard_.find(player) != nullptr; }

Permission Simulation::allows_stroke(PlayerId player, std::span<const Vec2> path) {
  if (board_.is_barred(player)) return {false, kBarredReason};
  return shortened_permission(mode_->may_stroke(*this, player, path));
}

Permission Simulation::allows(PlayerId player, const FragmentEntry& entry) {
  if (board_.stays_barred(player)) return {false, kBarredReason};
  const Fragment fragment = entry.view();
  if (mode_->may_cut(*this, player, fragment)) return true;
  return shortened_permission({false, mode_->why_not_cut(*this, player, fragment)});
}

Permission Simulation::allows(PlayerId player, const JointEntry& rope) {
  if (board_.stays_barred(player)) return {false, kBarredReason};
  return shortened_permission(mode_->may_cut_rope(*this, player, field_.joints().posed(rope)));
}

std::int64_t Simulation::points_of(PlayerId player) const {
  const Score* score = scoreboard_.find(player);
  return score == nullptr ? 0 : score->points;
}

std::int32_t Simulation::make_cut(PlayerId player, FragmentEntry& entry, Split& split, std::uint32_t combo) {
  piece_areas_.clear();
  for (const Shape& shape : split.shapes) piece_areas_.push_back(area_of(shape));
  field_.split(entry, split, player, rng_);
  piece_ids_.clear();
  for (std::uint32_t i = 0; i < entry.piece_count; ++i)
    piece_ids_.push_back(FragmentId{entry.first_piece + i});
  ++cuts_;
  const std::int64_t before = points_of(player);
  mode_->on_cut(*this, {player, entry.view(), piece_ids_, piece_areas_, entry.motion.pose.position, combo,
                        blades_.fatigue().share_spent(player)});
  return saturated(points_of(player) - before);
}

std::int32_t Simulation::set_off(PlayerId player, FragmentEntry& bomb) {
  field_.store().remove(bomb, GoneReason::kExploded);
  blast(player, bomb.motion.pose.position, *arena_->shapes[raw(bomb.info.model)].bomb);
  const std::int64_t before = points_of(player);
  mode_->on_bomb(*this, player, bomb.view());
  return saturated(points_of(player) - before);
}

std::int32_t Simulation::cut_rope(PlayerId player, const JointEntry& rope, Vec2 at) {
  const PosedJoint posed = field_.joints().posed(rope);
  field_.joints().remove({rope.id, JointEnding::kCut, player, nearest_on_grid(at)});
  const std::int64_t before = points_of(player);
  mode_->on_rope_cut(*this, player, posed, at);
  return saturated(points_of(player) - before);
}

std::int32_t Simulation::end_stroke(const WholeStroke& stroke) {
  const std::int64_t before = points_of(stroke.player);
  mode_->on_stroke(*this, stroke);
  return saturated(points_of(stroke.player) - before);
}

void Simulation::prefetch() const {
  os::prefetch(this);
  os::prefetch(arena_.get());
  os::prefetch(mode_.get());
  field_.prefetch();
  blades_.prefetch();
  const Changes& changes = report_.changes;
  os::prefetch_items(spawn_credits_, arena_->spawners, players(), changes.born, changes.gone, changes.slashes,
                     changes.awards, changes.scores, report_.strokes);
}

}  // namespace kerf
