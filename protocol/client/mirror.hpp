// A client's copy of a room: fragments, scores and the round, checked against the server's own.
#pragma once

#include <deque>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "protocol/codec/changes_trail.hpp"
#include "protocol/messages.hpp"

namespace kerf {

struct PoseBlock;
struct Record;
class PoseDecoder;

struct MirrorFragment {
  static constexpr Tick kAlive = std::numeric_limits<Tick>::max();

  FragmentInfo info;
  PlayerId cut_by{};
  Tick born = 0;  // 0 for one that came with the whole state.
  Tick gone = kAlive;
  PoseTrack track;
  std::vector<Ring> parts;  // Only if they were asked for.
  std::uint32_t check = 0;  // Its part of the digest.
  /// Null, or its own anchors and those of its ancestors. It has the ones that lie on its shape.
  std::shared_ptr<const std::vector<Point>> anchors;

  /// According to the newest changes received, which are ahead of the moment that is drawn.
  [[nodiscard]] bool alive() const { return gone == kAlive; }
  [[nodiscard]] bool visible_at(Moment moment) const { return born <= moment.tick() && moment.tick() < gone; }
  [[nodiscard]] Placement placement_at(Moment moment) const { return {track.at(moment), info.centre}; }
};

struct LostJoint {
  JointGone gone;
  std::optional<PosedJoint> last_seen;  // Empty if its fragments were not known.
};

struct MirrorCounts {
  std::uint64_t digests_checked = 0;
  std::uint64_t desyncs = 0;
  std::uint64_t pose_blocks = 0;
  std::uint64_t bodies = 0;  // Summed over the blocks, as is the next.
  std::uint64_t moving_bodies = 0;
};

class Mirror {
 public:
  /// What reading a block of poses changed.
  struct PoseUpdate {
    bool motion = false;
    std::optional<Tick> follows;  // The previous snapshot's tick; empty if this one is late or the first.
  };

  Mirror();
  Mirror(Mirror&&) noexcept;
  Mirror& operator=(Mirror&&) noexcept;
  ~Mirror();

  /// Applies a record of the stream. Gives back the messages that are not about the room: Hello and
  /// StrokeResult. One that is malformed counts as a desync.
  std::optional<ServerMessage> read(const Record& record);
  void apply(ServerMessage message);
  PoseUpdate read(Tick tick, const PoseBlock& poses);

  /// Advances to `moment`. Drops the fragments that are gone by then, and makes the effects up to then due.
  void advance(Moment moment);

  /// In order of id. Draw those that are visible_at(moment()).
  [[nodiscard]] std::span<const MirrorFragment* const> fragments() const { return order_; }
  [[nodiscard]] const MirrorFragment* find(FragmentId id) const;
  /// The highest id that has been born, drawn or not.
  [[nodiscard]] FragmentId newest_id() const { return newest_id_; }
  [[nodiscard]] Moment moment() const { return moment_; }
  /// The changes that the last advance passed, for debris, slashes, awards and blasts.
  [[nodiscard]] std::span<const Changes> effects() const { return due_; }
  /// Discards the effects that are not yet due, for a client that shows none.
  void drop_effects() { waiting_.clear(); }

  /// As they are at moment(), in order of id.
  [[nodiscard]] std::span<const JointInfo> joints() const { return joints_; }
  /// At moment(). Empty while one of its fragments has yet to arrive.
  [[nodiscard]] std::optional<PosedJoint> posed(const JointInfo& joint) const {
    return posed(joint, moment_);
  }
  /// At any moment, with each end's fragment moved by an offset.
  [[nodiscard]] std::optional<PosedJoint> posed(const JointInfo& joint, Moment moment,
                                                std::pair<Vec2, Vec2> offsets = {}) const;
  /// Whether the server has removed a joint at a moment that is still to be drawn.
  [[nodiscard]] bool is_leaving(JointId id) const;
  /// The joints that went in the last advance.
  [[nodiscard]] std::span<const LostJoint> lost_joints() const { return lost_joints_; }

  /// The newest, as the scores are.
  [[nodiscard]] const PromptState& prompts() const { return prompts_; }
  /// The names of the mode's sounds that the last advance passed.
  [[nodiscard]] std::span<const std::string> sounds() const { return due_sounds_; }

  /// Its scenery is null until the server's welcome has come.
  [[nodiscard]] const Welcome& welcome() const { return welcome_; }
  [[nodiscard]] const Roster& roster() const { return roster_; }
  [[nodiscard]] const Round& round() const { return round_; }
  [[nodiscard]] const std::string& match() const { return reset_.match; }
  [[nodiscard]] Epoch epoch() const { return reset_.epoch; }
  [[nodiscard]] std::span<const Score> scores() const { return scores_; }
  [[nodiscard]] std::span<const TeamScore> team_scores() const { return team_scores_; }
  [[nodiscard]] ByteView mode_state() const { return mode_state_; }

  /// Whether it has the whole state, and every check since has agreed.
  [[nodiscard]] bool in_step() const { return state_ == State::kInStep; }
  /// Whether a check has failed, and the server has not sent the state again yet.
  [[nodiscard]] bool desynced() const { return state_ == State::kDesynced; }
  [[nodiscard]] std::uint32_t digest() const;
  [[nodiscard]] const MirrorCounts& counts() const { return counts_; }

 private:
  enum class State : std::uint8_t { kEmpty, kAwaitingState, kInStep, kDesynced };

  struct EarlyPose {
    FragmentId id{};
    PoseTrack::Sample sample;
  };

  void take(Welcome welcome);
  void take(Reset reset);
  void take(const Prompts& prompts);
  void take(Changes changes);
  void take(Digest digest);
  void take(Attachments attachments);
  void show(const Attachments& attachments);
  void take_birth(const Birth& birth, Tick tick);
  void take_scores(Changes& changes);
  void keep_early_pose(FragmentId id, Tick tick, const WirePose& pose);
  void hold_unlisted(Tick tick, const PoseBlock& poses);
  void desync();
  [[nodiscard]] std::size_t index_of(FragmentId id) const;

  State state_ = State::kEmpty;
  Welcome welcome_;
  Reset reset_;
  Roster roster_;
  Round round_;
  std::vector<Score> scores_;
  std::vector<TeamScore> team_scores_;
  Bytes mode_state_;

  std::vector<std::unique_ptr<MirrorFragment>> fragments_;
  std::vector<const MirrorFragment*> order_;             // The same fragments, as fragments() returns them.
  std::vector<FragmentId> ids_;                          // Their ids, so that a search touches no fragment.
  std::vector<std::pair<Tick, FragmentId>> departures_;  // Gone but still drawn, with the tick of removal.
  std::uint32_t alive_checks_ = 0;                       // The living fragments' part of the digest.
  FragmentId newest_id_{};
  std::vector<EarlyPose> early_;  // Poses may overtake the births of their fragments. In order of id.
  std::unique_ptr<PoseDecoder> decoder_;
  std::optional<Tick> newest_poses_;
  ChangesTrail trail_;

  std::vector<JointInfo> joints_;
  std::vector<Anchors> awaited_anchors_;  // For the births of the next Changes.
  std::deque<Attachments> waiting_joints_;
  std::vector<LostJoint> lost_joints_;

  PromptState prompts_;
  std::deque<std::pair<Tick, std::string>> waiting_sounds_;
  std::vector<std::string> due_sounds_;

  Moment moment_;
  std::deque<Changes> waiting_;
  std::vector<Changes> due_;
  MirrorCounts counts_;
};

}  // namespace kerf
