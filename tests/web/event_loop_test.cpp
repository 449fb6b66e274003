#include "server/web/event_loop.hpp"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include <gtest/gtest.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace kerf {
namespace {

using namespace std::chrono_literals;

/// Whether any epoll of this process watches the descriptor.
bool is_registered(int descriptor) {
  for (const auto& entry : std::filesystem::directory_iterator{"/proc/self/fdinfo"}) {
    std::ifstream info{entry.path()};
    for (std::string word; info >> word;) {
      if (word == "tfd:" && info >> word && word == std::to_string(descriptor)) return true;
    }
  }
  return false;
}

void run_for(EventLoop& loop, Duration time) {
  Timer end{loop};
  end.set(Instant::clock::now() + time, [&] { loop.stop(); });
  loop.run();
}

TEST(EventLoop, WaitsForWorkFromAnotherThreadAndRunsAgainAfterAStop) {
  EventLoop loop;
  loop.stop();
  loop.run();
  std::string order;
  const std::jthread other{[&] {
    for (const char c : {'a', 'b'}) loop.post([&order, c] { order += c; });
    loop.post([&] { loop.stop(); });
  }};
  loop.run();
  EXPECT_EQ(order, "ab");
}

TEST(Timer, FiresNoSoonerThanSetAndCanBeSetFromItsCallback) {
  EventLoop loop;
  Timer timer{loop};
  const Instant start = Instant::clock::now();
  timer.set(start + 2ms, [&] { timer.set(start + 4ms, [&] { loop.stop(); }); });
  loop.run();
  EXPECT_GE(Instant::clock::now(), start + 4ms);
}

TEST(Timer, NeverRunsAnOldCallbackEvenIfItWasAlreadyDue) {
  EventLoop loop;
  Timer first{loop};
  Timer cancelled{loop};
  Timer reset{loop};
  std::optional<Timer> destroyed{std::in_place, loop};
  std::string fired;
  first.set(Instant{}, [&] {
    fired += "first";
    cancelled.cancel();
    reset.set(Instant::max(), [&] { fired += " early"; });
    destroyed.reset();
  });
  for (Timer* timer : {&cancelled, &reset, &*destroyed})
    timer->set(Instant{} + 1ns, [&] { fired += " old"; });
  run_for(loop, 5ms);
  EXPECT_EQ(fired, "first");
}

TEST(ReadableWatch, FiresOncePerWaitAndLeavesNothingRegistered) {
  EventLoop loop;
  const int descriptor = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
  int fired = 0;
  const auto count = [&] {
    ++fired;
    loop.stop();
  };
  {
    ReadableWatch watch{loop, descriptor};
    watch.wait([] { ADD_FAILURE() << "a replaced callback ran"; });
    watch.wait(count);
    run_for(loop, 2ms);
    EXPECT_EQ(fired, 0);
    EXPECT_TRUE(is_registered(descriptor));
    eventfd_write(descriptor, 1);
    loop.run();
    EXPECT_FALSE(is_registered(descriptor));
    watch.wait(count);  // For the same data, still unread.
    loop.run();
    watch.wait(count);
  }
  run_for(loop, 2ms);
  EXPECT_EQ(fired, 2);
  EXPECT_FALSE(is_registered(descriptor));
  EXPECT_EQ(close(descriptor), 0);
}

TEST(SignalWatch, CallsBackForEachSignal) {
  EventLoop loop;
  std::vector<int> heard;
  const SignalWatch watch{loop, {SIGUSR1, SIGUSR2}, [&](int signal) {
                            heard.push_back(signal);
                            loop.stop();
                          }};
  for (const int signal : {SIGUSR2, SIGUSR1}) {
    ASSERT_EQ(std::raise(signal), 0);
    loop.run();
  }
  EXPECT_EQ(heard, (std::vector{SIGUSR2, SIGUSR1}));
}

}  // namespace
}  // namespace kerf
