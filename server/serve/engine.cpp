#include "server/serve/engine.hpp"

#include <ctime>

#include "server/base/cpu_time.hpp"

namespace kerf {
namespace {

using SteadyClock = std::chrono::steady_clock;

// A flood is read this many batches at a time, so that the rooms get their turns in between.
constexpr int kBatchesPerPump = 16;

void run_tasks(const std::vector<host::Task>& tasks) {
  const Instant now = SteadyClock::now();
  for (const host::Task& task : tasks) task(now);
}

}  // namespace

Engine::Engine(const ServeSettings& settings, const ArenaCatalog& arenas, StorageQueue& storage,
               net::UdpSocket& socket, EventLoop& loop, const Logger& log)
    : storage_{storage},
      loop_{loop},
      incoming_{socket},
      outgoing_{socket},
      timer_{loop},
      readable_{loop, socket.descriptor()} {
  warm_up_matches();
  const Instant now = SteadyClock::now();
  if (settings.threads == 1) {
    local_ = std::make_unique<host::LocalShard>(wiring_for(outgoing_, log),
                                                [this] { loop_.post([this] { pump(); }); });
    shards_.push_back(local_.get());
  }
  while (shards_.size() < settings.threads) {
    net::SendBatch& batch = *worker_batches_.emplace_back(std::make_unique<net::SendBatch>(socket));
    shards_.push_back(workers_.emplace_back(std::make_unique<host::Worker>(wiring_for(batch, log))).get());
  }
  const auto unix_now = static_cast<netcode::UnixSeconds>(std::time(nullptr));
  front_ = std::make_unique<host::Front>(settings.front, arenas, shards_, outgoing_, netcode::system_random(),
                                         now, unix_now);
  front_->directory().watch(storage);
  await_work(0, now);
}

Engine::~Engine() = default;

host::ShardWiring Engine::wiring_for(net::DatagramOutlet& datagrams, const Logger& log) {
  return {
      datagrams,
      storage_,
      [this](std::vector<host::Task> tasks) { loop_.post([tasks = std::move(tasks)] { run_tasks(tasks); }); },
      SteadyClock::now,
      [] { return std::time(nullptr); },
      netcode::system_random(),
      log};
}

void Engine::pump() {
  // A shard on this thread shares it with HTTP and WebSockets, so their time is part of its load.
  const Duration elsewhere = local_ ? thread_cpu_time() - cpu_time_after_pump_ : Duration{};
  const Instant start = SteadyClock::now();
  const std::size_t received = receive(start);
  if (local_) {
    const Instant now = SteadyClock::now();
    local_->shard().add_busy_time(now - start + elsewhere);
    local_->run(now);
    cpu_time_after_pump_ = thread_cpu_time();
  }
  await_work(received, start);
}

std::size_t Engine::receive(Instant now) {
  std::size_t received = 0;
  int batches = 0;
  do {
    for (const net::Datagram& datagram : incoming_.receive()) {
      front_->router().receive(datagram.bytes, datagram.from, now);
      ++received;
    }
  } while (incoming_.more() && ++batches < kBatchesPerPump);
  outgoing_.flush();
  return received;
}

// While rooms run, the socket is read on a timer: one wake-up then serves many datagrams, and a stroke has to
// wait for its room's tick anyway.
void Engine::await_work(std::size_t received, Instant now) {
  constexpr Duration kReadPeriod = std::chrono::milliseconds{1};
  constexpr std::size_t kManyDatagrams = 4 * net::kDatagramsPerBatch;
  std::optional<Instant> wake_at = local_ ? local_->shard().next_turn() : std::nullopt;
  if (incoming_.more()) {
    wake_at = now;
  } else if (received >= (wake_at ? kManyDatagrams : 1)) {
    wake_at = std::min(wake_at.value_or(Instant::max()), now + kReadPeriod);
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
