#include "server/host/front/opening_gate.hpp"

namespace kerf::host {

void OpeningGate::pass(Request request, Instant now) {
  if (open_ || waiting_.size() >= kMaxWaiting) {
    request(now);
  } else {
    waiting_.emplace_back(now + kMaxWait, std::move(request));
  }
}

void OpeningGate::set_open(bool open, Instant now) {
  open_ = open;
  while (!waiting_.empty() && (open_ || now >= waiting_.front().first)) {
    const Request request = std::move(waiting_.front().second);
    waiting_.pop_front();
    request(now);
  }
}

}  // namespace kerf::host
