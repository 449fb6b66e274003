// Rooms, seats and rounds.
#include <set>

#include "tests/host/expectations.hpp"

namespace kerf::test {
namespace {

Phase phase_of(const World& world, const std::string& room) { return world.room(room)->status().phase; }

TEST(Rooms, FillBeforeNewOnesOpenEvenWhenAllAskAtOnce) {
  World world{{.shards = 2}};
  std::map<std::string, int> seats;
  for (int i = 0; i < 20; ++i) {
    world.join({"a", "frenzy"}, Address::loopback(),
               [&](const JoinAnswer& answer, Instant) { ++seats[ticket_of(answer).room]; });
  }
  world.run_for(10ms);
  std::multiset<int> sizes;
  for (const auto& [room, size] : seats) sizes.insert(size);
  EXPECT_EQ(sizes, (std::multiset{4, 8, 8}));
  EXPECT_FALSE(seats.contains(ticket_of(world.join({"a", "pile"})).room));
  world.run_for(100ms);
  EXPECT_EQ(world.stats(0).ticks.get() / 6, 2U);
  EXPECT_EQ(world.stats(1).ticks.get() / 6, 2U);
}

TEST(Rooms, FillWithSpectatorsToo) {
  World world;
  for (std::size_t i = 0; i < 2 * kMaxSpectators; ++i) {
    world.join({"a", "plank", "", Role::kSpectator}, Address::loopback(), [](const JoinAnswer&, Instant) {});
  }
  world.run_for(10ms);
  EXPECT_EQ(world.front().directory().list().size(), 2U);
}

TEST(Rooms, LetSomeoneAloneStartWithinThreeSeconds) {
  for (const char* arena : {"frenzy", "pile", "quarry", "sandbox"}) {
    World world;
    SimBot& bot = world.add_bot({.arena = arena});
    EXPECT_TRUE(world.run_until([&] { return bot.client().can_cut(); }, 3s)) << arena;
  }
}

TEST(Rooms, RunRoundAfterRoundEachAMatchOfItsOwn) {
  World world;
  SimBot& bot = world.add_bot({.arena = "toss"});
  SimBot& idle = world.add_bot({.arena = "toss"}, {}, 0);
  SimBot& also_idle = world.add_bot({.arena = "toss"}, {}, 0);
  std::vector<Phase> phases;
  std::set<std::string> matches;
  std::vector<Standing> ranking;
  world.run_until(
      [&] {
        const Round& round = bot.mirror().round();
        if (round.number == 0) return false;
        if (phases.empty() || phases.back() != round.phase) phases.push_back(round.phase);
        if (ranking.empty()) ranking = round.ranking;
        matches.insert(bot.mirror().match());
        return round.number == 2 && round.phase == Phase::kPlay;
      },
      30s);
  using enum Phase;
  EXPECT_EQ(phases, (std::vector{kLobby, kCountdown, kPlay, kResults, kLobby, kCountdown, kPlay}));
  EXPECT_EQ(matches.size(), 2U);
  ASSERT_EQ(ranking.size(), 3U);
  EXPECT_EQ(ranking[0].player, bot.player());
  EXPECT_EQ((std::vector<int>{ranking[0].rank, ranking[1].rank, ranking[2].rank}), (std::vector{1, 2, 2}));
  EXPECT_EQ(bot.points(), 0);
  expect_clean_finish(world, {&bot, &idle, &also_idle});
}

TEST(Rooms, NeverShowOneMatchsRankingUnderTheNextOnesId) {
  World world;
  const sim::LinkProfile slow{.kbps = 200};  // So that the next state comes over several packets.
  SimBot& bot = world.add_bot({.client = {.join = {"a", "sandbox"}, .choice = {.encoding = Encoding::kPlain}},
                               .strokes_per_second = 0},
                              slow, slow);
  await_play(world, bot);
  const std::string first = bot.mirror().match();
  ASSERT_TRUE(world.run_until([&] { return bot.mirror().match() != first; }, 20min));
  EXPECT_EQ(bot.mirror().round().number, 2U);
  EXPECT_TRUE(bot.mirror().round().ranking.empty());
}

TEST(Rooms, CloseOnceEmpty) {
  World world;
  SimBot& bot = world.add_bot({.arena = "frenzy"});
  const std::string never_entered = ticket_of(world.join({"ghost", "pile"})).room;
  await_play(world, bot);
  bot.bot().stop(world.now(), 1s);
  world.run_for(3s);
  EXPECT_EQ(world.room(bot.room()), nullptr);
  EXPECT_NE(world.room(never_entered), nullptr);
  world.run_for(kTokenLifetime);
  EXPECT_TRUE(world.front().directory().list().empty());
}

TEST(Rooms, CloseEvenIfToldToStartWithNobodyThere) {
  World world;
  const std::string room = ticket_of(world.join({"ghost", "plank"})).room;
  world.ask(room, request::Start{});
  world.run_for(kTokenLifetime + 2s);
  EXPECT_EQ(world.room(room), nullptr);
}

TEST(Rooms, ThatArePrivateAreCountedForEachAddress) {
  World world;
  const Address opener = *Address::parse_ip("192.0.2.1");
  std::vector<std::string> invites;
  for (int tries = 0; tries < 30; ++tries) {
    const auto room = world.front().open_private("plank", opener, world.now());
    if (room.index() == 0) invites.push_back(std::get<0>(room)->spec.invite);
    for (const std::string& invite : invites) world.join({.name = "ghost", .room = invite});
    world.run_for(30s);
  }
  EXPECT_EQ(invites.size(), kMaxPrivateRoomsPerAddress);
  world.run_for(6min);
  EXPECT_EQ(world.front().open_private("plank", opener, world.now()).index(), 0U);
}

TEST(Rooms, ThatArePrivateTakeOnlyTheirInvite) {
  World world;
  const RoomSpec room =
      std::get<0>(world.front().open_private("plank", Address::loopback(), world.now()))->spec;
  world.run_for(2min);
  EXPECT_EQ(error_of(world.join({.name = "a", .room = room.id})), "no_such_room");
  EXPECT_NE(ticket_of(world.join({"a", "plank"})).room, room.id);
  std::string retyped = room.invite.substr(0, 6) + " - " + room.invite.substr(6);
  std::ranges::transform(retyped, retyped.begin(), [](char c) { return static_cast<char>(std::toupper(c)); });
  for (int i = 0; i < 3; ++i) EXPECT_EQ(ticket_of(world.join({.name = "a", .room = retyped})).room, room.id);
  EXPECT_EQ(error_of(world.join({.name = "a", .room = room.invite})), "full");
  for (const LogLine& line : world.log())
    EXPECT_EQ((line.message + line.room).find(room.invite), std::string::npos);
}

TEST(Rooms, AreRefusedPastTheLimitWhileRunningOnesStillFill) {
  World world{{.front = {.limits = {.max_rooms = 1}, .seat_key = "key"}}};
  EXPECT_EQ(error_of(world.join({"a", "plank"})), "");
  EXPECT_EQ(std::get<JoinFailure>(world.join({"a", "pile"})).status, 503);
  EXPECT_EQ(error_of(world.join({"a", "plank"})), "");
}

TEST(Rooms, AreRefusedInARushBeforeTheirLoadCanBeMeasured) {
  World world;
  int opened = 0;
  while (world.front().open_private("pile", Address::loopback(), world.now()).index() == 0 && opened < 100)
    ++opened;
  EXPECT_GE(opened, 10);
  EXPECT_LE(opened, 20);
  EXPECT_EQ(error_of(world.join({"a", "frenzy"})), "server_busy");
  world.run_for(30s);  // They stayed empty, and so they cost nothing.
  EXPECT_EQ(error_of(world.join({"a", "frenzy"})), "");
  world.shard().add_busy_time(2s);
  world.run_for(510ms);
  EXPECT_EQ(error_of(world.join({"b", "quarry"})), "server_full");
}

TEST(Seats, AreTakenBackWhileTheOldConnectionLooksAlive) {
  World world;
  auto& old = world.add<RawClient>(world.join({"ann", "sandbox"}));
  ASSERT_TRUE(old.await(Phase::kPlay));
  auto& again =
      world.add<RawClient>(world.join({.seat = old.ticket.seat}), Choice{}, *Address::parse_ip("192.0.2.7"));
  ASSERT_TRUE(again.await(Phase::kPlay));
  EXPECT_EQ(old.goodbye(), GoodbyeReason::kReplaced);
  EXPECT_EQ(again.mirror().welcome().player, old.ticket.player);
  world.run_for(10s);
  ASSERT_EQ(again.mirror().roster().players.size(), 1U);
  EXPECT_EQ(again.mirror().roster().players[0].name, "ann");
  EXPECT_TRUE(again.mirror().roster().players[0].connected);
}

TEST(Seats, WaitSixtySecondsAndNoLonger) {
  World world;
  auto& stayer = world.add<RawClient>(world.join({"stays", "plank"}));
  auto& early = world.add<RawClient>(world.join({"early", "plank"}));
  auto& late = world.add<RawClient>(world.join({"late", "plank"}));
  ASSERT_TRUE(stayer.await(Phase::kPlay));
  early.netcode.disconnect();
  late.netcode.disconnect();
  world.run_for(59s);
  EXPECT_EQ(error_of(world.join({.name = "a", .room = stayer.ticket.room})), "full");
  EXPECT_EQ(error_of(world.join({.seat = early.ticket.seat})), "");
  world.run_for(2s);
  EXPECT_EQ(error_of(world.join({.seat = late.ticket.seat})), "seat_expired");
  EXPECT_EQ(stayer.mirror().roster().players.size(), 2U);
}

TEST(Seats, CannotBeForged) {
  World world;
  const std::string seat = ticket_of(world.join({"a", "plank"})).seat;
  for (std::size_t i = 0; i < seat.size(); ++i) {
    std::string forged = seat;
    forged[i] = forged[i] == 'A' ? 'B' : 'A';
    EXPECT_EQ(error_of(world.join({.seat = forged})), "bad_seat") << i;
  }
  World other{{.front = {.seat_key = "another server's key"}}};
  EXPECT_EQ(error_of(other.join({.seat = seat})), "bad_seat");
}

TEST(Seats, AreGoneAfterAKickWhichSaysWhyEvenOverABadLink) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    World world{{.seed = seed}};
    SimBot& bot = world.add_bot({.arena = "plank"}, {.loss = 0.2, .latency = 100ms, .jitter = 30ms});
    await_play(world, bot);
    world.ask(bot.room(), request::Kick{bot.player(), "be nice"});
    EXPECT_EQ(error_of(world.join({.seat = bot.client().ticket().seat})), "seat_expired");
    world.run_for(1s);
    EXPECT_EQ(bot.reason(), "kicked") << "seed " << seed;
  }
}

