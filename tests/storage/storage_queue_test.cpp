// The storage queue on a simulated disk and clock: restores, full disks, long work, deleted files and clock
// jumps.
#include "server/storage/storage_queue.hpp"

#include <numeric>

#include <gmock/gmock.h>

#include "server/storage/replay_file.hpp"
#include "server/storage/result_store.hpp"
#include "tests/replay/played_room.hpp"
#include "tests/storage/support/memory_disk.hpp"

namespace kerf {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

constexpr UnixSeconds kDay = 24 * 3600;

std::string numbered_match(std::uint64_t number) {
  const std::string digits = std::to_string(number);
  return std::string(kMatchIdLength - digits.size(), 'm') + digits;
}

std::vector<std::uint64_t> numbers(std::uint64_t first, std::uint64_t last) {
  std::vector<std::uint64_t> all(last + 1 - first);
  std::iota(all.begin(), all.end(), first);
  return all;
}

class QueueTest : public testing::Test {
 public:
  QueueTest() { start(); }

  std::vector<RecoveredRoom> start(MemoryDisk::Crash after = MemoryDisk::Crash::kKill) {
    disk.crash(after);
    disk.restart();
    queue.emplace(
        disk, retention, [this](const LogLine& line) { log.push_back(line.message); },
        [this] { hurried = true; });
    return queue->recover(date);
  }

  /// One pass. Gives how often it read or changed the disk.
  std::uint64_t work() {
    const std::uint64_t before = disk.operations() + disk.reads();
    hurried = false;
    disk.set_time(date);
    queue->work(now, date);
    return disk.operations() + disk.reads() - before;
  }

  /// Works until nothing is left. Gives the most that one pass asked of the disk.
  std::uint64_t settle() {
    std::uint64_t most = work();
    while (hurried) most = std::max(most, work());
    return most;
  }

  void wait(std::chrono::seconds time) {
    now += time;
    date += time.count();
    settle();
  }

  /// Match `number` is of the room with that key, and has that seed.
  static MatchResult result_of(std::uint64_t number) {
    return {.match = numbered_match(number), .seed = number};
  }
  StorageReceipt post(std::uint64_t number) {
    return queue->finish(RoomKey{number}, result_of(number), {}, nullptr);
  }
  void store(std::uint64_t first, std::uint64_t last) {
    for (const std::uint64_t number : numbers(first, last)) post(number);
    settle();
  }

  void restore_result(std::uint64_t number, std::uint64_t sequence) {
    MatchResult result = result_of(number);
    result.sequence = sequence;
    const std::string json = result_json(result);
    disk.put(result_path(result.match), {json.begin(), json.end()});
  }

  /// The matches after `cursor`, as a backend reads them. Each must have a higher number than the one before.
  std::vector<std::uint64_t> page_from(std::uint64_t cursor) {
    std::vector<std::uint64_t> matches;
    for (bool over = false; !over; settle()) {
      EXPECT_TRUE(queue->read_pages([&](Store& store) {
        const Attempt<ResultPage> page = store.results_after(cursor, 500);
        EXPECT_EQ(page.fault, "");
        for (const StoredResult& stored : page.value.results) {
          EXPECT_LT(std::exchange(cursor, stored.result.sequence), stored.result.sequence);
          matches.push_back(stored.result.seed);
        }
        cursor = page.value.cursor;
        over = page.value.is_last || !page.fault.empty();
      }));
    }
    return matches;
  }

  StorageReceipt save(PlayedRoom& room, Durability durability = Durability::kWritten) {
    room.play(2);
    room.room.tick = PlayedRoom::kStart + room.match.tick();
    room.room.state = room.match.save();
    StorageReceipt receipt = queue->save(room.room, {room.recorder.take()}, durability);
    settle();
    return receipt;
  }

  void put_replay(std::uint64_t number) {
    disk.set_time(date);
    disk.put(replay_path(numbered_match(number)), Bytes(1000));
  }

  std::vector<std::uint64_t> replays() {
    std::vector<std::uint64_t> left;
    for (const DiskEntry& file : disk.list("replays")) {
      if (file.name.ends_with(".kerf"))
        left.push_back(std::stoull(file.name.substr(file.name.find_first_not_of('m'))));
    }
    return left;
  }

