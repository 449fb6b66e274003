#include "server/serve/metrics.hpp"

#include <fstream>
#include <limits>

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include "server/base/build.hpp"

namespace kerf {
namespace {

constexpr auto kCounter = Metric::Kind::kCounter;
constexpr auto kGauge = Metric::Kind::kGauge;
constexpr double kSecondsPerNanosecond = 1e-9;

// The threads' counts, added up.
class Totals {
 public:
  Totals(std::span<const host::HostStats* const> shards, const host::HostStats& front)
      : all_{shards.begin(), shards.end()} {
    all_.push_back(&front);
  }

  double operator()(Counter host::HostStats::* count) const {
    return sum([count](const host::HostStats& stats) { return (stats.*count).get(); });
  }

  template <typename Counts>
  double operator()(Counts host::HostStats::* counts, std::size_t index) const {
    return sum([=](const host::HostStats& stats) { return (stats.*counts).at(index).get(); });
  }

 private:
  template <typename Read>
  [[nodiscard]] double sum(Read read) const {
    std::uint64_t total = 0;
    for (const host::HostStats* stats : all_) total += read(*stats);
    return static_cast<double>(total);
  }

  std::vector<const host::HostStats*> all_;
};

void add_rooms(std::vector<Metric>& out, const host::Directory& directory) {
  const host::DirectoryCounts counts = directory.counts();
  out.push_back({"kerf_rooms", "Open rooms.", kGauge, static_cast<double>(counts.rooms)});
  out.push_back({"kerf_players", "Connected players.", kGauge, static_cast<double>(counts.players)});
  out.push_back({"kerf_spectators", "Connected spectators.", kGauge, static_cast<double>(counts.spectators)});
  out.push_back({"kerf_draining", "1 while the server lets its rounds finish.", kGauge,
                 directory.draining() ? 1.0 : 0.0});
}

void add_counts(std::vector<Metric>& out, const Totals& total) {
  const auto add = [&](const char* name, const char* help, Counter host::HostStats::* count,
                       double scale = 1) { out.push_back({name, help, kCounter, total(count) * scale}); };
  add("kerf_ticks_total", "Ticks of all rooms.", &host::HostStats::ticks);
  add("kerf_late_ticks_total", "Ticks begun over one tick late.", &host::HostStats::late_ticks);
  add("kerf_skipped_ticks_total", "Ticks never run, since their worker was over 250 ms behind.",
      &host::HostStats::skipped_ticks);
  add("kerf_paired_ticks_total", "Ticks taken two at a time, as a busy worker does.",
      &host::HostStats::paired_ticks);
  add("kerf_physics_seconds_total", "Time in the steps of the physics.", &host::HostStats::physics_time,
      kSecondsPerNanosecond);
  add("kerf_frames_sent_total", "WebSocket frames sent.", &host::HostStats::frames_sent);
  add("kerf_frame_bytes_sent_total", "WebSocket payload sent.", &host::HostStats::frame_bytes_sent);
  add("kerf_frames_received_total", "WebSocket frames received.", &host::HostStats::frames_received);
  add("kerf_front_datagrams_total",
      "Datagrams that the front handled. While workers have rooms, those are mostly handshakes and junk.",
      &host::HostStats::front_datagrams);
  add("kerf_bad_messages_total", "Messages skipped as malformed or over a limit.",
      &host::HostStats::bad_messages);
  add("kerf_timeouts_total", "Connections that fell silent.", &host::HostStats::timeouts);
  add("kerf_cuts_total", "Fragments split.", &host::HostStats::cuts);
  add("kerf_resyncs_total", "Desyncs that clients reported.", &host::HostStats::resyncs);
  add("kerf_matches_total", "Matches that have ended.", &host::HostStats::matches);
  add("kerf_checkpoints_skipped_total",
      "Checkpoints not taken, since the disk had not stored the last one, or a result.",
      &host::HostStats::checkpoints_skipped);
  add("kerf_room_failures_total", "Rooms ended by an error.", &host::HostStats::room_failures);

  for (std::uint8_t i = 0; i <= raw(StrokeOutcome::kRefused); ++i) {
    out.push_back({"kerf_strokes_total", "Strokes answered.", kCounter, total(&host::HostStats::strokes, i),
                   "outcome", std::string{name_of(StrokeOutcome{i})}});
  }
  for (std::uint8_t i = 1; i <= raw(GoodbyeReason::kBadToken); ++i) {
    out.push_back({"kerf_goodbyes_total", "Connections that the server ended.", kCounter,
                   total(&host::HostStats::goodbyes, i), "reason", std::string{name_of(GoodbyeReason{i})}});
  }
  const auto add_drop = [&](std::string_view reason, double value) {
    out.push_back({"kerf_datagrams_dropped_total", "Datagrams, frames and tokens that were not taken.",
                   kCounter, value, "reason", std::string{reason}});
  };
  for (std::size_t i = 0; i < netcode::kDropCount; ++i)
    add_drop(netcode::kDropNames.at(i), total(&host::HostStats::dropped, i));
  add_drop("not_a_packet", total(&host::HostStats::dropped_not_a_packet));
  add_drop("too_frequent", total(&host::HostStats::dropped_too_frequent));
  add_drop("queue_full", total(&host::HostStats::dropped_queue_full));
  add_drop("address_limit", total(&host::HostStats::dropped_address_limit));
}

void add_process(std::vector<Metric>& out) {
  timespec cpu{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
  out.push_back({"process_cpu_seconds_total", "User and system CPU time.", kCounter,
                 static_cast<double>(cpu.tv_sec) + static_cast<double>(cpu.tv_nsec) * kSecondsPerNanosecond});
  double mapped_pages = 0;
  double resident_pages = 0;
  if (std::ifstream{"/proc/self/statm"} >> mapped_pages >> resident_pages) {
    out.push_back({"process_resident_memory_bytes", "Resident memory.", kGauge,
                   resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE))});
  }
  out.push_back({"kerf_build_info", "The build, as a label.", kGauge, 1, "build", std::string{build_name()}});
}

prometheus::MetricFamily tick_histogram(const Totals& total) {
  prometheus::ClientMetric metric;
  auto& histogram = metric.histogram;
  histogram.sample_sum = total(&host::HostStats::tick_time) * kSecondsPerNanosecond;
  for (std::size_t i = 0; i <= host::kTickBucketSeconds.size(); ++i) {
    histogram.sample_count += static_cast<std::uint64_t>(total(&host::HostStats::tick_buckets, i));
    histogram.bucket.push_back({histogram.sample_count, i < host::kTickBucketSeconds.size()
                                                            ? host::kTickBucketSeconds.at(i)
                                                            : std::numeric_limits<double>::infinity()});
  }
  return {
      "kerf_tick_seconds", "How long one room's tick takes.", prometheus::MetricType::Histogram, {metric}};
}

}  // namespace

