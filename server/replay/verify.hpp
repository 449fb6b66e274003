// Plays a replay's inputs again, and checks all else that it says against what comes out.
#pragma once

#include "server/replay/replay_source.hpp"
#include "server/replay/result.hpp"

namespace kerf {

enum class Verdict : std::uint8_t {
  kProved,       // Every tick, the spectator's stream and the result.
  kUnfinished,   // It has no result, and is right as far as it goes.
  kCannotJudge,  // It needs another build: other rules, other physics, a missing mode or a newer format.
  kDiffers,      // It is sound as a file, and says what its inputs do not bring about.
  kDamaged,      // Or no replay at all.
};

struct Verification {
  Verdict verdict{};
  std::string message;  // For people.
  Tick ticks = 0;       // How many were simulated and agreed.
  std::uint32_t segments = 0;
  std::optional<MatchResult> result;  // Only when it is proved.
};

/// Takes any bytes. It throws only the source's DiskError.
[[nodiscard]] Verification verify_replay(const ReplaySource& source);

}  // namespace kerf
