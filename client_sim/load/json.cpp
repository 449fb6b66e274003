#include "kerf/client_sim/load/json.hpp"

#include <nlohmann/json.hpp>

namespace kerf::sim {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportFormat = 1;

std::string text_of(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

double rounded(double value) { return std::round(value * 1000) / 1000; }

Json times_json(const Histogram& times) {
  const auto ms = [&times](double share) { return rounded(1000 * in_seconds(times.quantile(share))); };
  Json buckets = Json::object();
  for (const Histogram::Bucket& bucket : times.buckets())
    buckets[std::to_string(bucket.from.count())] = bucket.count;
  return {{"p50", ms(0.5)}, {"p90", ms(0.9)}, {"p99", ms(0.99)}, {"max", ms(1)}, {"histogram_us", buckets}};
}

}  // namespace

std::string report_json(const Plan& plan, const Outcome& outcome) {
  const Figures& figures = outcome.figures;
  const Tally& tally = figures.tally;
  return text_of({{"format", kReportFormat},
                  {"version", KERF_VERSION},
                  {"passed", figures.faults().empty()},
                  {"seed", plan.seed},
                  {"seconds", rounded(in_seconds(outcome.played))},
                  {"cpu_seconds", rounded(in_seconds(outcome.cpu_time))},
                  {"clients", plan.clients},
                  {"clients_connected", figures.clients_connected},
                  {"spectators", plan.spectators},
                  {"spectators_connected", figures.spectators_connected},
                  {"clients_failed", figures.clients_failed},
                  {"rooms", figures.rooms.size()},
                  {"strokes_sent", tally.strokes_sent},
                  {"strokes_answered", tally.strokes_answered},
                  {"strokes_lost", tally.strokes_lost},
                  {"strokes_unanswered", tally.strokes_unanswered},
                  {"strokes_refused", tally.strokes_refused},
                  {"stray_results", figures.counts.stray_results},
                  {"cuts", tally.cuts},
                  {"digests_checked", figures.counts.digests_checked},
                  {"desyncs", figures.counts.desyncs},
                  {"disconnects", figures.disconnects},
                  {"rejoins", figures.rejoins},
                  {"failures", figures.failures},
                  {"connected_seconds", rounded(in_seconds(figures.counts.time_connected))},
                  {"down_kbps", rounded(figures.down_kbps())},
                  {"up_kbps", rounded(figures.up_kbps())},
                  {"frames", figures.counts.frames},
                  {"mean_bodies", rounded(figures.mean_bodies())},
                  {"mean_moving_bodies", rounded(figures.mean_moving_bodies())},
                  {"stroke_ms", times_json(tally.stroke_time)},
                  {"lateness_ms", times_json(tally.lateness)}},
                 2) +
         '\n';
}

std::string endless_room_json(const std::string& arena, std::uint64_t seed) {
  return text_of({{"arena", arena}, {"rounds", 0}, {"seed", seed}});
}

std::string token_request_json(const std::string& account, const JoinCall& call) {
  return text_of({{"account", account}, {"name", call.name}, {"role", name_of(call.role)}});
}

std::size_t capacity_in(const std::string& room_json) {
  const Json room = Json::parse(room_json, nullptr, false);
  const auto capacity = room.find("capacity");
  return capacity != room.end() && capacity->is_number_unsigned() ? capacity->get<std::size_t>() : 0;
}

}  // namespace kerf::sim
