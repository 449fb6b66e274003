#include "kerf/client_sim/load/figures.hpp"

namespace kerf::sim {
namespace {

double per(std::uint64_t amount, double whole) { return whole > 0 ? static_cast<double>(amount) / whole : 0; }

}  // namespace

void Figures::add(const Bot& bot) {
  const ClientCore& client = bot.client();
  const std::uint64_t connections = client.counts().connections;
  counts += client.counts();
  connected_now += client.state() == ClientState::kConnected ? 1 : 0;
  if (connections > 0) {
    ++(client.mirror().welcome().role == Role::kPlayer ? clients_connected : spectators_connected);
    rejoins += connections - 1;
    rooms.insert(client.mirror().welcome().room);
  } else if (client.reason() && client.reason()->kind == ClientReason::Kind::kNoUdpAnswer) {
    no_udp_answer = client.reason()->message;
  }
  if (bot.ended() && bot.failure()) {
    ++(connections > 0 ? disconnects : clients_failed);
    ++failures[bot.failure()->message];
  }
}

Figures& Figures::operator+=(const Figures& other) {
  tally += other.tally;
  counts += other.counts;
  clients_connected += other.clients_connected;
  spectators_connected += other.spectators_connected;
  connected_now += other.connected_now;
  rejoins += other.rejoins;
  disconnects += other.disconnects;
  clients_failed += other.clients_failed;
  rooms.insert(other.rooms.begin(), other.rooms.end());
  for (const auto& [reason, bots] : other.failures) failures[reason] += bots;
  if (no_udp_answer.empty()) no_udp_answer = other.no_udp_answer;
  return *this;
}

std::vector<std::string> Figures::faults() const {
  std::vector<std::string> found;
  const auto note = [&found](std::uint64_t count, const char* noun, const char* rest) {
    if (count > 0) found.push_back(std::to_string(count) + " " + noun + (count > 1 ? "s" : "") + rest);
  };
  note(counts.desyncs, "desync", "");
  note(tally.strokes_unanswered, "stroke", " unanswered on a live connection");
  note(counts.stray_results, "result", " for no stroke, or for one that had its own");
  note(disconnects, "drop", " that no rejoin mended");
  note(clients_failed, "client", " that never got in");
  return found;
}

double Figures::down_kbps() const {
  return per(8 * counts.bytes_received, 1000 * in_seconds(counts.time_connected));
}
double Figures::up_kbps() const {
  return per(8 * counts.bytes_sent, 1000 * in_seconds(counts.time_connected));
}
double Figures::mean_bodies() const { return per(counts.bodies, static_cast<double>(counts.frames)); }
double Figures::mean_moving_bodies() const {
  return per(counts.moving_bodies, static_cast<double>(counts.frames));
}

}  // namespace kerf::sim
