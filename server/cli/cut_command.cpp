#include "server/cli/cut_command.hpp"

#include <array>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <memory>
#include <system_error>

#include "server/cli/cut_picture.hpp"
#include "server/cli/json_lines.hpp"
#include "server/geometry/cut.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/parts.hpp"

namespace kerf {
namespace {

struct CutFlags {
  std::string file;
  std::string svg;
};

/// The shortest text that reads back as the same double, so that a piece can be cut again as it is.
std::string exact_number_json(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), value).ptr};
}

template <typename Items, typename ToJson>
std::string list_json(const Items& items, const ToJson& to_json) {
  std::string json = "[";
  for (const auto& item : items) json += (json.size() > 1 ? "," : "") + to_json(item);
  return json + "]";
}

std::string ring_json(std::span<const Point> ring) {
  return list_json(ring, [](Point point) {
    return list_json(std::array{to_metres(point).x, to_metres(point).y}, exact_number_json);
  });
}

std::string piece_json(const Shape& piece) {
  const auto part_json = [](const ConvexPart& part) { return ring_json(part.points()); };
  return "{\"rings\":" + list_json(piece, ring_json) + ",\"area\":" + exact_number_json(area_of(piece)) +
         ",\"parts\":" + list_json(convex_parts(piece).parts, part_json) + "}";
}

void save_cut_picture(const CutPicture& picture, const std::string& path, std::ostream& err) {
  std::ofstream file{path, std::ios::binary};
  if (!(file << picture.svg() << std::flush)) {
    throw std::system_error{errno, std::generic_category(), "cannot write " + path};
  }
  if (picture.cuts() > kMaxPicturedCuts) {
    err << "kerf: " << path << " shows the first " << kMaxPicturedCuts << " of " << picture.cuts()
        << " cuts\n";
  }
}

int run_cut(const CutFlags& flags, Console& console) {
  if (std::error_code missing; std::filesystem::equivalent(flags.file, flags.svg, missing)) {
    throw std::runtime_error{"--svg would overwrite the input, " + flags.file};
  }
  CutPicture picture;
  const int status =
      answer_json_lines(flags.file, console, [&](const JsonField& line, const std::string& title) {
        const RawShape rings = line["shape"].rings();
        const OrRefusal<CutInput> checked = make_cut_input(rings, line["stroke"].points());
        if (const auto* refusal = std::get_if<GeometryRefusal>(&checked)) throw LineRefusal{*refusal};
        const auto& input = std::get<CutInput>(checked);
        std::vector<Shape> pieces = cut(input.shape, input.stroke).pieces;
        if (pieces.empty()) pieces.push_back(input.shape);
        if (!flags.svg.empty()) picture.add(title, input, pieces);
        return "\"pieces\":" + list_json(pieces, piece_json);
      });
  if (!flags.svg.empty()) save_cut_picture(picture, flags.svg, console.err);
  return status;
}

}  // namespace

Command cut_command() {
  const auto flags = std::make_shared<CutFlags>();
  return {{"cut"},
          "Cut shapes with strokes, one case for each line of JSON",
          R"(  echo '{"name":"box","shape":[[[0,0],[4,0],[4,2],[0,2]]],"stroke":[[1,-1],[2,3]]}' | kerf cut
  kerf cut cases.jsonl --svg cases.svg)",
          {{"FILE", "", R"(Lines of {"name","shape","stroke"}; standard input by default)", &flags->file},
           {"--svg", "OUT", "Also draw each shape before and after its cut", &flags->svg}},
          [flags](Console& console) { return run_cut(*flags, console); }};
}

}  // namespace kerf