TEST(ManagedRooms, OpenOnceHoweverOftenTheyAreAskedFor) {
  World world;
  const RoomTerms terms{.rounds = 1, .patience = 600, .metadata = "{}"};
  const auto open = [&](const RoomTerms& asked) {
    return world.front().open_managed("final-1", "plank", asked, world.now());
  };
  EXPECT_TRUE(std::get<0>(open(terms)).is_new);
  EXPECT_FALSE(std::get<0>(open(terms)).is_new);
  EXPECT_EQ(std::get<Refusal>(open({.rounds = 2})).error, "id_taken");
  EXPECT_EQ(error_of(world.join({.name = "a", .room = "final-1"})), "no_such_room");

  auto& player = enter_as(world, "final-1", "ann");
  world.run_for(10s);
  EXPECT_EQ(player.goodbye(), GoodbyeReason::kFinished);
  EXPECT_EQ(player.mirror().round().ranking.size(), 1U);
  EXPECT_TRUE(std::get<0>(open(terms)).closed);
  EXPECT_TRUE(world.front().directory().list().empty());
}

TEST(ManagedRooms, StartWhenTheRosterIsThereWithOneSeatForEachAccount) {
  World world;
  open_for(world, "r", "plank",
           {.roster = {{"ann", "Ann", TeamId{1}}, {"bob", "Bob", TeamId{2}}}, .start = StartRule::kWhenFull});
  EXPECT_EQ(error_of(world.admit("r", {.account = "eve"})), "not_on_roster");
  EXPECT_EQ(error_of(world.admit("r", {.role = Role::kSpectator, .account = "eve"})), "");
  auto& ann = enter_as(world, "r", "ann");
  world.run_for(1s);
  auto& ann_again = enter_as(world, "r", "ann");
  world.run_for(5s);
  EXPECT_EQ(ann.goodbye(), GoodbyeReason::kReplaced);
  EXPECT_EQ(ann_again.ticket.player, ann.ticket.player);
  EXPECT_EQ(phase_of(world, "r"), Phase::kLobby);

  auto& bob = enter_as(world, "r", "bob");
  world.run_for(1s);
  EXPECT_EQ(phase_of(world, "r"), Phase::kPlay);
  EXPECT_EQ(bob.mirror().roster().players.back().name, "Bob");
  EXPECT_EQ(bob.mirror().scores().back().team, TeamId{2});
}

