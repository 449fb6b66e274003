// Versions of the simulation: their fingerprints, their hashes, and how a saved match keeps its own.
#include <gmock/gmock.h>

#include "schemas/match_generated.h"
#include "tests/game/scenes.hpp"

namespace kerf::scenes {
namespace {

constexpr SimulationVersion kFirst = SimulationVersion::k1;
constexpr SimulationVersion kSecond = SimulationVersion::k2;
constexpr SimulationVersion kThird = SimulationVersion::k3;
constexpr SimulationVersion kFourth = SimulationVersion::k4;

// Users' replays hold these numbers. If one changes, so has play: make that change a new version.
TEST(Fingerprint, IsWhatStoredReplaysHoldForEachVersion) {
#if !defined(__x86_64__)
  GTEST_SKIP() << "Box2D computes other bits on this platform";
#endif
  EXPECT_EQ(fingerprint("frenzy", kFirst), (Fingerprint{1, 0x6ce892ae1c7779de, kFirst}));
  EXPECT_EQ(fingerprint("frenzy", kSecond), (Fingerprint{1, 0xbd6b6fb1e2c8aaec, kSecond}));
  EXPECT_EQ(fingerprint("frenzy", kThird).scene_hash, 0xfe8e6ad570f6d074U);
  EXPECT_EQ(fingerprint("frenzy", kFourth).scene_hash, 0x8db57fc888b55634U);
  EXPECT_EQ(fingerprint("quarry", kFirst).scene_hash, 0x6ce892ae1c7779deU);
}

TEST(SimulationVersion, IsKeptByARestoredMatch) {
  const auto arena = checked(empty_space());
  EXPECT_EQ((Match{arena, 1}.version()), kFourth);
  for (const SimulationVersion version : {kFirst, kSecond, kThird, kFourth}) {
    const Match restored = Match::restore(arena, Match{arena, 1, version}.save());
    EXPECT_EQ(restored.version(), version);
    EXPECT_EQ(restored.fingerprint(), fingerprint("sandbox", version));
  }
}

TEST(SimulationVersion, IsRefusedByNumberIfItIsUnknown) {
  const auto arena = checked(empty_space());
  const auto names_it = testing::ThrowsMessage<std::invalid_argument>(
      testing::HasSubstr("needs simulation version 77, and this build has versions up to 4"));
  EXPECT_THAT([&] { Match(arena, 1, SimulationVersion{77}); }, names_it);

  Bytes saved = Match{arena, 1}.save();
  auto& table = *flatbuffers::GetMutableRoot<flatbuffers::Table>(saved.data());
  ASSERT_TRUE(table.SetField<std::uint32_t>(stored_match::Match::VT_SIMULATION, 77));
  EXPECT_THAT([&] { std::ignore = Match::restore(arena, saved); }, names_it);
}

TEST(StateHash, CoversAnOpenSwipeFromVersion2) {
  const auto hash_with_tip = [](double x, SimulationVersion version) {
    Match match = joined(empty_space(), 1, 1, version);
    StrokeInput stretch = stroke(match, {{0, 0}, {x, 0}});
    stretch.swipe = 1;
    match.step({.strokes = {stretch}});
    EXPECT_EQ(Match::restore(checked(empty_space()), match.save()).hash(), match.saved_hash());
    return match.hash();
  };
  EXPECT_EQ(hash_with_tip(1, kFirst), hash_with_tip(2, kFirst));
  EXPECT_NE(hash_with_tip(1, kSecond), hash_with_tip(2, kSecond));
}

TEST(StateHash, CoversAWaitingStrokeFromVersion2) {
  const auto hash_with_end = [](double x, SimulationVersion version) {
    Match match = joined(comb_arena(), 1, 1, version);
    const Inputs inputs{.strokes = {stroke(match, zigzag(30, 43, 59)), stroke(match, {{0, 0}, {x, 0}})}};
    EXPECT_TRUE(match.step(inputs).strokes.empty());
    return match.hash();
  };
  EXPECT_EQ(hash_with_end(1, kFirst), hash_with_end(2, kFirst));
  EXPECT_NE(hash_with_end(1, kSecond), hash_with_end(2, kSecond));
}

}  // namespace
}  // namespace kerf::scenes
