#include "server/serve/server.hpp"

#include <csignal>

#include <unistd.h>

#include "server/agones/link.hpp"
#include "server/base/build.hpp"
#include "server/base/thread_load.hpp"
#include "server/serve/arena_reloader.hpp"
#include "server/serve/background_writer.hpp"
#include "server/serve/engine.hpp"
#include "server/serve/logging.hpp"
#include "server/serve/machine.hpp"
#include "server/serve/metrics.hpp"
#include "server/serve/secrets.hpp"
#include "server/serve/shutdown.hpp"
#include "server/storage/folder_disk.hpp"
#include "server/storage/storage_thread.hpp"
#include "server/web/admin_site.hpp"

namespace kerf {
namespace {

using namespace std::chrono_literals;

ServeSettings completed(ServeSettings settings) {
  if (settings.threads == 0) settings.threads = usable_cores();
  // With the default drain, it fits the 30 s that Kubernetes gives a Pod unless told otherwise.
  if (!settings.collect_time) settings.collect_time = settings.agones_port ? 8s : 0s;
  if (settings.admin_token.empty()) settings.admin_token = secret_kept_in(settings.data_dir / "admin-token");
  if (settings.front.seat_key.empty())
    settings.front.seat_key = secret_kept_in(settings.data_dir / "seat-key");
  return settings;
}

class Server {
 public:
  Server(ServeSettings settings, const ArenaCatalog& arenas, Logger log)
      : lock_{settings.data_dir}, settings_{completed(std::move(settings))}, log_{std::move(log)} {
    listen();
    StorageQueue& storage = storage_.emplace(*disk_, settings_.retention, log_).storage();
    for (const char* secret : {"admin-token", "seat-key"}) storage.keep_file(secret);
    engine_.emplace(settings_, arenas, storage, *socket_, loop_, log_);
    engine_->front().resume(storage_->take_recovered(), std::chrono::steady_clock::now());
    const PublicAddress public_address = [this](const HttpRequest& request) {
      return public_address_for(request);
    };
    game_site_.emplace(engine_->front(), storage, settings_.access, public_address, log_);
    admin_site_.emplace(
        engine_->front(), storage, settings_.admin_token, public_address,
        AdminHooks{.has_address = [this] { return !agones_ || agones_->lifecycle().public_address(); },
                   .metrics = [this] { return metrics(); },
                   .drain = [this] { drain(); },
                   .collected = [this](std::uint64_t results) { results_collected_ = results; },
                   .reload =
                       [this](ArenaReloader::Report answer) {
                         reloader_->request(on_this_thread(std::move(answer)));
                       }});
    reloader_.emplace(settings_, arenas, on_this_thread([this](const ArenaReload& reload) { take(reload); }));
    if (settings_.agones_port) {
      agones_.emplace(*settings_.agones_port,
                      agones::Terms{settings_.public_address, settings_.allocation_time,
                                    *settings_.collect_time, settings_.front.limits.max_rooms},
                      log_,
                      [this] { loop_.post([this] { follow_agones(std::chrono::steady_clock::now()); }); });
    }
  }

  /// Returns false if a result was lost.
  bool run(BackgroundWriter& out) {
    log_({LogLevel::kInfo, std::string{build_name()} + " started, with " + std::to_string(settings_.threads) +
                               " worker(s) and its data in " + settings_.data_dir.string()});
    if (socket_->receive_buffer_bytes() < net::UdpSocket::kDefaultBufferBytes / 8) {
      log_({LogLevel::kInfo,
            "the UDP receive buffer is small; for over 1,000 players, raise net.core.rmem_max"});
    }
    if (settings_.public_address_note) log_(*settings_.public_address_note);
    if (!agones_) check_address(settings_.public_address);
    out.write("listening on http://" + game_http_->address().to_string() + "\nadmin on http://" +
              admin_http_->address().to_string() + '\n');
    monitor();
    loop_.run();
    if (const std::size_t lost = storage_->stop(); lost > 0) {
      log_({LogLevel::kError,
            std::to_string(lost) + " result(s) could not be stored, and are only in the log"});
      return false;
    }
    log_({LogLevel::kInfo, "stopped"});
    return true;
  }

