#include "server/cli/new_command.hpp"

#include <filesystem>
#include <fstream>
#include <memory>
#include <ostream>
#include <system_error>

namespace kerf {
namespace {

int write_new_game(const std::filesystem::path& folder, Console& console) {
  const auto target_of = [&](std::string_view source) {
    return folder / std::filesystem::path{source}.filename();
  };
  for (const auto& [source, bytes] : starter_files()) {
    if (!std::filesystem::exists(std::filesystem::symlink_status(target_of(source)))) continue;
    console.err << "kerf: " << target_of(source).string()
                << " is there already; name a new or empty folder\n";
    return kExitRefused;
  }
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw std::system_error{error, "cannot make " + folder.string()};
  for (const auto& [source, bytes] : starter_files()) {
    if (!(std::ofstream{target_of(source), std::ios::binary} << bytes << std::flush))
      throw std::system_error{errno, std::generic_category(), "cannot write " + target_of(source).string()};
  }
  console.out << "Wrote a game to " << folder.string() << ". In that folder:\n"
              << "  kerf serve --arenas . --watch          plays it, and reloads on each save\n"
              << "  kerf playtest game.toml test.jsonl     runs its test\n";
  return kExitOk;
}

}  // namespace

Command new_command() {
  const auto folder = std::make_shared<std::string>();
  return {.path = {"new"},
          .summary = "Write a small working game, with its test, to start from",
          .examples = "  kerf new my-game\n  kerf serve --arenas my-game --watch",
          .flags = {{"DIR", "", "The folder to make", folder.get(), true}},
          .run = [folder](Console& console) { return write_new_game(*folder, console); }};
}

}  // namespace kerf
