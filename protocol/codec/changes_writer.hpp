// The sections of a Changes, which the packed and the dense encoding lay out alike. They differ in their
// births, and in how `Out` writes a number.
#pragma once

#include <utility>

#include "protocol/codec/byte_io.hpp"
#include "protocol/codec/field_orders.hpp"
#include "protocol/codec/packed_format.hpp"

namespace kerf {

/// Vertices that a piece shares with its parent, going round one of the parent's rings.
struct SharedRun {
  std::size_t start = 0;  // Counted through all the parent's rings.
  std::size_t length = 0;
};

/// The run at the start of `points`, which is empty if the parent lacks the first.
inline SharedRun shared_run(std::span<const Point> points, const Shape& parent) {
  std::size_t before = 0;
  for (const Ring& ring : parent) {
    const auto found = std::ranges::find(ring, points.front());
    if (found != ring.end()) {
      const auto first = static_cast<std::size_t>(found - ring.begin());
      std::size_t length = 1;
      for (std::size_t at = first + 1; length < points.size(); ++at, ++length) {
        if (at == ring.size()) at = 0;
        if (points[length] != ring[at]) break;
      }
      return {before + first, length};
    }
    before += ring.size();
  }
  return {};
}

template <typename Out>
class ChangesWriter {
 public:
  ChangesWriter(Out& out, const Changes& changes, const KnownShapes& known)
      : out_{out}, changes_{changes}, known_{known} {}

  /// Calls `put_birth` with each birth, and its parent if both ends have that.
  template <typename PutBirth>
  void write(Tick tick, PutBirth put_birth) {
    std::uint32_t mask = changes_.mode_state ? 1U << packed::kModeState : 0;
    if (!changes_.born.empty()) mask |= 1U << packed::kBorn;
    for_each_later_list(
        [&](packed::Section section, const auto& items) { mask |= items.empty() ? 0 : 1U << section; });
    put_tick(tick);
    out_.number(mask, order_of::kMask);
    put_count(changes_.born.size());
    for (const Birth& birth : changes_.born)
      put_birth(birth, packed::find_parent(birth.fragment.parent, {changes_.born.data(), &birth}, known_));
    for_each_later_list([this](packed::Section, const auto& items) {
      this->put_count(items.size());
      for (const auto& item : items) this->put(item);
    });
    if (changes_.mode_state) put_counted(*changes_.mode_state);
  }

  // The rest are for writing births.

  void put_signed(std::int32_t value, unsigned order) { out_.number(zigzag(value), order); }

  void put_step(Point from, Point to, unsigned order) {
    put_signed(to.x - from.x, order);
    put_signed(to.y - from.y, order);
  }

  /// Each position is a delta from the previous one, since they cluster around a stroke.
  void put_pose_position(Point at, unsigned order = order_of::kPosition) {
    put_step(last_position_, at, last_position_ == Point{} ? order_of::kFirstPosition : order);
    last_position_ = at;
  }

  void put(FragmentId id) {
    put_signed(static_cast<std::int32_t>(raw(id) - raw(last_id_)),
               last_id_ == FragmentId::kNone ? order_of::kFirstId : order_of::kId);
    last_id_ = id;
  }

  void put(PlayerId player) { out_.number(raw(player), order_of::kPlayer); }

  [[nodiscard]] std::uint32_t flags_of(const FragmentInfo& info, const FragmentInfo* parent) const {
    const Model* model = raw(info.model) < known_.models.size() ? &known_.models[raw(info.model)] : nullptr;
    const bool from_model = model != nullptr && (model->shape == info.shape || *model->shape == *info.shape);
    const bool same_colour =
        parent ? parent->colour == info.colour : model != nullptr && model->colour == info.colour;
    const bool same_kind = parent != nullptr && parent->model == info.model && parent->tag == info.tag;
    return (parent ? packed::kFromParent : 0) | (from_model ? packed::kFromModel : 0) |
           (same_colour ? 0 : packed::kOwnColour) | (same_kind ? 0 : packed::kOwnKind) |
           (info.anchored ? packed::kAnchored : 0) | (info.uncuttable ? packed::kUncuttable : 0) |
           (info.bomb ? packed::kBomb : 0);
  }