std::vector<Metric> metrics_of(const StorageStats& storage) {
  const auto value = [](const Counter& count) { return static_cast<double>(count.get()); };
  std::vector<Metric> metrics{
      {"kerf_checkpoints_total", "Checkpoints stored.", kCounter, value(storage.checkpoints)},
      {"kerf_results_total", "Results stored.", kCounter, value(storage.results)},
      {"kerf_results_waiting", "Results that the disk has refused so far.", kGauge,
       value(storage.results_waiting)},
      {"kerf_replay_bytes", "The size of all replays, as of the last pruning.", kGauge,
       value(storage.replay_bytes)},
      {"kerf_replays_pruned_total", "Replays removed for age or size.", kCounter,
       value(storage.replays_pruned)},
      {"kerf_rooms_resumed_total", "Rooms resumed at the start.", kCounter, value(storage.rooms_resumed)},
      {"kerf_rooms_set_aside_total", "Rooms that could not be resumed.", kCounter,
       value(storage.rooms_set_aside)}};
  for (std::size_t i = 0; i < kFileKindNames.size(); ++i) {
    metrics.push_back({"kerf_storage_failures_total", "Writes that failed.", kCounter,
                       value(storage.failures.at(i)), "what", std::string{kFileKindNames.at(i)}});
  }
  return metrics;
}

std::vector<Metric> metrics_of(host::Front& front) {
  return {{"kerf_tokens_total", "Tokens given out.", kCounter, static_cast<double>(front.reach().tokens())},
          {"kerf_connections_total", "Connections opened with a token, by UDP or WebSocket.", kCounter,
           static_cast<double>(front.router().connections_made())},
          {"kerf_udp_silent", "1 while tokens go unused and no UDP handshake has ever arrived.", kGauge,
           front.reach().udp_is_silent() ? 1.0 : 0.0}};
}

std::string metrics_text(const host::Directory& directory, std::span<const host::HostStats* const> shards,
                         const host::HostStats& front, std::vector<Metric> others) {
  const Totals total{shards, front};
  std::vector<Metric> metrics = std::move(others);
  add_rooms(metrics, directory);
  add_counts(metrics, total);
  for (std::size_t i = 0; i < shards.size(); ++i) {
    metrics.push_back({"kerf_worker_load", "The share of the last second that a worker was busy.", kGauge,
                       static_cast<double>(shards[i]->load_permille.get()) / 1000, "worker",
                       std::to_string(i)});
  }
  add_process(metrics);

  std::vector<prometheus::MetricFamily> families{tick_histogram(total)};
  for (const Metric& metric : metrics) {
    if (families.back().name != metric.name) {
      families.push_back(
          {metric.name, metric.help,
           metric.kind == kCounter ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge});
    }
    prometheus::ClientMetric& sample = families.back().metric.emplace_back();
    sample.counter.value = sample.gauge.value = metric.value;
    if (!metric.label.empty()) sample.label.push_back({metric.label, metric.label_value});
  }
  return prometheus::TextSerializer{}.Serialize(families);
}

}  // namespace kerf
