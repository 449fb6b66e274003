#include "server/replay/replay_source.hpp"

namespace kerf {

ReplaySource ReplaySource::of(ByteView bytes) {
  return {bytes.size(), [bytes](std::uint64_t offset, std::size_t count) {
            const ByteView rest = bytes.subspan(std::min<std::uint64_t>(offset, bytes.size()));
            const ByteView part = rest.first(std::min(count, rest.size()));
            return Bytes{part.begin(), part.end()};
          }};
}

}  // namespace kerf
