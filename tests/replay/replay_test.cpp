// Replays: what verify proves, the files that it refuses, and the three commands.
#include <sstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <zstd.h>

#include "server/cli/replay_command.hpp"
#include "server/replay/inspect.hpp"
#include "server/replay/records.hpp"
#include "server/replay/verify.hpp"
#include "server/storage/replay_file.hpp"
#include "tests/arenas/arena_folder.hpp"
#include "tests/replay/played_room.hpp"
#include "tests/storage/support/memory_disk.hpp"

namespace kerf {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The replay of a match in which `direct` does as it likes, before the rest is played.
Bytes replay_of(const std::function<void(PlayedRoom&, Store&)>& direct, std::string_view arena = "frenzy",
                double seconds = 4) {
  MemoryDisk disk{1};
  Store store{disk};
  PlayedRoom room{short_arena(arena, seconds)};
  direct(room, store);
  room.finish(store);
  return disk.contents(replay_path(room.room.match));
}

const Bytes& honest_replay() {
  static const Bytes kReplay = replay_of([](PlayedRoom& room, Store&) {
    room.play(10);
    room.recorder.refuse(PlayerId{2}, StrokeOutcome::kTooFrequent);
    room.recorder.drop(PlayerId{2}, "too_slow");
    room.recorder.kick(PlayerId{2}, "rude \x1b[2J\xc2\x9b");
  });
  return kReplay;
}

Verification verified(ByteView file) { return verify_replay(ReplaySource::of(file)); }

void expect_verdict(ByteView file, Verdict verdict, const std::string& words) {
  const Verification found = verified(file);
  EXPECT_EQ(found.verdict, verdict) << found.message;
  EXPECT_THAT(found.message, HasSubstr(words));
  EXPECT_EQ(found.result.has_value(), verdict == Verdict::kProved);
}

/// Writes the honest replay again with its checksums mended, after `edit` has had each record.
Bytes forged(const std::function<void(ReplayRecord&)>& edit) {
  Bytes file;
  ReplayPosition position = BlockWriter::open(file);
  BlockWriter writer;
  writer.put(file, position, BlockKind::kArena, arena_block(*short_arena("frenzy", 4)));
  ReplayRecorder recorder;
  const ReplaySource source = ReplaySource::of(honest_replay());
  RecordReader reader{source};
  while (std::optional<ReplayRecord> record = reader.next()) {
    edit(*record);
    if (const auto* segment = std::get_if<SegmentRecord>(&*record)) {
      recorder.start(segment->head);
    } else if (const auto* tick = std::get_if<TickRecord>(&*record)) {
      recorder.tick(tick->inputs, tick->strokes, tick->hash);
    } else if (const auto* packet = std::get_if<PacketRecord>(&*record); packet && !packet->packet.empty()) {
      recorder.packet(packet->packet);
    } else if (const auto* note = std::get_if<NoteRecord>(&*record);
               note && note->kind == RecordKind::kName) {
      recorder.name(note->player, note->text, note->account);
    } else if (const auto* result = std::get_if<MatchResult>(&*record)) {
      writer.put(file, position, BlockKind::kRecords, recorder.take());
      writer.put(file, position, BlockKind::kResult, as_view(result_json(*result)));
    }
  }
  return file;
}

template <typename Record>
Bytes forged_in(const std::function<void(Record&)>& edit) {
  return forged([&](ReplayRecord& record) {
    if (auto* wanted = std::get_if<Record>(&record)) edit(*wanted);
  });
}

/// A preamble and one block with sound checksums, whatever it claims.
Bytes with_block(ByteView stored, std::uint32_t claimed_stored, std::uint32_t claimed_size) {
  Bytes file;
  const ReplayPosition position = BlockWriter::open(file);
  Bytes block;
  for (const std::uint32_t word : {raw(BlockKind::kArena), claimed_stored, claimed_size})
    put_word(block, word);
  put_word(block, static_cast<std::uint32_t>(checksum_of(block)));
  put_bytes(block, stored);
  put_word(block, checksum_of(block, position.checksum));
  put_bytes(file, block);
  return file;
}

TEST(Verify, ProvesAMatchOfEachMode) {
  for (const char* arena : {"sandbox", "frenzy", "quarry"}) {
    const Verification found =
        verified(replay_of([](PlayedRoom& room, Store&) { room.stroke_length = 14; }, arena, 2 + 1.0 / 60));
    ASSERT_EQ(found.verdict, Verdict::kProved) << arena << ": " << found.message;
    EXPECT_EQ(found.ticks, 121U);
    EXPECT_GT(found.result->cuts, 0U) << arena;
  }
}

TEST(Verify, ProvesAMatchThatWasResumedAtOddAndEvenTicks) {
  const Verification found = verified(replay_of([](PlayedRoom& room, Store& store) {
    for (const Tick ticks : {101, 0, 51}) {
      room.play(ticks);
      room.save(store);
      room = PlayedRoom{room.room};
    }
  }));
  EXPECT_EQ(found.verdict, Verdict::kProved) << found.message;
  EXPECT_EQ(found.segments, 4U);
}

TEST(Verify, FailsASegmentWhoseStateDoesNotFollow) {
  const auto resume_from_another_game = [](PlayedRoom& room, Store& store) {
    PlayedRoom better{room.room.arena};
    better.stroke_every = 5;
    better.play(150);
    room.play(150);
    room.save(store);
    room.room.state = better.match.save();
    room = PlayedRoom{room.room};
  };
  expect_verdict(replay_of(resume_from_another_game), Verdict::kDiffers, "tick 150: it resumes from a state");
}

TEST(Verify, FailsForgedInputsAndOutcomes) {
  expect_verdict(forged([](ReplayRecord&) {}), Verdict::kProved, "240 ticks");
  Tick tick = 0;
  Tick first = 0;
  const Bytes stolen = forged_in<TickRecord>([&](TickRecord& record) {
    ++tick;
    if (first != 0 || record.strokes.empty() || record.strokes[0].points <= 0) return;
    first = tick;
    record.inputs.strokes[0].player = record.strokes[0].player = PlayerId{3 - raw(record.strokes[0].player)};
  });
  expect_verdict(stolen, Verdict::kDiffers, "tick " + std::to_string(first) + ": the state's hash");
  expect_verdict(forged_in<TickRecord>([](TickRecord& record) {
                   for (StrokeReport& report : record.strokes) ++report.rewind;
                 }),
                 Verdict::kDiffers, "a stroke's outcome");
  // A stroke that missed changes no hash if it is reversed, but the spectator saw which way it went.
  expect_verdict(forged_in<TickRecord>([](TickRecord& record) {
                   if (record.strokes.empty() || record.strokes[0].outcome != StrokeOutcome::kMissed) return;
                   std::ranges::reverse(record.inputs.strokes[0].points);
                 }),
                 Verdict::kDiffers, "other cuts, strokes or points");
  expect_verdict(forged_in<SegmentRecord>([](SegmentRecord& segment) { ++segment.head.seed; }),
                 Verdict::kDiffers, "tick 1:");
}

TEST(Verify, FailsAForgedResult) {
  const std::vector<std::function<void(MatchResult&)>> edits{
      [](MatchResult& result) { ++result.ranking[1].points; },
      [](MatchResult& result) { std::swap(result.ranking[0].account, result.ranking[1].account); },
      [](MatchResult& result) { std::swap(result.ranking[0].name, result.ranking[1].name); },
      [](MatchResult& result) { result.ranking.pop_back(); },
      [](MatchResult& result) {
        result.ranking.push_back({.player = PlayerId{9}, .points = 99, .left = true});
      },
      [](MatchResult& result) { result.team_scores.push_back({TeamId{1}, 5}); },
      [](MatchResult& result) { ++result.cuts; },
      [](MatchResult& result) { result.match = match_called(2); },
      [](MatchResult& result) {
        result.ending = Ending::kError;
        ++result.ranking[0].points;
      }};
  for (const auto& edit : edits) expect_verdict(forged_in(edit), Verdict::kDiffers, "the result");
}

TEST(Verify, HoldsOneWhoLeftToTheirPointsThen) {
  for (const std::int32_t lie : {0, 1}) {
    const Bytes file = replay_of([&](PlayedRoom& room, Store& store) {
      room.play(200);
      const Score score = room.match.scores()[1];
      room.step({.leaves = {score.player}});
      room.play(1);
      MatchResult result = room.result();
      result.ending = Ending::kClosed;
      result.ranking.push_back({score.player, "Bo", "id-Bo", score.team, score.points + lie, 0, true});
      store.finish(result, room.recorder.take(), room.room.arena);
    });
    EXPECT_EQ(verified(file).verdict, lie == 0 ? Verdict::kProved : Verdict::kDiffers);
  }
}

TEST(Verify, FailsAMatchThatIsCalledFinishedBeforeItsEnd) {
  expect_verdict(replay_of([](PlayedRoom& room, Store& store) {
                   room.play(100);
                   store.finish(room.result(), room.recorder.take(), room.room.arena);
                 }),
                 Verdict::kDiffers, "before the match's end");
}

TEST(Verify, FailsAStreamThatShowsSomethingElse) {
  const auto tampered = [](const std::function<void(Changes&)>& tamper) {
    return replay_of([&](PlayedRoom& room, Store&) { room.tamper = tamper; });
  };
  expect_verdict(tampered([](Changes& changes) {
                   for (Score& score : changes.scores) score.points *= 2;
                 }),
                 Verdict::kDiffers, "the spectator's stream is wrong");
  expect_verdict(tampered([](Changes& changes) { changes.slashes.clear(); }), Verdict::kDiffers,
                 "the spectator's stream is wrong");
  expect_verdict(replay_of([](PlayedRoom& room, Store&) { room.pose_error = 1; }), Verdict::kDiffers,
                 "elsewhere");
  expect_verdict(forged_in<PacketRecord>([](PacketRecord& record) { record.packet = {}; }), Verdict::kDiffers,
                 "tick 2: the spectator's stream is wrong: a packet is missing");
}

TEST(Verify, NamesTheBuildThatCanJudgeAnotherFingerprint) {
  const Bytes file = forged_in<SegmentRecord>([](SegmentRecord& segment) {
    segment.head.build = "kerf 9 aarch64";
    ++segment.head.fingerprint.scene_hash;
  });
  expect_verdict(file, Verdict::kCannotJudge, "kerf 9 aarch64");
  EXPECT_EQ(describe_replay(ReplaySource::of(file)).ticks, 240U);
}

TEST(Verify, CannotJudgeAnUnknownVersionOfTheSimulation) {
  for (const std::uint32_t version : {0U, raw(kNewestSimulation) + 1}) {
    const Bytes file = forged_in<SegmentRecord>(
        [&](SegmentRecord& segment) { segment.head.fingerprint.simulation = SimulationVersion{version}; });
    expect_verdict(file, Verdict::kCannotJudge, "(simulation " + std::to_string(version) + ", ");
    EXPECT_EQ(describe_replay(ReplaySource::of(file)).ticks, 240U);
  }
}

TEST(Verify, ProvesThePointsThatAPlayerJoinedWith) {
  const Verification found = verified(replay_of([](PlayedRoom& room, Store&) {
    room.play(239);
    room.step({.joins = {{PlayerId{3}}, {PlayerId{4}, TeamId::kNone, -50}}});
  }));
  ASSERT_EQ(found.verdict, Verdict::kProved) << found.message;
  EXPECT_EQ(found.result->ranking.back().points, -50);
}

TEST(BadReplay, AnyFlippedByteIsDamage) {
  Bytes file = replay_of([](PlayedRoom&, Store&) {}, "pile", 1);
  for (std::size_t i = 0; i < file.size(); ++i) {
    file[i] ^= 1U << (i % 8);
    const Verification found = verified(file);
    ASSERT_EQ(found.verdict, Verdict::kDamaged) << "byte " << i << ": " << found.message;
    ASSERT_THAT(found.message, HasSubstr("damaged"));
    file[i] ^= 1U << (i % 8);
  }
}

TEST(BadReplay, OneThatIsCutOffReadsUpToTheTear) {
  const Bytes& file = honest_replay();
  Tick ticks = 0;
  for (std::size_t size = 1; size < file.size(); size += size < 40 ? 1 : 397) {
    const Verification found = verified(ByteView{file}.first(size));
    ASSERT_EQ(found.verdict, found.ticks == 0 ? Verdict::kDamaged : Verdict::kUnfinished) << size;
    ASSERT_THAT(found.message, testing::AnyOf(HasSubstr("cut off"), HasSubstr("has no end")));
    ASSERT_GE(found.ticks, ticks);
    ticks = found.ticks;
  }
  expect_verdict(ByteView{file}.first(file.size() - 1), Verdict::kUnfinished,
                 "240 ticks agree, and then it is cut off");
}

TEST(BadReplay, SaysWhenItIsNewerOrNoReplayAtAll) {
  expect_verdict(FileFormat{"KERFPLAY", 2}.preamble(), Verdict::kCannotJudge, "newer format: version 2");
  expect_verdict(as_view(R"({"format":1,"match":"this is a result"})"), Verdict::kDamaged,
                 "not a kerf replay");
  expect_verdict(FileFormat{"KERFROOM", 1}.preamble(), Verdict::kDamaged, "not a kerf replay");
  expect_verdict({}, Verdict::kDamaged, "it is empty");
  Bytes longer = honest_replay();
  longer.push_back(0);
  expect_verdict(longer, Verdict::kDamaged, "after the replay's end");
}

TEST(BadReplay, ABombIsRefusedUnopened) {
  const Bytes zeros(8 << 20);
  Bytes bomb(4096);
  bomb.resize(ZSTD_compress(bomb.data(), bomb.size(), zeros.data(), zeros.size(), 1));
  const auto stored = static_cast<std::uint32_t>(bomb.size());
  const auto most = static_cast<std::uint32_t>(stored * kMaxBlockRatio);
  expect_verdict(with_block(bomb, stored, 8 << 20), Verdict::kDamaged, "over the limit");
  expect_verdict(with_block(bomb, stored, most + 1), Verdict::kDamaged, "over the limit");
  expect_verdict(with_block(bomb, stored, most), Verdict::kDamaged, "does not decompress");
  expect_verdict(with_block(bomb, 0xffffffff, 0xffffffff), Verdict::kDamaged, "over the limit");

  const Bytes liar = with_block(bomb, kMaxBlockBytes, kMaxBlockBytes);
  const ReplaySource watched{liar.size(), [&](std::uint64_t offset, std::size_t count) {
                               EXPECT_LE(count, liar.size());
                               return ReplaySource::of(liar).read(offset, count);
                             }};
  EXPECT_THAT(verify_replay(watched).message, HasSubstr("cut off"));

  // So the writer stores what would compress that well as it is.
  Bytes file;
  ReplayPosition position = BlockWriter::open(file);
  BlockWriter{}.put(file, position, BlockKind::kArena, zeros);
  const ReplaySource source = ReplaySource::of(file);
  EXPECT_EQ(BlockReader{source}.next()->content.size(), zeros.size());
}

TEST(BadReplay, NoNoiseBehindMendedChecksumsCrashesAReader) {
  const Bytes honest = replay_of([](PlayedRoom&, Store&) {}, "sandbox", 1);
  const ReplaySource source = ReplaySource::of(honest);
  std::size_t caught = 0;
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Rng rng{seed};
    Bytes file;
    ReplayPosition position = BlockWriter::open(file);
    BlockWriter writer;
    BlockReader reader{source};
    for (std::uint64_t index = 0; const std::optional<Block> block = reader.next(); ++index) {
      Bytes content{block->content.begin(), block->content.end()};
      if (index == seed % 4) content[rng.bits() % content.size()] = static_cast<std::uint8_t>(rng.bits());
      writer.put(file, position, block->kind, content);
    }
    caught += verified(file).verdict == Verdict::kProved ? 0 : 1;
    try {
      list_events(ReplaySource::of(file), [](const ReplayEvent&) {});
    } catch (const BadFile&) {
      EXPECT_NE(verified(file).verdict, Verdict::kProved);
    }
  }
  EXPECT_GT(caught, 60U);
}

