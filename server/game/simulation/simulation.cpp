#include "server/game/simulation/simulation.hpp"

#include <algorithm>
#include <stdexcept>

#include "server/aiming/paths.hpp"
#include "server/game/arena_check.hpp"
#include "server/game/simulation/report_limits.hpp"
#include "server/game/simulation/spatial_queries.hpp"
#include "server/game/simulation/state_hash.hpp"
#include "server/geometry/measure.hpp"

namespace kerf {
namespace {

// A blocked spawner saves up no more than this many shapes, so that it never releases a flood of them.
constexpr double kMaxSpawnsOwed = 4;

RuleValues rules_for(const Arena& arena, const ModeType& type) {
  RuleValues values = arena.rules;
  for (const Rule& rule : type.rules) values.try_emplace(rule.name, rule.preset);
  return values;
}

Spawn draw_spawn(const Spawner& spawner, Rng& rng) {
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
          {{rng.within(spawner.velocity_x), rng.within(spawner.velocity_y)}, rng.within(spawner.spin)},
          spawner.needs_room};
}

/// Cuts a label to its limit, but never in the middle of a UTF-8 character.
std::string shortened_label(std::string_view label) {
  std::size_t size = std::min(label.size(), kMaxAwardLabelBytes);
  while (size > 0 && size < label.size() && (static_cast<std::uint8_t>(label[size]) & 0xc0) == 0x80) --size;
  return std::string{label.substr(0, size)};
}

}  // namespace

SimulationVersion known_version(SimulationVersion version) {
  if (is_known(version)) return version;
  throw std::invalid_argument{"the match needs simulation version " + std::to_string(raw(version)) +
                              ", and this build has versions up to " +
                              std::to_string(raw(kNewestSimulation))};
}

Simulation::Simulation(std::shared_ptr<const Arena> arena, const ModeType& type, SimulationVersion version,
                       std::uint64_t seed, Tick tick)
    : arena_{std::move(arena)},
      version_{known_version(version)},
      report_{.changes = {.tick = tick}},
      field_{*arena_, report_.changes},
      blades_{*arena_, version, field_.store(), *this, report_, tick},
      scoreboard_{report_.changes},
      mode_{type.make(rules_for(*arena_, type))},
      ranking_{type.ranking},
      seed_{seed},
      rng_{scrambled(seed)},
      last_tick_{ticks_in(arena_->seconds)},
      spawn_credits_(arena_->spawners.size()) {}

void Simulation::start() {
  reset_fragments();
  mode_->on_start(*this);
  finish_setup();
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
  report_.strokes.clear();
}

const TickReport& Simulation::step(const Inputs& inputs) {
  clear_report();
  ++report_.changes.tick;
  apply_joins_and_leaves(inputs);
  for (const MessageInput& message : inputs.messages) {
    if (plays(message.player) && message.data.size() <= kMaxModeInputBytes) {
      mode_->on_message(*this, message.player, message.data);
    }
  }
  blades_.enqueue(inputs.strokes, scrambled(scrambled(seed_) ^ tick()));
  if (finished_) blades_.abandon(report_.strokes);
  blades_.work();
  remove_strays();
  if (!finished_) {
    run_spawners();
    mode_->on_tick(*this);
  }

  field_.prepare_physics();
  if (observer_ != nullptr) observer_->before_physics();
  field_.step_physics();
  if (observer_ != nullptr) observer_->after_physics();
  field_.end_tick();
  limit_report(report_.changes, version_);
  finished_ = finished_ || ends_now_ || tick() >= last_tick_;
  return report_;
}

void Simulation::apply_joins_and_leaves(const Inputs& inputs) {
  for (const PlayerId player : inputs.leaves) {
    if (scoreboard_.find(player) == nullptr) continue;
    scoreboard_.remove(player);
    blades_.forget(player);
    if (!finished_) mode_->on_leave(*this, player);
  }
  for (const JoinInput& join : inputs.joins) {
    if (join.player == PlayerId::kNone || scoreboard_.find(join.player) != nullptr) continue;
    if (players().size() >= kMaxPlayers) break;
    const TeamId team = mode_->choose_team(*this, join.player, join.team);
    scoreboard_.put({join.player, team, join.points});
    scoreboard_.add_to_team(team, 0);
    // Leaving and coming back with one's score must not be a way to rest.
    if (join.points != 0) blades_.fatigue().exhaust(join.player);
    if (!finished_) mode_->on_join(*this, join.player);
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
    while (credit >= kTicksPerSecond && spawn_for_arena(draw_spawn(spawner, rng_), {})) {
      credit -= kTicksPerSecond;
    }
  }
}

