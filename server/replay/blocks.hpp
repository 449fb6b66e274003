// A replay file is a preamble and then blocks, each compressed by itself and chained to the one before by its
// checksum. docs/replays.md has the layout.
#pragma once

#include <memory>
#include <optional>

#include "server/replay/framing.hpp"
#include "server/replay/replay_source.hpp"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace kerf {

inline constexpr FileFormat kReplayFormat{"KERFPLAY", 1, "replay"};

enum class BlockKind : std::uint32_t {
  kArena = 1,  // The first.
  kRecords,    // One chunk of the recorder.
  kResult,     // Its JSON. This or the next is the last.
  kBreak,      // Why the rest was not stored.
};

inline constexpr std::size_t kMaxBlockBytes = 64 << 20;  // Four times what an arena's sprites may take.
/// What would compress further, or is larger, is stored as it is. So a small file cannot ask for much memory.
inline constexpr std::size_t kMaxBlockRatio = 64;
inline constexpr std::size_t kMaxInflatedBytes = 16 << 20;

/// How far a replay had got.
struct ReplayPosition {
  std::uint64_t size = 0;      // 0 before it starts.
  std::uint64_t checksum = 0;  // Its last eight bytes, which depend on all the others.
  bool broken_off = false;     // Something could not be stored, so it has ended early.

  friend bool operator==(const ReplayPosition&, const ReplayPosition&) = default;
};

class BlockWriter {
 public:
  BlockWriter();

  /// Appends the preamble, and gives the position after it.
  static ReplayPosition open(Bytes& out);
  /// Appends a block that follows `position`, and moves that on. `content` is at most kMaxBlockBytes.
  void put(Bytes& out, ReplayPosition& position, BlockKind kind, ByteView content);

 private:
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
  Bytes compressed_;
};

struct Block {
  BlockKind kind{};
  ByteView content;  // Until the next block is read.
};

/// Throws BadFile, and the source's DiskError.
class BlockReader {
 public:
  /// `source` is borrowed. `from` is 0, or the size of an earlier position.
  explicit BlockReader(const ReplaySource& source, std::uint64_t from = 0);

  /// Empty where the file ends between two blocks.
  std::optional<Block> next();
  /// After the last block that was read.
  [[nodiscard]] const ReplayPosition& position() const { return position_; }

 private:
  [[nodiscard]] Bytes fetch(std::uint64_t offset, std::size_t count) const;
  [[noreturn]] void damaged(std::string_view how) const;

  const ReplaySource& source_;
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> context_;
  ReplayPosition position_;
  Bytes stored_;
  Bytes inflated_;
};

/// The eight bytes before `size`. Empty if the file is shorter.
[[nodiscard]] std::optional<std::uint64_t> checksum_before(const ReplaySource& source, std::uint64_t size);

}  // namespace kerf
