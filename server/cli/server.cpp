#include "kerf/server/cli/server.hpp"

#include <csignal>
#include <ostream>

#include <sched.h>
#include <sys/resource.h>

#include "kerf/server/cli/engine.hpp"
#include "kerf/server/cli/logging.hpp"
#include "kerf/server/cli/secrets.hpp"
#include "kerf/server/host/archive_thread.hpp"
#include "kerf/server/host/build.hpp"
#include "kerf/server/host/metrics.hpp"
#include "kerf/server/replay/folder_disk.hpp"
#include "kerf/server/web/admin_site.hpp"

namespace kerf {
namespace {

std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// Each WebSocket is a file, and the usual soft limit is 1,024.
void raise_file_limit() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

ServeSettings completed(ServeSettings settings) {
  if (settings.threads == 0) settings.threads = usable_cores();
  if (settings.admin_token.empty()) settings.admin_token = secret_kept_in(settings.data_dir / "admin-token");
  if (settings.front.seat_key.empty())
    settings.front.seat_key = secret_kept_in(settings.data_dir / "seat-key");
  return settings;
}

class Server {
 public:
  Server(ServeSettings settings, const ArenaCatalog& arenas)
      : lock_{settings.data_dir},
        settings_{completed(std::move(settings))},
        log_writer_{settings_.json_logs, settings_.log_level} {
    listen();
    Archive& archive = archive_.emplace(*disk_, settings_.retention, log_).archive();
    engine_.emplace(settings_, arenas, archive, *socket_, loop_, log_);
    for (Resumption& room : archive_->take_recovered())
      engine_->front().directory().resume(std::move(room), std::chrono::steady_clock::now());
    const PublicAddress public_address = [this](const HttpRequest& request) {
      return public_address_for(request);
    };
    game_site_.emplace(engine_->front(), archive, settings_.access, public_address);
    admin_site_.emplace(
        engine_->front(), archive, settings_.admin_token, public_address,
        AdminHooks{[this] { return engine_->healthy(); }, [this] { return metrics(); }, [this] { drain(); }});
  }

  void run(std::ostream& out) {
    log_({LogLevel::kInfo, std::string{build_name()} + " started, with " + std::to_string(settings_.threads) +
                               " worker(s) and its data in " + settings_.data_dir.string()});
    if (socket_->receive_buffer_bytes() < UdpSocket::kDefaultBufferBytes / 8) {
      log_({LogLevel::kInfo,
            "the UDP receive buffer is small; for over 1,000 players, raise net.core.rmem_max"});
    }
    out << "listening on http://" << game_http_->address().to_string() << "\nadmin on http://"
        << admin_http_->address().to_string() << '\n'
        << std::flush;
    look_around();
    loop_.run();
    log_({LogLevel::kInfo, "stopped"});
  }

 private:
  // UDP and TCP share a port number. When any will do, the first that is free for both.
  void listen() {
    constexpr int kTries = 32;
    const auto on_error = [this](std::string_view what) {
      log_({LogLevel::kError, "a request failed: " + std::string{what}});
    };
    HttpLimits limits;
    limits.max_connections_per_address = 2 * kMaxConnectionsPerAddress;
    limits.exempt = [this](const Address& peer) {
      return settings_.access.trusts(peer) || engine_->front().address_limits().is_exempt(peer);
    };
    for (int tries = 1; !game_http_; ++tries) {
      socket_.emplace(settings_.listen);
      try {
        game_http_.emplace(
            loop_, socket_->address(), limits,
            [this](const HttpRequest& request, const HttpReply& reply) { game_site_->serve(request, reply); },
            on_error);
      } catch (const ListenError& error) {
        if (settings_.listen.port() != 0 || !error.port_in_use() || tries == kTries) throw;
      }
    }
    try {
      admin_http_.emplace(
          loop_, admin_address_of(settings_), limits,
          [this](const HttpRequest& request, const HttpReply& reply) { admin_site_->serve(request, reply); },
          on_error);
    } catch (const ListenError& error) {
      throw std::runtime_error{std::string{error.what()} + " (the admin port; see --admin-listen)"};
    }
  }

  [[nodiscard]] Address public_address_for(const HttpRequest& request) const {
    const Address& bound = socket_->address();
    return settings_.public_address.value_or(bound.is_unspecified() ? request.local.with_port(bound.port())
                                                                    : bound);
  }

