#include "client_sim/load/scenario.hpp"

#include <algorithm>
#include <charconv>

#include "client_sim/client/web/own_web_client.hpp"
#include "client_sim/load/shipped_scenarios.hpp"
#include "client_sim/load/verdict.hpp"
#include "server/settings/setting.hpp"
#include "server/settings/setting_error.hpp"
#include "server/settings/small_file.hpp"

namespace kerf::sim {
namespace {

using Kind = Setting::Kind;

constexpr std::size_t kMaxScenarioBytes = 256 * 1024;
constexpr std::size_t kMostGroups = 64;
constexpr std::size_t kMostStages = 1000;
constexpr std::size_t kMostOutages = 100;
constexpr std::size_t kMostAddressChanges = 100;
constexpr Range kShare{0, 1};
constexpr Range kAnyLimit{0, 1e15};

/// Seconds, or text such as "90s", "20m", "1h30m" or "500 ms".
Duration time_in(const Setting& setting, double least = 0) {
  if (!setting.is(Kind::kText)) return from_seconds(setting.number({least, kMostSeconds}));
  constexpr std::array<std::pair<std::string_view, double>, 5> kUnits{
      {{"ms", 1e-3}, {"s", 1}, {"min", 60}, {"m", 60}, {"h", 3600}}};
  std::string text = lower_cased(setting.text());
  std::erase(text, ' ');
  double seconds = 0;
  std::string_view rest = text;
  do {
    double amount = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), amount);
    rest = {end, rest.end()};
    const auto* const unit =
        std::ranges::find_if(kUnits, [&](const auto& known) { return rest.starts_with(known.first); });
    if (error != std::errc{} || amount < 0 || unit == kUnits.end()) {
      setting.refuse(R"(must be a number of seconds, or a time such as "90s", "20m" or "1h30m", not )" +
                     in_quotes(setting.text()));
    }
    seconds += amount * unit->second;
    rest.remove_prefix(unit->first.size());
  } while (!rest.empty());
  if (!Range{least, kMostSeconds}.holds(seconds))
    setting.refuse("must be from " + spelled(least) + " s to 30 days");
  return from_seconds(seconds);
}

void read_text(const Setting& table, std::string_view key, std::string& value) {
  if (const Setting* found = table.find(key)) value = found->text();
}

void read_milliseconds(const Setting& table, std::string_view key, Duration& value, double least = 0) {
  if (const Setting* found = table.find(key))
    value = from_seconds(found->number({least, kMostMilliseconds}) / 1000);
}

bool says_first(const Setting& setting, std::string_view first, std::string_view second) {
  const std::string word = lower_cased(setting.text());
  if (word != first && word != second) {
    setting.refuse("must be " + in_quotes(first) + " or " + in_quotes(second) + ", not " +
                   in_quotes(setting.text()));
  }
  return word == first;
}

Outage read_outage(const Setting& table) {
  table.allow_keys({"at", "length", "every"});
  Outage outage{time_in(table.require("at")), time_in(table.require("length"))};
  if (const Setting* every = table.find("every")) {
    outage.every = time_in(*every);
    if (outage.every <= outage.length)
      every->refuse("must be more than the length, or the outage never ends");
  }
  return outage;
}

AddressChange read_address_change(const Setting& table) {
  table.allow_keys({"at", "every"});
  AddressChange change{time_in(table.require("at"))};
  if (const Setting* every = table.find("every")) change.every = time_in(*every, kLeastSecondsAtAnAddress);
  return change;
}

Encoding read_encoding(const Setting& setting) {
  const std::optional<Encoding> encoding = encoding_named(setting.text());
  if (!encoding) setting.refuse(R"(must be "dense", "packed" or "plain", not )" + in_quotes(setting.text()));
  return *encoding;
}

Transport read_transport(const Setting& setting) {
  const std::optional<Transport> transport = transport_named(setting.text());
  if (!transport) setting.refuse(R"(must be "udp", "websocket" or "auto", not )" + in_quotes(setting.text()));
  return *transport;
}

