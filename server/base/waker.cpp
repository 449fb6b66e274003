#include "server/base/waker.hpp"

#include <algorithm>
#include <system_error>

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace kerf {

Waker::Waker() : descriptor_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
  if (descriptor_ < 0) throw std::system_error{errno, std::generic_category(), "cannot start a thread"};
}

Waker::~Waker() { close(descriptor_); }

void Waker::wake() const { eventfd_write(descriptor_, 1); }

void Waker::wait(Duration timeout) const {
  const timespec limit{0, std::max(timeout, Duration{}).count()};
  pollfd watched{descriptor_, POLLIN, 0};
  eventfd_t wakes = 0;
  if (ppoll(&watched, 1, &limit, nullptr) > 0) eventfd_read(descriptor_, &wakes);
}

}  // namespace kerf