  MemoryDisk disk{1};
  Retention retention;
  Instant now{1h};
  UnixSeconds date = 1'800'000'000;
  std::vector<std::string> log;
  bool hurried = false;
  std::optional<StorageQueue> queue;
};

TEST_F(QueueTest, AShortIndexHidesNoResultAndGivesNoNumberOutTwice) {
  store(1, 8);
  const Bytes backup = disk.contents("results.index");
  store(9, 13);
  disk.put("results.index", backup);
  start();
  store(14, 14);
  EXPECT_EQ(page_from(0), numbers(1, 14));
  EXPECT_THAT(page_from(13), ElementsAre(14));
  EXPECT_THAT(log, Not(Contains(HasSubstr("renumbered"))));

  log.clear();
  start();
  EXPECT_EQ(page_from(0), numbers(1, 14));
  EXPECT_THAT(log, IsEmpty());
}

TEST_F(QueueTest, AnIndexThatIsLongerThanTheResultsKeepsItsNumbersSpent) {
  store(1, 1100);
  for (const std::uint64_t number : numbers(3, 1100)) disk.erase(result_path(numbered_match(number)));
  start();
  store(2000, 2000);
  EXPECT_THAT(page_from(0), ElementsAre(1, 2, 2000));
  EXPECT_THAT(page_from(1100), ElementsAre(2000));
}

TEST_F(QueueTest, OfTwoResultsWithOneNumberTheUnlistedIsRenumbered) {
  store(4, 6);
  restore_result(1, 2);
  restore_result(7, 3);
  restore_result(8, ~0ULL);
  start();
  EXPECT_THAT(page_from(3), ElementsAre(1, 7, 8));
  EXPECT_THAT(page_from(0), ElementsAre(4, 5, 6, 1, 7, 8));
  EXPECT_THAT(log, Contains(HasSubstr(numbered_match(1) + " is renumbered from 2 to 4")));
  disk.erase("results.index");
  start();
  EXPECT_THAT(page_from(0), ElementsAre(4, 5, 6, 1, 7, 8));
}

TEST_F(QueueTest, TheFilesOverruleAnIndexThatListsThemUnderOtherNumbers) {
  store(1, 3);
  restore_result(1, 9);
  restore_result(3, 1);
  start();
  EXPECT_THAT(page_from(0), ElementsAre(3, 2, 1));

  // So far back that the check at the start does not read it.
  store(4, 200);
  restore_result(5, 3);
  start();
  const std::vector<std::uint64_t> paged = page_from(0);
  EXPECT_THAT(paged, SizeIs(200));
  EXPECT_EQ(paged.back(), 5U);
}

TEST_F(QueueTest, AnyIndexAndAnyCrashInItsRebuildingLeaveEachResultOnOnePage) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937_64 random{seed};
    disk = MemoryDisk{seed};
    disk.set_capacity(100'000);
    start();
    store(1, 6);
    Bytes index = disk.contents("results.index");
    index.resize(random() % (2 * index.size()));
    disk.put("results.index", index);
    for (int i = 0; i < 4; ++i) restore_result(1 + random() % 6, random() % 9);
    for (const std::uint64_t number : {7, 8}) restore_result(number, random() % 9);
    start();
    disk.crash_after(random() % 40, MemoryDisk::Crash::kPowerCut);
    settle();
    start();
    store(9, 9);
    EXPECT_THAT(page_from(0), testing::UnorderedElementsAreArray(numbers(1, 9)));
  }
}

TEST_F(QueueTest, PagesFromADiskThatCannotTakeItsIndex) {
  store(1, 3);
  disk.erase("results.index");
  disk.set_read_only(true);
  start();
  EXPECT_EQ(page_from(0), numbers(1, 3));
}

TEST_F(QueueTest, RebuildsALargeIndexInSlicesAndStoresResultsMeanwhile) {
  constexpr std::uint64_t kCount = 5000;
  for (const std::uint64_t number : numbers(1, kCount)) restore_result(number, number);
  start();
  const StorageReceipt receipt = post(kCount + 1);
  work();
  EXPECT_EQ(*receipt, Storage::kStored);
  EXPECT_THAT(log, Contains(HasSubstr("being rebuilt from all 5000")));

  const std::uint64_t before = disk.reads();
  EXPECT_EQ(queue->close(now, date), 0U);
  EXPECT_LT(disk.reads() - before, 1000U);
  start(MemoryDisk::Crash::kPowerCut);
  EXPECT_LT(settle(), 4200U);
  EXPECT_THAT(page_from(kCount - 1), ElementsAre(kCount, kCount + 1));
  EXPECT_THAT(log, Contains(HasSubstr("is rebuilt, with 5000 results")));
}

