// The part of a saved match that holds what its mode was told, and what it said.
#pragma once

#include "schemas/match_generated.h"
#include "server/game/simulation/simulation.hpp"

namespace kerf {

struct SavedTalk {
  /// Null if the match has none of it.
  static flatbuffers::Offset<stored_match::Talk> write(flatbuffers::FlatBufferBuilder& builder,
                                                       const Simulation& match);
  /// These two throw std::invalid_argument. `saved` may be null.
  static RoundData round_data(const stored_match::Talk* saved);
  /// The match must have its players.
  static void restore(const stored_match::Talk* saved, Simulation& match);
};

}  // namespace kerf
