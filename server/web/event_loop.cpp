#include "server/web/event_loop.hpp"

#include <utility>

#include <boost/asio/basic_signal_set.hpp>
#include <boost/asio/basic_waitable_timer.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/post.hpp>

namespace kerf {
namespace {

using LoopExecutor = boost::asio::io_context::executor_type;

/// The callback of one wait. Asio cannot cancel a wait that has already completed, so each wait has a number,
/// and a stale one is ignored.
class OneShot {
 public:
  std::uint64_t arm(std::function<void()> callback) {
    callback_ = std::move(callback);
    return ++number_;
  }
  void disarm() { arm(nullptr); }
  void replace(std::function<void()> callback) { callback_ = std::move(callback); }
  void fire() { std::exchange(callback_, nullptr)(); }
  [[nodiscard]] bool is_current(std::uint64_t number) const { return number == number_; }

 private:
  std::function<void()> callback_;
  std::uint64_t number_ = 0;
};

}  // namespace

EventLoop::EventLoop() : context_{std::make_unique<boost::asio::io_context>(1)} {
  context_->get_executor().on_work_started();  // Never finished, or Asio would stop the loop when it is idle.
}

EventLoop::~EventLoop() = default;

void EventLoop::run() {
  context_->run();
  context_->restart();
}

void EventLoop::stop() { context_->stop(); }
void EventLoop::post(std::function<void()> work) {
  boost::asio::post(context_->get_executor(), std::move(work));
}

struct Timer::State {
  explicit State(EventLoop& loop) : timer{loop.context().get_executor()} {}

  boost::asio::basic_waitable_timer<Instant::clock, boost::asio::wait_traits<Instant::clock>, LoopExecutor>
      timer;
  OneShot shot;
};

Timer::Timer(EventLoop& loop) : state_{std::make_shared<State>(loop)} {}
Timer::~Timer() { state_->shot.disarm(); }

void Timer::set(Instant when, std::function<void()> callback) {
  state_->timer.expires_at(when);
  state_->timer.async_wait([weak = std::weak_ptr{state_},
                            number = state_->shot.arm(std::move(callback))](boost::system::error_code) {
    if (const auto state = weak.lock(); state && state->shot.is_current(number)) state->shot.fire();
  });
}

void Timer::cancel() {
  state_->timer.cancel();
  state_->shot.disarm();
}

struct ReadableWatch::State {
  State(EventLoop& loop, int watched) : registration{loop.context().get_executor()}, descriptor{watched} {}

  boost::asio::posix::basic_stream_descriptor<LoopExecutor> registration;  // Open only during a wait.
  int descriptor;
  OneShot shot;
};

ReadableWatch::ReadableWatch(EventLoop& loop, int descriptor)
    : state_{std::make_shared<State>(loop, descriptor)} {}
ReadableWatch::~ReadableWatch() { cancel(); }

void ReadableWatch::wait(std::function<void()> callback) {
  if (state_->registration.is_open()) {
    state_->shot.replace(std::move(callback));
    return;
  }
  state_->registration.assign(state_->descriptor);
  state_->registration.async_wait(
      boost::asio::posix::descriptor_base::wait_read,
      [weak = std::weak_ptr{state_},
       number = state_->shot.arm(std::move(callback))](boost::system::error_code) {
        const auto state = weak.lock();
        if (!state || !state->shot.is_current(number)) return;
        state->registration.release();
        state->shot.fire();
      });
}

void ReadableWatch::cancel() {
  if (state_->registration.is_open()) state_->registration.release();
  state_->shot.disarm();
}

struct SignalWatch::State : std::enable_shared_from_this<State> {
  State(EventLoop& loop, std::function<void(int)> on_signal)
      : signals{loop.context().get_executor()}, callback{std::move(on_signal)} {}

  void wait() {
    signals.async_wait([weak = weak_from_this()](boost::system::error_code error, int signal) {
      const auto state = weak.lock();
      if (!state || error) return;
      state->wait();
      state->callback(signal);
    });
  }

  boost::asio::basic_signal_set<LoopExecutor> signals;
  std::function<void(int)> callback;
};

SignalWatch::SignalWatch(EventLoop& loop, std::initializer_list<int> signals,
                         std::function<void(int)> callback)
    : state_{std::make_shared<State>(loop, std::move(callback))} {
  for (const int signal : signals) state_->signals.add(signal);
  state_->wait();
}

SignalWatch::~SignalWatch() = default;

}  // namespace kerf