TEST(ReplayFormat, IsPinnedToItsBytes) {
  EXPECT_EQ(as_text(kReplayFormat.preamble()).substr(0, 12), std::string("KERFPLAY\1\0\0\0", 12));
  ReplayRecorder recorder;
  recorder.tick({}, {}, 0x0807060504030201);
  recorder.tick({.leaves = {PlayerId{7}}, .strokes = {{PlayerId{2}, 300, {513}, 4, true, {{-1, 1}}}}},
                std::vector<StrokeReport>{{PlayerId{2}, 300, StrokeOutcome::kMissed, 3, -2, 5}}, 0);
  recorder.drop(PlayerId{2}, "x");
  Bytes expected{3, 8, 1, 2, 3, 4, 5, 6, 7, 8};
  put_bytes(expected, Bytes{3, 37, 0, 0, 0, 0, 0, 0, 0, 0, 1, 7, 0, 0, 1});
  put_bytes(expected, Bytes{2, 0xac, 2, 1, 2, 0, 0, 0, 0, 0, 0, 4, 1, 1, 1, 2});
  put_bytes(expected, Bytes{1, 2, 0xac, 2, 1, 3, 3, 10});
  put_bytes(expected, Bytes{8, 5, 2, 0, 1, 'x', 0});
  EXPECT_EQ(recorder.take(), expected);
}

