// Reads what ChangesWriter wrote. `In` reads one encoding's numbers. All of it throws Malformed.
#pragma once

#include "protocol/codec/byte_io.hpp"
#include "protocol/codec/field_orders.hpp"
#include "protocol/codec/packed_format.hpp"

namespace kerf {

inline Point checked_point(std::int64_t x, std::int64_t y, std::int32_t limit = kMaxCoordinate) {
  if (std::abs(x) > limit || std::abs(y) > limit) throw Malformed{"a point is out of range"};
  return {static_cast<std::int32_t>(x), static_cast<std::int32_t>(y)};
}

/// The parent's ring that has the vertex of this index, which is counted through them all. It leaves the
/// index counted within that ring.
inline const Ring& ring_holding(std::size_t& index, const FragmentInfo* parent) {
  if (parent == nullptr) throw Malformed{"a ring borrows from no parent"};
  for (const Ring& ring : *parent->shape) {
    if (index < ring.size()) return ring;
    index -= ring.size();
  }
  throw Malformed{"a ring borrows a vertex that its parent lacks"};
}

inline void borrow_run(Ring& ring, std::size_t start, std::size_t length, const FragmentInfo* parent) {
  const Ring& source = ring_holding(start, parent);
  for (std::size_t i = 0; i < length; ++i) ring.push_back(source[(start + i) % source.size()]);
}

template <typename In>
class ChangesReader {
 public:
  ChangesReader(In& in, const KnownShapes& known) : in_{in}, known_{known} {}

  template <typename ReadBirth>
  Changes read(ReadBirth read_birth) {
    constexpr std::size_t kMaxBirths = 16 * kMaxFragments;  // A few bytes can borrow 1,024 vertices.
    changes_.tick = tick();
    mask_ = number(order_of::kMask);
    list(packed::kBorn, changes_.born, [&] {
      if (changes_.born.size() == kMaxBirths) throw Malformed{"too many births in one tick"};
      return read_birth();
    });
    list(packed::kGone, changes_.gone, [this] { return Gone{id(), GoneReason{in_.short_byte()}}; });
    list(packed::kSlashes, changes_.slashes, [this] { return slash(); });
    list(packed::kAwards, changes_.awards, [this] {
      return Award{player(), signed_number(order_of::kAward), position(), counted<std::string>()};
    });
    list(packed::kScores, changes_.scores,
         [this] { return Score{player(), TeamId{in_.short_byte()}, signed_number(order_of::kScore)}; });
    list(packed::kDebris, changes_.debris,
         [this] { return Debris{position(), colour(), number(order_of::kArea)}; });
    list(packed::kBlasts, changes_.blasts,
         [this] { return Blast{player(), position(), signed_number(order_of::kRadius)}; });
    list(packed::kTeamScores, changes_.team_scores,
         [this] { return TeamScore{TeamId{in_.short_byte()}, signed_number(order_of::kScore)}; });
    list(packed::kLeft, changes_.left, [this] { return player(); });
    if (has(packed::kModeState)) changes_.mode_state = counted<Bytes>();
    return std::move(changes_);
  }

  // The rest are for reading births.

  std::uint32_t number(unsigned order, std::size_t most = std::numeric_limits<std::uint32_t>::max()) {
    const std::uint32_t value = in_.number(order);
    if (value > most) throw Malformed{"a number is out of range"};
    return value;
  }
  std::int32_t signed_number(unsigned order) { return unzigzag(number(order)); }

  Point step(Point from, unsigned order, std::int32_t limit = kMaxCoordinate) {
    const std::int64_t x = std::int64_t{from.x} + signed_number(order);
    return checked_point(x, std::int64_t{from.y} + signed_number(order), limit);
  }

  Point pose_position(unsigned order = order_of::kPosition) {
    return last_position_ = step(last_position_, last_position_ == Point{} ? order_of::kFirstPosition : order,
                                 kMaxPoseSteps);
  }

  FragmentId id() {
    const std::int32_t ahead =
        signed_number(last_id_ == FragmentId::kNone ? order_of::kFirstId : order_of::kId);
    return last_id_ = FragmentId{raw(last_id_) + static_cast<std::uint32_t>(ahead)};
  }
  PlayerId player() { return PlayerId{number(order_of::kPlayer)}; }
  FragmentId parent_of(FragmentId id) {
    const std::uint32_t older_by = number(order_of::kParent);
    return older_by > 0 ? FragmentId{raw(id) - older_by} : FragmentId::kNone;
  }
  /// Null before the first.
  [[nodiscard]] const Birth* last_birth() const {
    return changes_.born.empty() ? nullptr : &changes_.born.back();
  }

