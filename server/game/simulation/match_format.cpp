// A match to and from match.fbs.
#include <limits>

#include "schemas/match_generated.h"
#include "server/game/allowed.hpp"
#include "server/game/simulation/saved_mechanics.hpp"
#include "server/game/simulation/saved_talk.hpp"
#include "server/game/simulation/simulation.hpp"
#include "server/game/stored_buffer.hpp"

namespace kerf {
namespace {

// A reader of format 1 would play any match as simulation 1, so only such a match is saved in that format.
constexpr std::uint32_t kNewestMatchFormat = 2;
constexpr std::string_view kSavedMatch = "the saved match";

// Wider than anything that play can bring about, and far from where Box2D's floats overflow.
constexpr Range kSavedPosition{-2048, 2048};
constexpr Range kSavedMotion{-1e6, 1e6};
constexpr Range kSavedTotal{0, 1e18};
constexpr Range kSavedCounter{0, 1U << 31};  // Ticks and ids can rise from it without overflow.

static_assert(allowed::kAnchors <= std::numeric_limits<std::uint8_t>::max());

struct SavedFragments {
  std::vector<stored_match::Fragment> fragments;
  std::vector<std::uint16_t> ring_sizes;
  std::vector<stored_match::Vertex> vertices;

  void add(const FragmentEntry& entry) {
    const FragmentInfo& info = entry.info;
    const std::size_t rings = info.parent == FragmentId::kNone ? 0 : info.shape->size();
    for (const Ring& ring : std::span{*info.shape}.first(rings)) {
      ring_sizes.push_back(static_cast<std::uint16_t>(ring.size()));
      for (const Point vertex : ring) vertices.emplace_back(vertex.x, vertex.y);
    }
    for (const Point anchor : entry.anchors) vertices.emplace_back(anchor.x, anchor.y);
    // They came out of Box2D as floats, so nothing is lost.
    const auto single = [](double value) { return static_cast<float>(value); };
    const auto& [pose, velocity, asleep] = entry.motion;
    fragments.emplace_back(raw(info.id), raw(info.parent), raw(info.colour), raw(entry.owner), entry.born,
                           single(pose.position.x), single(pose.position.y), single(pose.angle),
                           single(velocity.linear.x), single(velocity.linear.y), single(velocity.spin),
                           raw(info.model), info.tag, static_cast<std::uint16_t>(rings),
                           static_cast<std::uint8_t>(entry.anchors.size()), asleep ? 1 : 0);
  }
};

/// Hands out a saved match's rings and anchors in turn.
class SavedPoints {
 public:
  explicit SavedPoints(const stored_match::Match& saved) : saved_{saved} {}

  std::vector<Point> take_points(std::size_t count) {
    if (count > saved_.vertices()->size() - next_vertex_) refuse_value(kSavedMatch, "has too few vertices");
    std::vector<Point> points(count);
    for (Point& point : points) {
      const stored_match::Vertex& vertex = *saved_.vertices()->Get(next_vertex_++);
      point = {vertex.x(), vertex.y()};
      if (!in_range(point)) refuse_value(kSavedMatch, "has a point out of range");
    }
    return points;
  }

  std::shared_ptr<const Shape> take_shape(std::size_t rings) {
    if (rings > saved_.ring_sizes()->size() - next_ring_) refuse_value(kSavedMatch, "has too few rings");
    Shape shape(rings);
    for (Ring& ring : shape) ring = take_points(saved_.ring_sizes()->Get(next_ring_++));
    check_shape(shape, "a saved fragment");
    return std::make_shared<const Shape>(std::move(shape));
  }

