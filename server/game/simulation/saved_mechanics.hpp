// The part of match.fbs that holds names, paths, joints, touches and open strokes.
#pragma once

#include <vector>

#include "schemas/match_generated.h"
#include "server/game/simulation/field.hpp"
#include "server/game/simulation/whole_strokes.hpp"

namespace kerf {

struct SavedMechanics {
  SavedMechanics(flatbuffers::FlatBufferBuilder& builder, const Field& field, const WholeStrokes& open);

  std::vector<flatbuffers::Offset<stored_match::Extra>> extras;
  std::vector<flatbuffers::Offset<stored_match::Joint>> joints;
  std::vector<stored_match::Touching> touching;
  std::vector<flatbuffers::Offset<stored_match::Stroke>> strokes;
};

// These throw std::invalid_argument for what is not sound.
/// Gives `entry` its name, gravity scale and path, if it has any.
void restore_extra(const stored_match::Match& saved, FragmentEntry& entry);
/// Call it once the fragments are restored.
void restore_mechanics(const stored_match::Match& saved, Field& field, WholeStrokes& open);

}  // namespace kerf
