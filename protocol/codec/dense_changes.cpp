#include "protocol/codec/dense_changes.hpp"

#include <array>

#include "protocol/codec/bit_io.hpp"
#include "protocol/codec/changes_reader.hpp"
#include "protocol/codec/changes_writer.hpp"
#include "protocol/codec/record.hpp"
#include "protocol/system/thread_scratch.hpp"

namespace kerf {
namespace {

struct GolombOut : BitAppender {
  static constexpr bool kFollowsTrail = true;
  using BitAppender::BitAppender;
};

struct GolombIn : BitReader {
  static constexpr bool kFollowsTrail = true;
  using BitReader::BitReader;
};

/// How a ring goes on.
enum class Corner : std::uint8_t {
  kBorrowed,  // A run of the parent's vertices.
  kOnEdge,    // A point on or beside one of the parent's edges.
  kRepeated,  // One of the last points that were of the kinds before and after this.
  kFree,
};
constexpr unsigned kCornerBits = 2;
constexpr unsigned kTurnBits = 12;

/// The latest new corners of a message.
class RecentCorners {
 public:
  static constexpr std::size_t kKept = 16;

  void add(Point point) { points_[count_++ % kKept] = point; }
  [[nodiscard]] std::size_t size() const { return std::min(count_, kKept); }
  /// 0 is the newest.
  [[nodiscard]] Point operator[](std::size_t age) const { return points_[(count_ - 1 - age) % kKept]; }

 private:
  std::array<Point, kKept> points_{};
  std::size_t count_ = 0;
};

/// An edge, seen along whichever axis it goes further on.
class Edge {
 public:
  Edge(const Ring& ring, std::size_t index) : from_{ring[index]} {
    const Point to = ring[index + 1 == ring.size() ? 0 : index + 1];
    is_steep_ = std::abs(to.y - from_.y) > std::abs(to.x - from_.x);
    from_ = turned(from_);
    run_ = turned(to).x - from_.x;
    rise_ = turned(to).y - from_.y;
  }

  [[nodiscard]] unsigned length_bits() const {
    return std::bit_width(static_cast<std::uint32_t>(std::abs(run_)));
  }

  /// How far along the edge a point is, and how far beside it. Empty unless it is on it, as a cut's points
  /// are.
  [[nodiscard]] std::optional<std::pair<std::uint32_t, std::int32_t>> locate(Point point) const {
    constexpr std::int64_t kMaxRounding = 2;
    point = turned(point);
    const std::int64_t along = run_ < 0 ? from_.x - point.x : point.x - from_.x;
    const std::int64_t up = point.y - from_.y;
    // The second test only saves most edges the division.
    if (along < 0 || along > std::abs(run_) || std::abs(up) > std::abs(rise_) + kMaxRounding)
      return std::nullopt;
    const std::int64_t beside = up - rise_at(along);
    if (std::abs(beside) > kMaxRounding) return std::nullopt;
    return std::pair{static_cast<std::uint32_t>(along), static_cast<std::int32_t>(beside)};
  }

  [[nodiscard]] Point point_at(std::int64_t along, std::int32_t beside) const {
    return turned(checked_point(from_.x + (run_ < 0 ? -along : along), from_.y + rise_at(along) + beside));
  }

 private:
  [[nodiscard]] Point turned(Point point) const { return is_steep_ ? Point{point.y, point.x} : point; }
  [[nodiscard]] std::int64_t rise_at(std::int64_t along) const {
    return run_ == 0 ? 0 : rise_ * along / std::abs(run_);
  }