 private:
  // UDP and TCP share a port number. If any port will do, this finds one that is free for both.
  void listen() {
    constexpr int kTries = 32;
    const auto on_error = [this](std::string_view what) {
      log_({LogLevel::kError, "a request failed: " + std::string{what}});
    };
    HttpLimits limits;
    // A browser opens six beside its WebSocket.
    limits.max_connections_per_address = 7 * host::kMaxConnectionsPerAddress;
    limits.exempt = [this](const Address& peer) {
      return settings_.access.trusts(peer) || engine_->front().address_limits().is_exempt(peer);
    };
    HttpLimits game_limits = limits;
    game_limits.max_body_bytes = 4096;  // A join takes 200, and reading JSON costs the square of its size.
    constexpr std::size_t kSocketsPerThread = 2048;  // More than a core holds players.
    game_limits.max_connections = std::max(limits.max_connections, kSocketsPerThread * settings_.threads);
    for (int tries = 1; !game_http_; ++tries) {
      socket_.emplace(settings_.listen);
      try {
        game_http_.emplace(
            loop_, socket_->address(), game_limits,
            [this](const HttpRequest& request, const HttpReply& reply) { game_site_->serve(request, reply); },
            on_error);
      } catch (const net::ListenError& error) {
        if (settings_.listen.port() != 0 || !error.port_in_use() || tries == kTries) throw;
      }
    }
    try {
      admin_http_.emplace(
          loop_, admin_address_of(settings_), limits,
          [this](const HttpRequest& request, const HttpReply& reply) { admin_site_->serve(request, reply); },
          on_error);
    } catch (const net::ListenError& error) {
      throw std::runtime_error{std::string{error.what()} + " (the admin port; see --admin-listen)"};
    }
  }

  [[nodiscard]] Address public_address_for(const HttpRequest& request) const {
    const Address& bound = socket_->address();
    return (agones_ ? agones_->lifecycle().public_address() : settings_.public_address)
        .value_or(bound.is_unspecified() ? request.local.with_port(bound.port()) : bound);
  }

  void check_address(const std::optional<Address>& public_address) {
    const host::ServerAddresses here{socket_->address(), public_address, interface_addresses(),
                                     settings_.front.open_join};
    if (std::optional<LogLine> warning = host::address_warning(here)) log_(std::move(*warning));
  }

  [[nodiscard]] host::Directory& directory() { return engine_->front().directory(); }

  // A match is counted when it ends, so this covers a result that is still on its way to the disk.
  [[nodiscard]] bool results_uncollected() const {
    std::uint64_t matches = 0;
    for (const host::HostStats* shard : engine_->shard_stats()) matches += shard->matches.get();
    return matches > results_collected_;
  }

  [[nodiscard]] std::string metrics() {
    const net::UdpCounts udp = socket_->counts();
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
         static_cast<double>(http.open)},
        {"kerf_front_load",
         "The share of a core that the thread of HTTP and handshakes has lately used. With one thread, that "
         "has the rooms too.",
         Metric::Kind::kGauge, front_load_.share()},
        {"kerf_storage_load", "The share of a core that the thread of the disk has lately used.",
         Metric::Kind::kGauge, storage_->load()}};
    std::ranges::move(metrics_of(storage_->storage().stats()), std::back_inserter(others));
    host::Front& front = engine_->front();
    std::ranges::move(metrics_of(front), std::back_inserter(others));
    if (agones_) {
      others.push_back(counter("kerf_agones_failures_total", "Calls to Agones's sidecar that failed.",
                               agones_->failures()));
    }
    return metrics_text(front.directory(), engine_->shard_stats(), front.router().stats(), std::move(others));
  }

