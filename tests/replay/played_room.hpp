// A room in little: it plays a match with two aiming players, and records it as a host does.
#pragma once

#include "protocol/checks.hpp"
#include "protocol/codec/message_codec.hpp"
#include "protocol/codec/packed_messages.hpp"
#include "protocol/codec/packed_poses.hpp"
#include "server/arenas/catalog.hpp"
#include "server/game/arena_views.hpp"
#include "server/replay/recorder.hpp"
#include "server/storage/store.hpp"
#include "tests/game/scenes.hpp"

namespace kerf {

/// A built-in arena, without its pictures unless the round has its full length.
inline std::shared_ptr<const Arena> short_arena(std::string_view name, double seconds) {
  static const ArenaCatalog kCatalog;
  Arena arena = *kCatalog.find(name);
  if (seconds < arena.seconds) {
    for (ArenaShape& shape : arena.shapes) shape.sprite.reset();
  }
  arena.seconds = seconds;
  return scenes::checked(std::move(arena));
}

inline std::string match_called(std::uint64_t number) {
  const std::string digits = std::to_string(number);
  return std::string(26 - digits.size(), 'm') + digits;
}

class PlayedRoom {
 public:
  static constexpr Tick kStart = 120;

  explicit PlayedRoom(const std::shared_ptr<const Arena>& arena, std::uint64_t number = 1)
      : PlayedRoom{RoomCheckpoint{
            RoomSpec{.key = RoomKey{number}, .id = "room", .arena = arena, .invite = "hidden-invite"},
            RoundState{.round = 1,
                       .phase = Phase::kPlay,
                       .match = match_called(number),
                       .seed = number,
                       .start = kStart}}} {}

  explicit PlayedRoom(RoomCheckpoint saved)
      : room{std::move(saved)},
        match{room.state.empty() ? Match{room.arena, room.seed} : Match::restore(room.arena, room.state)},
        scenery_{std::make_shared<const Scenery>(scenery_of(*room.arena))},
        rng_{room.seed + match.tick()} {
    const SegmentHead head{room.match,  room.id,       room.round, room.seed,
                           "kerf test", 1'700'000'000, room.start, match.fingerprint()};
    if (room.state.empty()) {
      recorder.start(head);
    } else {
      recorder.resume(head, room.state);
    }
    open_stream();
  }

  void step(Inputs inputs = {}) {
    if (match.tick() == 0) seat_players(inputs);
    for (const Score& score : match.scores()) {
      if ((match.tick() + 7 * raw(score.player)) % stroke_every != 0) continue;
      inputs.strokes.push_back(scenes::aimed_stroke(match, raw(score.player), stroke_length, rng_));
      inputs.strokes.back().ticket = ++ticket_;
    }
    const TickReport& report = match.step(inputs);
    recorder.tick(inputs, report.strokes, match.hash());
    Changes shown = report.changes;
    if (tamper) tamper(shown);
    if (!report.attachments.empty()) append_message(stream_, tick(), report.attachments);
    if (!shown.empty()) append_packed(stream_, tick(), shown, known());
    remember_fragments();
    if (tick() % 2 == 0 || match.finished()) send_packet();
  }

  void play(Tick ticks) {
    for (; ticks > 0 && !match.finished(); --ticks) step();
  }

  SaveFaults save(Store& store) {
    room.tick = tick();
    room.state = match.save();
    return store.save(room, recorder.take());
  }

  [[nodiscard]] MatchResult result() const {
    MatchResult made{.match = room.match,
                     .room = room.id,
                     .arena = room.arena->name,
                     .mode = room.arena->mode,
                     .round = room.round,
                     .seed = room.seed,
                     .ticks = match.tick(),
                     .cuts = match.cuts(),
                     .team_scores = {match.team_scores().begin(), match.team_scores().end()}};
    for (const auto& [player, team, points, rank] : match.ranking()) {
      made.ranking.push_back({player, name_for(player), "id-" + name_for(player), team, points, rank});
    }
    return made;
  }

  /// To the end, with a checkpoint every so many ticks.
  FinishFaults finish(Store& store, Tick every = 45) {
    for (play(every); !match.finished(); play(every)) save(store);
    recorder.abandon(match.abandon_waiting());
    return store.finish(result(), recorder.take(), room.arena);
  }

  RoomCheckpoint room;
  Match match;
  ReplayRecorder recorder;
  std::uint32_t players = 2;
  Tick stroke_every = 15;
  double stroke_length = 4;
  std::function<void(Changes&)> tamper;  // With what the spectator is shown.
  std::int32_t pose_error = 0;

 private:
  [[nodiscard]] static std::string name_for(PlayerId player) { return raw(player) == 1 ? "Ada" : "Bo"; }
  [[nodiscard]] Tick tick() const { return room.start + match.tick(); }

  void seat_players(Inputs& inputs) {
    for (std::uint32_t id = 1; id <= players; ++id) {
      inputs.joins.push_back({PlayerId{id}});
      recorder.name(PlayerId{id}, name_for(PlayerId{id}), "id-" + name_for(PlayerId{id}));
      recorder.connect(PlayerId{id});
    }
  }

  [[nodiscard]] KnownShapes known() const {
    return {scenery_->models, [this](FragmentId id) {
              const auto found = std::ranges::find(known_, id, &FragmentInfo::id);
              return found == known_.end() ? nullptr : &*found;
            }};
  }

  void remember_fragments() {
    known_.clear();
    for (const FragmentState& fragment : match.fragments()) known_.push_back(*fragment.info);
  }

  void open_stream() {
    Changes state{.scores = {match.scores().begin(), match.scores().end()},
                  .team_scores = {match.team_scores().begin(), match.team_scores().end()},
                  .mode_state = Bytes{match.mode_state().begin(), match.mode_state().end()}};
    for (const FragmentState& fragment : match.fragments()) {
      state.born.push_back({*fragment.info, {}, fragment.pose, fragment.velocity});
    }
    append_message(stream_, Welcome{room.id, {}, Role::kSpectator, scenery_});
    append_message(stream_, Reset{{}, room.match, Fall::of(scenery_->gravity)});
    if (!match.attachments().empty()) append_message(stream_, tick(), match.attachments());
    append_packed(stream_, tick(), state, known());
    remember_fragments();
  }

  void send_packet() {
    std::vector<BodyPose> bodies;
    std::uint32_t check = 0;
    for (const FragmentState& fragment : match.fragments()) {
      BodyPose& body = bodies.emplace_back(BodyPose{fragment.info->id, fragment.pose});
      body.pose.x += pose_error;
      check += check_of(body.id, body.pose);
    }
    Bytes block;
    PoseView view;
    encode_poses(tick(), bodies, view_ ? &*view_ : nullptr, Fall::of(scenery_->gravity), {}, 1 << 20, block,
                 view);
    view_ = std::move(view);
    recorder.packet(write_packet({.tick = tick(),
                                  .stream = stream_,
                                  .poses = {.check = static_cast<std::uint16_t>(check), .packed = block}}));
    stream_.clear();
  }

  std::shared_ptr<const Scenery> scenery_;
  Rng rng_;
  std::uint32_t ticket_ = 0;
  std::vector<FragmentInfo> known_;
  Bytes stream_;
  std::optional<PoseView> view_;
};

}  // namespace kerf
