#include <utility>

#include "protocol/codec/changes_writer.hpp"
#include "protocol/codec/record.hpp"
#include "protocol/system/thread_scratch.hpp"

namespace kerf {
namespace {

struct VarintOut {
  static constexpr bool kFollowsTrail = false;

  Bytes& bytes;

  void number(std::size_t value, unsigned /*order*/ = 0) { put_varint(bytes, value); }
  void byte(std::uint8_t value) { bytes.push_back(value); }
  void short_byte(std::uint8_t value) { byte(value); }
};

class PackedWriter {
 public:
  PackedWriter(Bytes& bytes, const Changes& changes, const KnownShapes& known)
      : out_{bytes}, sections_{out_, changes, known} {}

  void write(Tick tick) {
    out_.byte(packed::kChangesKind);
    sections_.write(tick, [this](const Birth& birth, const FragmentInfo* parent) { put(birth, parent); });
  }

 private:
  // Writes each point as a delta from the previous one, starting at `last`. Runs of the parent's vertices are
  // written as references.
  void put_ring(std::span<const Point> ring, const Shape* parent, Point last) {
    out_.number(ring.size());
    while (!ring.empty()) {
      SharedRun run;
      std::size_t fresh = 0;
      for (; fresh < ring.size(); ++fresh) {
        if (parent) run = shared_run(ring.subspan(fresh), *parent);
        if (run.length > 0) break;
      }
      if (fresh > 0) out_.number(fresh * 2);
      for (const Point point : ring.first(fresh)) sections_.put_step(std::exchange(last, point), point, 0);
      if (run.length > 0) {
        out_.number(run.length * 2 + 1);
        out_.number(run.start);
        last = ring[fresh + run.length - 1];
      }
      ring = ring.subspan(fresh + run.length);
    }
  }

  void put(const Birth& birth, const FragmentInfo* parent) {
    const FragmentInfo& info = birth.fragment;
    const std::uint32_t flags = sections_.flags_of(info, parent);
    sections_.put(info.id);
    out_.number(flags);
    sections_.put_parent(info);
    sections_.put_kind_and_colour(info, flags);
    sections_.put_step(parent ? parent->centre : Point{}, info.centre, 0);
    if ((flags & packed::kFromModel) == 0) {
      out_.number(info.shape->size());
      for (const Ring& ring : *info.shape)
        put_ring(ring, parent ? parent->shape.get() : nullptr, info.centre);
    }
    sections_.put(birth.cut_by);
    sections_.put_pose_position({birth.pose.x, birth.pose.y});
    out_.number(birth.pose.angle * 2U + (birth.pose.asleep ? 1 : 0));
    for (const std::int16_t part : {birth.velocity.x, birth.velocity.y, birth.velocity.spin})
      out_.number(zigzag(part));
  }

  VarintOut out_;
  ChangesWriter<VarintOut> sections_;
};

Bytes& cleared_body() {
  auto& body = os::thread_scratch<Bytes, struct PackedBody>();
  body.clear();
  return body;
}

}  // namespace

void append_packed(Bytes& stream, Tick tick, const Changes& changes, const KnownShapes& known) {
  Bytes& out = cleared_body();
  PackedWriter{out, changes, known}.write(tick);
  append_record(stream, {true, out});
}

void append_packed(Bytes& stream, const StrokeResult& result) {
  Bytes& out = cleared_body();
  out.push_back(packed::kStrokeResultKind);
  put_varint(out, result.id);
  out.push_back(raw(result.outcome));
  put_varint(out, result.cuts);
  put_signed(out, result.points);
  append_record(stream, {true, out});
}

}  // namespace kerf
