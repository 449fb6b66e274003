#include "server/playtest/playtest.hpp"

#include "server/arenas/loader.hpp"
#include "server/game/match.hpp"

namespace kerf {

struct Playtest::Impl {
  std::shared_ptr<const Arena> arena;
  Match match;
  std::uint32_t last_player = 0;
};

Playtest::Playtest(const std::filesystem::path& arena_file, std::uint64_t seed, RoundData data) {
  warm_up_matches();
  const auto arena = std::make_shared<const Arena>(read_arena_file(arena_file, arena_file.stem().string()));
  impl_ = std::make_unique<Impl>(Impl{arena, Match{arena, seed, kNewestSimulation, std::move(data)}});
}

Playtest::Playtest(Playtest&&) noexcept = default;
Playtest& Playtest::operator=(Playtest&&) noexcept = default;
Playtest::~Playtest() = default;

PlayerId Playtest::join(TeamId asked) {
  return join_as({.name = "Player " + std::to_string(impl_->last_player + 1)}, asked);
}

PlayerId Playtest::join_as(Profile profile, TeamId asked) {
  if (game().players().size() >= impl_->arena->max_players) {
    run(1);
    return PlayerId::kNone;
  }
  const PlayerId player{++impl_->last_player};
  impl_->match.step({.joins = {{player, asked, 0, std::move(profile)}}});
  return player;
}

void Playtest::press(PlayerId player, std::string key) {
  impl_->match.step({.presses = {{player, std::move(key)}}});
}

void Playtest::leave(PlayerId player) { impl_->match.step({.leaves = {player}}); }

void Playtest::send(PlayerId player, ByteView message) {
  impl_->match.step({.messages = {{player, {message.begin(), message.end()}}}});
}

Playtest::Stroked Playtest::stroke(PlayerId player, std::span<const Vec2> points) {
  Match& match = impl_->match;
  StrokeInput input{.player = player, .moment = Moment::of(match.tick())};
  for (const Vec2 point : points) {
    const std::optional<Point> on_grid = to_grid(point);
    if (!on_grid) {
      run(1);
      return {StrokeOutcome::kOutOfRange};
    }
    input.points.push_back(*on_grid);
  }
  const TickReport* tick = &match.step({.strokes = {std::move(input)}});
  while (tick->strokes.empty()) tick = &match.step({});
  const StrokeReport& report = tick->strokes.front();
  return {report.outcome, report.cuts, report.points, report.ropes, report.reason};
}

void Playtest::run(Tick ticks) {
  for (Tick i = 0; i < ticks; ++i) impl_->match.step({});
}

void Playtest::restart() { impl_->match = Match::restore(impl_->arena, impl_->match.save()); }

const Game& Playtest::game() const { return impl_->match.game(); }
ByteView Playtest::published() const { return impl_->match.mode_state(); }
bool Playtest::finished() const { return impl_->match.finished(); }
const Conclusion& Playtest::conclusion() const { return impl_->match.conclusion(); }
std::vector<std::string> Playtest::take_log() { return impl_->match.take_log(); }
std::vector<std::string> Playtest::changed_locals() const { return impl_->match.changed_locals(); }
std::vector<Standing> Playtest::ranking() const { return impl_->match.ranking(); }
std::uint64_t Playtest::hash() const { return impl_->match.hash(); }

}  // namespace kerf