  Point from_;
  bool is_steep_ = false;
  std::int64_t run_ = 0;
  std::int64_t rise_ = 0;
};

unsigned index_bits(const FragmentInfo* parent) {
  std::size_t vertices = 0;
  if (parent != nullptr) {
    for (const Ring& ring : *parent->shape) vertices += ring.size();
  }
  return static_cast<unsigned>(std::bit_width(vertices));
}

struct CentreGuess {
  Point at;
  unsigned order = 0;  // It is good to about this many bits.
};

// The centroid of the shape on a coarser grid, on which no sum passes the 53 bits that JavaScript has.
CentreGuess guess_centre(const Shape& shape) {
  constexpr unsigned kCoarseBits = 13;
  const Point origin = shape[0][0];
  std::uint32_t reach = 0;
  for (const Ring& ring : shape) {
    for (const Point point : ring)
      reach |= static_cast<std::uint32_t>(std::abs(point.x - origin.x) | std::abs(point.y - origin.y));
  }
  const unsigned shift = std::max<unsigned>(std::bit_width(reach), kCoarseBits) - kCoarseBits;
  const auto coarse = [&](Point point) {
    return Point{(point.x - origin.x) >> shift, (point.y - origin.y) >> shift};
  };
  std::int64_t area = 0;
  std::int64_t x = 0;
  std::int64_t y = 0;
  for (const Ring& ring : shape) {
    Point a = coarse(ring.back());
    for (const Point point : ring) {
      const Point b = coarse(point);
      const std::int64_t cross = std::int64_t{a.x} * b.y - std::int64_t{b.x} * a.y;
      area += cross;
      x += (a.x + b.x) * cross;
      y += (a.y + b.y) * cross;
      a = b;
    }
  }
  const auto fine = [&](std::int64_t moment) {
    constexpr std::int64_t kFurthest = 1 << kCoarseBits;
    const std::int64_t mean = area == 0 ? 0 : std::clamp(moment / (3 * area), -kFurthest, kFurthest);
    return static_cast<std::int32_t>(mean * (1 << shift));
  };
  return {{origin.x + fine(x), origin.y + fine(y)}, shift + 1};
}

std::array<std::int32_t, 3> parts_of(WireVelocity velocity) {
  return {velocity.x, velocity.y, velocity.spin};
}

class DenseWriter {
 public:
  DenseWriter(Bytes& bytes, const Changes& changes, const KnownShapes& known)
      : out_{bytes}, sections_{out_, changes, known} {}

  void write(Tick tick) {
    out_.byte(packed::kDenseChangesKind);
    sections_.write(tick, [this](const Birth& birth, const FragmentInfo* parent) { put(birth, parent); });
    out_.finish();
  }

 private:
  void put(const Birth& birth, const FragmentInfo* parent) {
    const FragmentInfo& info = birth.fragment;
    const Birth* sibling = std::exchange(last_, &birth);
    if (sibling && (info.parent == FragmentId::kNone || sibling->fragment.parent != info.parent ||
                    sibling->cut_by != birth.cut_by))
      sibling = nullptr;
    const std::uint32_t flags = sections_.flags_of(info, parent);
    sections_.put(info.id);
    out_.number(flags, order_of::kFlags);
    out_.bits(sibling ? 1 : 0, 1);
    if (!sibling) {
      sections_.put_parent(info);
      sections_.put(birth.cut_by);
    }
    sections_.put_kind_and_colour(info, flags);
    if ((flags & packed::kFromModel) == 0) {
      out_.number(info.shape->size(), order_of::kRings);
      for (const Ring& ring : *info.shape) put_ring(ring, parent);
    }
    const CentreGuess centre = guess_centre(*info.shape);
    sections_.put_step(centre.at, info.centre, centre.order);
    put_motion(birth, sibling);
  }

  void put_motion(const Birth& birth, const Birth* sibling) {
    sections_.put_pose_position({birth.pose.x, birth.pose.y},
                                sibling ? order_of::kSiblingPosition : order_of::kPosition);
    if (sibling) {
      sections_.put_signed(turn_between(sibling->pose.angle, birth.pose.angle), order_of::kSiblingTurn);
    } else {
      out_.bits(birth.pose.angle, kTurnBits);
    }
    out_.bits(birth.pose.asleep ? 1 : 0, 1);
    const auto own = parts_of(birth.velocity);
    const auto base = parts_of(sibling ? sibling->velocity : WireVelocity{});
    for (std::size_t i = 0; i < own.size(); ++i)
      sections_.put_signed(own[i] - base[i], sibling ? order_of::kSiblingVelocity : order_of::kVelocity);
  }

  void put_ring(std::span<const Point> ring, const FragmentInfo* parent) {
    out_.number(ring.size(), order_of::kRingSize);
    const unsigned bits = index_bits(parent);
    for (std::size_t i = 0; i < ring.size();) {
      if (const SharedRun run = parent ? shared_run(ring.subspan(i), *parent->shape) : SharedRun{};
          run.length > 0) {
        out_.bits(raw(Corner::kBorrowed), kCornerBits);
        out_.bits(static_cast<std::uint32_t>(run.start), bits);
        out_.number(run.length - 1, order_of::kRunLength);
        i += run.length;
        continue;
      }
      if (!put_repeat(ring[i])) {
        if (parent == nullptr || !put_on_edge(ring[i], *parent->shape, bits)) {
          out_.bits(raw(Corner::kFree), kCornerBits);
          sections_.put_step(i == 0 ? Point{} : ring[i - 1], ring[i], order_of::kFreePoint);
        }
        recent_.add(ring[i]);
      }
      ++i;
    }
  }

  bool put_repeat(Point point) {
    for (std::size_t age = 0; age < recent_.size(); ++age) {
      if (recent_[age] != point) continue;
      out_.bits(raw(Corner::kRepeated), kCornerBits);
      out_.number(age, order_of::kRepeat);
      return true;
    }
    return false;
  }