void read_link(const Setting& table, Group& group) {
  table.allow_keys({"loss", "burst_loss", "burst_length_ms", "bandwidth_kbps", "queue_ms", "duplicate",
                    "latency_ms", "jitter_ms", "reorder", "reorder_delay_ms", "outages", "address_changes",
                    "max_datagram_bytes", "block_udp", "only"});
  LinkProfile link;
  table.read("loss", link.loss, kShare);
  table.read("burst_loss", link.burst_loss, kShare);
  table.read("bandwidth_kbps", link.kbps, {1, kMostKbps});
  table.read("duplicate", link.duplicate, kShare);
  table.read("reorder", link.reorder, kShare);
  read_milliseconds(table, "burst_length_ms", link.burst_length, 1);
  read_milliseconds(table, "queue_ms", link.queue);
  read_milliseconds(table, "latency_ms", link.latency);
  read_milliseconds(table, "jitter_ms", link.jitter);
  read_milliseconds(table, "reorder_delay_ms", link.reorder_delay);
  if (const Setting* outages = table.find("outages")) {
    for (const Setting& outage : outages->list(kMostOutages)) link.outages.push_back(read_outage(outage));
  }
  if (const Setting* changes = table.find("address_changes")) {
    for (const Setting& change : changes->list(kMostAddressChanges))
      link.address_changes.push_back(read_address_change(change));
  }
  if (const Setting* most = table.find("max_datagram_bytes"))
    link.max_datagram = most->whole({0, kMostDatagramBytes});
  table.read("block_udp", link.blocks_udp);
  const Setting* only = table.find("only");
  if (!only || says_first(*only, "up", "down")) group.up = link;
  if (!only || !says_first(*only, "up", "down")) group.down = link;
}

std::vector<Stage> read_stages(const Setting& top) {
  std::vector<Stage> stages;
  double seconds = 0;
  for (const Setting& table : top.tables("stage", kMostStages)) {
    table.allow_keys({"name", "duration", "bots", "ramp_to", "churn_per_minute"});
    Stage stage{.length = time_in(table.require("duration"), 0.1)};
    const Setting* bots = table.find("bots");
    const Setting* ramp = table.find("ramp_to");
    if (bots && ramp) ramp->refuse("a stage has bots or ramp_to, not both");
    if (!bots && !ramp && stages.empty()) table.refuse("the first stage needs bots or ramp_to");
    stage.ramps = ramp != nullptr;
    stage.bots = bots || ramp ? (ramp ? ramp : bots)->whole({0, kMostBots}) : stages.back().bots;
    table.read("churn_per_minute", stage.churn, {0, 60});
    stage.name = "stage " + std::to_string(stages.size() + 1);
    read_text(table, "name", stage.name);
    seconds += in_seconds(stage.length);
    if (seconds > kMostSeconds) table.refuse("the stages last more than 30 days");
    stages.push_back(stage);
  }
  if (std::ranges::all_of(stages, [](const Stage& stage) { return stage.bots == 0; })) {
    top.refuse("there must be a [[stage]] with bots");
  }
  return stages;
}

void read_thresholds(const Setting& table, Plan& plan) {
  std::vector<std::string_view> names;
  for (const Measure& measure : measures()) names.push_back(measure.name);
  table.allow_keys(names);
  for (const Setting& entry : table.entries()) {
    const Measure& measure = measure_named(entry.name());
    const std::string name{measure.name};
    if (measure.needs_metrics && plan.metrics.empty())
      entry.refuse("needs the server's metrics: give --metrics URL");
    if (!entry.is(Kind::kTable)) {
      plan.thresholds.push_back({name, entry.number(kAnyLimit), measure.more_is_better});
      continue;
    }
    entry.allow_keys({"min", "max"});
    if (entry.entries().empty()) entry.refuse("needs min or max");
    for (const Setting& side : entry.entries())
      plan.thresholds.push_back({name, side.number(kAnyLimit), side.name() == "min"});
  }
}

class ScenarioReader {
 public:
  ScenarioReader(const Setting& top, std::filesystem::path file) : top_{top}, file_{std::move(file)} {}

  [[nodiscard]] Plan read(const Plan& given) const {
    top_.allow_keys({"format", "name", "server", "admin", "admin_token_file", "ca_file", "metrics", "seed",
                     "threads", "stage", "group", "link", "thresholds"});
    if (const Setting* format = top_.find("format"); format && format->number(kAnyLimit) != 1) {
      format->refuse("this kerf-sim reads only format 1");
    }
    Plan plan{
        .name = file_.stem(), .stages = read_stages(top_), .metrics = given.metrics, .seed = given.seed};
    read_text(top_, "name", plan.name);
    plan.ca_file = given.ca_file.empty() ? read_ca_file() : given.ca_file;
    if (const Setting* seed = top_.find("seed")) plan.seed = seed->whole({0, UINT32_MAX});
    if (const Setting* threads = top_.find("threads")) plan.threads = threads->whole({1, kMostThreads});
    if (const Setting* metrics = top_.find("metrics"); metrics && plan.metrics.empty()) {
      for (const Setting& url : metrics->is(Kind::kList) ? metrics->list(kMostGroups) : std::span{metrics, 1})
        plan.metrics.push_back(url.text());
    }
    if (const Setting* thresholds = top_.find("thresholds")) read_thresholds(*thresholds, plan);
    for (const Setting& link : links()) {
      Group unused;  // One that no group has is checked all the same.
      read_link(link, unused);
    }

    Group common = given.groups.front();
    if (common.server.empty()) read_text(top_, "server", common.server);
    if (common.admin.empty()) read_admin(top_, common);
    for (const Setting& table : top_.tables("group", kMostGroups))
      plan.groups.push_back(read_group(table, common));
    if (plan.groups.empty()) plan.groups.push_back(common);
    return plan;
  }