TEST(ManagedRooms, StartAtTheirDeadlineOrOnCommandAndMayShutOutLatecomers) {
  World world;
  open_for(world, "timed", "plank", {.start = StartRule::kAtDeadline, .deadline = 5 * kTicksPerSecond});
  open_for(world, "told", "plank", {.start = StartRule::kOnCommand, .latecomers = false});
  enter_as(world, "timed", "ann");
  auto& bob = enter_as(world, "told", "bob");
  world.run_for(4900ms);
  EXPECT_EQ(phase_of(world, "timed"), Phase::kLobby);
  world.run_for(1s);
  EXPECT_EQ(phase_of(world, "timed"), Phase::kPlay);
  EXPECT_EQ(phase_of(world, "told"), Phase::kLobby);

  world.ask("told", request::Start{});
  ASSERT_TRUE(bob.await(Phase::kPlay));
  EXPECT_EQ(error_of(world.admit("told", {.account = "late"})), "started");
  EXPECT_EQ(error_of(world.admit("told", {.account = "bob"})), "");
  EXPECT_EQ(error_of(world.admit("timed", {.account = "late"})), "");
}

TEST(ManagedRooms, PlayTheSameWithTheSameSeed) {
  const auto hash_with = [](std::uint64_t seed, std::uint64_t world_seed) {
    World world{{.seed = world_seed}};
    open_for(world, "r", "toss", {.seed = seed});
    enter_as(world, "r", "ann");
    world.run_until([&] { return world.room("r") && world.room("r")->match().tick() == 120; }, 10s);
    return world.room("r")->match().hash();
  };
  EXPECT_EQ(hash_with(7, 1), hash_with(7, 2));
  EXPECT_NE(hash_with(7, 1), hash_with(8, 1));
}

