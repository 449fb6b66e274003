// What storing costs a full frenzy room, in this thread's CPU time, on a real folder.

#include <benchmark/benchmark.h>

#include "server/base/cpu_time.hpp"
#include "server/replay/records.hpp"
#include "server/replay/verify.hpp"
#include "server/storage/folder_disk.hpp"
#include "server/storage/replay_file.hpp"
#include "tests/arenas/arena_folder.hpp"
#include "tests/replay/played_room.hpp"

namespace kerf {
namespace {

constexpr std::uint64_t kBenchRooms = 100;

template <typename Work>
double cpu_micros(Work work) {
  const Duration before = thread_cpu_time();
  work();
  return std::chrono::duration<double, std::micro>{thread_cpu_time() - before}.count();
}

double recording_micros(const ReplaySource& source) {
  std::vector<TickRecord> ticks;
  std::vector<Bytes> packets;
  RecordReader reader{source};
  while (const std::optional<ReplayRecord> record = reader.next()) {
    if (const auto* tick = std::get_if<TickRecord>(&*record)) ticks.push_back(*tick);
    if (const auto* sent = std::get_if<PacketRecord>(&*record))
      packets.emplace_back(sent->packet.begin(), sent->packet.end());
  }
  ReplayRecorder recorder;
  return cpu_micros([&] {
    for (std::size_t i = 0; i < ticks.size(); ++i) {
      recorder.tick(ticks[i].inputs, ticks[i].strokes, ticks[i].hash);
      if (i % 2 == 1) recorder.packet(packets[i / 2]);
      if (i % kTicksPerSecond == 0) benchmark::DoNotOptimize(recorder.take());
    }
  });
}

// One match is played, and stored as that of each room in turn, so that every file is cold when its turn
// comes.
void store_frenzy(benchmark::State& state) {
  for ([[maybe_unused]] const auto iteration : state) {
    const ArenaFolder folder;
    const std::unique_ptr<Disk> disk = open_folder_disk(folder.path());
    Store store{*disk};
    PlayedRoom room{short_arena("frenzy", 90)};
    room.players = 8;
    room.stroke_every = 30;
    double saving = 0;
    double seconds = 0;
    for (; !room.match.finished(); ++seconds) {
      room.play(kTicksPerSecond);
      room.room.tick = PlayedRoom::kStart + room.match.tick();
      room.room.state = room.match.save();
      const Bytes take = room.recorder.take();
      for (std::uint64_t number = kBenchRooms; number > 0; --number) {
        room.room.key = RoomKey{number};
        room.room.match = match_called(number);
        saving += cpu_micros([&] { store.save(room.room, take); });
      }
    }
    const double recovering = cpu_micros([&] {
      Store next{*disk};
      for (const RoomCheckpoint& saved : next.recover(0).rooms) next.resume_replay(saved);
    });
    const double finishing = cpu_micros([&] { store.finish(room.result(), {}); });
    const ReplaySource replay = open_replay(*disk, replay_path(room.room.match));
    Verification found;
    const double verifying = cpu_micros([&] { found = verify_replay(replay); });
    if (found.verdict != Verdict::kProved) state.SkipWithError(found.message.c_str());
    state.counters = {{"record_us_a_tick", recording_micros(replay) / room.match.tick()},
                      {"save_us", saving / seconds / kBenchRooms},
                      {"finish_us", finishing},
                      {"recover_us_a_room", recovering / kBenchRooms},
                      {"verify_times_real", seconds * 1e6 / verifying},
                      {"replay_kb", static_cast<double>(replay.size) / 1e3}};
  }
}

BENCHMARK(store_frenzy)->Iterations(1)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace kerf

BENCHMARK_MAIN();
