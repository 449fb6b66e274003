#include "server/serve/machine.hpp"

#include <ifaddrs.h>
#include <sched.h>
#include <sys/resource.h>

namespace kerf {

std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void raise_file_limit() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

std::vector<Address> interface_addresses() {
  std::vector<Address> addresses;
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) return addresses;
  for (const ifaddrs* entry = list; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr) continue;
    if (const std::optional<Address> address = Address::from_sockaddr(entry->ifa_addr))
      addresses.push_back(*address);
  }
  freeifaddrs(list);
  return addresses;
}

}  // namespace kerf
