// Files that earlier builds stored. tests/data/README.md says what each holds.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "server/replay/verify.hpp"
#include "server/settings/small_file.hpp"
#include "server/storage/replay_file.hpp"
#include "tests/host/expectations.hpp"

namespace kerf::test {
namespace {

namespace fs = std::filesystem;

// One closed match of each mode, and a scripted room that was killed in play.
void make_kept_folder(const fs::path& folder) {
  World world;
  const sim::LinkProfile link{.loss = 0.05, .latency = 40ms};
  for (const char* arena : {"sandbox", "frenzy", "quarry"}) {
    SimBot& bot = world.add_bot({"Ada", arena}, link);
    world.add_bot({"山田", arena}, link);
    world.run_for(7s);
    world.ask(bot.room(), request::Close{.message = "enough"});
  }
  world.add_bot({"Ada", "relay"}, link);
  world.add_bot({"Bo", "relay"}, link);
  world.run_for(6s);
  world.crash();
  for (const std::string& path : world.disk().paths()) {
    if (path == "results.reserve") continue;  // It is megabytes of zeros.
    const Bytes& bytes = world.disk().contents(path);
    fs::create_directories((folder / path).parent_path());
    std::ofstream{folder / path, std::ios::binary}.write(reinterpret_cast<const char*>(bytes.data()),
                                                         std::ssize(bytes));
  }
}

void start_on(World& world, const fs::path& folder) {
  world.crash();
  for (const fs::directory_entry& file : fs::recursive_directory_iterator{folder}) {
    if (file.is_regular_file()) world.disk().put(fs::relative(file, folder), read_small_file(file, 1 << 20));
  }
  world.start_server();
}

class Kept : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    const char* folder = std::getenv("KERF_KEEP");  // NOLINT(concurrency-mt-unsafe): there is one thread.
    if (folder != nullptr) make_kept_folder(folder);
  }
  static fs::directory_iterator folders() { return fs::directory_iterator{KERF_TEST_DATA "/kept"}; }
};

// Box2D computes other bits on other processors, where a replay made on x86-64 may be beyond judging.
void expect_verdict(const Verification& proof, Verdict expected) {
#if !defined(__x86_64__)
  if (proof.verdict == Verdict::kCannotJudge) return;
#endif
  EXPECT_EQ(proof.verdict, expected) << proof.message;
  EXPECT_GT(proof.ticks, 0U);
}

TEST_F(Kept, ResultsOpenAndTheirReplaysProveThem) {
  for (const fs::directory_entry& folder : folders()) {
    World world;
    start_on(world, folder);
    Store store{world.disk()};
    std::set<std::string> modes;
    for (const auto& [result, json] : store.results_after(0, 100).value.results) {
      SCOPED_TRACE(folder.path() / replay_path(result.match));
      modes.insert(result.mode);
      EXPECT_EQ(result.ranking.size(), 2U);
      EXPECT_GT(store.read_stream(result.match, 0, 1 << 20).value.value().bytes.size(), 10'000U);
      expect_verdict(verify_replay(open_replay(world.disk(), replay_path(result.match))), Verdict::kProved);
    }
    EXPECT_EQ(modes, (std::set<std::string>{"frenzy", "quarry", "sandbox"})) << folder;
  }
}

TEST_F(Kept, CheckpointsResumeAndPlayToAResult) {
  for (const fs::directory_entry& folder : folders()) {
    World world;
    start_on(world, folder);
    ASSERT_EQ(world.front().directory().list().size(), 1U) << folder;
    const RoomReport room = world.room(world.front().directory().list()[0]->spec.id)->report();
    EXPECT_GT(room.status.match_tick, 4 * kTicksPerSecond);
    EXPECT_GT(room.fragments, 0U);
    ASSERT_EQ(room.seats.size(), 2U);
    EXPECT_GT(room.seats[0].points + room.seats[1].points, 0);

    world.run_for(20s);
    const MatchResult result = Store{world.disk()}.result(room.status.match).value.value().result;
    EXPECT_EQ(std::pair(result.ending, result.interruptions), std::pair(Ending::kFinished, 1U));
    EXPECT_EQ(result.ranking.at(0).points + result.ranking.at(1).points,
              room.seats[0].points + room.seats[1].points);
    expect_verdict(verify_replay(open_replay(world.disk(), replay_path(result.match))), Verdict::kProved);
  }
}

TEST_F(Kept, ReleasedReplaysThatReachEachLimitAreProved) {
  test_arenas();  // This registers the example's mode.
  std::size_t replays = 0;
  for (const fs::directory_entry& release : fs::directory_iterator{KERF_TEST_DATA "/released"}) {
    for (const fs::directory_entry& replay : fs::directory_iterator{release.path() / "replays"}) {
      SCOPED_TRACE(replay.path());
      expect_verdict(verify_replay(open_replay_file(replay)), Verdict::kProved);
      ++replays;
    }
  }
  EXPECT_GE(replays, 13U);
}

}  // namespace
}  // namespace kerf::test
