// The inside of a Match: the order of a tick, and the Game that its mode is handed.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "server/game/simulation/blades.hpp"
#include "server/game/simulation/field.hpp"
#include "server/game/simulation/prompt_board.hpp"
#include "server/game/simulation/scoreboard.hpp"
#include "server/game/simulation/state_hash.hpp"
#include "server/game/simulation/timers.hpp"

namespace kerf {

/// Returns `version`, or throws std::invalid_argument if this build cannot play it.
SimulationVersion known_version(SimulationVersion version);

class Simulation final : public Game, private Referee {
 public:
  /// Empty, until `start` or `restore` fills it. Throws std::invalid_argument for an unknown version.
  Simulation(std::shared_ptr<const Arena> arena, const ModeType& type, SimulationVersion version,
             std::uint64_t seed, Tick tick, RoundData data = {});
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  void start();
  // These two are in match_format.cpp.
  [[nodiscard]] Bytes save() const;
  [[nodiscard]] static std::unique_ptr<Simulation> restore(std::shared_ptr<const Arena> arena,
                                                           ByteView bytes);

  const TickReport& step(const Inputs& inputs);
  void prefetch() const;
  void observe(StepObserver* observer) { observer_ = observer; }

  [[nodiscard]] SimulationVersion version() const { return version_; }
  [[nodiscard]] Blades& blades() { return blades_; }
  [[nodiscard]] const Field& field() const { return field_; }
  [[nodiscard]] const Scoreboard& scoreboard() const { return scoreboard_; }
  [[nodiscard]] Ranking ranking() const { return ranking_; }
  [[nodiscard]] ByteView published() const { return published_; }
  [[nodiscard]] std::uint64_t cuts() const { return cuts_; }
  [[nodiscard]] Tick last_tick() const { return last_tick_; }
  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] const Mode& mode() const { return *mode_; }
  [[nodiscard]] const Conclusion& conclusion() const { return conclusion_; }
  std::vector<std::string> take_log() { return std::exchange(log_, {}); }
  [[nodiscard]] std::uint64_t hash() const;
  [[nodiscard]] StateHash saved_state_hash() const;

  // Most of these are in game_calls.cpp.
  [[nodiscard]] const Arena& arena() const override { return *arena_; }
  [[nodiscard]] Tick tick() const override { return report_.changes.tick; }
  double random() override { return rng_.share(); }
  [[nodiscard]] std::span<const Score> players() const override { return scoreboard_.players(); }
  [[nodiscard]] TeamId team_of(PlayerId player) const override;
  [[nodiscard]] std::int32_t team_points(TeamId team) const override;
  void award(PlayerId player, std::int32_t points, Vec2 at, std::string_view label) override;
  void award_team(TeamId team, std::int32_t points) override { scoreboard_.add_to_team(team, points); }
  [[nodiscard]] std::vector<FragmentId> fragments() const override;
  [[nodiscard]] std::optional<Fragment> find(FragmentId id) const override;
  std::span<const FragmentId> touching(const Zone& zone) override;
  FragmentId spawn(const Spawn& spawn) override;
  void remove(FragmentId id) override;
  void reset_fragments() override;
  bool set_tag(FragmentId id, std::uint16_t tag) override;
  bool set_colour(FragmentId id, Colour colour) override;
  void set_owner(FragmentId id, PlayerId owner) override;
  void set_velocity(FragmentId id, const Velocity& velocity) override;
  void blast(PlayerId player, Vec2 at, const Bomb& bomb) override;
  void publish(ByteView state) override;
  void finish() override { ends_now_ = true; }
  [[nodiscard]] std::vector<FragmentId> named(std::string_view name) const override;
  [[nodiscard]] std::optional<RayHit> cast_ray(Vec2 from, Vec2 to) const override;
  [[nodiscard]] std::vector<FragmentId> in_rectangle(Extent rectangle) const override;
  [[nodiscard]] std::vector<FragmentId> in_circle(Vec2 centre, double radius) const override;
  [[nodiscard]] std::vector<FragmentId> in_polygon(std::span<const Vec2> polygon) const override;
  void push(FragmentId id, Vec2 impulse, std::optional<Vec2> at) override;
  void set_gravity_scale(FragmentId id, double scale) override;
  [[nodiscard]] std::vector<PosedJoint> joints() const override;
  JointId add_joint(const Joint& joint, FragmentId a, FragmentId b) override;
  void remove_joint(JointId id) override;
  void set_motor(JointId id, const Motor& motor) override;