  void put_parent(const FragmentInfo& info) {
    out_.number(info.parent == FragmentId::kNone ? 0 : raw(info.id) - raw(info.parent), order_of::kParent);
  }

  void put_kind_and_colour(const FragmentInfo& info, std::uint32_t flags) {
    if ((flags & packed::kOwnKind) != 0) {
      out_.number(raw(info.model), order_of::kKind);
      out_.number(info.tag, order_of::kKind);
    }
    if ((flags & packed::kOwnColour) != 0) put(info.colour);
  }

 private:
  template <typename Visit>
  void for_each_later_list(Visit visit) const {
    visit(packed::kGone, changes_.gone);
    visit(packed::kSlashes, changes_.slashes);
    visit(packed::kAwards, changes_.awards);
    visit(packed::kScores, changes_.scores);
    visit(packed::kDebris, changes_.debris);
    visit(packed::kBlasts, changes_.blasts);
    visit(packed::kTeamScores, changes_.team_scores);
    visit(packed::kLeft, changes_.left);
  }

  void put_tick(Tick tick) {
    if constexpr (Out::kFollowsTrail) {
      const Tick later_by = known_.trail ? tick - known_.trail->tick().value_or(tick) : 0;
      out_.number(later_by, order_of::kLaterBy);
      if (later_by > 0) return;
    }
    out_.number(tick, order_of::kTick);
  }

  void put_count(std::size_t count) {
    if (count > 0) out_.number(count, order_of::kCount);
  }

  template <typename Letters>
  void put_counted(const Letters& letters) {
    out_.number(letters.size(), order_of::kLength);
    for (const auto letter : letters) out_.byte(static_cast<std::uint8_t>(letter));
  }

  static std::int32_t nearest_effect_step(std::int32_t grid) {
    constexpr std::int32_t kHalf = packed::kGridPerEffectStep / 2;
    constexpr std::int32_t kFurthest = kMaxPoseSteps * packed::kGridPerEffectStep;
    return (std::clamp(grid, -kFurthest, kFurthest) + (grid < 0 ? -kHalf : kHalf)) /
           packed::kGridPerEffectStep;
  }

  static Point rounded(Point at) { return {nearest_effect_step(at.x), nearest_effect_step(at.y)}; }

  void put_position(Point at) { put_pose_position(rounded(at)); }

  void put(Colour colour) {
    for (const unsigned shift : {16U, 8U, 0U}) out_.byte(static_cast<std::uint8_t>(raw(colour) >> shift));
  }

  void put(const Gone& gone) {
    put(gone.id);
    out_.short_byte(raw(gone.reason));
  }

  void put(const Slash& slash) {
    put(slash.player);
    out_.number(slash.points.size() * 2 + (slash.continues ? 1 : 0), order_of::kSlashSize);
    std::span<const Point> points = slash.points;
    if constexpr (Out::kFollowsTrail) {
      const bool joins =
          !points.empty() && known_.trail != nullptr && known_.trail->tip_of(slash.player) == points.front();
      out_.bits(joins ? 1 : 0, 1);
      if (joins) last_position_ = rounded(std::exchange(points, points.subspan(1)).front());
    }
    for (const Point point : points) put_position(point);
  }

  void put(const Award& award) {
    put(award.player);
    put_signed(award.points, order_of::kAward);
    put_position(award.at);
    put_counted(award.label);
  }

  void put(const Score& score) {
    put(score.player);
    put(TeamScore{score.team, score.points});
  }

  void put(const TeamScore& score) {
    out_.short_byte(raw(score.team));
    put_signed(score.points, order_of::kScore);
  }

  void put(const Debris& debris) {
    put_position(debris.at);
    put(debris.colour);
    out_.number(debris.area, order_of::kArea);
  }

  void put(const Blast& blast) {
    put(blast.player);
    put_position(blast.at);
    put_signed(blast.radius, order_of::kRadius);
  }

  Out& out_;
  const Changes& changes_;
  const KnownShapes& known_;
  FragmentId last_id_{};
  Point last_position_;
};

}  // namespace kerf
