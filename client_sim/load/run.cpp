#include "client_sim/load/run.hpp"

#include <algorithm>
#include <csignal>
#include <ostream>

#include "client_sim/load/display.hpp"
#include "client_sim/load/server_watch.hpp"
#include "client_sim/load/swarm.hpp"

namespace kerf::sim {
namespace {

constexpr Duration kGlance = std::chrono::milliseconds{50};
constexpr Duration kScoresPeriod = std::chrono::seconds{2};

/// Holds SIGINT and SIGTERM back, on this thread and on those that it starts, until they are asked for.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, &before_);
  }
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals() {
    while (wait({})) continue;
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

  /// Whether one came within `time`, which is under a second.
  [[nodiscard]] bool wait(Duration time) const {
    const timespec timeout{0, time.count()};
    return sigtimedwait(&signals_, nullptr, &timeout) > 0;
  }

 private:
  sigset_t signals_{};
  sigset_t before_{};
};

class Ticker {
 public:
  explicit Ticker(const Progress& progress) : progress_{progress} {}
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;
  ~Ticker() { redraw(""); }

  void show(const BotThread::View& view, const Demand& demand, Duration elapsed) {
    if (!progress_.scores) {
      redraw(progress_line(view.figures, demand, elapsed));
    } else if (elapsed >= scores_at_ && !view.scoreboard.empty()) {
      say(view.scoreboard);
      scores_at_ = elapsed + kScoresPeriod;
    }
  }

  void show_new_steps(const Capacity& capacity) {
    for (; steps_shown_ < capacity.steps.size(); ++steps_shown_) say(step_line(capacity.steps[steps_shown_]));
  }

 private:
  void say(const std::string& line) {
    redraw("");
    progress_.lines << line << '\n' << std::flush;
  }

  void redraw(const std::string& line) {
    if (progress_.columns == 0 || std::exchange(drawn_, line) == line) return;
    progress_.terminal << '\r' + line.substr(0, progress_.columns - 1) + "\x1b[K" << std::flush;
  }

  const Progress& progress_;
  std::string drawn_;
  Duration scores_at_{};
  std::size_t steps_shown_ = 0;
};

class Run {
 public:
  Run(const Plan& plan, const std::optional<Climb>& climb, const Progress& progress)
      : plan_{plan}, swarm_{plan}, watch_{plan.metrics}, ticker_{progress} {
    if (climb) search_.emplace(*climb, capacity_thresholds(plan));
    report_ = {.name = plan.name, .seed = plan.seed};
    if (!climb) report_.thresholds = plan.thresholds;
  }

  Report play() {
    report_.started_at = in_seconds(std::chrono::system_clock::now().time_since_epoch());
    swarm_.start(start_ = std::chrono::steady_clock::now());
    while (steer() && !is_deserted() && !glance()) timeline_.observe(view_.figures, demand_.bots, elapsed_);
    report_.seconds = in_seconds(elapsed_);

    demand_.stage = "leaving";
    swarm_.stop(signalled_);
    do {
      if (glance()) swarm_.stop(true);
    } while (!view_.done);

    report_.cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
    report_.figures = view_.figures;
    report_.samples = timeline_.samples();
    if (search_) report_.capacity = search_->found();
    return report_;
  }

 private:
  /// Waits a moment, and looks at the bots. Gives whether a signal came.
  bool glance() {
    signalled_ = signals_.wait(kGlance);
    elapsed_ = std::chrono::steady_clock::now() - start_;
    view_ = swarm_.view();
    view_.figures.server = watch_.figures();
    if (!view_.figures.anyone_connected()) give_up_if_shut_out();
    ticker_.show(view_, demand_, elapsed_);
    return signalled_;
  }

  void give_up_if_shut_out() const {
    const Figures& figures = view_.figures;
    const bool has_outages = std::ranges::any_of(plan_.groups, [](const Group& group) {
      return !group.up.outages.empty() || !group.down.outages.empty();
    });
    if (!figures.no_udp_answer.empty() && !has_outages) throw BadSetup{figures.no_udp_answer};
    if (view_.done && !figures.failures.empty())
      throw BadSetup{"no bot got in: " + figures.failures.begin()->first};
  }

  /// Whether all bots have ended, and no more will come.
  [[nodiscard]] bool is_deserted() const {
    const Stage& stage = plan_.stages.front();
    return view_.done && !search_ && plan_.stages.size() == 1 && !stage.ramps && stage.churn == 0;
  }

  /// False once the run is over.
  bool steer() {
    const std::optional<Demand> demand =
        search_ ? search_->steer(view_.figures, elapsed_) : demand_at(plan_.stages, elapsed_);
    if (search_) ticker_.show_new_steps(search_->found());
    if (!demand) return false;
    if (demand->stage != demand_.stage) report_.stages.push_back({in_seconds(elapsed_), demand->stage});
    demand_ = *demand;
    swarm_.resize(demand_.bots);
    const double minutes = in_seconds(elapsed_ - std::exchange(steered_at_, elapsed_)) / 60;
    for (leavers_ += demand_.churn * static_cast<double>(demand_.bots) * minutes; leavers_ >= 1; --leavers_)
      swarm_.replace_one();
    return true;
  }

  const Plan& plan_;
  Swarm swarm_;          // Its first joins may take long, so a signal still ends them.
  StopSignals signals_;  // Before any thread starts.
  ServerWatch watch_;
  Ticker ticker_;
  std::optional<CapacitySearch> search_;
  Timeline timeline_;
  Report report_;

  Instant start_;
  Duration elapsed_{};
  Duration steered_at_{};
  BotThread::View view_;
  Demand demand_;
  double leavers_ = 0;  // That churn still owes.
  bool signalled_ = false;
};

}  // namespace

Report run_plan(const Plan& plan, const std::optional<Climb>& climb, const Progress& progress) {
  return Run{plan, climb, progress}.play();
}

}  // namespace kerf::sim
