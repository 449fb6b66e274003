#include "server/serve/background_writer.hpp"

#include <cerrno>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <string_view>
#include <utility>

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

namespace kerf {
namespace {

// Blocks until all is written. After an error, such as a closed pipe or a full disk, the rest is dropped.
void write_blocking(int descriptor, std::string_view text) {
  while (!text.empty()) {
    if (const ssize_t written = ::write(descriptor, text.data(), text.size()); written > 0) {
      text.remove_prefix(written);
    } else if (written < 0 && errno == EAGAIN) {  // Whoever started the server made it non-blocking.
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (written == 0 || errno != EINTR) {
      return;
    }
  }
}

}  // namespace

struct BackgroundWriter::Queue {
  void write_until_closed(int descriptor) {
    pthread_setname_np(pthread_self(), "kerf-log");
    std::unique_lock lock{mutex};
    while (true) {
      changed.wait(lock, [this] { return closed || !texts.empty(); });
      if (texts.empty()) return;
      const std::string text = std::move(texts.front());
      texts.pop_front();
      lock.unlock();
      write_blocking(descriptor, text);
      lock.lock();
      unwritten_bytes -= text.size();
      if (closed) changed.notify_all();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::string> texts;
  std::size_t unwritten_bytes = 0;  // Includes the text that is being written.
  bool closed = false;
};

BackgroundWriter::BackgroundWriter(int descriptor)
    : queue_{std::make_shared<Queue>()},
      thread_{[queue = queue_, descriptor] { queue->write_until_closed(descriptor); }} {}

BackgroundWriter::~BackgroundWriter() {
  std::unique_lock lock{queue_->mutex};
  queue_->closed = true;
  queue_->changed.notify_all();
  const bool flushed =
      queue_->changed.wait_for(lock, kMaxFlushTime, [this] { return queue_->unwritten_bytes == 0; });
  lock.unlock();
  if (flushed) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

bool BackgroundWriter::write(std::string text) {
  const std::scoped_lock lock{queue_->mutex};
  if (queue_->unwritten_bytes + text.size() > kMaxQueuedBytes) return false;
  queue_->unwritten_bytes += text.size();
  queue_->texts.push_back(std::move(text));
  queue_->changed.notify_all();
  return true;
}

}  // namespace kerf
