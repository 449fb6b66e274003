// A replay, given as its blocks' contents: the target compresses them and chains their checksums.
#include "server/game/arena_format.hpp"
#include "server/replay/inspect.hpp"
#include "server/replay/records.hpp"
#include "server/replay/verify.hpp"
#include "tests/fuzz/targets/properties.hpp"
#include "tests/fuzz/targets/script.hpp"
#include "tests/fuzz/targets/stage.hpp"

namespace kerf::fuzz {
namespace {

enum class Framing : std::uint8_t {
  kWritten,  // As the server would.
  kStored,   // Any stored bytes and any size, with sound checksums.
  kLoose,    // No block at all.
  kCount,
};

void put_stored_block(Bytes& file, ReplayPosition& place, BlockKind kind, std::uint32_t size,
                      ByteView stored) {
  Bytes block;
  write(block, raw(kind), static_cast<std::uint32_t>(stored.size()), size);
  put_word(block, static_cast<std::uint32_t>(checksum_of(block)));
  put_bytes(block, stored);
  place.checksum = checksum_of(block, place.checksum);
  put_word(block, place.checksum);
  put_bytes(file, block);
}

Bytes replay_from(Script in) {
  static BlockWriter writer;
  Bytes file;
  ReplayPosition place = BlockWriter::open(file);
  while (!in.done()) {
    const auto framing = in.choice<Framing>();
    const BlockKind kind{in.byte()};
    const Bytes content = in.chunk();
    if (framing == Framing::kWritten) writer.put(file, place, kind, content);
    if (framing == Framing::kStored) put_stored_block(file, place, kind, in.number<std::uint32_t>(), content);
    if (framing == Framing::kLoose) put_bytes(file, content);
  }
  return file;
}

// The verifier stops at the first hash that differs. A forger would mend those, so this plays on without
// them.
void play_inputs(const ReplaySource& source) {
  std::shared_ptr<const Arena> arena;
  std::optional<Match> match;
  RecordReader reader{source};
  try {
    while (const std::optional<ReplayRecord> record = reader.next()) {
      if (const auto* stored = std::get_if<ArenaRecord>(&*record)) {
        arena = std::make_shared<const Arena>(load_arena(stored->saved));
      } else if (const auto* segment = std::get_if<SegmentRecord>(&*record)) {
        match = segment->state ? Match::restore(arena, *segment->state)
                               : Match{arena, segment->head.seed, segment->head.fingerprint.simulation};
      } else if (const auto* tick = std::get_if<TickRecord>(&*record)) {
        match->step(tick->inputs);
      }
    }
  } catch (const std::invalid_argument&) {
    return;
  }
  require_sound(*match);
}

bool run_replay(ByteView input) {
  const Bytes file = replay_from(Script{input});
  const ReplaySource source = ReplaySource::of(file);
  const Verification verification = verify_replay(source);
  const bool right = verification.verdict == Verdict::kProved || verification.verdict == Verdict::kUnfinished;
  require(verification.result.has_value() == (verification.verdict == Verdict::kProved),
          "only a proved replay gives its result");
  try {
    const ReplayInfo info = describe_replay(source);
    require(!right || (info.ticks == verification.ticks && info.result == verification.result),
            "a replay is described as it was verified");
    if (info.result) {
      const std::string json = result_json(*info.result);
      require(result_json(parse_result(json)) == json, "a result is read as it was written");
    }
    if (verification.verdict == Verdict::kDiffers) play_inputs(source);
    list_events(source, [](const ReplayEvent& event) {
      require(!name_of(event.kind).empty(), "an event has a name");
    });
  } catch (const BadFile& error) {
    require(!right, error.what());
  }
  return right;
}

Bytes seed_of_replay(const Bytes& file, bool first_as_stored) {
  const ReplaySource source = ReplaySource::of(file);
  BlockReader reader{source};
  Bytes seed;
  for (std::uint64_t at = reader.position().size; const std::optional<Block> block = reader.next();
       at = reader.position().size) {
    const int kind = static_cast<int>(block->kind);
    if (std::exchange(first_as_stored, false)) {
      write(seed, Framing::kStored, kind,
            copied(ByteView{file}.subspan(at + 16, reader.position().size - at - 24)),
            static_cast<std::uint32_t>(block->content.size()));
    } else {
      write(seed, Framing::kWritten, kind, copied(block->content));
    }
  }
  return seed;
}

std::vector<Bytes> replay_seeds() {
  std::vector<Bytes> seeds;
  for (const auto& arena : small_arenas()) {
    for (const bool resumed : {false, true}) {
      Stage stage;
      play_briefly(stage, arena, 4);
      if (resumed) {
        stage.suspend();
        seeds.push_back(seed_of_replay(stage.files_in("replays").at(0), true));
        stage.resume();
        stage.join(Role::kPlayer, Encoding::kPacked);
        stage.run(4);
      }
      stage.close();
      seeds.push_back(seed_of_replay(stage.files_in("replays").at(0), false));
    }
  }
  return seeds;
}

}  // namespace

Target replay_target() { return {"replay", run_replay, replay_seeds}; }

}  // namespace kerf::fuzz