TEST_F(QueueTest, AGroupOfResultsSharesThreeOfItsFiveSyncs) {
  store(100, 100);
  PlayedRoom room{short_arena("pile", 1)};
  room.play(1);
  const Bytes records = room.recorder.take();
  const std::uint64_t before = disk.syncs();
  for (const std::uint64_t number : numbers(1, 50))
    queue->finish(RoomKey{number}, result_of(number), {records}, room.room.arena);
  settle();
  EXPECT_EQ(disk.syncs() - before, 2 * 50 + 3U);
  start(MemoryDisk::Crash::kPowerCut);
  EXPECT_EQ(page_from(1), numbers(1, 50));
}

TEST_F(QueueTest, AFullDiskKeepsResultsInTheReserveThroughAStopAndAPowerCut) {
  store(1, 1);
  disk.set_capacity(0);
  const StorageReceipt receipt = post(2);
  store(3, 4);
  EXPECT_EQ(*receipt, Storage::kStored);
  EXPECT_TRUE(queue->accepts_rooms(now));
  EXPECT_EQ(page_from(0), numbers(1, 4));
  EXPECT_EQ(queue->close(now, date), 0U);

  start(MemoryDisk::Crash::kPowerCut);
  store(5, 5);
  EXPECT_EQ(page_from(0), numbers(1, 5));
  EXPECT_THAT(disk.list("results"), SizeIs(1));

  disk.set_capacity(std::nullopt);
  wait(1s);
  EXPECT_THAT(disk.list("results"), SizeIs(5));
  disk.erase(result_path(numbered_match(3)));
  start(MemoryDisk::Crash::kPowerCut);
  EXPECT_THAT(page_from(0), ElementsAre(1, 2, 4, 5));
}

TEST_F(QueueTest, ADeletedReserveGetsItsResultsBack) {
  settle();
  disk.set_capacity(0);
  store(1, 3);
  disk.erase("results.reserve");
  wait(1s);
  EXPECT_FALSE(queue->accepts_rooms(now));
  disk.set_capacity(disk.used() + (32 << 10));  // For the least reserve, and nothing else.
  wait(1s);
  EXPECT_TRUE(queue->accepts_rooms(now));
  EXPECT_THAT(disk.list("results"), IsEmpty());
  start(MemoryDisk::Crash::kPowerCut);
  EXPECT_EQ(page_from(0), numbers(1, 3));
}

TEST_F(QueueTest, TheResultsOfADeletedReserveCountAsLostAtTheStop) {
  settle();
  disk.set_capacity(0);
  store(1, 3);
  disk.erase("results.reserve");
  EXPECT_EQ(queue->close(now, date), 3U);
  EXPECT_THAT(log, Contains(HasSubstr("this result could not be stored")).Times(3));
}

TEST_F(QueueTest, AnUnreadableResultHoldsUpOnlyItsOwnPage) {
  store(1, 5);
  disk.set_unreadable(result_path(numbered_match(2)));
  start();
  store(6, 6);
  for (int i = 0; i < 3; ++i) wait(1s);
  EXPECT_EQ(page_from(2), numbers(3, 6));
  disk.set_unreadable("");
  EXPECT_EQ(page_from(0), numbers(1, 6));
}

TEST_F(QueueTest, AResultThatComesDuringTheCheckOfTheIndexStartsNoRebuild) {
  store(1, 5000);
  start();
  store(5001, 5001);
  EXPECT_THAT(log, Not(Contains(HasSubstr("rebuilt"))));
  EXPECT_EQ(page_from(4999), numbers(5000, 5001));
}