  // Most of these are in player_calls.cpp.
  void after(double seconds, std::string_view name) override;
  void cancel(std::string_view timer) override { timers_.cancel(timer); }
  void finish(const Conclusion& conclusion) override;
  [[nodiscard]] const Profile& profile(PlayerId player) const override;
  [[nodiscard]] const Value& room_data() const override { return round_data_.room; }
  [[nodiscard]] const Value& handed_on() const override { return round_data_.handed_on; }
  void allow_strokes(PlayerId player, bool allowed) override;
  void name_team(TeamId team, std::string_view name, Colour colour) override;
  void text(std::string_view key, std::string_view text, PlayerId player) override;
  void label(std::string_view key, std::string_view text, Vec2 at, PlayerId player) override;
  void countdown(std::string_view key, double seconds, std::string_view text, PlayerId player) override;
  void button(std::string_view key, std::string_view label, PlayerId player) override;
  void message(std::string_view key, const Value& value, PlayerId player) override;
  void clear(PromptKind kind, std::string_view key, PlayerId player) override {
    board_.clear(kind, key, player);
  }
  [[nodiscard]] const PromptState& prompts() const override { return board_.state(); }
  void sound(std::string_view name, PlayerId player) override;
  void log(std::string_view line) const override;
  [[nodiscard]] bool is_away(PlayerId player) const override { return away_.contains(player); }

 private:
  friend struct SavedTalk;

  void show(Prompt prompt);
  void conclude(Conclusion conclusion);
  void apply_presses(const Inputs& inputs);

  [[nodiscard]] bool plays(PlayerId player) const override;
  Permission allows_stroke(PlayerId player, std::span<const Vec2> path) override;
  Permission allows(PlayerId player, const FragmentEntry& entry) override;
  Permission allows(PlayerId player, const JointEntry& rope) override;
  std::int32_t make_cut(PlayerId player, FragmentEntry& entry, Split& split, std::uint32_t combo) override;
  std::int32_t set_off(PlayerId player, FragmentEntry& bomb) override;
  std::int32_t cut_rope(PlayerId player, const JointEntry& rope, Vec2 at) override;
  std::int32_t end_stroke(const WholeStroke& stroke) override;

  // These two are in physics_events.cpp. The first returns whether the mode may have changed anything.
  bool tell_of_physics();
  void tell_of(const BodyTouch& touch);

  void clear_report();
  void digest_script();
  void tell_of_finish();
  void finish_setup();
  void apply_joins_and_leaves(const Inputs& inputs);
  void apply_updates(const Inputs& inputs);
  void remove_strays();
  void run_spawners();
  bool spawn_for_arena(const Place& place, bool needs_room);
  void fill_places();
  [[nodiscard]] std::int64_t points_of(PlayerId player) const;
  [[nodiscard]] FragmentEntry* unannounced(FragmentId id) const;

  std::shared_ptr<const Arena> arena_;
  SimulationVersion version_;
  TickReport report_;
  Field field_;
  Blades blades_;
  Scoreboard scoreboard_;
  PromptBoard board_{report_.prompts};
  std::unique_ptr<Mode> mode_;
  Listening listening_;
  Ranking ranking_;
  StepObserver* observer_ = nullptr;

  std::uint64_t seed_;
  Rng rng_;
  Tick last_tick_;
  bool ends_now_ = false;
  bool finished_ = false;
  std::uint64_t cuts_ = 0;
  std::vector<double> spawn_credits_;  // For each spawner; a shape costs kTicksPerSecond.
  Bytes published_;

  RoundData round_data_;
  std::map<PlayerId, Profile> profiles_;  // But those that are empty.
  std::set<PlayerId> away_;
  Timers timers_;
  Conclusion conclusion_;
  std::uint64_t conclusion_hash_ = 0;  // 0 while there is none.
  std::uint64_t mode_digest_ = 0;      // A script's state costs too much to hash at every tick.
  mutable std::vector<std::string> log_;

  // Scratch space, kept to save allocations.
  std::vector<FragmentId> touching_;
  std::vector<FragmentId> piece_ids_;
  std::vector<double> piece_areas_;
};

}  // namespace kerf