bool Simulation::spawn_for_arena(const Spawn& spawn, std::span<const Point> anchors) {
  const std::uint32_t first = raw(field_.store().next_id());
  if (!field_.spawn(spawn, anchors)) return false;
  const std::uint32_t end = raw(field_.store().next_id());
  for (std::uint32_t id = first; id < end; ++id) mode_->on_spawn(*this, FragmentId{id});
  return true;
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
  hash.add_bytes(mode_->save());
  return hash;
}

bool Simulation::plays(PlayerId player) const { return !finished_ && scoreboard_.find(player) != nullptr; }

bool Simulation::allows(PlayerId player, const FragmentEntry& entry) {
  return mode_->may_cut(*this, player, entry.view());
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

TeamId Simulation::team_of(PlayerId player) const {
  const Score* score = scoreboard_.find(player);
  return score == nullptr ? TeamId::kNone : score->team;
}

std::int32_t Simulation::team_points(TeamId team) const {
  const auto found = std::ranges::find(scoreboard_.teams(), team, &TeamScore::team);
  return found == scoreboard_.teams().end() ? 0 : found->points;
}

void Simulation::award(PlayerId player, std::int32_t points, Vec2 at, std::string_view label) {
  const Score* score = scoreboard_.find(player);
  if (score == nullptr || (points == 0 && label.empty())) return;
  scoreboard_.add_to_team(score->team, points);
  scoreboard_.put({player, score->team, saturated(std::int64_t{score->points} + points)});
  report_.changes.awards.push_back({player, points, nearest_on_grid(at), shortened_label(label)});
}

std::vector<FragmentId> Simulation::fragments() const {
  std::vector<FragmentId> ids;
  ids.reserve(field_.store().entries().size());
  for (const auto& entry : field_.store().entries()) {
    if (entry->alive()) ids.push_back(entry->info.id);
  }
  return ids;
}

std::optional<Fragment> Simulation::find(FragmentId id) const {
  const FragmentEntry* entry = field_.store().live(id);
  return entry == nullptr ? std::nullopt : std::optional{entry->view()};
}

std::span<const FragmentId> Simulation::touching(const Zone& zone) {
  find_touching(field_.store(), zone.outline, touching_);
  return touching_;
}

FragmentId Simulation::spawn(const Spawn& spawn) {
  check_place(*arena_, {spawn.shape, spawn.at, spawn.angle, spawn.velocity}, "spawn");
  const FragmentId first = field_.store().next_id();
  return field_.spawn(spawn) ? first : FragmentId::kNone;
}

void Simulation::remove(FragmentId id) {
  if (FragmentEntry* entry = field_.store().live(id)) field_.store().remove(*entry, GoneReason::kRemoved);
}

void Simulation::reset_fragments() {
  for (const FragmentId id : fragments()) remove(id);
  for (const Place& place : arena_->places) {
    spawn_for_arena({place.shape, place.at, place.angle, place.velocity}, place.anchors);
  }
}

FragmentEntry* Simulation::unannounced(FragmentId id) const {
  FragmentEntry* entry = field_.store().live(id);
  return entry != nullptr && !entry->announced() ? entry : nullptr;
}

bool Simulation::set_tag(FragmentId id, std::uint16_t tag) {
  FragmentEntry* entry = unannounced(id);
  if (entry != nullptr) entry->info.tag = tag;
  return entry != nullptr;
}

bool Simulation::set_colour(FragmentId id, Colour colour) {
  FragmentEntry* entry = unannounced(id);
  if (entry != nullptr) entry->info.colour = Colour{raw(colour) & raw(kWhitest)};
  return entry != nullptr;
}

void Simulation::set_owner(FragmentId id, PlayerId owner) {
  if (FragmentEntry* entry = field_.store().live(id)) entry->owner = owner;
}

void Simulation::set_velocity(FragmentId id, const Velocity& velocity) {
  if (FragmentEntry* entry = field_.store().live(id)) field_.set_velocity(*entry, velocity);
}

void Simulation::blast(PlayerId player, Vec2 at, const Bomb& bomb) {
  check_bomb(bomb, "blast");
  const Point middle = nearest_on_grid(at);
  field_.scatter(to_metres(middle), bomb);
  report_.changes.blasts.push_back({player, middle, static_cast<std::int32_t>(bomb.radius * kGridPerMetre)});
}

void Simulation::publish(ByteView state) {
  if (state.size() > kMaxModeStateBytes) {
    throw std::invalid_argument{"a mode published " + std::to_string(state.size()) + " bytes; the limit is " +
                                std::to_string(kMaxModeStateBytes)};
  }
  if (std::ranges::equal(state, published_)) return;
  published_.assign(state.begin(), state.end());
  report_.changes.mode_state = published_;
}

}  // namespace kerf
