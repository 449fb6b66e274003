// A checksum shows that a checkpoint is as it was written. This shows that a room could have written it.
#pragma once

#include "server/storage/checkpoint.hpp"

namespace kerf {

/// Throws std::invalid_argument, with the cause, unless a room can go on from it.
void check_resumable(const RoomCheckpoint& room);

}  // namespace kerf
