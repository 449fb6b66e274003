#include "server/serve/engine.hpp"

#include <algorithm>
#include <ctime>

#include "server/base/cpu_time.hpp"

namespace kerf {
namespace {

using SteadyClock = std::chrono::steady_clock;

// While workers read the socket, the front only looks this often whether they still do.
constexpr Duration kStandbyPeriod = std::chrono::milliseconds{100};

void run_tasks(const std::vector<host::Task>& tasks) {
  const Instant now = SteadyClock::now();
  for (const host::Task& task : tasks) task(now);
}

}  // namespace

Engine::Engine(const ServeSettings& settings, const ArenaCatalog& arenas, StorageQueue& storage,
               net::UdpSocket& socket, EventLoop& loop, const Logger& log)
    : storage_{storage}, loop_{loop}, sockets_{socket}, timer_{loop}, readable_{loop, socket.descriptor()} {
  warm_up_matches();
  const Instant now = SteadyClock::now();
  if (settings.threads == 1) {
    local_ = std::make_unique<host::LocalShard>(wiring_for(sockets_, log),
                                                [this] { loop_.post([this] { pump(); }); });
    shards_.push_back(local_.get());
  } else {
    start_workers(settings.threads, socket, log);
  }
  const auto unix_now = static_cast<netcode::UnixSeconds>(std::time(nullptr));
  front_ = std::make_unique<host::Front>(settings.front, arenas, shards_, sockets_.outgoing,
                                         netcode::system_random(), now, unix_now);
  front_->directory().watch(storage);
  if (exchange_) front_->router().publish_routes(exchange_->routes());
  await_work(0, now);
}

// Workers deliver to each other, so all must have stopped before one is destroyed.
Engine::~Engine() {
  for (const auto& worker : workers_) worker->stop();
}

void Engine::start_workers(std::size_t count, net::UdpSocket& socket, const Logger& log) {
  exchange_.emplace(count, [this] {
    loop_.post([this] {
      exchange_->pass_strangers(front_->router(), SteadyClock::now());
      sockets_.outgoing.flush();
    });
  });
  while (workers_.size() < count) {
    Sockets& sockets = worker_sockets_.emplace_back(socket);
    const auto read = [this, &sockets](host::HostStats& stats, Instant now) {
      exchange_->read(sockets.incoming, stats, now);
      return sockets.incoming.longest_pause();
    };
    shards_.push_back(
        workers_.emplace_back(std::make_unique<host::Worker>(wiring_for(sockets, log), read)).get());
  }
}

host::ShardWiring Engine::wiring_for(Sockets& sockets, const Logger& log) {
  host::ShardWiring wiring{
      sockets.outgoing,
      storage_,
      [this](std::vector<host::Task> tasks) { loop_.post([tasks = std::move(tasks)] { run_tasks(tasks); }); },
      SteadyClock::now,
      [] { return std::time(nullptr); },
      netcode::system_random(),
      log};
  wiring.websockets = &sockets.websockets;
  return wiring;
}

void Engine::pump() {
  const Instant start = SteadyClock::now();
  await_work(local_ ? take_turns(start) : receive(start), start);
}

// Returns how many datagrams it read before the last turn.
std::size_t Engine::take_turns(Instant start) {
  host::Shard& shard = local_->shard();
  // The shard shares this thread with HTTP, whose time is part of its load.
  shard.add_busy_time(thread_cpu_time() - cpu_time_after_pump_);
  std::size_t received = 0;
  Instant now = start;
  // Going back to the loop costs two system calls, so HTTP waits for as long as one turn may take.
  do {
    received = receive(now);
    shard.read_websockets(now);
    const Instant read_at = SteadyClock::now();
    shard.add_busy_time(read_at - now);
    local_->run(read_at);
    now = SteadyClock::now();
  } while (shard.next_turn().value_or(Instant::max()) <= now &&
           now - start < host::TurnScheduler::kTurnPeriod);
  cpu_time_after_pump_ = thread_cpu_time();
  return received;
}

std::size_t Engine::receive(Instant now) {
  const std::size_t received = sockets_.incoming.read(
      [&](const net::Datagram& datagram) { front_->router().receive(datagram.bytes, datagram.from, now); });
  sockets_.outgoing.flush();
  return received;
}

bool Engine::workers_read_socket(Instant now) const {
  return std::ranges::any_of(workers_, [now](const auto& worker) {
    return worker->has_turns() && worker->stalled_for(now) < kStandbyPeriod;
  });
}

// While rooms run, the socket is read on a timer: one wake-up then serves many datagrams, and a stroke has to
// wait for its room's tick anyway.
void Engine::await_work(std::size_t received, Instant now) {
  std::optional<Instant> wake_at = local_ ? local_->shard().next_turn() : std::nullopt;
  if (workers_read_socket(now)) {
    wake_at = now + kStandbyPeriod;
  } else if (const std::optional<Duration> pause = sockets_.incoming.longest_pause()) {
    wake_at = std::min(wake_at.value_or(Instant::max()), now + *pause);
  } else if (received > 0 && !wake_at) {
    wake_at = now + net::ReceiveBatch::kBusyPause;
  }
  if (wake_at) {
    readable_.cancel();
    timer_.set(*wake_at, [this] { pump(); });
  } else {
    timer_.cancel();
    readable_.wait([this] { pump(); });
  }
}

void Engine::stop(const std::function<void()>& then) {
  front_->directory().stop();
  const auto running = std::make_shared<std::size_t>(shards_.size());
  for (host::ShardPort* port : shards_) {
    port->post(host::order::Stop{[running, then](Instant) {
      if (--*running == 0) then();
    }});
  }
}

std::vector<const host::HostStats*> Engine::shard_stats() const {
  std::vector<const host::HostStats*> stats;
  stats.reserve(shards_.size());
  for (const host::ShardPort* shard : shards_) stats.push_back(&shard->stats());
  return stats;
}

}  // namespace kerf
