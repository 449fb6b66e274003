// What a replay holds, as it is read back. recorder.cpp writes it.
#pragma once

#include <variant>

#include "server/replay/blocks.hpp"
#include "server/replay/recorder.hpp"
#include "server/replay/result.hpp"

namespace kerf {

/// A record is this byte, the length of its body, and the body. A reader skips kinds that it does not know,
/// and bytes past the fields that it knows.
enum class RecordKind : std::uint8_t {
  kStart = 1,
  kResume,
  kTick,
  kAbandon,
  kPacket,
  kName,
  kConnect,
  kDrop,
  kKick,
  kRefusal,
  kOmitted,
};

struct ArenaRecord {
  std::string name;
  std::string mode;
  ByteView saved;  // For load_arena.
};

struct SegmentRecord {
  SegmentHead head;
  std::optional<ByteView> state;  // Only the first has none.
};

struct TickRecord {
  Inputs inputs;
  std::vector<StrokeReport> strokes;
  std::uint64_t hash = 0;
};

struct AbandonRecord {
  std::vector<StrokeReport> strokes;
};

struct PacketRecord {
  ByteView packet;
};

/// From kName on.
struct NoteRecord {
  RecordKind kind{};
  PlayerId player{};
  std::uint32_t number = 0;  // A refusal's outcome, or how many were omitted.
  std::string text;          // A name, a drop's reason or a kick's message.
  std::string account;
};

using ReplayRecord = std::variant<ArenaRecord, SegmentRecord, TickRecord, AbandonRecord, PacketRecord,
                                  NoteRecord, MatchResult>;

struct RawRecord {
  RecordKind kind{};
  ByteView body;
};

/// Throws Malformed.
[[nodiscard]] RawRecord read_raw_record(ByteReader& chunk);

/// The content of a replay's first block.
[[nodiscard]] Bytes arena_block(const Arena& arena);

/// Gives the arena, a first segment, any other records, and perhaps a result. Throws BadFile for a file that
/// is damaged, or is not in that order, or ends before its first segment.
class RecordReader {
 public:
  /// `source` is borrowed.
  explicit RecordReader(const ReplaySource& source) : blocks_{source} {}

  /// What it borrows lasts until the next call.
  std::optional<ReplayRecord> next();
  /// Once all is read: why there was no result. Empty if there was one.
  [[nodiscard]] const std::string& unfinished() const { return unfinished_; }

 private:
  enum class Stage : std::uint8_t { kArena, kStart, kPlay, kEnd };

  std::optional<Block> next_block();
  std::optional<ReplayRecord> open(const Block& block);
  std::optional<ReplayRecord> read(const RawRecord& record);

  BlockReader blocks_;
  std::uint64_t block_at_ = 0;
  ByteReader chunk_{{}};
  Stage stage_ = Stage::kArena;
  std::string unfinished_ = "it has no end: the match is still running, or its server stopped";
};

}  // namespace kerf
