// Reads one segment of a replay's stream, as a spectator's client would.
#pragma once

#include <functional>

#include "protocol/client/mirror.hpp"
#include "protocol/codec/byte_io.hpp"
#include "protocol/codec/packed_messages.hpp"

namespace kerf {

class Spectator {
 public:
  /// Shows `see` each message before the mirror takes it, and gives the packet's tick. Throws Malformed.
  Tick read(ByteView packet, const std::function<void(const ServerMessage&)>& see);

  [[nodiscard]] const Mirror& mirror() const { return mirror_; }
  [[nodiscard]] KnownShapes known() const;

 private:
  Mirror mirror_;
};

/// The first of some whole records. Empty for one that this release does not know. Throws Malformed.
[[nodiscard]] std::optional<ServerMessage> read_stream_message(ByteReader& records, const KnownShapes& known);

}  // namespace kerf