  void monitor() {
    const Instant now = std::chrono::steady_clock::now();
    front_load_.update(now);
    // A lone worker is the front's thread, and its own load has the front's in it.
    directory().set_shared_load(std::max(settings_.threads > 1 ? front_load_.share() : 0, storage_->load()));
    const bool healthy = !directory().has_stalled_worker(now);
    if (healthy != std::exchange(was_healthy_, healthy)) {
      log_(healthy ? LogLine{LogLevel::kInfo, "every worker ticks again"}
                   : LogLine{LogLevel::kError, "a worker has stopped ticking"});
    }
    const std::optional<Refusal> refusal = directory().storage_refusal(now);
    if (refusal.has_value() != std::exchange(storage_refused_rooms_, refusal.has_value())) {
      log_(refusal ? LogLine{LogLevel::kError, "new rooms are refused, since " + refusal->message}
                   : LogLine{LogLevel::kInfo, "results can be stored again, so new rooms may open"});
    }
    // The server sends UDP only in answer to a valid token, so any sent datagram shows that a client has
    // reached it.
    host::Front& front = engine_->front();
    for (std::string& warning :
         front.reach().take_warnings(front.router().connections_made(), socket_->counts().sent > 0, now))
      log_({LogLevel::kWarning, std::move(warning)});
    if (agones_) follow_agones(now);
    monitor_timer_.set(now + (agones_ ? 100ms : 500ms), [this] { monitor(); });
  }

  void follow_agones(Instant now) {
    const host::DirectoryCounts counts = directory().counts();
    agones_->step({.ticking = was_healthy_,
                   .rooms = counts.rooms,
                   .players = counts.players,
                   .rooms_opened = counts.rooms_opened,
                   .room_wanted = directory().gate().has_waiting(),
                   .full = directory().full(now),
                   .draining = directory().draining(),
                   .results_uncollected = results_uncollected()},
                  now);
    const agones::Lifecycle& lifecycle = agones_->lifecycle();
    if (const auto& address = lifecycle.public_address(); std::exchange(agones_address_, address) != address)
      check_address(address);
    if (lifecycle.is_ending()) shutdown_.drain(now);
    if (lifecycle.has_drain_label()) shutdown_.retire();
    follow_shutdown();
    // Requests for a room wait at the gate for Agones. A draining server refuses them anyway, so it lets them
    // through at once.
    directory().gate().set_open(lifecycle.rooms_may_open() || directory().draining(), now);
  }

  ArenaReloader::Report on_this_thread(ArenaReloader::Report report) {
    return [this, report = std::move(report)](const ArenaReload& reload) {
      loop_.post([report, reload] { report(reload); });
    };
  }

  void take(const ArenaReload& reload) {
    const bool had_fault = !engine_->front().reload_fault().empty();
    engine_->front().reload(reload);
    if (!reload.arenas) {
      log_({LogLevel::kError, reload.fault + " (the arenas stay as they were)"});
    } else if (!reload.changed.empty() || had_fault) {
      std::string names;
      for (const std::string& name : reload.changed) names += ' ' + name;
      log_({LogLevel::kInfo, "the arenas are reloaded; changed:" + (names.empty() ? " none" : names)});
      for (const SettingFault& warning : reload.arenas->warnings())
        log_({LogLevel::kWarning, warning.text()});
    }
  }

  void take_signal(int signal) {
    if (signal == SIGHUP) {
      log_({LogLevel::kInfo, "SIGHUP: reloading the arenas; to apply new settings, restart the server"});
      reloader_->request([](const ArenaReload&) {});
    } else if (signal == SIGINT) {
      shutdown_.stop();
    } else {
      shutdown_.terminate(std::chrono::steady_clock::now());
    }
    follow_shutdown();
  }

  void drain() {
    shutdown_.drain(std::chrono::steady_clock::now());
    follow_shutdown();
  }

  void follow_shutdown() {
    if (!shutdown_.under_way()) return;
    const Instant now = std::chrono::steady_clock::now();
    const Shutdown::Facts facts{.drained = directory().drained(),
                                .has_rooms = directory().counts().rooms > 0,
                                .results_uncollected = results_uncollected(),
                                .rooms_stopped = rooms_stopped_,
                                .has_sockets = game_http_->counts().open > 0,
                                .owes_orchestrator = agones_ && !agones_->lifecycle().has_left(now)};
    for (const Shutdown::Action action : shutdown_.step(facts, now)) carry_out(action, now);
    shutdown_timer_.set(now + 20ms, [this] { follow_shutdown(); });
  }

