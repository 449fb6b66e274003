// An event loop for timers, sockets and posted work. It must outlive everything that is created on it. Use
// those objects only on the loop's thread, unless their comments say otherwise.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>

#include "protocol/units.hpp"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming): the name is Asio's.
}

namespace kerf {

class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  /// Runs until stop(), and may be run again. An exception from a callback comes out of here.
  void run();
  /// Makes run() return, or the next run() if none is under way. Any thread.
  void stop();
  /// Queues work for the loop's thread, in order. Any thread.
  void post(std::function<void()> work);

  /// For the files of this folder that use Asio directly.
  [[nodiscard]] boost::asio::io_context& context() { return *context_; }

 private:
  std::unique_ptr<boost::asio::io_context> context_;
};

/// Runs a callback at a given time. Once it is set anew, cancelled or destroyed, the old callback never runs.
class Timer {
 public:
  explicit Timer(EventLoop& loop);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  /// A time that has passed fires soon, but never from within this call.
  void set(Instant when, std::function<void()> callback);
  void cancel();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Runs a callback when a descriptor can be read. Between waits the descriptor is not registered with the
/// loop, so that traffic on it wakes nobody. Once cancelled or destroyed, the callback never runs.
class ReadableWatch {
 public:
  /// The descriptor stays the caller's, and must outlive this.
  ReadableWatch(EventLoop& loop, int descriptor);
  ReadableWatch(const ReadableWatch&) = delete;
  ReadableWatch& operator=(const ReadableWatch&) = delete;
  ~ReadableWatch();

  /// Fires once, also for data that already waits. While a wait is under way, only its callback changes.
  void wait(std::function<void()> callback);
  void cancel();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Runs a callback on the loop's thread each time that one of these signals arrives.
class SignalWatch {
 public:
  SignalWatch(EventLoop& loop, std::initializer_list<int> signals, std::function<void(int signal)> callback);
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace kerf