  [[nodiscard]] std::string metrics() {
    const UdpCounts udp = socket_->counts();
    const HttpCounts http = game_http_->counts();
    const auto counter = [](const char* name, const char* help, std::uint64_t value) {
      return Metric{name, help, Metric::Kind::kCounter, static_cast<double>(value)};
    };
    std::vector<Metric> others{
        counter("kerf_datagrams_sent_total", "Datagrams sent.", udp.sent),
        counter("kerf_datagrams_received_total", "Datagrams received.", udp.received),
        counter("kerf_sent_bytes_total", "UDP payload sent.", udp.sent_bytes),
        counter("kerf_received_bytes_total", "UDP payload received.", udp.received_bytes),
        counter("kerf_datagrams_oversized_total", "Datagrams dropped as too long for netcode.",
                udp.oversized),
        counter("kerf_datagrams_overflowed_total", "Datagrams that the system dropped before they were read.",
                udp.overflowed),
        counter("kerf_send_errors_total", "Datagrams that could not be sent.", udp.send_errors),
        counter("kerf_http_requests_total", "Requests on the game port.", http.requests),
        counter("kerf_http_refused_total",
                "Connections and requests refused at a limit, malformed or too slow.",
                http.refused + http.bad_requests + http.timeouts),
        {"kerf_http_connections", "Open on the game port, WebSockets included.", Metric::Kind::kGauge,
         static_cast<double>(http.open)}};
    std::ranges::move(metrics_of(archive_->archive().stats()), std::back_inserter(others));
    Front& front = engine_->front();
    return metrics_text(front.directory(), engine_->shard_stats(), front.router().stats(), std::move(others));
  }

  // A worker is judged by its turns since the last look, so rare probes alone would take a stall for health.
  void look_around() {
    const bool healthy = engine_->healthy();
    if (healthy != std::exchange(was_healthy_, healthy)) {
      log_(healthy ? LogLine{LogLevel::kInfo, "every worker ticks again"}
                   : LogLine{LogLevel::kError, "a worker has stopped ticking"});
    }
    look_timer_.set(std::chrono::steady_clock::now() + std::chrono::milliseconds{500},
                    [this] { look_around(); });
  }

  void take_signal(int signal) {
    if (signal == SIGINT || std::exchange(terminated_, true)) {
      stop();
    } else {
      drain();
    }
  }

  void drain() {
    if (engine_->front().directory().draining()) return;
    log_({LogLevel::kInfo, "draining: no new rooms, and rounds under way may finish"});
    engine_->front().directory().drain();
    watch_drain(std::chrono::steady_clock::now() + settings_.drain_time);
  }

  void watch_drain(Instant deadline) {
    constexpr std::chrono::milliseconds kLookPeriod{50};
    timer_.set(std::chrono::steady_clock::now() + kLookPeriod, [this, deadline] {
      if (engine_->front().directory().drained() || std::chrono::steady_clock::now() >= deadline) {
        stop();
      } else {
        watch_drain(deadline);
      }
    });
  }

  void stop() {
    if (std::exchange(stopping_, true)) return;
    timer_.cancel();
    game_http_->stop_listening();
    engine_->stop(
        [this] { await_sockets(std::chrono::steady_clock::now() + std::chrono::milliseconds{500}); });
  }

  // WebSockets get a moment to deliver their goodbyes.
  void await_sockets(Instant deadline) {
    const Instant now = std::chrono::steady_clock::now();
    if (game_http_->counts().open == 0 || now >= deadline) {
      loop_.stop();
    } else {
      timer_.set(now + std::chrono::milliseconds{10}, [this, deadline] { await_sockets(deadline); });
    }
  }

  FolderLock lock_;
  ServeSettings settings_;
  LogWriter log_writer_;
  Logger log_ = [this](const LogLine& line) { log_writer_.write(line); };
  EventLoop loop_;
  Timer timer_{loop_};
  Timer look_timer_{loop_};
  // It outlives the archive, so that a further signal cannot cut the last writes short.
  SignalWatch signals_{loop_, {SIGINT, SIGTERM}, [this](int signal) { take_signal(signal); }};
  std::optional<UdpSocket> socket_;
  std::optional<HttpServer> game_http_;
  std::optional<HttpServer> admin_http_;
  std::unique_ptr<Disk> disk_ = open_folder_disk(settings_.data_dir);
  std::optional<ArchiveThread> archive_;
  std::optional<Engine> engine_;
  std::optional<GameSite> game_site_;
  std::optional<AdminSite> admin_site_;
  bool was_healthy_ = true;
  bool terminated_ = false;
  bool stopping_ = false;
};

}  // namespace

void serve(ServeSettings settings, const ArenaCatalog& arenas, std::ostream& out) {
  raise_file_limit();
  // A closed pipe for the log must not end the matches.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  Server{std::move(settings), arenas}.run(out);
}

}  // namespace kerf
