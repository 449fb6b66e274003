#include "kerf/client_sim/load/bot_thread.hpp"

#include <algorithm>
#include <system_error>

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "kerf/client_sim/client/client_socket.hpp"
#include "kerf/client_sim/load/display.hpp"
#include "kerf/protocol/netcode/packet.hpp"

namespace kerf::sim {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration kPublishPeriod = std::chrono::milliseconds{200};

}  // namespace

/// One bot and its socket.
class BotThread::Station final : private ClientPort {
 public:
  Station(BotThread& thread, BotSetup setup, const LinkSetup& links, Joiner joiner, Instant now)
      : linked{std::move(setup), links, *this, thread.tally_, now},
        thread_{thread},
        joiner_{std::move(joiner)} {}

  // One datagram, since there is seldom a second, and epoll says so if there is.
  void read_socket(Instant now) {
    std::array<std::uint8_t, netcode::kMaxDatagramBytes> buffer;
    if (const auto datagram = socket_ ? socket_->receive(buffer) : std::nullopt)
      linked.receive(*datagram, now);
  }

  LinkedBot linked;
  Instant alarm_at = Instant::max();  // Its other alarms in the heap are stale.

 private:
  void request_join(const JoinCall& call, Instant /*now*/) override {
    joiner_(call, [this](JoinAnswer answer) {
      thread_.post([this, answer = std::move(answer)](Instant now) {
        linked.answer_join(answer, now);
        thread_.attend(*this, now);
      });
    });
  }

  // Closing a socket takes it out of the epoll set.
  void open_socket(const Address& server) override {
    socket_ = ClientSocket{server};
    thread_.watch(socket_->descriptor(), this);
  }
  void send(ByteView datagram, Instant /*now*/) override { socket_->send(datagram); }
  void close_socket() override { socket_.reset(); }

  BotThread& thread_;
  Joiner joiner_;
  std::optional<ClientSocket> socket_;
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

void BotThread::add(BotSetup setup, LinkSetup links, Joiner joiner) {
  post([this, setup = std::move(setup), links = std::move(links), joiner = std::move(joiner)](Instant now) {
    attend(*stations_.emplace_back(std::make_unique<Station>(*this, setup, links, joiner, now)), now);
  });
}

void BotThread::stop_bots(Duration patience) {
  post([this, patience](Instant now) {
    for (const auto& station : stations_) {
      station->linked.bot().stop(now, patience);
      attend(*station, now);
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
    const Instant wake_at = alarms_.empty() ? publish_at_ : std::min(publish_at_, alarms_.top().first);
    // Whole milliseconds, so that one wake-up serves many bots.
    const auto wait =
        std::chrono::ceil<std::chrono::milliseconds>(std::max(wake_at - Clock::now(), Duration{}));
    const int ready = epoll_wait(epoll_.number, events.data(), events.size(), static_cast<int>(wait.count()));
    for (int i = 0; i < ready; ++i) {
      const Instant now = Clock::now();
      if (auto* station = static_cast<Station*>(events[i].data.ptr)) {
        station->read_socket(now);
        attend(*station, now);
      } else {
        run_tasks(now);
      }
    }
    ring_alarms();
    if (const Instant now = Clock::now(); now >= publish_at_) publish(now);
  }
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
    attend(*station, Clock::now());
  }
}

// An alarm that is now too early stays: waking for nothing costs less than moving it with each datagram.
void BotThread::attend(Station& station, Instant now) {
  station.linked.poll(now);
  const Instant wake_at = std::max(station.linked.wake_at(), now);
  if (wake_at >= station.alarm_at) return;
  station.alarm_at = wake_at;
  alarms_.emplace(wake_at, &station);
}

void BotThread::publish(Instant now) {
  View view{.figures = {.tally = tally_}, .done = true};
  for (const auto& station : stations_) {
    const Bot& bot = station->linked.bot();
    view.figures.add(bot);
    view.done = view.done && station->linked.done();
  }
  const auto shown =
      std::ranges::find_if(stations_, [](const auto& station) { return !station->linked.done(); });
  if (shown != stations_.end()) view.scoreboard = scoreboard_line((*shown)->linked.bot().client(), now);
  publish_at_ = now + kPublishPeriod;
  const std::scoped_lock lock{mutex_};
  view.done = view.done && tasks_.empty();
  view_ = std::move(view);
}

}  // namespace kerf::sim