TEST(Events, OnePlayersFloodIsCountedAndHidesNobodyElses) {
  const Bytes file = replay_of([](PlayedRoom& room, Store&) {
    for (int i = 0; i < 1000; ++i) room.recorder.refuse(PlayerId{1}, StrokeOutcome::kTooFrequent);
    room.recorder.refuse(PlayerId{2}, StrokeOutcome::kTooManyPoints);
  });
  std::map<std::string, std::int64_t> counts;
  list_events(ReplaySource::of(file), [&](const ReplayEvent& event) {
    if (event.kind == EventKind::kRefusal) ++counts[event.detail];
    if (event.kind == EventKind::kOmitted) counts["omitted"] += event.number;
  });
  EXPECT_EQ(counts, (decltype(counts){{"too_frequent", 16}, {"too_many_points", 1}, {"omitted", 984}}));
}

struct ReplayRun {
  int status = 0;
  std::string out;
  std::string err;
};

ReplayRun run_on(const Command& command, ByteView file, bool json = false, const std::string& player = "") {
  const ArenaFolder folder;
  folder.write("a.kerf", as_text(file));
  *std::get<std::string*>(command.flags[0].target) = folder.path() / "a.kerf";
  *std::get<bool*>(command.flags[1].target) = json;
  if (!player.empty()) *std::get<std::string*>(command.flags[2].target) = player;
  std::istringstream in;
  std::ostringstream out;
  std::ostringstream err;
  Console console{in, out, err};
  const int status = command.run(console);
  return {status, out.str(), err.str()};
}

