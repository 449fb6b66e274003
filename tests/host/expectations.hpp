// What the host's tests ask again and again.
#pragma once

#include <gtest/gtest.h>

#include "server/replay/verify.hpp"
#include "server/storage/replay_file.hpp"
#include "tests/host/support/raw_client.hpp"

namespace kerf::test {

inline Point at_metres(double x, double y) { return *to_grid({x, y}); }
inline std::vector<Point> down_through(double x) { return {at_metres(x, 2), at_metres(x, -0.5)}; }

inline std::string error_of(const JoinAnswer& answer) {
  const auto* failure = std::get_if<JoinFailure>(&answer);
  return failure ? failure->error : "";
}

inline const JoinTicket& ticket_of(const JoinAnswer& answer) { return std::get<JoinTicket>(answer); }

inline void await_play(World& world, SimBot& bot) {
  ASSERT_TRUE(world.run_until([&] { return bot.client().can_cut(); }, 30s)) << bot.reason();
}

inline const Listing& open_for(World& world, const std::string& id, const char* arena, RoomTerms terms) {
  if (terms.patience == 0) terms.patience = 600 * kTicksPerSecond;
  return *std::get<Front::Opened>(world.front().open_managed(id, arena, std::move(terms), world.now())).room;
}

inline RawClient& enter_as(World& world, const std::string& room, const std::string& account) {
  return world.add<RawClient>(world.admit(room, {.account = account}));
}

inline std::vector<StoredResult> results_on(World& world) {
  return Store{world.disk()}.results_after(0, 1000).value.results;
}

inline Verification verified(World& world, const std::string& match) {
  return verify_replay(open_replay(world.disk(), replay_path(match)));
}

/// Stops the bots, and holds each to every promise of a connection that was never lost.
inline void expect_clean_finish(World& world, const std::vector<SimBot*>& bots) {
  for (SimBot* bot : bots) bot->bot().stop(world.now(), 10s);
  ASSERT_TRUE(world.run_until([&] { return std::ranges::all_of(bots, &SimBot::done); }, 20s));
  for (SimBot* bot : bots) {
    const ClientCounts& counts = bot->client().counts();
    EXPECT_EQ(counts.connections, 1U);
    EXPECT_EQ(counts.desyncs, 0U);
    EXPECT_GT(counts.digests_checked, 3U);
    EXPECT_EQ(counts.stray_results, 0U);
    EXPECT_EQ(bot->tally().strokes_answered, bot->tally().strokes_sent);
    EXPECT_FALSE(bot->bot().failure());
  }
}

}  // namespace kerf::test
