// The dense form of a Changes. It has the packed form's sections in bits, and says far less of a piece: its
// new corners lie on its parent's edges or are its sibling's, and its centre follows from its outline.
#pragma once

#include "protocol/codec/packed_messages.hpp"

namespace kerf {

/// Appends one record, as append_packed does. read_packed reads it.
void append_dense(Bytes& stream, Tick tick, const Changes& changes, const KnownShapes& known);

/// Reads what follows the record's kind. Throws Malformed.
[[nodiscard]] Changes read_dense_changes(ByteView bits, const KnownShapes& known);

}  // namespace kerf
