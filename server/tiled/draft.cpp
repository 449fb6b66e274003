#include "server/tiled/draft.hpp"

#include <algorithm>

#include "server/arenas/arena_keys.hpp"
#include "server/settings/setting.hpp"
#include "server/tiled/toml_text.hpp"

namespace kerf::tiled {

std::string UniqueNames::claim(const std::string& wanted) {
  std::string name = wanted;
  while (!taken_.insert(name).second) name = wanted + '-' + std::to_string(++repeats_[wanted] + 1);
  return name;
}

std::string UniqueNames::claim(const std::string& wanted, const std::string& where, Notes& notes) {
  std::string name = claim(wanted);
  if (name != wanted)
    notes.add(where, "the name " + in_quotes(wanted) + " is taken, so this one is " + in_quotes(name));
  return name;
}

ArenaText text_of(const Draft& draft) {
  ArenaText text;
  std::uint32_t line = 2;  // The signature comes first.
  const auto add = [&](const std::string& lines, const std::string& where) {
    text.origins[line] = where;
    text.toml += lines;
    line += static_cast<std::uint32_t>(std::ranges::count(lines, '\n'));
  };
  const auto add_table = [&](const std::string& kind, const Table& table, const arena_keys::Keys& keys) {
    add("\n[[" + kind + "]]  # " + one_line(table.where) + '\n' + toml_lines(table.keys, keys), table.where);
  };
  add(toml_lines(draft.top.keys, arena_keys::kTop), draft.top.where);
  for (const Table& shape : draft.shapes) add_table("shape", shape, arena_keys::kShape);
  for (const PlaceDraft& place : draft.places) add_table("place", place.table, arena_keys::kPlace);
  for (const Table& rope : draft.ropes) add_table("rope", rope, arena_keys::kRope);
  for (const Table& joint : draft.joints) add_table("joint", joint, arena_keys::kJoint);
  for (const Table& wall : draft.walls) add_table("wall", wall, arena_keys::kWall);
  for (const Table& zone : draft.zones) add_table("zone", zone, arena_keys::kZone);
  for (const Table& spawner : draft.spawners) add_table("spawner", spawner, arena_keys::kSpawner);
  text.toml.insert(0, signature_line(text.toml));
  return text;
}

}  // namespace kerf::tiled