TEST(TokenJoin, IsTheOnlyWayInButSeatsStillRejoin) {
  World world{{.front = {.seat_key = "key", .open_join = false}}};
  EXPECT_EQ(error_of(world.join({"a", "plank"})), "token_required");
  EXPECT_EQ(std::get<Refusal>(world.front().open_private("plank", Address::loopback(), world.now())).error,
            "token_required");
  open_for(world, "r", "plank", {});
  auto& ann = enter_as(world, "r", "ann");
  ASSERT_TRUE(ann.await(Phase::kPlay));
  EXPECT_EQ(ticket_of(world.join({.seat = ann.ticket.seat})).player, ann.ticket.player);
}

TEST(Draining, WaitsForAPlayerWhoDropped) {
  World world;
  auto& player = world.add<RawClient>(world.join({"a", "sandbox"}));
  ASSERT_TRUE(player.await(Phase::kPlay));
  world.front().directory().drain();
  player.netcode.disconnect();
  world.run_for(1s);
  EXPECT_FALSE(world.front().directory().drained());
}

TEST(Draining, ForGoodLetsTheRoundFinishAndThenSaysWhy) {
  World world;
  auto& player = world.add<RawClient>(world.join({"a", "plank"}));
  ASSERT_TRUE(player.await(Phase::kPlay));
  world.front().directory().drain({.for_good = true});
  EXPECT_EQ(error_of(world.join({"b", "plank"})), "draining");
  EXPECT_EQ(error_of(world.join({"b", "pile"})), "draining");
  EXPECT_EQ(error_of(world.join({.seat = player.ticket.seat})), "");
  EXPECT_FALSE(world.front().directory().drained());
  ASSERT_TRUE(player.await(Phase::kResults));
  world.run_for(3s);
  EXPECT_EQ(player.goodbye(), GoodbyeReason::kDraining);
  EXPECT_TRUE(world.front().directory().drained());
}

}  // namespace
}  // namespace kerf::test
