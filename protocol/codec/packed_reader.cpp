#include "protocol/codec/changes_reader.hpp"
#include "protocol/codec/dense_changes.hpp"

namespace kerf {
namespace {

struct VarintIn {
  static constexpr bool kFollowsTrail = false;

  ByteReader& bytes;

  std::uint32_t number(unsigned /*order*/) { return bytes.varint(); }
  std::uint8_t byte() { return bytes.byte(); }
  std::uint8_t short_byte() { return byte(); }
  [[nodiscard]] std::size_t most_items() const { return bytes.left(); }
};

class PackedReader {
 public:
  PackedReader(ByteReader& bytes, const KnownShapes& known) : in_{bytes}, sections_{in_, known} {}

  Changes read() {
    return sections_.read([this] { return birth(); });
  }

 private:
  std::int16_t velocity() { return static_cast<std::int16_t>(unzigzag(in_.bytes.varint(0xffff))); }

  FragmentInfo fragment() {
    FragmentInfo info{sections_.id()};
    const std::uint32_t flags = in_.bytes.varint();
    info.parent = sections_.parent_of(info.id);
    const FragmentInfo* parent = sections_.apply_flags(info, flags);
    info.centre = sections_.step(parent ? parent->centre : Point{}, 0);
    if (info.shape) return info;
    info.shape = sections_.shape([&](Ring& ring, std::size_t lacking) {
      const std::uint32_t run = in_.bytes.varint(lacking * 2 + 1);
      if (run % 2 == 1) {
        borrow_run(ring, in_.bytes.varint(), run / 2, parent);
        return;
      }
      for (std::uint32_t i = 0; i < run / 2; ++i)
        ring.push_back(sections_.step(ring.empty() ? info.centre : ring.back(), 0));
    });
    return info;
  }

  Birth birth() {
    Birth born{fragment(), sections_.player()};
    const Point at = sections_.pose_position();
    const std::uint32_t turn = in_.bytes.varint(kAngleSteps * 2 - 1);
    born.pose = {at.x, at.y, static_cast<std::uint16_t>(turn / 2), turn % 2 == 1};
    born.velocity = {velocity(), velocity(), velocity()};
    return born;
  }

  VarintIn in_;
  ChangesReader<VarintIn> sections_;
};

}  // namespace

std::optional<ServerMessage> read_packed(ByteView body, const KnownShapes& known) {
  ByteReader in{body};
  switch (in.byte()) {
    case packed::kChangesKind:
      return PackedReader{in, known}.read();
    case packed::kStrokeResultKind:
      return StrokeResult{in.varint(), StrokeOutcome{in.byte()},
                          static_cast<std::uint16_t>(in.varint(0xffff)), in.signed_varint()};
    case packed::kDenseChangesKind:
      return read_dense_changes(body.subspan(1), known);
    default:
      return std::nullopt;
  }
}

}  // namespace kerf
