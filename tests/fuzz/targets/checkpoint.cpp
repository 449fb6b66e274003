// A checkpoint and its stored arena, with their checksums corrected: whatever loads must also play.
#include "server/game/arena_format.hpp"
#include "server/storage/checkpoint_format.hpp"
#include "tests/fuzz/targets/properties.hpp"
#include "tests/fuzz/targets/script.hpp"
#include "tests/fuzz/targets/stage.hpp"

namespace kerf::fuzz {
namespace {

constexpr std::size_t kCheckpointHeadBytes = FileFormat::kPreambleBytes + 16;

std::optional<CheckpointFile> checkpoint_in(ByteView file) {
  try {
    return read_checkpoint(file);
  } catch (const BadFile&) {
    return std::nullopt;
  }
}

Bytes checkpoint_around(ByteView body) {
  Bytes file = kCheckpointFormat.preamble();
  put_word<std::uint64_t>(file, body.size());
  put_word(file, checksum_of(body));
  put_bytes(file, body);
  return file;
}

// Writes it again, under the checksum that its arena has now.
void shelve(CheckpointFile saved, const Bytes& arena, MemoryDisk& disk) {
  saved.room.arena = std::make_shared<const Arena>(Arena{.mode = saved.mode});
  saved.links.arena = checksum_of(arena);
  Bytes file;
  write_checkpoint(saved.room, saved.links, file);
  saved.room.arena = nullptr;
  require(read_checkpoint(file).room == saved.room, "a checkpoint is read as it was written");
  disk.put("checkpoints/arenas/" + hexadecimal(saved.links.arena), arena);
  disk.put(
      "checkpoints/" + hexadecimal(raw(saved.room.key)) + "." + std::to_string(saved.links.generation % 2),
      std::move(file));
}

bool run_checkpoint(ByteView input) {
  require(!checkpoint_in(input) || input.size() >= kCheckpointHeadBytes, "a checkpoint has a head");
  Script in{input};
  const Bytes arena = in.chunk();
  const std::optional<CheckpointFile> saved = checkpoint_in(checkpoint_around(in.rest()));
  if (!saved) return false;
  Stage stage;
  shelve(*saved, arena, stage.disk);
  if (!stage.resume()) return false;

  std::vector<TestClient*> clients;
  for (const SavedSeat& seat : saved->room.seats) {
    if (clients.size() < 2)
      clients.push_back(&stage.connect({saved->room.key, seat.player, seat.nonce}, Encoding::kPacked));
  }
  if (TestClient* newcomer = stage.join(Role::kPlayer, Encoding::kPlain)) clients.push_back(newcomer);
  stage.run(4);
  for (TestClient* client : clients) client->draw_stroke(downward(-0.3));
  stage.run(6);
  for (const TestClient* client : clients)
    require(client->mirror.counts().desyncs == 0, "a resumed room has no desync");
  require_sound(stage.room().match());
  stage.close();
  return true;
}

std::vector<Bytes> checkpoint_seeds() {
  std::vector<Bytes> seeds;
  const auto keep = [&](Stage& stage, const Arena& arena) {
    stage.suspend();
    for (const Bytes& file : stage.files_in("checkpoints")) {
      write(seeds.emplace_back(), save_arena(arena));
      put_bytes(seeds.back(), ByteView{file}.subspan(kCheckpointHeadBytes));
    }
  };
  for (const auto& arena : small_arenas()) {
    for (const Tick ticks : {4, 115}) {  // After 115 ticks, the round is about to end.
      Stage stage;
      play_briefly(stage, arena, ticks);
      keep(stage, *arena);
    }
  }
  Stage lobby;
  lobby.open(small_arenas().front());
  lobby.join(Role::kSpectator, Encoding::kPacked);
  keep(lobby, *small_arenas().front());
  return seeds;
}

}  // namespace

Target checkpoint_target() { return {"checkpoint", run_checkpoint, checkpoint_seeds}; }

}  // namespace kerf::fuzz
