#include "protocol/codec/dense_poses.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "protocol/codec/miss_codes.hpp"
#include "protocol/system/thread_scratch.hpp"

namespace kerf {
namespace {

constexpr unsigned kAgeOrder = 2;
constexpr unsigned kCountOrder = 1;
constexpr unsigned kIndexGapOrder = 2;
constexpr std::size_t kMostBytesOfABody = 40;

/// A change of pose. Within these limits, no sum of the prediction passes 32 bits.
struct Move {
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t turn = 0;

  static Move between(const WirePose& from, const WirePose& to) {
    constexpr std::int32_t kFurthest = 32767;
    return {std::clamp(to.x - from.x, -kFurthest, kFurthest),
            std::clamp(to.y - from.y, -kFurthest, kFurthest), turn_between(from.angle, to.angle)};
  }
};

int bits_of(std::int32_t value) {
  return static_cast<int>(std::bit_width(static_cast<std::uint32_t>(std::abs(value))));
}

/// Carries a move that took some ticks on for some more, in 256ths.
struct Extrapolation {
  std::int32_t scale = 0;
  std::int32_t drop_x = 0;  // What gravity adds.
  std::int32_t drop_y = 0;

  static Extrapolation of(std::int32_t span, std::int32_t ahead, Fall fall) {
    if (span == 0) return {};
    const std::int32_t time = ahead * (ahead + span) / 2;
    return {256 * ahead / span, fall.x * time, fall.y * time};
  }

  [[nodiscard]] Move apply(Move move) const {
    return {(move.x * scale + drop_x + 128) >> 8, (move.y * scale + drop_y + 128) >> 8,
            (move.turn * scale + 128) >> 8};
  }
};

WirePose moved(const WirePose& pose, Move move, bool asleep = false) {
  return {pose.x + move.x, pose.y + move.y,
          static_cast<std::uint16_t>((pose.angle + move.turn) & (kAngleSteps - 1)), asleep};
}

Move miss_of(const WirePose& guess, const WirePose& pose) {
  return {pose.x - guess.x, pose.y - guess.y, turn_between(guess.angle, pose.angle)};
}

WirePose corrected(const WirePose& guess, Move miss, bool asleep) {
  const WirePose pose = moved(guess, miss, asleep);
  if (std::abs(pose.x) > kMaxPoseSteps || std::abs(pose.y) > kMaxPoseSteps)
    throw Malformed{"a pose is out of range"};
  return pose;
}

WirePose expected_from(const BirthLog::Entry& birth, bool falls, Tick tick, Fall fall) {
  const auto age = static_cast<std::int32_t>(std::min(tick - birth.tick, kMaxReferenceAge));
  const Extrapolation way = falls ? Extrapolation::of(1, age, fall) : Extrapolation{128 * age};
  return moved(birth.pose, way.apply({birth.velocity.x, birth.velocity.y, birth.velocity.spin}));
}

/// Where a body is expected, and which codes suit its misses.
struct Forecast {
  WirePose pose;                     // Its position may be out of range.
  const MissCode* flying = nullptr;  // Null unless it seems to be in free fall.
  int level = 0;                     // About how many bits the miss of x will have, if it is not flying.
  int turn_level = 0;

  static const MissCode& at(const std::array<MissCode, 9>& codes, int index) {
    return codes[static_cast<std::size_t>(std::clamp(index, 0, 8))];
  }

  [[nodiscard]] const MissCode& code_for_x() const { return flying ? *flying : at(kRestingCodes, level); }
  [[nodiscard]] const MissCode& code_for_y(int x_size) const {
    if (!flying) return at(kRestingCodes, (level + x_size + 1) / 2);
    return x_size < 2 ? *flying : at(kKnockedCodes, x_size - 2);
  }
  [[nodiscard]] const MissCode& code_for_turn(int both_sizes) const {
    if (!flying) return at(kRestingCodes, (turn_level + both_sizes - 1) / 3);
    return both_sizes < 3 ? *flying : at(kKnockedCodes, (both_sizes + 1) / 2 - 2);
  }