TEST(ReplayCommands, VerifyExitsAsDocumented) {
  const Bytes& file = honest_replay();
  const ReplayRun proved = run_on(replay_verify_command(), file);
  EXPECT_EQ(proved.status, 0);
  EXPECT_THAT(proved.out, testing::AllOf(HasSubstr("verified: 240 ticks"), HasSubstr("#1 Ada (id-Ada)")));
  const ReplayRun torn = run_on(replay_verify_command(), ByteView{file}.first(file.size() - 9), true);
  EXPECT_EQ(torn.status, 0);
  EXPECT_EQ(nlohmann::json::parse(torn.out)["verdict"], "unfinished");
  EXPECT_EQ(
      run_on(replay_verify_command(), forged_in<TickRecord>([](TickRecord& tick) { ++tick.hash; })).status,
      1);
  for (const Command& command : {replay_verify_command(), replay_info_command(), replay_events_command()}) {
    const ReplayRun foreign = run_on(command, as_view("a text that is long enough"));
    EXPECT_EQ(foreign.status, 1);
    EXPECT_THAT(foreign.err, HasSubstr("a.kerf: not a kerf replay"));
    EXPECT_EQ(run_on(command, FileFormat{"KERFPLAY", 2}.preamble()).status, 3);
  }
  EXPECT_THROW(static_cast<void>(open_replay_file("/no/such/file.kerf")), DiskError);
  EXPECT_THROW(static_cast<void>(open_replay_file("/")), DiskError);
}