  bool put_on_edge(Point point, const Shape& parent, unsigned bits) {
    std::uint32_t index = 0;
    for (const Ring& ring : parent) {
      for (std::size_t i = 0; i < ring.size(); ++i, ++index) {
        const Edge edge{ring, i};
        const auto place = edge.locate(point);
        if (!place) continue;
        out_.bits(raw(Corner::kOnEdge), kCornerBits);
        out_.bits(index, bits);
        out_.bits(place->first, edge.length_bits());
        sections_.put_signed(place->second, 0);
        return true;
      }
    }
    return false;
  }

  GolombOut out_;
  ChangesWriter<GolombOut> sections_;
  const Birth* last_ = nullptr;
  RecentCorners recent_;
};

class DenseReader {
 public:
  DenseReader(ByteView bytes, const KnownShapes& known) : in_{bytes}, sections_{in_, known} {}

  Changes read() {
    return sections_.read([this] { return birth(); });
  }

 private:
  Birth birth() {
    Birth born{{sections_.id()}};
    FragmentInfo& info = born.fragment;
    const std::uint32_t flags = in_.number(order_of::kFlags);
    const bool has_sibling = in_.bits(1) == 1;
    const Birth* sibling = has_sibling ? sections_.last_birth() : nullptr;
    if (has_sibling && sibling == nullptr) throw Malformed{"the first birth has a sibling"};
    info.parent = sibling ? sibling->fragment.parent : sections_.parent_of(info.id);
    born.cut_by = sibling ? sibling->cut_by : sections_.player();
    const FragmentInfo* parent = sections_.apply_flags(info, flags);
    if (!info.shape) {
      const unsigned bits = index_bits(parent);
      info.shape =
          sections_.shape([&](Ring& ring, std::size_t lacking) { extend(ring, lacking, parent, bits); });
    }
    const CentreGuess centre = guess_centre(*info.shape);
    info.centre = sections_.step(centre.at, centre.order);
    read_motion(born, sibling);
    return born;
  }

  void read_motion(Birth& born, const Birth* sibling) {
    const Point at = sections_.pose_position(sibling ? order_of::kSiblingPosition : order_of::kPosition);
    const std::uint32_t angle =
        sibling ? sibling->pose.angle +
                      static_cast<std::uint32_t>(sections_.signed_number(order_of::kSiblingTurn))
                : in_.bits(kTurnBits);
    born.pose = {at.x, at.y, static_cast<std::uint16_t>(angle % kAngleSteps), in_.bits(1) == 1};
    const auto part = [&](std::int16_t base) {
      const std::int64_t value =
          std::int64_t{base} +
          sections_.signed_number(sibling ? order_of::kSiblingVelocity : order_of::kVelocity);
      if (!std::in_range<std::int16_t>(value)) throw Malformed{"a velocity is out of range"};
      return static_cast<std::int16_t>(value);
    };
    const WireVelocity base = sibling ? sibling->velocity : WireVelocity{};
    born.velocity = {part(base.x), part(base.y), part(base.spin)};
  }

  void extend(Ring& ring, std::size_t lacking, const FragmentInfo* parent, unsigned bits) {
    switch (static_cast<Corner>(in_.bits(kCornerBits))) {
      case Corner::kBorrowed: {
        const std::size_t start = in_.bits(bits);
        borrow_run(ring, start, sections_.number(order_of::kRunLength, lacking - 1) + 1, parent);
        return;
      }
      case Corner::kRepeated: {
        const std::size_t age = in_.number(order_of::kRepeat);
        if (age >= recent_.size()) throw Malformed{"a ring repeats a point that has not come"};
        ring.push_back(recent_[age]);
        return;
      }
      case Corner::kOnEdge: {
        std::size_t index = in_.bits(bits);
        const Ring& source = ring_holding(index, parent);
        const Edge edge{source, index};
        const std::uint32_t along = in_.bits(edge.length_bits());
        ring.push_back(edge.point_at(along, sections_.signed_number(0)));
        break;
      }
      case Corner::kFree:
        ring.push_back(sections_.step(ring.empty() ? Point{} : ring.back(), order_of::kFreePoint));
    }
    recent_.add(ring.back());
  }

  GolombIn in_;
  ChangesReader<GolombIn> sections_;
  RecentCorners recent_;
};

}  // namespace

void append_dense(Bytes& stream, Tick tick, const Changes& changes, const KnownShapes& known) {
  auto& body = os::thread_scratch<Bytes, struct DenseBody>();
  DenseWriter{body, changes, known}.write(tick);
  append_record(stream, {true, body});
}

Changes read_dense_changes(ByteView bits, const KnownShapes& known) {
  return DenseReader{bits, known}.read();
}

}  // namespace kerf