 private:
  const stored_match::Match& saved_;
  flatbuffers::uoffset_t next_ring_ = 0;
  flatbuffers::uoffset_t next_vertex_ = 0;
};

FragmentEntry entry_from(const stored_match::Fragment& saved, const Arena& arena, SavedPoints& points) {
  if (saved.model() >= arena.shapes.size()) refuse_value(kSavedMatch, "has a shape that the arena does not");
  for (const float value : {saved.x(), saved.y()}) check_number(value, kSavedPosition, "a saved position");
  for (const float value : {saved.angle(), saved.velocity_x(), saved.velocity_y(), saved.spin()}) {
    check_number(value, kSavedMotion, "a saved angle or speed");
  }
  check_colour(Colour{saved.colour()}, "a saved fragment");
  check_count(saved.anchors(), allowed::kAnchors, "a saved fragment's anchors");
  auto shape = saved.parent() == 0 ? arena.shapes[saved.model()].shape : points.take_shape(saved.rings());
  // Not within the braces: if it throws there, g++ 12 destroys `info` twice.
  std::vector<Point> anchors = points.take_points(saved.anchors());
  return {.motion = {{{saved.x(), saved.y()}, saved.angle()},
                     {{saved.velocity_x(), saved.velocity_y()}, saved.spin()},
                     saved.asleep() != 0},
          .born = saved.born(),
          .owner = PlayerId{saved.owner()},
          .info = {.id = FragmentId{saved.id()},
                   .parent = FragmentId{saved.parent()},
                   .model = ModelId{saved.model()},
                   .colour = Colour{saved.colour()},
                   .tag = saved.tag(),
                   .shape = std::move(shape)},
          .anchors = std::move(anchors)};
}

void restore_field(const stored_match::Match& saved, const Arena& arena, Field& field) {
  check_count(saved.fragments()->size(), kMaxFragments, "the saved fragments");
  check_number(saved.next_fragment(), {1, kSavedCounter.high}, "the saved match's next id");
  SavedPoints points{saved};
  std::uint32_t last_id = 0;
  for (const stored_match::Fragment* fragment : *saved.fragments()) {
    if (fragment->id() <= last_id || fragment->id() >= saved.next_fragment() ||
        fragment->parent() >= fragment->id() || fragment->born() > saved.tick()) {
      refuse_value(kSavedMatch, "has fragments out of order");
    }
    last_id = fragment->id();
    FragmentEntry entry = entry_from(*fragment, arena, points);
    restore_extra(saved, entry);
    field.restore(std::move(entry));
  }
  const stored_match::Ledger& ledger = *saved.ledger();
  for (const double area : {ledger.spawned(), ledger.debris(), ledger.removed(), ledger.rounding()}) {
    check_number(area, kSavedTotal, "a saved area");
  }
  field.store().restore_totals(FragmentId{saved.next_fragment()},
                               {ledger.spawned(), 0, ledger.debris(), ledger.removed(), ledger.rounding()});
  if (!field.store().ledger().balances())
    refuse_value(kSavedMatch, "has a ledger that does not balance in this arena");
}

void restore_scores(const stored_match::Match& saved, Scoreboard& scoreboard) {
  check_count(saved.scores()->size(), kMaxPlayers, "the saved players");
  check_count(saved.team_scores()->size(), std::numeric_limits<std::uint8_t>::max(), "the saved teams");
  for (const stored_match::Score* score : *saved.scores()) {
    if (score->player() == 0) refuse_value(kSavedMatch, "has a score of no player");
    scoreboard.put({PlayerId{score->player()}, TeamId{score->team()}, score->points()});
  }
  for (const stored_match::TeamScore* score : *saved.team_scores()) {
    scoreboard.add_to_team(TeamId{score->team()}, score->points());
  }
}

void restore_fatigue(const stored_match::Match& saved, BladeFatigue& fatigue) {
  if (saved.fatigue() == nullptr) return;
  check_count(saved.fatigue()->size(), kMaxPlayers, "the saved blades");
  check_doubles_are_aligned(*saved.fatigue(), kSavedMatch);
  for (const stored_match::Fatigue* spent : *saved.fatigue()) {
    check_number(spent->metres(), allowed::kBladeStamina, "a saved blade's fatigue");
    fatigue.draw(PlayerId{spent->player()}, spent->metres());
  }
}

}  // namespace

Bytes Simulation::save() const {
  SavedFragments saved;
  saved.fragments.reserve(field_.store().entries().size());
  saved.ring_sizes.reserve(field_.store().entries().size());
  saved.vertices.reserve(field_.store().entries().size() * kMaxPartVertices);
  for (const auto& entry : field_.store().entries()) {
    if (entry->alive()) saved.add(*entry);
  }
  std::vector<stored_match::Score> scores;
  scores.reserve(players().size());
  for (const Score& score : players()) scores.emplace_back(raw(score.player), score.points, raw(score.team));
  std::vector<stored_match::TeamScore> teams;
  for (const TeamScore& score : scoreboard_.teams()) teams.emplace_back(score.points, raw(score.team));
  std::vector<stored_match::Fatigue> fatigue;
  for (const auto& [player, metres] : blades_.fatigue().spent()) fatigue.emplace_back(metres, raw(player));
  const Ledger totals = field_.store().ledger();
  const stored_match::Ledger ledger{totals.spawned, totals.debris, totals.removed, totals.rounding};
  const Bytes mode_state = mode_->save();

  const std::uint32_t format = version_ == SimulationVersion::k1 ? 1 : kNewestMatchFormat;
  flatbuffers::FlatBufferBuilder builder{1024 +
                                         saved.fragments.size() * (sizeof(stored_match::Fragment) + 2) +
                                         saved.vertices.size() * sizeof(stored_match::Vertex)};
  // A replay of an earlier version resumes from a state that has no open strokes, and is compared with this.
  const SavedMechanics mechanics{
      builder, field_, version_ >= SimulationVersion::k3 ? blades_.whole_strokes() : WholeStrokes{}};
  const auto talk = SavedTalk::write(builder, *this);
  const auto unless_empty = [](const auto& list) { return list.empty() ? nullptr : &list; };
  stored_match::FinishMatchBuffer(
      builder,
      stored_match::CreateMatchDirect(
          builder, format, arena_->mode.c_str(), seed_, rng_.state, tick(), finished_, cuts_,
          raw(field_.store().next_id()), &ledger, &spawn_credits_, &scores, &teams, &published_, &mode_state,
          &saved.fragments, &saved.ring_sizes, &saved.vertices, raw(version_), unless_empty(fatigue),
          unless_empty(mechanics.extras), unless_empty(mechanics.joints), raw(field_.joints().next_id()),
          unless_empty(mechanics.touching), unless_empty(mechanics.strokes), talk));
  return finished_bytes(builder);
}

std::unique_ptr<Simulation> Simulation::restore(std::shared_ptr<const Arena> arena, ByteView bytes) {
  const StoredBuffer<stored_match::Match> buffer{bytes, stored_match::MatchIdentifier(), kNewestMatchFormat,
                                                 kSavedMatch};
  const stored_match::Match& saved = buffer.root();
  if (saved.mode()->str() != arena->mode || saved.spawn_credits()->size() != arena->spawners.size()) {
    refuse_value(kSavedMatch, "is of another arena");
  }
  check_number(saved.tick(), kSavedCounter, "the saved tick");
  check_doubles_are_aligned(*saved.spawn_credits(), kSavedMatch);
  const ModeType& type = known_mode(arena->mode);

  auto match = std::make_unique<Simulation>(std::move(arena), type, SimulationVersion{saved.simulation()},
                                            saved.seed(), saved.tick(), SavedTalk::round_data(saved.talk()));
  match->rng_.state = saved.generator();
  match->finished_ = saved.finished();
  match->cuts_ = saved.cuts();
  match->spawn_credits_.assign(saved.spawn_credits()->begin(), saved.spawn_credits()->end());
  for (const double credit : match->spawn_credits_) check_number(credit, kSavedTotal, "a saved spawner");
  restore_field(saved, match->arena(), match->field_);
  restore_mechanics(saved, match->field_, match->blades_.whole_strokes());
  restore_scores(saved, match->scoreboard_);
  restore_fatigue(saved, match->blades_.fatigue());
  SavedTalk::restore(saved.talk(), *match);
  match->publish({saved.published()->data(), saved.published()->size()});
  match->mode_->restore({saved.mode_state()->data(), saved.mode_state()->size()});
  match->finish_setup();
  return match;
}

}  // namespace kerf