TEST_F(QueueTest, RefusesRoomsFromHalfOfTheReserveOnAndCountsWhatDoesNotFit) {
  disk.set_capacity(40'000);  // The reserve gets 32 KiB.
  settle();
  disk.set_capacity(0);
  store(1, 40);
  EXPECT_TRUE(queue->accepts_rooms(now));
  store(41, 70);
  EXPECT_FALSE(queue->accepts_rooms(now));
  EXPECT_EQ(queue->unstored_results(), 0U);
  store(71, 300);
  const std::size_t stored = page_from(0).size();
  EXPECT_LT(stored, 120U);
  EXPECT_EQ(queue->unstored_results(), 300 - stored);
  EXPECT_EQ(queue->stats().results_waiting.get(), 300 - stored);

  disk.set_capacity(std::nullopt);
  wait(1s);
  EXPECT_TRUE(queue->accepts_rooms(now));
  EXPECT_EQ(page_from(0), numbers(1, 300));
  EXPECT_EQ(disk.size("results.reserve"), ResultReserve::kFullSize);
}

TEST_F(QueueTest, RefusesRoomsWhileAResultWaitsForAStalledDisk) {
  settle();
  EXPECT_TRUE(queue->accepts_rooms(now + 1h));
  post(1);
  EXPECT_TRUE(queue->accepts_rooms(now + StorageQueue::kMaxStall));
  EXPECT_FALSE(queue->accepts_rooms(now + StorageQueue::kMaxStall + 1ms));
}

TEST_F(QueueTest, AResultThatIsLostAtTheStopIsLoggedAndItsMatchIsNotEndedAgain) {
  disk.set_capacity(30'000);  // No reserve fits.
  PlayedRoom room{short_arena("pile", 1)};
  save(room);
  disk.set_capacity(0);
  const StorageReceipt receipt = queue->finish(room.room.key, room.result(), {}, nullptr);
  settle();
  EXPECT_EQ(*receipt, Storage::kFailed);
  EXPECT_FALSE(queue->accepts_rooms(now));
  EXPECT_EQ(queue->close(now, date), 1U);
  EXPECT_THAT(log, Contains(HasSubstr("could not be stored: " + result_json(room.result()))));
  EXPECT_THAT(start(MemoryDisk::Crash::kPowerCut), IsEmpty());
}

TEST_F(QueueTest, ASecondRankingOfAMatchIsNeverCalledStored) {
  store(1, 1);
  MatchResult other = result_of(1);
  other.ranking.push_back({.player = PlayerId{1}, .points = 5});
  const StorageReceipt same = post(1);
  const StorageReceipt changed = queue->finish(RoomKey{1}, other, {}, nullptr);
  settle();
  EXPECT_EQ(*same, Storage::kStored);
  EXPECT_EQ(*changed, Storage::kFailed);
}

TEST_F(QueueTest, ASyncedCheckpointAndARemovalOutliveAnyPowerCut) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    disk = MemoryDisk{seed};
    disk.set_capacity(100'000);
    start();
    PlayedRoom room{short_arena("pile", 1)};
    save(room);
    ASSERT_EQ(*save(room, Durability::kSynced), Storage::kStored);
    for (int i = 0; i < 3; ++i) save(room);
    ASSERT_GE(start(MemoryDisk::Crash::kPowerCut).at(0).checkpoint.tick, PlayedRoom::kStart + 4);

    const StorageReceipt removal = queue->remove(room.room.key);
    settle();
    ASSERT_EQ(*removal, Storage::kStored);
    ASSERT_THAT(start(MemoryDisk::Crash::kPowerCut), IsEmpty());
    settle();
    ASSERT_THAT(disk.list("checkpoints"), IsEmpty());
  }
}

TEST_F(QueueTest, ARemovalWaitsForItsRoomsResult) {
  settle();
  disk.set_read_only(true);
  post(1);
  const StorageReceipt removal = queue->remove(RoomKey{1});
  settle();
  EXPECT_EQ(*removal, Storage::kFailed);
  disk.set_read_only(false);
  wait(1s);
  EXPECT_EQ(*removal, Storage::kStored);
}

TEST_F(QueueTest, WithBothSlotsTornARoomGoesOnFromACopyUnderThirtySavesOld) {
  PlayedRoom room{short_arena("pile", 3)};
  for (int i = 0; i < 35; ++i) save(room);
  disk.truncate("checkpoints/0000000000000001.0", 50);
  disk.truncate("checkpoints/0000000000000001.1", 50);
  EXPECT_EQ(start().at(0).checkpoint.tick, PlayedRoom::kStart + 2 * 31);
}

TEST_F(QueueTest, DeletedCheckpointsAreNoticedAndWrittenAgain) {
  PlayedRoom room{short_arena("pile", 3)};
  for (const char* deleted : {"checkpoints/", "checkpoints/arenas/", "checkpoints/0000000000000001.1", ""}) {
    SCOPED_TRACE(deleted);
    for (int i = 0; i < 2; ++i) save(room);
    log.clear();
    disk.erase(deleted);
    wait(1s);
    EXPECT_THAT(log, Contains(HasSubstr("checkpoints were deleted")));
    for (int i = 0; i < 2; ++i) {
      save(room);
      EXPECT_EQ(Store{disk}.recover(0).rooms.at(0).tick, room.room.tick);
    }
  }
}

TEST_F(QueueTest, AnEmptiedFolderGetsItsKeysBackAndItsNumbersGoOn) {
  disk.put("seat-key", {1, 2, 3});
  queue->keep_file("seat-key");
  store(1, 3);
  disk.erase("seat-key");
  wait(1s);
  EXPECT_FALSE(disk.size("seat-key")) << "deleting a key by itself is how it is changed";

  disk.erase("");
  wait(1s);
  EXPECT_THAT(log, Contains(HasSubstr("whole data folder")));
  EXPECT_THAT(disk.contents("seat-key"), ElementsAre(1, 2, 3));
  start();
  store(4, 4);
  EXPECT_THAT(page_from(3), ElementsAre(4));
}

TEST_F(QueueTest, PrunesByAgeAndSizeButNeverWhatIsPinnedOrLive) {
  PlayedRoom room{short_arena("pile", 1)};
  save(room, Durability::kSynced);
  const std::uint64_t live = disk.contents(replay_path(room.room.match)).size();
  for (const std::uint64_t number : numbers(2, 6)) {
    wait(100s);
    put_replay(number);
  }
  disk.put("replays/notes.txt", Bytes(9000));
  disk.put(pin_path(numbered_match(2)), {});
  const auto left_by = [&](Retention limits) {
    retention = limits;
    start();
    settle();
    return replays();
  };
  EXPECT_EQ(left_by({}), numbers(1, 6));
  EXPECT_THAT(left_by({.max_age = 200}), ElementsAre(1, 2, 4, 5, 6));
  EXPECT_THAT(left_by({.max_bytes = live + 2000}), ElementsAre(1, 2, 6));
  EXPECT_EQ(queue->stats().replay_bytes.get(), live + 2000);
  disk.erase("pins/");
  EXPECT_THAT(left_by({.max_bytes = 1}), ElementsAre(1));
  EXPECT_TRUE(disk.size("replays/notes.txt"));
}

TEST_F(QueueTest, PrunesInSlicesAndNotOnTheWayOut) {
  for (const std::uint64_t number : numbers(1, 3000)) put_replay(number);
  retention.max_bytes = 1;
  start();
  queue->close(now, date);
  EXPECT_THAT(replays(), SizeIs(3000));
  start();
  EXPECT_LT(settle(), 1200U);
  EXPECT_THAT(replays(), IsEmpty());
  EXPECT_THAT(log, ElementsAre("pruning replays", HasSubstr("pruned 3000 replays")));
}

TEST_F(QueueTest, AJumpOfTheClockAgesNoReplay) {
  retention.max_age = 14 * kDay;
  for (const UnixSeconds jump : {15 * kDay, -15 * kDay, 3650 * kDay, -date}) {
    for (const bool while_down : {false, true}) {
      SCOPED_TRACE(std::to_string(jump) + (while_down ? " s, while down" : " s"));
      disk = MemoryDisk{1};
      disk.set_capacity(100'000);
      start();
      settle();
      put_replay(1);
      wait(10 * 24h);
      date += jump;
      if (while_down) start();
      wait(1min);
      put_replay(2);
      start();
      wait(1min);
      EXPECT_THAT(replays(), ElementsAre(1, 2));
      wait(4 * 24h + 1h);
      EXPECT_THAT(replays(), ElementsAre(2));
      date -= jump;
      wait(1min);
      EXPECT_THAT(replays(), ElementsAre(2));
    }
  }
}

TEST_F(QueueTest, AfterTheClockWentBackTheSizeLimitStillRemovesTheOldest) {
  retention.max_bytes = 1500;
  start();
  put_replay(1);
  settle();
  date -= kDay;
  wait(5min);
  put_replay(2);
  wait(5min);
  EXPECT_THAT(replays(), ElementsAre(2));
}

TEST_F(QueueTest, AMatchNeverEndsBeforeItStarted) {
  const MatchResult result{
      .match = numbered_match(1), .started_at = date, .ended_at = date - kDay, .ticks = 90 * kTicksPerSecond};
  queue->finish(RoomKey{1}, result, {}, nullptr);
  settle();
  EXPECT_EQ(Store{disk}.result(result.match).value.value().result.ended_at, date + 90);
}

}  // namespace
}  // namespace kerf
