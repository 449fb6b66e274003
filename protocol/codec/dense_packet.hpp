// The dense encoding's envelope, which only the server sends: a FlatBuffer of one vector of bytes.
#pragma once

#include "protocol/codec/packet.hpp"

namespace kerf {

/// The packet has no goodbye and no plain poses. The bytes last until this thread writes its next one.
[[nodiscard]] ByteView write_dense_packet(const Packet& packet);

/// Reads either envelope. Empty for anything but a valid one. What it borrows lasts as read_packet says, and
/// no longer than the payload.
[[nodiscard]] std::optional<Packet> read_server_packet(ByteView payload);

}  // namespace kerf