  KERF_ALWAYS_INLINE void write(BitWriter& out, Move miss) const {
    const auto x_size = static_cast<int>(code_for_x().write(out, miss.x));
    const auto y_size = static_cast<int>(code_for_y(x_size).write(out, miss.y));
    code_for_turn(x_size + y_size).write(out, miss.turn);
  }

  [[nodiscard]] Move read(BitReader& in) const {
    const std::int32_t x = code_for_x().read(in);
    const auto x_size = static_cast<int>(MissCode::size_of(x));
    const std::int32_t y = code_for_y(x_size).read(in);
    return {x, y, code_for_turn(x_size + static_cast<int>(MissCode::size_of(y))).read(in)};
  }
};

class Forecaster {
 public:
  Forecaster(const References& references, Fall fall)
      : second_{references.bodies[1]}, third_{references.bodies[2]} {
    const auto [ahead, second, third] = references.ages;
    const auto ticks = [](Tick count) { return static_cast<std::int32_t>(count); };
    const std::int32_t short_span = second == 0 ? 0 : ticks(second - ahead);
    const std::int32_t long_span = third == 0 ? 0 : ticks(third - ahead);
    ahead_bits_ = bits_of(ticks(ahead));
    flying_ = Extrapolation::of(short_span, ticks(ahead), fall);
    steady_ = Extrapolation::of(long_span, ticks(ahead), fall);
    resting_ = {flying_.scale * 2 / 3};
    backwards_ = Extrapolation::of(short_span, -long_span, fall);
    quick_ = 16 * short_span;
  }

  /// Call it for the first reference's bodies in order. Any may be left out.
  KERF_ALWAYS_INLINE Forecast forecast(const BodyPose& body) {
    const WirePose* second = find(second_, body.id);
    if (second == nullptr) return {body.pose, nullptr, ahead_bits_ + 3, ahead_bits_ + 5};
    const Move recent = Move::between(*second, body.pose);
    const std::int32_t distance = std::abs(recent.x) + std::abs(recent.y);
    bool flies = distance >= quick_;
    int error_bits = 4;
    int turn_error_bits = 5;
    if (const WirePose* third = find(third_, body.id)) {
      // How well the recent move explains the whole one, with gravity and without.
      const Move whole = Move::between(*third, body.pose);
      const Move arc = backwards_.apply(recent);
      const Move line = Extrapolation{backwards_.scale}.apply(recent);
      const std::int32_t off_arc = std::abs(whole.x + arc.x) + std::abs(whole.y + arc.y);
      const std::int32_t off_line = std::abs(whole.x + line.x) + std::abs(whole.y + line.y);
      const std::int32_t off_turn = std::abs(whole.turn + line.turn);
      // In a world with no gravity the two are equal, and only its speed tells a flyer.
      flies = off_arc < off_line || (off_arc == off_line && off_arc <= 6 && distance > 2);
      if (flies && off_arc <= 6 && off_turn <= 4)
        return {moved(body.pose, steady_.apply(whole)), flying_code(0)};
      error_bits = bits_of(off_line);
      turn_error_bits = bits_of(off_turn);
    }
    if (flies) return {moved(body.pose, flying_.apply(recent)), flying_code(2)};
    return {moved(body.pose, resting_.apply(recent)), nullptr,
            (error_bits + 2 * bits_of(distance) + 3 * ahead_bits_ - 5) / 5, turn_error_bits + ahead_bits_};
  }

  /// Only its codes.
  [[nodiscard]] Forecast forecast_newborn(bool falls) const {
    return {{}, falls ? flying_code(0) : nullptr, ahead_bits_, 2 * ahead_bits_};
  }

 private:
  static const WirePose* find(std::span<const BodyPose>& rest, FragmentId id) {
    while (!rest.empty() && rest.front().id < id) rest = rest.subspan(1);
    return !rest.empty() && rest.front().id == id ? &rest.front().pose : nullptr;
  }

  [[nodiscard]] const MissCode* flying_code(std::size_t first) const {
    return &kFlyingCodes[first + (ahead_bits_ > 2 ? 1 : 0)];
  }