TEST(ReplayCommands, InfoCountsTheSameWithOrWithoutTheResult) {
  const Bytes& file = honest_replay();
  const auto whole = nlohmann::json::parse(run_on(replay_info_command(), file, true).out);
  const auto torn =
      nlohmann::json::parse(run_on(replay_info_command(), ByteView{file}.first(file.size() - 1), true).out);
  EXPECT_EQ(whole["finished"], true);
  EXPECT_EQ(torn["finished"], false);
  EXPECT_EQ(whole["ticks"], 240);
  EXPECT_GT(whole["cuts"], 0);
  EXPECT_EQ(torn["cuts"], whole["cuts"]);
  EXPECT_THAT(run_on(replay_info_command(), file).out, HasSubstr("started  2023-11-14 22:13:20 UTC"));
}

TEST(ReplayCommands, EventsAddUpToThePlayersScore) {
  const MatchResult result = *verified(honest_replay()).result;
  const Placing& winner = result.ranking.front();
  ASSERT_GT(winner.points, 0);
  std::istringstream lines{run_on(replay_events_command(), honest_replay(), true, winner.account).out};
  std::map<std::string, int> points;
  int tick = 0;
  for (std::string line; std::getline(lines, line);) {
    const auto event = nlohmann::json::parse(line);
    EXPECT_EQ(event.value("name", winner.name), winner.name);
    EXPECT_LE(tick, event["tick"].get<int>());
    tick = event["tick"].get<int>();
    points[event["event"]] += event.value("points", 0);
    EXPECT_EQ(event.value("path", nlohmann::json::array()).size(), event["event"] == "stroke" ? 2U : 0U);
  }
  EXPECT_EQ(points["stroke"], winner.points);
  EXPECT_EQ(points["score"], winner.points);
  EXPECT_THROW(run_on(replay_events_command(), honest_replay(), false, "Cy"), std::invalid_argument);
}

TEST(ReplayCommands, EventsShowDropsAndKicksAsPlainText) {
  const std::string out = run_on(replay_events_command(), honest_replay(), false, "2").out;
  EXPECT_THAT(out, HasSubstr("    10    0.167  refusal  #2 Bo (id-Bo): too_frequent\n"));
  EXPECT_THAT(out, HasSubstr("drop     #2 Bo (id-Bo): too_slow\n"));
  EXPECT_THAT(out, HasSubstr("kick     #2 Bo (id-Bo): rude \\u001b[2J\\u009b\n"));
  EXPECT_THAT(out, Not(HasSubstr("Ada")));
}

}  // namespace
}  // namespace kerf
