#include "server/agones/link.hpp"

#include <thread>

#include <pthread.h>

#include "server/agones/sidecar.hpp"
#include "server/base/mailbox.hpp"
#include "server/base/waker.hpp"

namespace kerf::agones {

/// A thread that makes one call at a time.
class Link::Caller {
 public:
  Caller(std::uint16_t port, std::function<void()> wake)
      : port_{port}, wake_{std::move(wake)}, thread_{[this] { work(); }} {}
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() {
    stopping_ = true;
    waker_.wake();
    thread_.join();
  }

  [[nodiscard]] bool busy() const { return busy_; }

  void start(Call call) {
    busy_ = true;
    calls_.post(std::move(call));
    waker_.wake();
  }

  [[nodiscard]] std::optional<Outcome> take_outcome() {
    std::optional<Outcome> taken;
    outcomes_.take_all([&](Outcome& outcome) { taken = std::move(outcome); });
    if (taken) busy_ = false;
    return taken;
  }

 private:
  void work() {
    pthread_setname_np(pthread_self(), "kerf-agones");
    while (!stopping_) {
      calls_.take_all([this](const Call& call) {
        outcomes_.post(perform(call, port_));
        wake_();
      });
      waker_.wait(std::chrono::milliseconds{900});
    }
  }

  std::uint16_t port_;
  std::function<void()> wake_;
  Mailbox<Call> calls_;
  Mailbox<Outcome> outcomes_;
  Waker waker_;
  bool busy_ = false;  // Only the owner's thread uses it.
  std::atomic<bool> stopping_{false};
  std::thread thread_;
};

Link::Link(std::uint16_t sidecar_port, const Terms& terms, const Logger& log,
           const std::function<void()>& wake)
    : log_{log},
      lifecycle_{terms, log},
      health_{std::make_unique<Caller>(sidecar_port, wake)},
      others_{std::make_unique<Caller>(sidecar_port, wake)} {}

Link::~Link() = default;

void Link::step(const Activity& activity, Instant now) {
  lifecycle_.observe(activity, now);
  if (const std::optional<Outcome> outcome = health_->take_outcome()) record_error(outcome->error, now);
  if (const std::optional<Outcome> outcome = others_->take_outcome()) {
    record_error(outcome->error, now);
    lifecycle_.handle_outcome(*outcome, now);
  }
  if (!health_->busy() && lifecycle_.health_report_due(now)) health_->start({Call::Kind::kHealth});
  if (std::optional<Call> call = lifecycle_.next_call(now)) others_->start(std::move(*call));
}

void Link::record_error(const std::string& error, Instant now) {
  constexpr std::chrono::seconds kWarningPeriod{30};
  if (error.empty()) return;
  ++failures_;
  if (now < quiet_until_) return;
  quiet_until_ = now + kWarningPeriod;
  log_({LogLevel::kWarning, "Agones: " + error + "; trying again"});
}

}  // namespace kerf::agones
