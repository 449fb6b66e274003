#include "client_sim/load/metrics_scraper.hpp"

#include <sstream>

namespace kerf::sim {
namespace {

constexpr Duration kScrapePeriod = std::chrono::milliseconds{500};

HttpAnswer scrape(const std::string& url) {
  return http_fetch({.url = url, .timeout = std::chrono::seconds{2}});
}

std::string page_url(const std::string& url) {
  const std::size_t scheme = url.find("://");
  const std::size_t path = url.find('/', scheme == std::string::npos ? 0 : scheme + 3);
  return path >= url.size() - 1 ? join_url(url, "/metrics") : url;
}

}  // namespace

std::optional<ServerFigures> read_metrics(const std::string& page) {
  std::map<std::string, double> values;
  std::istringstream lines{page};
  for (std::string line; std::getline(lines, line);) {
    std::string name;
    if (double value = 0; std::istringstream{line} >> name >> value) values[name] = value;
  }
  if (!values.contains("kerf_ticks_total")) return std::nullopt;
  return ServerFigures{.ticks = values["kerf_ticks_total"],
                       .late_ticks = values["kerf_late_ticks_total"],
                       .tick_seconds = values["kerf_tick_seconds_sum"],
                       .cpu_seconds = values["process_cpu_seconds_total"],
                       .memory_bytes = values["process_resident_memory_bytes"]};
}

MetricsScraper::MetricsScraper(const std::vector<std::string>& urls) {
  for (const std::string& url : urls) {
    const HttpAnswer answer = scrape(page_url(url));
    if (answer.failure) throw BadSetup{"cannot read the metrics: " + answer.failure->message};
    const std::optional<ServerFigures> first = read_metrics(answer.body);
    if (!first) {
      throw BadSetup{"there are no kerf metrics at " + page_url(url) + " (HTTP " +
                     std::to_string(answer.status) + "); a server has them on its admin port"};
    }
    sources_.push_back({page_url(url), *first});
  }
  if (!urls.empty()) thread_ = std::jthread{[this](const std::stop_token& stop) { watch(stop); }};
}

ServerFigures MetricsScraper::figures() const {
  const std::scoped_lock lock{mutex_};
  return figures_;
}

void MetricsScraper::watch(const std::stop_token& stop) {
  const Instant start = std::chrono::steady_clock::now();
  ServerFigures sums;
  std::condition_variable_any never;
  std::unique_lock lock{mutex_};
  while (!never.wait_for(lock, stop, kScrapePeriod, [&stop] { return stop.stop_requested(); })) {
    lock.unlock();
    sums.memory_bytes = 0;
    for (Source& source : sources_) {
      if (const std::optional<ServerFigures> page = read_metrics(scrape(source.url).body)) {
        if (page->cpu_seconds < source.latest.cpu_seconds) source.latest = {};  // It has restarted.
        for_each_server_sum([](const char*, double& sum, double now, double before) { sum += now - before; },
                            sums, *page, source.latest);
        sums.seconds = in_seconds(std::chrono::steady_clock::now() - start);
        source.latest = *page;
      }
      sums.memory_bytes += source.latest.memory_bytes;
    }
    sums.most_memory_bytes = std::max(sums.most_memory_bytes, sums.memory_bytes);
    lock.lock();
    figures_ = sums;
  }
}

}  // namespace kerf::sim
