#include "client_sim/load/bot_thread.hpp"

#include <algorithm>
#include <system_error>

#include <sys/eventfd.h>
#include <unistd.h>

#include "client_sim/client/client_socket.hpp"
#include "client_sim/load/display.hpp"
#include "protocol/netcode/packet.hpp"

namespace kerf::sim {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration kPublishPeriod = std::chrono::milliseconds{200};
constexpr Duration kNap = std::chrono::microseconds{700};
constexpr double kSaturation = 0.95;

}  // namespace

/// One bot and its socket.
class BotThread::Station final : public std::enable_shared_from_this<Station>,
                                 private ClientPort,
                                 private WebSockets::Listener {
 public:
  Station(BotThread& thread, Recruit recruit, Instant now)
      : linked{std::move(recruit.setup), recruit.links, *this, thread.settled_.tally, now},
        thread_{thread},
        joiner_{std::move(recruit.joiner)},
        websocket_place_{recruit.websocket} {}

  // One datagram, since there is seldom a second, and epoll says so if there is.
  void read_socket(Instant now) {
    std::array<std::uint8_t, netcode::kMaxDatagramBytes> buffer;
    const auto datagram = socket_ ? socket_->receive(buffer) : std::nullopt;
    if (datagram) take(*datagram, now);
  }

  Instant alarm_at = Instant::max();  // Its other alarms in the heap are stale.
  Instant wake_at;                    // Never before that.
  LinkedBot linked;

 private:
  // Moving on with each packet frees old news a little at a time, which the allocator's fast path can reuse.
  void take(ByteView payload, Instant now) {
    linked.receive(payload, now);
    linked.bot().client().advance(now);
  }

  void request_join(const JoinCall& call, Instant /*now*/) override {
    joiner_(call, [&thread = thread_, weak = weak_from_this()](JoinAnswer answer) {
      thread.post([&thread, weak, answer = std::move(answer)](Instant now) {
        const std::shared_ptr<Station> station = weak.lock();
        if (!station) return;
        station->linked.answer_join(answer, now);
        thread.attend(*station, now);
      });
    });
  }

  // Closing a socket takes it out of the epoll set.
  void open_socket(const Address& server) override {
    if (websocket_place_) {
      if (!thread_.websockets_) thread_.websockets_.emplace(thread_.epoll_.number);
      websocket_ = thread_.websockets_->open(*websocket_place_, *this);
    } else {
      socket_ = ClientSocket{server};
      thread_.watch(socket_->descriptor(), this);
    }
  }

  void send(ByteView payload, Instant /*now*/) override {
    if (socket_) socket_->send(payload);
    if (websocket_) websocket_->send(payload);
  }

  void close_socket() override {
    socket_.reset();
    websocket_.reset();
  }

  void take_frame(ByteView frame) override {
    const Instant now = Clock::now();
    take(frame, now);
    thread_.attend(*this, now);
  }

  void take_end(std::uint16_t code, std::string cause) override {
    linked.socket_closed(code, std::move(cause));
    thread_.attend(*this, Clock::now());
  }

  BotThread& thread_;
  std::optional<ClientSocket> socket_;
  std::unique_ptr<WebSockets::Socket> websocket_;
  Joiner joiner_;
  const HttpPlace* websocket_place_;
};

BotThread::Descriptor::Descriptor(int opened, const char* what) : number{opened} {
  if (opened < 0) throw std::system_error{errno, std::generic_category(), what};
}

BotThread::Descriptor::~Descriptor() { close(number); }

BotThread::BotThread()
    : epoll_{epoll_create1(EPOLL_CLOEXEC), "cannot make an epoll set"},
      doorbell_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot make an eventfd"} {
  watch(doorbell_.number, nullptr);
  thread_ = std::thread{[this] {
    try {
      run();
    } catch (...) {
      const std::scoped_lock lock{mutex_};
      error_ = std::current_exception();
    }
  }};
}

BotThread::~BotThread() { halt(); }

void BotThread::halt() {
  if (!thread_.joinable()) return;
  post([this](Instant) { halted_ = true; });
  thread_.join();
}

void BotThread::assign(Slot slot, std::optional<Recruit> next, Duration patience) {
  post([this, slot, next = std::move(next), patience](Instant now) mutable {
    Berth& berth = berths_[slot];
    berth.next = next ? std::make_unique<Recruit>(std::move(*next)) : nullptr;
    if (berth.station) {
      berth.station->linked.bot().stop(now, patience);
      attend(*berth.station, now);
    } else {
      start_next(berth, now);
    }
    if (!berth.station) berths_.erase(slot);
  });
}

void BotThread::start_next(Berth& berth, Instant now) {
  berth.station.reset();
  if (!berth.next) return;
  ++(berth.next->setup.client.join.role == Role::kPlayer ? settled_.clients : settled_.spectators);
  berth.station = std::make_shared<Station>(*this, std::move(*berth.next), now);
  berth.next.reset();
  attend(*berth.station, now);
}

void BotThread::stop_bots(Duration patience) {
  post([this, patience](Instant now) {
    for (auto& [slot, berth] : berths_) {
      berth.next.reset();
      berth.station->linked.bot().stop(now, patience);
      attend(*berth.station, now);
    }
  });
}

BotThread::View BotThread::view() const {
  const std::scoped_lock lock{mutex_};
  if (error_) std::rethrow_exception(error_);
  return view_;
}

