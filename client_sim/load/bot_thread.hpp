// A thread of bots, each with a socket of its own: one epoll set, and one heap of times to wake them.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <queue>
#include <thread>

#include "kerf/client_sim/bots/linked_bot.hpp"
#include "kerf/client_sim/load/figures.hpp"

namespace kerf::sim {

/// Any thread may call it.
class BotThread {
 public:
  /// Makes a join somewhere else, and hands the answer to the callback, on any thread.
  using Joiner = std::function<void(const JoinCall&, std::function<void(JoinAnswer)>)>;

  /// At most a fifth of a second old.
  struct View {
    Figures figures;
    std::string scoreboard;  // Of its first bot that has not ended.
    bool done = false;       // Each bot that was added has ended.
  };

  /// Throws std::system_error.
  BotThread();
  ~BotThread();

  void add(BotSetup setup, LinkSetup links, Joiner joiner);
  /// See Bot::stop.
  void stop_bots(Duration patience);
  /// Throws what ended the thread, if something did.
  [[nodiscard]] View view() const;
  /// Ends the thread at once. After that, answers to joins are ignored.
  void halt();

 private:
  class Station;

  /// Owns a file descriptor.
  struct Descriptor {
    Descriptor(int opened, const char* what);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number;
  };

  using Task = std::function<void(Instant now)>;
  using Alarm = std::pair<Instant, Station*>;

  void post(Task task);
  void watch(int descriptor, Station* station) const;
  void run();
  void run_tasks(Instant now);
  void ring_alarms();
  void attend(Station& station, Instant now);
  void publish(Instant now);

  Descriptor epoll_;
  Descriptor doorbell_;

  // The thread's own.
  Tally tally_;
  std::vector<std::unique_ptr<Station>> stations_;
  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_;
  Instant publish_at_;
  bool halted_ = false;

  mutable std::mutex mutex_;  // Guards the next three.
  std::vector<Task> tasks_;
  View view_;
  std::exception_ptr error_;

  std::thread thread_;
};

}  // namespace kerf::sim
