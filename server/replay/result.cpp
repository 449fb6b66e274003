#include "server/replay/result.hpp"

#include <array>
#include <charconv>
#include <utility>

#include <nlohmann/json.hpp>

#include "server/replay/json_line.hpp"

namespace kerf {
namespace {

using ResultJson = nlohmann::json;

constexpr std::uint32_t kResultVersion = 1;
constexpr int kMaxMetadataDepth = 256;  // Printing JSON takes stack for each level.
constexpr std::array<std::string_view, 4> kEndingNames{"finished", "abandoned", "closed", "error"};

/// Discarded if it is not JSON, or is nested too deep.
ResultJson parse_shallow(std::string_view text, int most) {
  bool deep = false;
  const auto watch = [&](int depth, ResultJson::parse_event_t, const ResultJson&) {
    deep = deep || depth > most;
    return !deep;
  };
  ResultJson json = ResultJson::parse(text, watch, false);
  return deep ? ResultJson(ResultJson::value_t::discarded) : std::move(json);
}

std::string metadata_json(const std::string& metadata) {
  if (metadata.empty()) return "null";
  const ResultJson json = parse_shallow(metadata, kMaxMetadataDepth);
  return json.is_discarded() ? json_string(metadata) : json.dump();
}

[[noreturn]] void refuse_result(std::string_view key) {
  throw BadFile{BadFile::Kind::kDamaged,
                "damaged: the result's \"" + std::string{key} + "\" is missing or wrong"};
}

const ResultJson& result_field(const ResultJson& object, const char* key,
                               bool (ResultJson::*is)() const noexcept) {
  const auto found = object.find(key);
  if (found == object.end() || !((*found).*is)()) refuse_result(key);
  return *found;
}

std::string result_text(const ResultJson& object, const char* key) {
  return result_field(object, key, &ResultJson::is_string).get<std::string>();
}

template <typename Number>
Number result_number(const ResultJson& object, const char* key) {
  const ResultJson& value = result_field(object, key, &ResultJson::is_number_integer);
  if (value.is_number_unsigned() ? !std::in_range<Number>(value.get<std::uint64_t>())
                                 : !std::in_range<Number>(value.get<std::int64_t>())) {
    refuse_result(key);
  }
  return value.get<Number>();
}

std::uint64_t result_seed(const ResultJson& json) {
  const std::string text = result_text(json, "seed");
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error != std::errc{} || end != text.data() + text.size()) refuse_result("seed");
  return seed;
}

Ending result_ending(const ResultJson& json) {
  const auto index = std::ranges::find(kEndingNames, result_text(json, "ending")) - kEndingNames.begin();
  if (index == std::ssize(kEndingNames)) refuse_result("ending");
  return static_cast<Ending>(index);
}

std::string text_or_null(const std::string& text) { return text.empty() ? "null" : json_string(text); }

/// Null if it is absent, as in a result of the first release.
Value result_value(const ResultJson& json, const char* key) {
  try {
    return json.contains(key) ? Value::parse(json[key].dump()) : Value{};
  } catch (const std::invalid_argument&) {
    refuse_result(key);
  }
}

Placing result_placing(const ResultJson& json) {
  return {PlayerId{result_number<std::uint32_t>(json, "player")},
          result_text(json, "name"),
          result_text(json, "account"),
          TeamId{result_number<std::uint8_t>(json, "team")},
          result_number<std::int32_t>(json, "points"),
          result_number<std::uint16_t>(json, "rank"),
          result_field(json, "left", &ResultJson::is_boolean).get<bool>()};
}

}  // namespace

std::string_view name_of(Ending ending) { return kEndingNames.at(raw(ending)); }

std::string json_string(std::string_view text) {
  return ResultJson(text).dump(-1, ' ', false, ResultJson::error_handler_t::replace);
}

std::string result_json(const MatchResult& result) {
  const auto team = [](const TeamScore& score) {
    return JsonLine{}.number("team", raw(score.team)).number("points", score.points).str();
  };
  const auto placing = [](const Placing& entry) {
    return JsonLine{}
        .number("player", raw(entry.player))
        .text("name", entry.name)
        .text("account", entry.account)
        .number("team", raw(entry.team))
        .number("points", entry.points)
        .number("rank", entry.rank)
        .flag("left", entry.left)
        .str();
  };
  return JsonLine{}
      .number("format", kResultVersion)
      .number("sequence", result.sequence)
      .text("match", result.match)
      .text("room", result.room)
      .flag("public", result.is_public)
      .text("arena", result.arena)
      .text("mode", result.mode)
      .number("round", result.round)
      .text("seed", std::to_string(result.seed))
      .number("started_at", result.started_at)
      .number("ended_at", result.ended_at)
      .number("ticks", result.ticks)
      .number("cuts", result.cuts)
      .text("ending", name_of(result.ending))
      .text("message", result.message)
      .number("interruptions", result.interruptions)
      .text("build", result.build)
      .json("metadata", metadata_json(result.metadata))
      .json("outcome", text_or_null(result.conclusion.outcome))
      .json("data", result.conclusion.data.json())
      .json("next", text_or_null(result.conclusion.next))
      .json("hand_on", result.conclusion.hand_on.json())
      .list("team_scores", result.team_scores, team)
      .list("ranking", result.ranking, placing)
      .str();
}

MatchResult parse_result(std::string_view json) {
  if (json.size() > kMaxResultBytes)
    throw BadFile{BadFile::Kind::kDamaged, "damaged: the result is too long"};
  const ResultJson root = parse_shallow(json, kMaxMetadataDepth + 1);
  if (!root.is_object()) throw BadFile{BadFile::Kind::kDamaged, "damaged: the result is not a JSON object"};
  if (const auto format = result_number<std::uint32_t>(root, "format"); format > kResultVersion) {
    throw BadFile{BadFile::Kind::kNewer, "in a newer format: its result is of version " +
                                             std::to_string(format) + ", and this build reads up to " +
                                             std::to_string(kResultVersion)};
  }
  const auto metadata = root.find("metadata");
  MatchResult result{result_number<std::uint64_t>(root, "sequence"),
                     result_text(root, "match"),
                     result_text(root, "room"),
                     result_text(root, "arena"),
                     result_text(root, "mode"),
                     result_number<std::uint32_t>(root, "round"),
                     result_seed(root),
                     result_number<UnixSeconds>(root, "started_at"),
                     result_number<UnixSeconds>(root, "ended_at"),
                     result_number<Tick>(root, "ticks"),
                     result_number<std::uint64_t>(root, "cuts"),
                     result_ending(root),
                     result_text(root, "message"),
                     result_number<std::uint32_t>(root, "interruptions"),
                     result_text(root, "build"),
                     metadata == root.end() || metadata->is_null() ? "" : metadata->dump()};
  result.is_public = result_field(root, "public", &ResultJson::is_boolean).get<bool>();
  result.conclusion.outcome = result_value(root, "outcome").text();
  result.conclusion.data = result_value(root, "data");
  result.conclusion.next = result_value(root, "next").text();
  result.conclusion.hand_on = result_value(root, "hand_on");
  for (const ResultJson& team : result_field(root, "team_scores", &ResultJson::is_array)) {
    result.team_scores.push_back(
        {TeamId{result_number<std::uint8_t>(team, "team")}, result_number<std::int32_t>(team, "points")});
  }
  for (const ResultJson& placing : result_field(root, "ranking", &ResultJson::is_array)) {
    result.ranking.push_back(result_placing(placing));
  }
  return result;
}

}  // namespace kerf
