// A checkpoint to and from the bytes of its file.
#pragma once

#include "server/replay/framing.hpp"
#include "server/storage/checkpoint.hpp"

namespace kerf {

inline constexpr FileFormat kCheckpointFormat{"KERFROOM", 1, "checkpoint"};
inline constexpr std::size_t kMaxCheckpointBytes = 64 << 20;  // The largest match takes a tenth of it.

/// What a file holds beside its room.
struct CheckpointLinks {
  std::uint64_t generation = 0;
  std::uint64_t arena = 0;
  ReplayPosition replay;
};

/// Replaces what `file` holds.
void write_checkpoint(const RoomCheckpoint& room, const CheckpointLinks& links, Bytes& file);

struct CheckpointFile {
  RoomCheckpoint room;  // With no arena yet.
  CheckpointLinks links;
  std::string mode;
};

/// Takes any bytes, and throws BadFile. Those past the checkpoint's end are left from a longer one.
[[nodiscard]] CheckpointFile read_checkpoint(ByteView file);

}  // namespace kerf