 private:
  [[nodiscard]] std::span<const Setting> links() const {
    const Setting* table = top_.find("link");
    return table ? table->entries() : std::span<const Setting>{};
  }

  [[nodiscard]] std::string read_ca_file() const {
    const Setting* name = top_.find("ca_file");
    if (!name) return "";
    if (name->text().empty()) name->refuse("must be the name of a file");
    std::string path = file_.parent_path() / name->text();
    try {
      check_ca_file(path);
    } catch (const std::runtime_error& error) {
      name->refuse(error.what());
    }
    return path;
  }

  void read_admin(const Setting& table, Group& group) const {
    const Setting* admin = table.find("admin");
    const Setting* token = table.find("admin_token_file");
    if (token && !admin) token->refuse("needs admin beside it");
    if (!admin) return;
    group.admin = admin->text();
    try {
      group.admin_token = admin_token_from(token ? (file_.parent_path() / token->text()).string() : "");
    } catch (const BadSetup& error) {
      if (!token) admin->refuse("needs a token: give admin_token_file, or set KERF_ADMIN_TOKEN");
      token->refuse(error.what());
    }
  }

  /// The table of this name under [link].
  [[nodiscard]] const Setting& named_link(const Setting& link) const {
    std::vector<std::string_view> names;
    for (const Setting& table : links()) {
      if (table.name() == link.text()) return table;
      names.push_back(table.name());
    }
    link.refuse_unknown("link", link.text(), names);
  }

  [[nodiscard]] Group read_group(const Setting& table, Group group) const {
    table.allow_keys({"weight", "spectators", "server", "admin", "admin_token_file", "arena", "room",
                      "room_size", "skill", "stroke_rate", "encoding", "transport", "link"});
    table.read("weight", group.weight, {0.001, 1e6});
    table.read("spectators", group.spectators, kShare);
    if (table.find("server")) group.admin.clear();  // That of another server is of no use.
    read_text(table, "server", group.server);
    read_admin(table, group);
    read_text(table, "arena", group.arena);
    read_text(table, "room", group.room);
    if (!group.arena.empty() && !group.room.empty())
      table.require("room").refuse("a group has arena or room, not both");
    if (const Setting* size = table.find("room_size")) {
      group.room_size = size->whole({1, kMostBots});
      if (group.admin.empty())
        size->refuse("needs admin or --admin, since a server fills its public rooms as it likes");
      if (!group.room.empty()) size->refuse("a group has room or room_size, not both");
    }
    Range skill{group.least_skill, group.most_skill};
    table.read("skill", skill, kShare);
    group.least_skill = skill.low;
    group.most_skill = skill.high;
    table.read("stroke_rate", group.strokes_per_second, {0, Bot::kMaxStrokesPerSecond});
    if (const Setting* encoding = table.find("encoding")) group.encoding = read_encoding(*encoding);
    if (const Setting* transport = table.find("transport")) group.transport = read_transport(*transport);
    if (const Setting* link = table.find("link")) {
      read_link(link->is(Kind::kTable) ? *link : named_link(*link), group);
      if (const std::string refusal = group.link_refusal(); !refusal.empty()) link->refuse(refusal);
    }
    return group;
  }

  const Setting& top_;
  std::filesystem::path file_;
};

}  // namespace

Plan parse_scenario(std::string_view toml, const std::string& file, const Plan& given) {
  const Setting top = Setting::parse(toml, file);
  return ScenarioReader{top, file}.read(given);
}

Plan load_scenario(const std::string& name, const Plan& given) {
  std::string hint;
  if (std::error_code error; !std::filesystem::is_regular_file(name, error)) {
    for (const auto& [file, toml] : shipped_scenarios()) {
      if (file == name + ".toml") return parse_scenario(toml, std::string{file}, given);
      hint.append(hint.empty() ? "; the scenarios that come with kerf-sim are " : ", ")
          .append(file.substr(0, file.rfind('.')));
    }
  }
  try {
    const Bytes bytes = read_small_file(name, kMaxScenarioBytes);
    return parse_scenario(std::string{bytes.begin(), bytes.end()}, name, given);
  } catch (const std::invalid_argument& error) {
    throw SettingError{{.file = name, .cause = error.what() + hint}};
  }
}

}  // namespace kerf::sim
