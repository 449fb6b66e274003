// Files that earlier builds stored. Each folder of tests/data/kept is a data folder, and is kept for good.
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

// One closed match of each mode, and a room that was killed in play.
void make_kept_folder(const fs::path& folder) {
  World world;
  const sim::LinkProfile link{.loss = 0.05, .latency = 40ms};
  for (const char* arena : {"sandbox", "frenzy", "quarry"}) {
    SimBot& bot = world.add_bot({"Ada", arena}, link);
    world.add_bot({"山田", arena}, link);
    world.run_for(7s);
    world.with_room(bot.room(), [](Room& room) { room.close(GoodbyeReason::kRoomClosed, "enough"); });
  }
  world.add_bot({"Ada", "teams"}, link);
  world.add_bot({"Bo", "teams"}, link);
  world.run_for(6s);
  world.crash();
  for (const std::string& path : world.disk().paths()) {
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

TEST_F(Kept, ReplaysOpenAndThoseOfThisFingerprintVerify) {
  std::set<std::string> proved;
  for (const fs::directory_entry& folder : folders()) {
    World world;
    start_on(world, folder);
    Store store{world.disk()};
    const std::vector<StoredResult> results = store.results_after(0, 100).value.results;
    ASSERT_EQ(results.size(), 3U) << folder;
    for (const auto& [result, json] : results) {
      EXPECT_EQ(result.ranking.size(), 2U);
      EXPECT_GT(store.read_stream(result.match, 0, 1 << 20).value.value().bytes.size(), 10'000U);
      const Verification proof = verify_replay(open_replay(world.disk(), replay_path(result.match)));
      if (proof.verdict == Verdict::kProved)
        proved.insert(result.mode);
      else
        EXPECT_EQ(proof.verdict, Verdict::kCannotJudge)
            << "the rules have changed, and the fingerprint has not: " << proof.message;
    }
  }
#if defined(__x86_64__)  // Box2D computes other bits elsewhere.
  EXPECT_EQ(proved, (std::set<std::string>{"frenzy", "quarry", "sandbox"}))
      << "keep replays of the new fingerprint; see docs/contributing.md";
#endif
}

TEST_F(Kept, CheckpointsResumeAndPlayToAResult) {
  for (const fs::directory_entry& folder : folders()) {
    World world;
    start_on(world, folder);
    ASSERT_EQ(world.front().directory().list().size(), 1U) << folder;
    const RoomReport room = world.room(world.front().directory().list()[0]->spec.id)->report();
    EXPECT_GT(room.match_tick, 4 * kTicksPerSecond);
    EXPECT_GT(room.fragments, 0U);
    ASSERT_EQ(room.seats.size(), 2U);
    EXPECT_GT(room.seats[0].points + room.seats[1].points, 0);

    world.run_for(20s);
    const MatchResult result = Store{world.disk()}.result(room.status.match).value.value().result;
    EXPECT_EQ(std::pair(result.ending, result.interruptions), std::pair(Ending::kFinished, 1U));
    EXPECT_EQ(result.ranking.at(0).points + result.ranking.at(1).points,
              room.seats[0].points + room.seats[1].points);
  }
}

}  // namespace
}  // namespace kerf::test
