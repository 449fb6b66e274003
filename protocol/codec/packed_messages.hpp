// The packed form of the two frequent messages. Pieces are coded relative to their parents, and spawns
// relative to their models. The positions of effects are rounded to 1/512 m.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "protocol/codec/changes_trail.hpp"
#include "protocol/messages.hpp"

namespace kerf {

/// What both ends know before a Changes.
struct KnownShapes {
  std::span<const Model> models;
  std::function<const FragmentInfo*(FragmentId)> find;  // Null for a fragment that is not alive.
  const ChangesTrail* trail = nullptr;
};

/// Each appends one packed record. `tick` is the room's, and is sent instead of the match's tick in
/// `changes`.
void append_packed(Bytes& stream, Tick tick, const Changes& changes, const KnownShapes& known);
void append_packed(Bytes& stream, const StrokeResult& result);

/// Reads a packed record's body. Empty for a kind that this release does not know; throws Malformed.
[[nodiscard]] std::optional<ServerMessage> read_packed(ByteView body, const KnownShapes& known);

}  // namespace kerf
