// Ropes, joints, anchors and refusals, from the match to its clients and its replay.
#include <gmock/gmock.h>

#include "client_sim/client/drawing.hpp"
#include "server/game/mode.hpp"
#include "tests/arenas/arena_folder.hpp"
#include "tests/host/expectations.hpp"

namespace kerf::test {
namespace {

std::vector<std::uint32_t> joint_ids(const Mirror& mirror) {
  std::vector<std::uint32_t> ids;
  for (const PosedJoint& joint : joints_of(mirror)) ids.push_back(raw(joint.info.id));
  return ids;
}

/// Lets the client draw some frames.
void watch(World& world, RawClient& client, int frames, const std::function<void()>& look = [] {}) {
  for (int i = 0; i < frames; ++i) {
    world.run_for(16ms);
    client.session.advance(world.now());
    look();
  }
}

TEST(Mechanics, ClientsSeeRopesFollowCutsInEveryFrameInBothEncodings) {
  for (const Encoding encoding : {Encoding::kPlain, Encoding::kPacked, Encoding::kDense}) {
    World world;
    auto& ada = world.add<RawClient>(world.join({"Ada", "mobile"}), Choice{.encoding = encoding});
    ASSERT_TRUE(ada.await(Phase::kPlay));
    watch(world, ada, 10);
    const FragmentId whole = joints_of(ada.mirror()).at(0).info.b.fragment;
    ASSERT_EQ(ada.strike({at_metres(-3.5, 6.6), at_metres(-3.5, 5.5)})->cuts, 1);
    watch(world, ada, 30, [&] {
      ASSERT_THAT(joint_ids(ada.mirror()), testing::ElementsAre(1, 2, 3, 4));
      const PosedJoint rope = joints_of(ada.mirror())[0];
      EXPECT_TRUE(ada.mirror().find(rope.info.b.fragment)->visible_at(ada.mirror().moment()));
      EXPECT_NEAR(length(rope.b - rope.a), 1.9, 0.1);
    });
    EXPECT_NE(joints_of(ada.mirror())[0].info.b.fragment, whole);

    EXPECT_EQ(ada.strike({at_metres(-6, 7.8), at_metres(-4, 7.8)})->outcome, StrokeOutcome::kCut);
    std::vector<PlayerId> cutters;
    watch(world, ada, 20, [&] {
      for (const JointGone& gone : effects_of(ada.mirror()).joints_gone) cutters.push_back(gone.cut_by);
    });
    EXPECT_THAT(cutters, testing::ElementsAre(ada.ticket.player));

    auto& late = world.add<RawClient>(world.join({"Bo", "mobile"}), Choice{.encoding = encoding});
    ASSERT_TRUE(late.await(Phase::kPlay));
    watch(world, late, 5);
    EXPECT_THAT(joint_ids(late.mirror()), testing::ElementsAre(2, 3, 4));
  }
}

TEST(Mechanics, APieceIsDrawnWithTheAnchorsThatLieOnIt) {
  World world;
  auto& ada = world.add<RawClient>(world.join({"Ada", "mobile"}));
  ASSERT_TRUE(ada.await(Phase::kPlay));
  const auto anchors = [&] {
    watch(world, ada, 20);
    std::vector<std::size_t> counts;
    Drawing drawing;
    for (const DrawnFragment& fragment : drawing.of(ada.mirror())) {
      if (fragment.info.anchored) counts.push_back(fragment.mesh->anchors.size());
    }
    return counts;
  };
  EXPECT_THAT(anchors(), testing::ElementsAre(2));
  ASSERT_EQ(ada.strike({at_metres(4.2, 3.5), at_metres(4.2, 0.1)})->cuts, 1);
  EXPECT_THAT(anchors(), testing::ElementsAre(1, 1));
}

TEST(Mechanics, BotsCutRopesAndTheReplayProvesAcrossACrash) {
  World world;
  SimBot& bot = world.add_bot({"Ada", "mobile"}, {.loss = 0.05, .latency = 40ms}, 4);
  world.add_bot({"Bo", "mobile"}, {}, 4);
  await_play(world, bot);
  const std::string match = bot.mirror().match();
  world.run_for(1500ms);
  world.crash();
  world.start_server();
  ASSERT_TRUE(world.run_until([&] { return !results_on(world).empty(); }, 40s));
  EXPECT_EQ(results_on(world)[0].result.interruptions, 1U);
  EXPECT_EQ(verified(world, match).verdict, Verdict::kProved) << verified(world, match).message;

  bool has_cut_rope = false;
  world.run_until(
      [&] {
        for (const LostJoint& lost : bot.mirror().lost_joints())
          has_cut_rope |= lost.gone.reason == JointEnding::kCut;
        return has_cut_rope;
      },
      30s);
  EXPECT_TRUE(has_cut_rope);
  EXPECT_EQ(bot.client().counts().desyncs, 0U);
}

TEST(Mechanics, ARefusalReachesANewClientWithItsReasonAndAnOldOneAsAMiss) {
  class Strict final : public Mode {
    Permission may_stroke(const Game&, PlayerId, std::span<const Vec2>) override {
      return {false, "Not now"};
    }
  };
  static const ArenaCatalog kArenas = [] {
    register_mode({.name = "strict", .make = [](const RuleValues&) { return std::make_unique<Strict>(); }});
    const ArenaFolder folder;
    folder.write("strict.toml", "mode = 'strict'\n" + std::string{kPlankShape});
    return ArenaCatalog{folder.path()};
  }();
  World world{{.arenas = &kArenas}};
  for (const Choice choice : {Choice{}, Choice{.encoding = Encoding::kPlain}, Choice{.features = 0}}) {
    auto& client = world.add<RawClient>(world.join({"Ada", "strict"}), choice);
    ASSERT_TRUE(client.await(Phase::kPlay));
    const StrokeResult result = client.strike(down_through(0)).value();
    EXPECT_EQ(result.outcome, choice.features == 0 ? StrokeOutcome::kMissed : StrokeOutcome::kRefused);
    EXPECT_EQ(result.reason, choice.features == 0 ? "" : "Not now");
  }
}

}  // namespace
}  // namespace kerf::test
