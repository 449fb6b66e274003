#include "client_sim/load/plan.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "server/settings/setting.hpp"

namespace kerf::sim {
namespace {

// As an editor may save it: with a byte order mark, or lines around it.
std::string bare_token(std::string text) {
  constexpr const char* kBlanks = " \t\r\n";
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  text.erase(text.find_last_not_of(kBlanks) + 1);
  return text.erase(0, text.find_first_not_of(kBlanks));
}

std::size_t part_of(std::size_t whole, double share) {
  return static_cast<std::size_t>(std::llround(static_cast<double>(whole) * share));
}

}  // namespace

void set_threshold(std::vector<Threshold>& thresholds, const Threshold& threshold) {
  std::erase_if(thresholds, [&](const Threshold& t) {
    return t.measure == threshold.measure && t.is_least == threshold.is_least;
  });
  thresholds.push_back(threshold);
}

Duration Plan::length() const {
  Duration sum{};
  for (const Stage& stage : stages) sum += stage.length;
  return sum;
}

std::size_t Plan::most_bots() const { return std::ranges::max(stages, {}, &Stage::bots).bots; }

// Sainte-Lague's method, which unlike rounding never takes a bot from a group as the total grows.
std::vector<Headcount> Plan::share_out(std::size_t bots) const {
  double weights = 0;
  for (const Group& group : groups) weights += group.weight;
  // All but the last few bots are shared out directly, in proportion.
  const double sure = static_cast<double>(bots - std::min(bots, groups.size())) / weights;
  std::vector<std::size_t> sizes;
  for (const Group& group : groups) bots -= sizes.emplace_back(static_cast<std::size_t>(sure * group.weight));
  const auto claim = [&](std::size_t i) { return groups[i].weight / (static_cast<double>(sizes[i]) + 0.5); };
  for (; bots > 0; --bots) {
    std::size_t best = 0;
    for (std::size_t i = 1; i < groups.size(); ++i) best = claim(i) > claim(best) ? i : best;
    ++sizes[best];
  }

  std::vector<Headcount> counts;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const std::size_t players = part_of(sizes[i], 1 - groups[i].spectators);
    counts.push_back({players, sizes[i] - players});
  }
  return counts;
}

void Plan::scale(double factor) {
  for (Stage& stage : stages) {
    if (stage.bots > 0) stage.bots = std::max<std::size_t>(part_of(stage.bots, factor), 1);
  }
}

void Plan::fit_into(Duration time) {
  const double factor = in_seconds(time) / in_seconds(length());
  for (Stage& stage : stages) stage.length = std::max(Random::scaled(stage.length, factor), Duration{1});
  const auto fit = [factor](Duration& at) {
    at = from_seconds(std::min(in_seconds(at) * factor, kMostSeconds));
  };
  for (Group& group : groups) {
    for (LinkProfile* link : {&group.up, &group.down}) {
      for (Outage& outage : link->outages) fit(outage.at);
      for (AddressChange& change : link->address_changes) fit(change.at);
    }
  }
}

std::optional<TargetLoad> target_load_at(std::span<const Stage> stages, Duration elapsed) {
  std::size_t before = 0;
  for (const Stage& stage : stages) {
    if (stage.length == Duration{} || elapsed < stage.length) {
      const double done = stage.ramps ? in_seconds(elapsed) / in_seconds(stage.length) : 1;
      const double bots = std::lerp(static_cast<double>(before), static_cast<double>(stage.bots), done);
      return TargetLoad{static_cast<std::size_t>(std::ceil(bots)), stage.churn, stage.name};
    }
    elapsed -= stage.length;
    before = stage.bots;
  }
  return std::nullopt;
}

std::string Group::link_refusal() const {
  if (transport == Transport::kUdp && (up.blocks_udp || down.blocks_udp))
    return "no bot can get in by UDP where UDP is blocked; use the transport auto or websocket";
  if (transport != Transport::kWebSocket) return "";
  const auto refusal = [](const std::string& what, const char* why) {
    return what + " cannot apply to a WebSocket, since TCP " + why +
           "; use latency, jitter, bandwidth and outages, or tc netem on the machine";
  };
  for (const LinkProfile& link : {up, down}) {
    if (link.loss > 0) return refusal("loss", "sends again what is lost");
    if (link.burst_loss > 0) return refusal("burst loss", "sends again what is lost");
    if (link.duplicate > 0) return refusal("duplication", "delivers each frame once");
    if (link.reorder > 0) return refusal("reordering", "delivers frames in order");
    if (link.queue != LinkProfile{}.queue) return refusal("a limit on the queue", "waits, and drops nothing");
  }
  return "";
}

std::optional<Encoding> encoding_named(const std::string& word) {
  for (const Encoding encoding : {Encoding::kDense, Encoding::kPacked, Encoding::kPlain}) {
    if (name_of(encoding) == lower_cased(word)) return encoding;
  }
  return std::nullopt;
}

std::optional<Transport> transport_named(const std::string& word) {
  for (const Transport transport : {Transport::kUdp, Transport::kWebSocket, Transport::kAuto}) {
    if (name_of(transport) == lower_cased(word)) return transport;
  }
  return std::nullopt;
}

std::string admin_token_from(const std::string& path) {
  constexpr std::size_t kMostBytes = 4096;
  std::string text;
  if (path.empty()) {
    const char* variable =
        std::getenv("KERF_ADMIN_TOKEN");  // NOLINT(concurrency-mt-unsafe): no thread runs yet.
    text = bare_token(variable ? variable : "");
    if (text.empty())
      throw BadSetup{"--admin needs a token: give --admin-token-file, or set KERF_ADMIN_TOKEN"};
  } else {
    std::ifstream file{path, std::ios::binary};
    text.resize(kMostBytes + 1);
    file.read(text.data(), kMostBytes + 1);
    if (!file && !file.eof())
      throw BadSetup{"cannot read " + path + ": " + std::generic_category().message(errno)};
    text.resize(static_cast<std::size_t>(file.gcount()));
    if (text.size() <= kMostBytes) text = bare_token(text);
  }
  if (text.empty() || text.size() > kMostBytes ||
      !std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
    throw BadSetup{(path.empty() ? "KERF_ADMIN_TOKEN" : path) +
                   " must hold the admin token alone, as one line of ASCII"};
  }
  return text;
}

}  // namespace kerf::sim