  /// Fills in all that follows from the flags, a shape from the model too. Gives the parent if they use it.
  const FragmentInfo* apply_flags(FragmentInfo& info, std::uint32_t flags) {
    const auto has_flag = [flags](std::uint32_t flag) { return (flags & flag) != 0; };
    const FragmentInfo* parent = nullptr;
    if (has_flag(packed::kFromParent)) {
      parent = packed::find_parent(info.parent, changes_.born, known_);
      if (parent == nullptr) throw Malformed{"a birth names an unknown parent"};
      info.model = parent->model;
      info.tag = parent->tag;
    }
    if (has_flag(packed::kOwnKind)) {
      info.model = ModelId{static_cast<std::uint16_t>(number(order_of::kKind, 0xffff))};
      info.tag = static_cast<std::uint16_t>(number(order_of::kKind, 0xffff));
    }
    info.colour = has_flag(packed::kOwnColour) ? colour() : parent ? parent->colour : model_of(info).colour;
    info.anchored = has_flag(packed::kAnchored);
    info.uncuttable = has_flag(packed::kUncuttable);
    info.bomb = has_flag(packed::kBomb);
    if (has_flag(packed::kFromModel)) info.shape = model_of(info).shape;
    return parent;
  }

  /// Calls `extend` with a ring and the number of points that it lacks, until it lacks none.
  template <typename Extend>
  std::shared_ptr<const Shape> shape(Extend extend) {
    auto rings = std::make_shared<Shape>(number(order_of::kRings, kMaxShapeVertices / 3));
    if (rings->empty()) throw Malformed{"a shape has no ring"};
    std::size_t left = kMaxShapeVertices;
    for (Ring& ring : *rings) {
      const std::size_t size = number(order_of::kRingSize, left);
      if (size < 3) throw Malformed{"a ring has under 3 points"};
      left -= size;
      ring.reserve(size);
      while (ring.size() < size) extend(ring, size - ring.size());
    }
    return rings;
  }

 private:
  [[nodiscard]] bool has(packed::Section section) const { return ((mask_ >> section) & 1U) != 0; }

  template <typename Item, typename ReadItem>
  void list(packed::Section section, std::vector<Item>& items, ReadItem read_item) {
    if (!has(section)) return;
    constexpr std::size_t kMaxReserved = 64;  // The count comes from the peer, and may be false.
    std::size_t count = number(order_of::kCount, in_.most_items());
    items.reserve(std::min(count, kMaxReserved));
    for (; count > 0; --count) items.push_back(read_item());
  }

  Tick tick() {
    const Tick later_by = In::kFollowsTrail ? number(order_of::kLaterBy) : 0;
    if (later_by == 0) return number(order_of::kTick);
    const std::optional<Tick> last = known_.trail ? known_.trail->tick() : std::nullopt;
    if (!last) throw Malformed{"changes follow none"};
    return *last + later_by;
  }

  Point position() {
    const Point rounded = pose_position();
    return {rounded.x * packed::kGridPerEffectStep, rounded.y * packed::kGridPerEffectStep};
  }

  Colour colour() {
    std::uint32_t rgb = 0;
    for (int i = 0; i < 3; ++i) rgb = rgb << 8U | in_.byte();
    return Colour{rgb};
  }

  template <typename Letters>
  Letters counted() {
    Letters letters(number(order_of::kLength, in_.most_items()), 0);
    for (auto& letter : letters) letter = static_cast<typename Letters::value_type>(in_.byte());
    return letters;
  }

  [[nodiscard]] const Model& model_of(const FragmentInfo& info) const {
    if (raw(info.model) >= known_.models.size()) throw Malformed{"a birth names an unknown model"};
    return known_.models[raw(info.model)];
  }

  Slash slash() {
    Slash seen{player()};
    const std::uint32_t size = number(order_of::kSlashSize);
    seen.continues = size % 2 == 1;
    seen.points.reserve(std::min<std::size_t>(size / 2, kMaxStrokePoints));
    if constexpr (In::kFollowsTrail) {
      if (in_.bits(1) == 1) {
        const std::optional<Point> tip = known_.trail ? known_.trail->tip_of(seen.player) : std::nullopt;
        if (!tip || size < 2) throw Malformed{"a slash joins none"};
        seen.points.push_back(*tip);
        last_position_ = {tip->x / packed::kGridPerEffectStep, tip->y / packed::kGridPerEffectStep};
      }
    }
    while (seen.points.size() < size / 2) seen.points.push_back(position());
    return seen;
  }

  In& in_;
  const KnownShapes& known_;
  Changes changes_;
  std::uint32_t mask_ = 0;
  FragmentId last_id_{};
  Point last_position_;
};

}  // namespace kerf
