#include "server/game/match.hpp"

#include "server/game/arena_check.hpp"
#include "server/game/script/script_mode.hpp"
#include "server/game/simulation/simulation.hpp"

namespace kerf {

Match::Match(std::shared_ptr<const Arena> arena, std::uint64_t seed, SimulationVersion version,
             RoundData data) {
  const ModeType& type = known_mode(arena->mode);
  simulation_ = std::make_unique<Simulation>(std::move(arena), type, version, seed, 0, std::move(data));
  simulation_->start();
}

Match::Match(std::unique_ptr<Simulation> simulation) : simulation_{std::move(simulation)} {}
Match::Match(Match&& other) noexcept = default;
Match& Match::operator=(Match&& other) noexcept = default;
Match::~Match() = default;

const TickReport& Match::step(const Inputs& inputs) { return simulation_->step(inputs); }

std::vector<StrokeReport> Match::abandon_waiting() {
  std::vector<StrokeReport> reports;
  simulation_->blades().abandon(reports);
  return reports;
}

void Match::prefetch() const { simulation_->prefetch(); }

void Match::observe(StepObserver* observer) { simulation_->observe(observer); }

const Game& Match::game() const { return *simulation_; }
const Arena& Match::arena() const { return simulation_->arena(); }
SimulationVersion Match::version() const { return simulation_->version(); }
Fingerprint Match::fingerprint() const { return kerf::fingerprint(arena().mode, version()); }
Tick Match::tick() const { return simulation_->tick(); }
Tick Match::last_tick() const { return simulation_->last_tick(); }
bool Match::finished() const { return simulation_->finished(); }
std::span<const FragmentState> Match::fragments() const { return simulation_->field().states(); }
std::span<const Score> Match::scores() const { return simulation_->players(); }
std::span<const TeamScore> Match::team_scores() const { return simulation_->scoreboard().teams(); }
ByteView Match::mode_state() const { return simulation_->published(); }
std::uint64_t Match::hash() const { return simulation_->hash(); }
std::uint64_t Match::saved_hash() const { return simulation_->saved_state_hash().value(); }
Ledger Match::ledger() const { return simulation_->field().store().ledger(); }
std::uint64_t Match::cuts() const { return simulation_->cuts(); }

Attachments Match::attachments() const {
  Attachments all;
  for (const JointEntry& joint : simulation_->field().joints().entries()) all.joints.push_back(joint.info());
  for (const FragmentEntry* entry : simulation_->field().store().entries()) {
    if (entry->alive() && !entry->anchors.empty()) all.anchors.push_back({entry->info.id, entry->anchors});
  }
  return all;
}

Prompts Match::prompts() const {
  const PromptState& state = simulation_->prompts();
  return {.set = state.prompts,
          .teams = state.teams,
          .barred = state.barred.empty() ? std::nullopt : std::optional{state.barred}};
}

const Conclusion& Match::conclusion() const { return simulation_->conclusion(); }
std::vector<std::string> Match::take_log() { return simulation_->take_log(); }
std::vector<std::string> Match::changed_locals() const { return changed_locals_of(simulation_->mode()); }

std::vector<Standing> Match::ranking() const {
  return simulation_->scoreboard().ranking(simulation_->ranking());
}

std::vector<Ring> Match::parts_of(FragmentId id) const {
  std::vector<Ring> rings;
  if (const FragmentEntry* entry = simulation_->field().store().live(id)) {
    for (const ConvexPart& part : entry->hull->parts) {
      rings.emplace_back(part.points().begin(), part.points().end());
    }
  }
  return rings;
}

Bytes Match::save() const { return simulation_->save(); }

Match Match::restore(std::shared_ptr<const Arena> arena, ByteView bytes) {
  return Match{Simulation::restore(std::move(arena), bytes)};
}

}  // namespace kerf