  void carry_out(Shutdown::Action action, Instant now) {
    switch (action) {
      case Shutdown::Action::kRetireRooms:
        log_({LogLevel::kInfo, "draining for an update: no new rooms, and those that are open may finish"});
        directory().retire();
        break;
      case Shutdown::Action::kDrainRooms:
        log_({LogLevel::kInfo, "draining: no new rooms, and rounds under way may finish"});
        directory().drain({.for_good = agones_.has_value()});
        break;
      case Shutdown::Action::kCloseRooms:
        directory().close_all();
        break;
      case Shutdown::Action::kAwaitCollection:
        log_({LogLevel::kInfo, "waiting for the results to be collected"});
        break;
      case Shutdown::Action::kStopRooms:
        game_http_->stop_listening();
        engine_->stop([this] { rooms_stopped_ = true; });
        break;
      case Shutdown::Action::kLeaveOrchestrator:
        if (agones_) agones_->leave(now);
        if (agones_ && results_uncollected())
          log_({LogLevel::kWarning, "no backend has collected the last results, which go with this Pod"});
        break;
      case Shutdown::Action::kExit:
        loop_.stop();
        break;
    }
  }

  FolderLock lock_;
  ServeSettings settings_;
  Logger log_;
  EventLoop loop_;
  Shutdown shutdown_{{settings_.drain_time, *settings_.collect_time, settings_.agones_port.has_value()}};
  Timer shutdown_timer_{loop_};
  Timer monitor_timer_{loop_};
  SignalWatch signals_{loop_, {SIGHUP, SIGINT, SIGTERM}, [this](int signal) { take_signal(signal); }};
  std::optional<net::UdpSocket> socket_;
  std::optional<HttpServer> game_http_;
  std::optional<HttpServer> admin_http_;
  std::unique_ptr<Disk> disk_ = open_folder_disk(settings_.data_dir, &lock_);
  std::atomic<std::uint64_t> results_collected_{0};  // The storage thread writes it.
  std::optional<StorageThread> storage_;
  std::optional<Engine> engine_;
  std::optional<GameSite> game_site_;
  std::optional<AdminSite> admin_site_;
  std::optional<ArenaReloader> reloader_;
  std::optional<agones::Link> agones_;
  std::optional<Address> agones_address_;  // As last checked.
  ThreadLoad front_load_;
  bool was_healthy_ = true;
  bool storage_refused_rooms_ = false;
  bool rooms_stopped_ = false;
};

// Catches signals before the Server exists and after it is gone, so that none cuts the last writes short.
// Every watch of a signal hears it, so this one also remembers whether a signal ended the Server.
class ProcessSignals {
 public:
  /// Returns at once if SIGINT or SIGTERM has already come.
  void idle_until_stopped(const Logger& log) {
    const SignalWatch logged{
        loop_, {SIGHUP}, [&](int) { log({LogLevel::kInfo, "SIGHUP is ignored: the server has drained"}); }};
    loop_.post([&] { log({LogLevel::kInfo, "drained, and idle until SIGTERM or SIGINT"}); });
    loop_.run();
  }

 private:
  EventLoop loop_;
  SignalWatch ignored_{loop_, {SIGHUP}, [](int) {}};
  SignalWatch stopping_{loop_, {SIGINT, SIGTERM}, [this](int) { loop_.stop(); }};
};

}  // namespace

bool serve(ServeSettings settings, const ArenaCatalog& arenas) {
  raise_file_limit();
  // A closed pipe for the log must not end the matches.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  // A limit on the size of files then fails the write, as a full disk does.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  ProcessSignals signals;
  BackgroundWriter out{STDOUT_FILENO};
  const LogWriter log_writer{settings.json_logs, settings.log_level};
  const Logger log = [&](const LogLine& line) { log_writer.write(line); };
  const bool idles = settings.idle_after_drain;
  for (const SettingFault& warning : arenas.warnings()) log({LogLevel::kWarning, warning.text()});
  if (!Server{std::move(settings), arenas, log}.run(out)) return false;
  if (idles) signals.idle_until_stopped(log);
  return true;
}

}  // namespace kerf
