// An arena's TOML: it is refused with a cause, or else it can be stored, drawn, sent and played.
#include <array>
#include <random>

#include "protocol/codec/message_codec.hpp"
#include "server/arenas/arena_svg.hpp"
#include "server/arenas/builtin_files.hpp"
#include "server/arenas/loader.hpp"
#include "server/game/arena_format.hpp"
#include "server/game/arena_views.hpp"
#include "server/settings/small_file.hpp"
#include "tests/fuzz/targets/png.hpp"
#include "tests/fuzz/targets/properties.hpp"
#include "tests/fuzz/targets/script.hpp"
#include "tests/fuzz/targets/stage.hpp"

namespace kerf::fuzz {
namespace {

void require_playable(const std::shared_ptr<const Arena>& arena) {
  Match match{arena, 1};
  match.step({.joins = {{PlayerId{1}}}});
  std::vector<Point> stroke = downward(0);
  if (!match.fragments().empty()) {
    const Vec2 at = from_wire(match.fragments().front().pose).position;
    stroke = {to_grid(at + Vec2{0.1, 3}).value_or(Point{}), to_grid(at - Vec2{0.1, 3}).value_or(Point{})};
  }
  match.step({.strokes = {{.player = PlayerId{1}, .moment = Moment::of(1), .points = stroke}}});
  for (int tick = 0; tick < 6; ++tick) match.step({});
  require_sound(match);
}

bool run_arena(ByteView input) {
  static const Bytes picture = png_from(Script{small_png(6, 8, false)});
  std::shared_ptr<const Arena> arena;
  try {
    arena = std::make_shared<const Arena>(
        parse_arena({"fuzzed", "fuzzed.toml", as_text(input), [](const std::string&) { return picture; }}));
  } catch (const SettingError& error) {
    const std::string_view message = error.what();
    require(message.starts_with("fuzzed.toml"), "an error names its file");
    require(std::ranges::none_of(message, [](unsigned char c) { return c < ' '; }),
            "an error is one line of text");
    return false;
  }
  const Bytes saved = save_arena(*arena);
  require(save_arena(load_arena(saved)) == saved, "an arena is loaded as it was saved");
  require(arena_svg(*arena).find("<script") == std::string::npos, "names stay text in a picture");

  Bytes record;
  append_message(record, Welcome{.scenery = std::make_shared<const Scenery>(scenery_of(*arena))});
  ByteReader reader{record};
  const auto welcome = std::get<Welcome>(read_server_message(reader.bytes(reader.varint() / 2)).value());
  require(welcome.scenery->models.size() == arena->shapes.size(), "a client reads the scenery");
  require_playable(arena);
  return true;
}

std::vector<Bytes> arena_seeds() {
  std::vector<Bytes> seeds;
  for (const auto& arena : small_arenas()) {
    seeds.push_back(read_small_file(KERF_FUZZ_ARENAS "/" + arena->name + ".toml", kMaxArenaFileBytes));
  }
  for (const auto& [file, text] : builtin_arena_files()) {
    if (file == "frenzy.toml" || file == "pile.toml") seeds.push_back(copied(as_view(text)));
  }
  return seeds;
}

// toml++ is not instrumented, and it rejects most random changes. These mutations usually leave valid TOML.
Bytes mutate_arena(ByteView input, unsigned seed) {
  static constexpr std::array kValues{
      "0",    "-0.0",         "1",          "-1",        "2",    "3",      "0.01", "0.0001", "0.05",   "0.5",
      "16",   "60",           "-60",        "100",       "-100", "199.99", "200",  "-200",   "256",    "360",
      "3000", "1e6",          "1e308",      "5e-324",    "nan",  "-inf",   "true", "[]",     "[0, 0]", "{}",
      "\"\"", "\"<script>\"", "4294967296", "1979-05-27"};
  static const std::string lines = [] {
    std::string all;
    for (const Bytes& text : arena_seeds()) all += as_text(text);
    return all;
  }();
  std::minstd_rand rng{seed};
  std::string text = as_text(input);
  if (text.empty()) return {};
  const auto [at, size] = line_around(text, rng);
  if (const auto kind = rng() % 8; kind == 0) {
    text.erase(at, size);
  } else if (kind == 1) {
    const auto [from, count] = line_around(lines, rng);
    text.insert(at, lines.substr(from, count) + "\n");
  } else if (kind == 2) {
    const std::size_t table = lines.find("\n[", rng() % lines.size());
    if (table != std::string::npos) text += lines.substr(table, lines.find("\n\n", table) - table);
  } else {
    const std::size_t number = text.find_first_of("-0123456789", rng() % text.size());
    if (number == std::string::npos) return {};
    text.replace(number, text.find_first_not_of("-.0123456789e", number) - number,
                 kValues.at(rng() % kValues.size()));
  }
  return copied(as_view(text));
}

}  // namespace

Target arena_target() { return {"arena", run_arena, arena_seeds, mutate_arena}; }

}  // namespace kerf::fuzz
