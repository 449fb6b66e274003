// An account has one row and one score in a match.
#include "server/host/room/round_result.hpp"
#include "tests/host/expectations.hpp"

namespace kerf::test {
namespace {

class Accounts : public testing::Test {
 protected:
  void SetUp() override {
    open_for(world, "r", "scoring", {.rounds = 1});
    ann = &enter_as(world, "r", "ann");
    enter_as(world, "r", "bob");
    ASSERT_TRUE(ann->await(Phase::kPlay));
    world.run_for(200ms);
    points = ann->strike(down_through(0)).value().points;
    ASSERT_NE(points, 0);
  }

  MatchResult proved_result() {
    world.run_for(20s);
    const MatchResult result = results_on(world).at(0).result;
    const Verification proof = verified(world, result.match);
    EXPECT_EQ(proof.verdict, Verdict::kProved) << proof.message;
    return result;
  }

  World world;
  RawClient* ann = nullptr;
  std::int32_t points = 0;
};

TEST_F(Accounts, KeepTheirScoreWhenTheyLeaveAndTakeANewToken) {
  for (const bool crashes : {false, true}) {
    ann->session.send(Leave{});
    world.run_for(500ms);
    if (crashes) {
      world.crash();
      world.start_server();
    }
    ann = &enter_as(world, "r", "ann");
    world.run_for(500ms);
  }
  const MatchResult result = proved_result();
  ASSERT_EQ(result.ranking.size(), 2U);
  EXPECT_EQ(result.ranking[0], (Placing{ann->ticket.player, "Player 4", "ann", {}, points, 1}));
}

TEST_F(Accounts, AreNotRankedIfTheyAreKickedJustBeforeTheRoomCloses) {
  world.ask("r", request::Kick{ann->ticket.player, "out"});
  world.ask("r", request::Close{});
  const MatchResult result = proved_result();
  ASSERT_EQ(result.ranking.size(), 2U);
  EXPECT_EQ(std::pair(result.ranking[0].account, result.ranking[0].rank),
            (std::pair<std::string, std::uint16_t>{"bob", 1}));
  EXPECT_EQ(result.ranking[1], (Placing{ann->ticket.player, "Player 1", "ann", {}, points, 0, true}));
}

TEST(Leavers, KeepALosingScoreAndATeamThroughAnyNumberOfGuests) {
  std::vector<Leaver> leavers;
  add_leaver(leavers, {PlayerId{1}, "Ann", "ann", TeamId{2}, -50});
  for (std::uint32_t id = 2; id < 2 * kMaxLeavers; ++id)
    add_leaver(leavers, {PlayerId{id}, "guest", "", {}, 7});
  EXPECT_EQ(leavers.size(), kMaxLeavers);
  EXPECT_EQ(join_match({.player = PlayerId{900}}, leavers).points, 0);
  const JoinInput join =
      join_match({.player = PlayerId{901}, .holder = {.account = "ann", .team = TeamId{1}}}, leavers);
  EXPECT_EQ(std::pair(join.team, join.points), std::pair(TeamId{2}, -50));
  EXPECT_EQ(leavers.size(), kMaxLeavers - 1);
}

}  // namespace
}  // namespace kerf::test
