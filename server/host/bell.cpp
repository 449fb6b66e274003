#include "kerf/server/host/bell.hpp"

#include <algorithm>
#include <system_error>

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace kerf {

Bell::Bell() : descriptor_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
  if (descriptor_ < 0) throw std::system_error{errno, std::generic_category(), "cannot start a thread"};
}

Bell::~Bell() { close(descriptor_); }

void Bell::ring() const { eventfd_write(descriptor_, 1); }

void Bell::wait(Duration most) const {
  const timespec timeout{0, std::max(most, Duration{}).count()};
  pollfd watched{descriptor_, POLLIN, 0};
  eventfd_t rings = 0;
  if (ppoll(&watched, 1, &timeout, nullptr) > 0) eventfd_read(descriptor_, &rings);
}

}  // namespace kerf