  std::span<const BodyPose> second_;
  std::span<const BodyPose> third_;
  int ahead_bits_ = 0;
  std::int32_t quick_ = 0;
  Extrapolation flying_;
  Extrapolation steady_;
  Extrapolation resting_;
  Extrapolation backwards_;
};

using Indices = std::vector<std::uint32_t>;

/// The scratch space of a block. Indices are of the first reference's bodies.
struct BlockLists {
  Indices gone;
  Indices stirred;  // Those that slept and whose pose differs, and those that have fallen asleep.

  static BlockLists& cleared() {
    auto& lists = os::thread_scratch<BlockLists, struct DenseBlockLists>();
    lists.gone.clear();
    lists.stirred.clear();
    return lists;
  }
};

bool take_if_next(std::span<const std::uint32_t>& indices, std::size_t index) {
  const bool is_next = !indices.empty() && indices.front() == index;
  if (is_next) indices = indices.subspan(1);
  return is_next;
}

void write_indices(BitWriter& out, const Indices& indices) {
  out.golomb(static_cast<std::uint32_t>(indices.size()), kCountOrder);
  std::uint32_t next = 0;
  for (const std::uint32_t index : indices)
    out.golomb(index - std::exchange(next, index + 1), kIndexGapOrder);
}

void read_indices(BitReader& in, std::size_t end, Indices& indices) {
  std::uint32_t next = 0;
  for (std::uint32_t count = in.golomb(kCountOrder); count > 0; --count) {
    next += in.golomb(kIndexGapOrder);
    if (next >= end) throw Malformed{"poses run past their reference"};
    indices.push_back(next++);
  }
}

void write_newborn(BitWriter& out, const WirePose& pose, Move falling, Move resting,
                   const Forecaster& forecaster) {
  const auto cost = [](Move miss) { return bits_of(miss.x) + bits_of(miss.y) + bits_of(miss.turn); };
  const bool falls = cost(falling) <= cost(resting);
  out.bits((falls ? 1U : 0U) | (pose.asleep ? 2U : 0U), 2);
  forecaster.forecast_newborn(falls).write(out, falls ? falling : resting);
}

ReferenceAges read_ages(BitReader& in) {
  ReferenceAges ages{};
  Tick age = 0;
  for (Tick& each : ages) {
    const Tick older_by = in.golomb(kAgeOrder);
    if (older_by == 0) break;
    each = age += older_by;
  }
  if (age == 0 || age > kMaxReferenceAge) throw Malformed{"a reference is missing or too old"};
  return ages;
}

}  // namespace

BodyPose BirthLog::Entry::resolve(const NewbornPose& newborn, Tick now, Fall fall) const {
  return {id, corrected(expected_from(*this, newborn.falls, now, fall),
                        {newborn.miss_x, newborn.miss_y, newborn.miss_turn}, newborn.asleep)};
}

const BirthLog::Entry& BirthLog::add(Tick tick, const Birth& birth) {
  constexpr std::size_t kMaxEntries = 1 << 19;  // More than a match may report in that time.
  while (!entries_.empty() && (tick - entries_.front().tick > kept_ticks_ || entries_.size() == kMaxEntries))
    entries_.pop_front();
  return entries_.emplace_back(Entry{birth.fragment.id, tick, birth.pose, birth.velocity});
}

const BirthLog::Entry* BirthLog::find(FragmentId id) const {
  if (entries_.empty() || id > entries_.back().id) return nullptr;
  // Ids seldom skip, so it is usually the first that is looked at.
  const auto from =
      entries_.end() -
      std::min<std::ptrdiff_t>(std::ssize(entries_), std::int64_t{raw(entries_.back().id) - raw(id)} + 1);
  const auto found =
      from->id == id ? from : std::ranges::lower_bound(from, entries_.end(), id, {}, &Entry::id);
  return found->id == id ? &*found : nullptr;
}

std::size_t encode_dense_poses(Tick tick, std::span<const BodyPose> bodies, const References& references,
                               const BirthLog& births, Fall fall, Bytes& block) {
  const std::span<const BodyPose> old = references.bodies[0];
  BlockLists& lists = BlockLists::cleared();
  std::size_t kept = 0;
  for (std::uint32_t i = 0; i < old.size(); ++i) {
    if (kept == bodies.size() || bodies[kept].id != old[i].id) {
      lists.gone.push_back(i);
    } else if (const WirePose& pose = bodies[kept++].pose;
               old[i].pose.asleep ? pose != old[i].pose : pose.asleep) {
      lists.stirred.push_back(i);
    }
  }

  auto& scratch = os::thread_scratch<Bytes, struct DensePoseBits>();
  scratch.resize(std::max(scratch.size(), (old.size() + bodies.size() + 1) * kMostBytesOfABody));
  BitWriter out{scratch.data()};
  Tick last_age = 0;
  for (const Tick age : references.ages) {
    out.golomb(age == 0 ? 0 : age - std::exchange(last_age, age), kAgeOrder);
    if (age == 0) break;
  }
  write_indices(out, lists.gone);
  write_indices(out, lists.stirred);

  Forecaster forecaster{references, fall};
  std::span<const std::uint32_t> gone = lists.gone;
  std::span<const std::uint32_t> stirred = lists.stirred;
  const BodyPose* next = bodies.data();
  for (std::size_t i = 0; i < old.size(); ++i) {
    if (take_if_next(gone, i)) continue;
    const WirePose& pose = next++->pose;
    if (take_if_next(stirred, i)) {
      out.bits(pose.asleep ? 1 : 0, 1);
    } else if (pose.asleep) {
      continue;
    }
    const Forecast guess = forecaster.forecast(old[i]);
    guess.write(out, miss_of(guess.pose, pose));
  }

  out.golomb(static_cast<std::uint32_t>(bodies.size() - kept), kCountOrder);
  FragmentId last = old.empty() ? FragmentId::kNone : old.back().id;
  for (const auto& [id, pose] : bodies.subspan(kept)) {
    out.number(raw(id) - raw(std::exchange(last, id)) - 1, 0);
    const BirthLog::Entry* birth = births.find(id);
    if (birth == nullptr) throw std::logic_error{"a fragment came with no birth"};
    write_newborn(out, pose, miss_of(expected_from(*birth, true, tick, fall), pose),
                  miss_of(expected_from(*birth, false, tick, fall), pose), forecaster);
  }
  block.assign(scratch.data(), scratch.data() + out.bytes());
  return kept;
}

ReferenceAges reference_ages(ByteView block) {
  BitReader in{block};
  return read_ages(in);
}

void decode_dense_poses(ByteView block, const References& references, Fall fall,
                        std::vector<BodyPose>& bodies, std::vector<NewbornPose>& newborn) {
  const std::span<const BodyPose> old = references.bodies[0];
  BitReader in{block};
  read_ages(in);
  BlockLists& lists = BlockLists::cleared();
  read_indices(in, old.size(), lists.gone);
  read_indices(in, old.size(), lists.stirred);

  bodies.clear();
  Forecaster forecaster{references, fall};
  std::span<const std::uint32_t> gone = lists.gone;
  std::span<const std::uint32_t> stirred = lists.stirred;
  for (std::size_t i = 0; i < old.size(); ++i) {
    const bool is_stirred = take_if_next(stirred, i);
    if (take_if_next(gone, i)) continue;
    if (old[i].pose.asleep && !is_stirred) {
      bodies.push_back(old[i]);
      continue;
    }
    const bool asleep = is_stirred && in.bits(1) == 1;
    const Forecast guess = forecaster.forecast(old[i]);
    bodies.push_back({old[i].id, corrected(guess.pose, guess.read(in), asleep)});
  }

  newborn.clear();
  const std::size_t count = in.golomb(kCountOrder);
  if (bodies.size() + count > kMaxFragments) throw Malformed{"too many poses"};
  for (FragmentId last = old.empty() ? FragmentId::kNone : old.back().id; newborn.size() < count;) {
    const FragmentId id{raw(last) + 1 + in.number(0)};
    if (id <= std::exchange(last, id)) throw Malformed{"poses are out of order"};
    const bool falls = in.bits(1) == 1;
    const bool asleep = in.bits(1) == 1;
    const Move miss = forecaster.forecast_newborn(falls).read(in);
    newborn.push_back({id, falls, asleep, miss.x, miss.y, miss.turn});
  }
}

}  // namespace kerf
