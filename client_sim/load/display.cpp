#include "kerf/client_sim/load/display.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace kerf::sim {
namespace {

template <typename... Parts>
std::string joined(const Parts&... parts) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(1);
  (text << ... << parts);
  return text.str();
}

std::string counted(std::uint64_t count, const char* noun) {
  return joined(count, ' ', noun, count == 1 ? "" : "s");
}
double ms_at(const Histogram& times, double share) { return 1000 * in_seconds(times.quantile(share)); }

std::string clock_face(std::int64_t seconds) {
  return joined(seconds / 60, seconds % 60 < 10 ? ":0" : ":", seconds % 60);
}

std::string phase_words(const ClientCore& client, Instant now) {
  const std::optional<Duration> left = client.time_left(now);
  const std::string clock = left ? clock_face(std::chrono::ceil<std::chrono::seconds>(*left).count()) : "";
  switch (client.mirror().round().phase) {
    case Phase::kCountdown:
      return left ? "starts in " + clock : "starts soon";
    case Phase::kPlay:
      return left ? clock + " left" : "in play";
    case Phase::kResults:
      return "final scores";
    case Phase::kLobby:
      break;
  }
  return "waiting for players";
}

}  // namespace

std::string printable(std::string text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte < 0x20 || byte == 0x7f) text[i] = ' ';
    if (i > 0 && text[i - 1] == '\xc2' && byte < 0xa0) text[i - 1] = text[i] = ' ';  // U+0080 to U+009F.
  }
  return text;
}

std::string progress_line(const Plan& plan, const Figures& figures, Duration elapsed) {
  const Tally& tally = figures.tally;
  std::string line = joined(clock_face(std::chrono::floor<std::chrono::seconds>(elapsed).count()), "  ",
                            figures.connected_now, '/', plan.bots(), " connected  ");
  if (figures.counts.desyncs > 0) line += counted(figures.counts.desyncs, "desync") + "  ";
  if (figures.disconnects > 0) line += counted(figures.disconnects, "drop") + "  ";
  if (figures.rejoins > 0) line += counted(figures.rejoins, "rejoin") + "  ";
  return line + joined(counted(tally.strokes_sent, "stroke"), "  ", tally.cuts, " cut  p99 ",
                       ms_at(tally.stroke_time, 0.99), " ms  ", figures.down_kbps(), " kbit/s");
}

std::string scoreboard_line(const ClientCore& client, Instant now) {
  if (client.state() == ClientState::kRejoining) return "rejoining: " + printable(client.reason()->message);
  if (client.state() != ClientState::kConnected) return "";
  const Mirror& mirror = client.mirror();
  std::string line = joined(mirror.welcome().scenery->arena, ", round ", std::max(mirror.round().number, 1U),
                            ", ", phase_words(client, now));
  std::vector<Score> scores{mirror.scores().begin(), mirror.scores().end()};
  std::ranges::sort(scores, {}, [](const Score& s) { return std::pair{-std::int64_t{s.points}, s.player}; });
  const char* separator = ": ";
  for (const Score& score : scores) {
    const auto member = std::ranges::find(mirror.roster().players, score.player, &Member::player);
    if (member == mirror.roster().players.end()) continue;
    line += joined(std::exchange(separator, ", "), member->name, " (", score.points, ')');
  }
  return printable(line);
}

std::string summary_table(const Plan& plan, const Outcome& outcome) {
  const Figures& figures = outcome.figures;
  const Tally& tally = figures.tally;
  std::string table;
  const auto row = [&table](std::string label, const auto&... parts) {
    label.resize(16, ' ');
    table += label + joined(parts...) + '\n';
  };
  const auto times = [&row](const char* label, const Histogram& of) {
    if (of.count() == 0) return;
    row(label, "p50 ", ms_at(of, 0.5), " ms, p99 ", ms_at(of, 0.99), " ms, max ", ms_at(of, 1), " ms");
  };
  row("run", in_seconds(outcome.played), " s, seed ", plan.seed, ", ", in_seconds(outcome.cpu_time),
      " s of CPU");
  row("clients", figures.clients_connected, " of ", plan.clients, " connected, in ",
      counted(figures.rooms.size(), "room"));
  if (plan.spectators > 0)
    row("spectators", figures.spectators_connected, " of ", plan.spectators, " connected");
  row("connections", counted(figures.rejoins, "rejoin"), ", ", counted(figures.disconnects, "disconnect"));
  row("strokes", tally.strokes_sent, " sent, ", tally.strokes_answered, " answered, ", tally.strokes_lost,
      " lost, ", tally.strokes_unanswered, " unanswered");
  row("results", tally.cuts, " cut (", 100 * tally.cuts / std::max<std::uint64_t>(tally.strokes_answered, 1),
      "%), ", tally.strokes_refused, " refused");
  times("stroke time", tally.stroke_time);
  times("  sent late by", tally.lateness);
  row("mirrors", counted(figures.counts.digests_checked, "digest"), " checked, ",
      counted(figures.counts.desyncs, "desync"));
  row("bodies", figures.mean_bodies(), " on average, ", figures.mean_moving_bodies(), " moving");
  row("each client", figures.down_kbps(), " kbit/s down, ", figures.up_kbps(), " up");

  const std::vector<std::string> faults = figures.faults();
  if (faults.empty()) row("verdict", "passed");
  for (const std::string& fault : faults) row("FAILED", fault);
  for (const auto& [reason, bots] : figures.failures) row("  " + counted(bots, "bot"), printable(reason));
  return table;
}

}  // namespace kerf::sim