void BotThread::post(Task task) {
  const std::scoped_lock lock{mutex_};
  tasks_.push_back(std::move(task));
  view_.done = false;
  if (tasks_.size() == 1) eventfd_write(doorbell_.number, 1);
}

void BotThread::watch(int descriptor, Station* station) const {
  epoll_event event{.events = EPOLLIN, .data = {.ptr = station}};
  if (epoll_ctl(epoll_.number, EPOLL_CTL_ADD, descriptor, &event) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot watch a socket"};
  }
}

void BotThread::run() {
  std::array<epoll_event, 512> events{};
  while (!halted_) {
    const std::span<epoll_event> ready = wait(events);
    for (std::size_t i = 0; i < ready.size(); ++i) {
      const Instant now = Clock::now();
      if (auto* station = static_cast<Station*>(ready[i].data.ptr)) {
        station->read_socket(now);
        attend(*station, now);
      } else {
        run_tasks(now);
      }
    }
    if (websockets_) websockets_->work();
    ring_alarms();
    if (const Instant now = Clock::now(); now >= publish_at_) publish(now);
  }
}

std::span<epoll_event> BotThread::wait(std::span<epoll_event> events) {
  const auto take_ready = [&](std::chrono::milliseconds time) {
    const int ready = epoll_wait(epoll_.number, events.data(), static_cast<int>(events.size()),
                                 static_cast<int>(time.count()));
    is_in_burst_ = ready > 0;
    return events.first(std::max(ready, 0));
  };
  const Instant began = Clock::now();
  const Instant wake_at = alarms_.empty() ? publish_at_ : std::min(publish_at_, alarms_.top().first);
  if (wake_at <= began) return take_ready({});
  if (is_in_burst_ && !websockets_) {
    // Waiting on the sockets, it would be woken for each few datagrams of a burst, which costs a server on
    // the same machine more than sending them does.
    if (const std::span<epoll_event> ready = take_ready({}); !ready.empty()) return ready;
    std::this_thread::sleep_for(kNap);
  }
  // Whole milliseconds, so that one wake-up serves many bots.
  auto time = std::chrono::ceil<std::chrono::milliseconds>(std::max(wake_at - Clock::now(), Duration{}));
  if (websockets_ && time.count() > 0) websockets_->wait(std::exchange(time, {}));
  const std::span<epoll_event> ready = take_ready(time);
  waited_ += Clock::now() - began;
  return ready;
}

void BotThread::run_tasks(Instant now) {
  std::vector<Task> tasks;
  {
    const std::scoped_lock lock{mutex_};
    eventfd_t rings = 0;
    eventfd_read(doorbell_.number, &rings);
    tasks.swap(tasks_);
  }
  for (const Task& task : tasks) task(now);
}

// Only those that were due when it began, so that sockets get their turn on a thread that is overloaded.
void BotThread::ring_alarms() {
  const Instant began = Clock::now();
  while (!alarms_.empty() && alarms_.top().first < began) {
    const auto [at, station] = alarms_.top();
    alarms_.pop();
    if (at != station->alarm_at) continue;
    station->alarm_at = Instant::max();
    if (station->wake_at > began) {
      set_alarm(*station);
    } else {
      attend(*station, Clock::now());
    }
  }
}

void BotThread::attend(Station& station, Instant now) {
  station.linked.poll(now);
  station.linked.bot()
      .client()
      .mirror()
      .drop_effects();  // Freeing them is cheap while they are in the cache.
  station.wake_at = std::max(station.linked.wake_at(), now);
  set_alarm(station);
}

// An alarm that is now too early stays: waking for nothing costs less than moving it with each datagram.
void BotThread::set_alarm(Station& station) {
  if (station.wake_at >= station.alarm_at) return;
  station.alarm_at = station.wake_at;
  alarms_.emplace(station.wake_at, &station);
}

void BotThread::clear_away(Instant now) {
  bool any_gone = false;
  for (auto& [slot, berth] : berths_) {
    if (!berth.station->linked.done()) continue;
    settled_.add(berth.station->linked.bot());
    start_next(berth, now);
    any_gone = true;
  }
  if (!any_gone) return;
  std::erase_if(berths_, [](const auto& entry) { return !entry.second.station; });
  alarms_ = {};  // Some of them point to stations that are no more.
  for (const auto& [slot, berth] : berths_) alarms_.emplace(berth.station->alarm_at, berth.station.get());
}

void BotThread::account_for_time(Instant now) {
  const double seconds = in_seconds(now - std::exchange(accounted_at_, now));
  const double busy = seconds - in_seconds(std::exchange(waited_, {}));
  settled_.tool_seconds += seconds;
  settled_.tool_busy_seconds += busy;
  // A burst, such as many rooms starting at once, is no saturation.
  const double spell = std::exchange(busy_spell_, busy >= kSaturation * seconds ? busy_spell_ + seconds : 0);
  if (busy_spell_ >= 1) settled_.tool_saturated_seconds += spell >= 1 ? seconds : busy_spell_;
}

void BotThread::publish(Instant now) {
  clear_away(now);
  account_for_time(now);
  View view{.figures = settled_, .done = berths_.empty()};
  for (const auto& [slot, berth] : berths_) view.figures.add(berth.station->linked.bot());
  if (!view.done)
    view.scoreboard = scoreboard_line(berths_.begin()->second.station->linked.bot().client(), now);
  publish_at_ = now + kPublishPeriod;
  const std::scoped_lock lock{mutex_};
  view.done = view.done && tasks_.empty();
  view_ = std::move(view);
}

}  // namespace kerf::sim
