#include "server/game/mode.hpp"

#include <algorithm>
#include <deque>

#include "server/game/allowed.hpp"
#include "server/game/arena_check.hpp"
#include "server/game/mode_registry.hpp"
#include "server/game/modes/builtin_modes.hpp"

namespace kerf {
namespace {

constexpr std::size_t kNumberBytes = 4;

// A deque, so that what find_mode has returned stays where it is.
std::deque<ModeType>& mode_registry() {
#define KERF_LIST_MODE(function) function(),
  static std::deque<ModeType> types{KERF_BUILTIN_MODES(KERF_LIST_MODE)};
#undef KERF_LIST_MODE
  return types;
}

}  // namespace

Bytes pack_numbers(std::span<const std::uint32_t> numbers) {
  Bytes bytes(numbers.size() * kNumberBytes);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<std::uint8_t>(numbers[i / kNumberBytes] >> (8 * (i % kNumberBytes)));
  }
  return bytes;
}

std::vector<std::uint32_t> unpack_numbers(ByteView bytes, std::size_t at_least) {
  if (bytes.size() % kNumberBytes != 0 || bytes.size() / kNumberBytes < at_least) {
    refuse_value("a mode's state", "is cut short at " + std::to_string(bytes.size()) + " bytes");
  }
  std::vector<std::uint32_t> numbers(bytes.size() / kNumberBytes);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    numbers[i / kNumberBytes] |= std::uint32_t{bytes[i]} << (8 * (i % kNumberBytes));
  }
  return numbers;
}

void register_mode(ModeType type) {
  const std::string what = "mode \"" + type.name + "\"";
  if (type.name.empty() || type.name.size() > allowed::kNameBytes ||
      type.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string::npos) {
    refuse_value(what, "needs a name of 1 to 64 lower-case letters, digits, _ or -");
  }
  if (find_mode(type.name) != nullptr) refuse_value(what, "is registered already");
  if (!type.make) refuse_value(what, "has no `make`");
  for (const Rule& rule : type.rules) check_number(rule.preset, rule.range, "the default of " + rule.name);
  mode_registry().push_back(std::move(type));
}

const ModeType* find_mode(std::string_view name) {
  // Its rules are in the arena. Raise its version whenever a script would play out differently.
  static const ModeType script{.name = std::string{kScriptMode}, .version = 1};
  if (name == kScriptMode) return &script;
  const auto found = std::ranges::find(mode_registry(), name, &ModeType::name);
  return found == mode_registry().end() ? nullptr : &*found;
}

std::vector<std::string> mode_names() {
  std::vector<std::string> names;
  for (const ModeType& type : mode_registry()) names.push_back(type.name);
  return names;
}

}  // namespace kerf
