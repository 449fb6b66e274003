// Joints and paths to and from mechanics.fbs. Readers throw std::invalid_argument for what is over a limit,
// and leave the other checks to mechanics_check.hpp.
#pragma once

#include "schemas/mechanics_generated.h"
#include "server/game/mechanics.hpp"

namespace kerf {

[[nodiscard]] flatbuffers::Offset<stored_mechanics::Joint> write_joint(
    flatbuffers::FlatBufferBuilder& builder, const Joint& joint);
[[nodiscard]] flatbuffers::Offset<stored_mechanics::Path> write_path(flatbuffers::FlatBufferBuilder& builder,
                                                                     const MovingPath& path);

[[nodiscard]] Joint read_joint(const stored_mechanics::Joint& saved);
[[nodiscard]] MovingPath read_path(const stored_mechanics::Path& saved);
/// Empty for one that is absent.
[[nodiscard]] std::string read_stored_name(const flatbuffers::String* saved);

}  // namespace kerf
