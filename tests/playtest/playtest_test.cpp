#include "server/playtest/playtest.hpp"

#include <gmock/gmock.h>

namespace kerf {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

/// Counts messages twice, and saves only one of the counts.
class Counting final : public Mode {
 public:
  void on_cut(Game& game, const Cut& cut) override { game.award(cut.player, 7, cut.at, ""); }
  void on_message(Game& game, PlayerId /*player*/, ByteView message) override {
    if (message.empty()) throw std::logic_error{"an empty message"};
    game.publish(Bytes{++saved_, ++forgotten_});
  }
  [[nodiscard]] Bytes save() const override { return {saved_}; }
  void restore(ByteView saved) override { saved_ = saved[0]; }

 private:
  std::uint8_t saved_ = 0;
  std::uint8_t forgotten_ = 0;
};

Playtest counting(std::uint64_t seed = 1) {
  [[maybe_unused]] static const bool registered = [] {
    register_mode({.name = "counting", .make = [](auto&) { return std::make_unique<Counting>(); }});
    return true;
  }();
  return Playtest{KERF_TEST_FOLDER "/counting.toml", seed};
}

TEST(Playtest, PlaysARoundToItsRanking) {
  Playtest round = counting();
  const PlayerId first = round.join();
  const PlayerId second = round.join(TeamId{3});
  EXPECT_THAT(round.stroke(second, {{0, 0}, {0, 8}}), FieldsAre(StrokeOutcome::kCut, 1, 7));
  EXPECT_EQ(round.game().fragments().size(), 2);
  round.run(kTicksPerSecond - 4);
  EXPECT_FALSE(round.finished());
  round.run(1);
  EXPECT_TRUE(round.finished());
  EXPECT_THAT(round.ranking(), ElementsAre(Standing{second, TeamId{3}, 7, 1}, Standing{first, {}, 0, 2}));
  EXPECT_EQ(round.stroke(first, {{-8, 4}, {8, 4}}).outcome, StrokeOutcome::kNotPlaying);
}

TEST(Playtest, SeatsNoMoreThanTheArenaAndNeverReusesAnId) {
  Playtest round = counting();
  const PlayerId first = round.join();
  round.join();
  EXPECT_EQ(round.join(), PlayerId::kNone);
  round.leave(first);
  EXPECT_EQ(round.join(), PlayerId{3});
  EXPECT_EQ(round.game().tick(), 5);
}

TEST(Playtest, AnswersEveryBadStroke) {
  Playtest round = counting();
  const PlayerId player = round.join();
  EXPECT_EQ(round.stroke(player, {{0, 0}}).outcome, StrokeOutcome::kTooFewPoints);
  EXPECT_EQ(round.stroke(player, std::vector<Vec2>(33)).outcome, StrokeOutcome::kTooManyPoints);
  EXPECT_EQ(round.stroke(player, {{0, 0}, {0, 300}}).outcome, StrokeOutcome::kOutOfRange);
  EXPECT_EQ(round.stroke(player, {{0, 0}, {0, 100}}).outcome, StrokeOutcome::kTooLong);
  EXPECT_EQ(round.stroke(PlayerId{9}, {{0, 0}, {0, 8}}).outcome, StrokeOutcome::kNotPlaying);
}

TEST(Playtest, ARestartLosesWhatTheModeDidNotSave) {
  Playtest round = counting();
  const PlayerId player = round.join();
  round.send(player, Bytes{1});
  round.restart();
  round.send(player, Bytes{1});
  EXPECT_THAT(round.published(), ElementsAre(2, 1));
}

TEST(Playtest, HashesBySeed) {
  EXPECT_EQ(counting(5).hash(), counting(5).hash());
  EXPECT_NE(counting(5).hash(), counting(6).hash());
}

TEST(Playtest, HandsOnWhatGoesWrong) {
  EXPECT_THAT([] { Playtest{"absent.toml"}.run(1); },
              testing::ThrowsMessage<std::runtime_error>(testing::StartsWith("absent.toml")));
  Playtest round = counting();
  EXPECT_THROW(round.send(round.join(), {}), std::logic_error);
}

}  // namespace
}  // namespace kerf
