// Where a replay's bytes come from. It is read a block at a time, however long it is.
#pragma once

#include <functional>

#include "protocol/units.hpp"
#include "server/replay/stored.hpp"

namespace kerf {

struct ReplaySource {
  std::uint64_t size = 0;
  std::function<Bytes(std::uint64_t offset, std::size_t count)> read;  // It may throw DiskError.

  /// `bytes` are borrowed.
  [[nodiscard]] static ReplaySource of(ByteView bytes);
};

}  // namespace kerf
