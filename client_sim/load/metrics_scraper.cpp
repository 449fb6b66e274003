#include "client_sim/load/metrics_scraper.hpp"

#include <algorithm>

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

MetricsScraper::MetricsScraper(const std::vector<std::string>& urls) {
  for (const std::string& url : urls) {
    const HttpAnswer answer = scrape(page_url(url));
    if (answer.failure) throw BadSetup{"cannot read the metrics: " + answer.failure->message};
    const std::optional<MetricsPage> first = read_metrics(answer.body);
    if (!first) {
      throw BadSetup{"there are no kerf metrics at " + page_url(url) + " (HTTP " +
                     std::to_string(answer.status) + "); a server has them on its admin port"};
    }
    sources_.push_back({page_url(url), {*first, std::chrono::steady_clock::now()}});
  }
  if (!urls.empty()) thread_ = std::jthread{[this](const std::stop_token& stop) { watch(stop); }};
}

ServerFigures MetricsScraper::figures() const {
  const std::scoped_lock lock{mutex_};
  return figures_;
}

void MetricsScraper::watch(const std::stop_token& stop) {
  const Instant start = std::chrono::steady_clock::now();
  Duration watched{};
  std::condition_variable_any never;
  std::unique_lock lock{mutex_};
  while (!never.wait_for(lock, stop, kScrapePeriod, [&stop] { return stop.stop_requested(); })) {
    lock.unlock();
    ServerFigures sums;
    for (Source& source : sources_) {
      const HttpAnswer answer = scrape(source.url);
      const Instant now = std::chrono::steady_clock::now();
      if (const std::optional<MetricsPage> page = read_metrics(answer.body)) {
        source.meter.add_page(*page, now);
        watched = now - start;
      } else if (answer.failure && answer.failure->cause == HttpFailure::Cause::kTimedOut) {
        source.meter.add_timeout(now);
        watched = now - start;
      }
      const ServerFigures own = source.meter.figures();
      for_each_server_sum([](const char*, double& sum, double part) { sum += part; }, sums, own);
      sums.memory_bytes += own.memory_bytes;
    }
    sums.seconds = in_seconds(watched);
    lock.lock();
    sums.most_memory_bytes = std::max(figures_.most_memory_bytes, sums.memory_bytes);
    figures_ = sums;
  }
}

}  // namespace kerf::sim
