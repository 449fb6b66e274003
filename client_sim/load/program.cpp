#include "kerf/client_sim/load/program.hpp"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <ostream>

#include "kerf/client_sim/load/display.hpp"
#include "kerf/client_sim/load/flags.hpp"
#include "kerf/client_sim/load/json.hpp"
#include "kerf/client_sim/load/swarm.hpp"

namespace kerf::sim {
namespace {

constexpr Duration kEndPatience = std::chrono::seconds{12};  // A timeout and a rejoin, with time to spare.
constexpr Duration kSignalPatience = std::chrono::seconds{3};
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

/// Shows how a run is going: a room's scores, or else one line that a terminal redraws.
class Ticker {
 public:
  Ticker(const Flags& flags, const Streams& streams, std::ostream& text)
      : flags_{flags}, streams_{streams}, text_{text} {}
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;
  ~Ticker() { redraw(""); }

  void show(const BotThread::View& view, Duration elapsed) {
    if (!flags_.scores) {
      redraw(progress_line(flags_.plan, view.figures, elapsed));
    } else if (elapsed >= scores_at_ && !view.scoreboard.empty()) {
      text_ << view.scoreboard << '\n' << std::flush;
      scores_at_ = elapsed + kScoresPeriod;
    }
  }

 private:
  void redraw(const std::string& line) const {
    if (streams_.columns == 0) return;
    streams_.err << '\r' + line.substr(0, streams_.columns - 1) + "\x1b[K" << std::flush;
  }

  const Flags& flags_;
  const Streams& streams_;
  std::ostream& text_;
  Duration scores_at_{};
};

void write_file(const std::string& path, const std::string& text, std::ios::openmode mode) {
  std::ofstream file{path, mode};
  file << text << std::flush;
  if (!file) throw BadSetup{"cannot write " + path + ": " + std::generic_category().message(errno)};
}

// Before the run, and without touching an earlier report. Opening a pipe would end it for its reader.
void check_writable(const std::string& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::symlink_status(path, error);
  if (std::filesystem::is_fifo(path, error)) return;
  write_file(path, "", std::ios::app);
  if (!std::filesystem::exists(status)) std::filesystem::remove(path, error);
}

Outcome play(Swarm& swarm, const Plan& plan, const StopSignals& signals, Ticker ticker) {
  constexpr Duration kGlance = std::chrono::milliseconds{100};
  const Instant start = std::chrono::steady_clock::now();
  const Duration link_delay = 4 * (plan.up.latency + plan.down.latency);
  const bool has_outages = !plan.up.outages.empty() || !plan.down.outages.empty();
  swarm.start(start);
  std::optional<Duration> played;
  for (Duration elapsed{};;) {
    const bool is_timed = !played && plan.duration > Duration{};
    const bool signalled = signals.wait(is_timed ? std::min(kGlance, plan.duration - elapsed) : kGlance);
    elapsed = std::chrono::steady_clock::now() - start;
    if (signalled || (is_timed && elapsed >= plan.duration)) {
      swarm.stop((signalled ? kSignalPatience : kEndPatience) + link_delay);
      played = played.value_or(elapsed);
    }

    BotThread::View view = swarm.view();
    const Figures& figures = view.figures;
    if (!figures.anyone_connected()) {
      if (!figures.no_udp_answer.empty() && !has_outages) throw BadSetup{figures.no_udp_answer};
      if (view.done && !figures.failures.empty())
        throw BadSetup{"no bot got in: " + figures.failures.begin()->first};
    }
    if (view.done) {
      const Duration cpu_time = Duration{std::chrono::seconds{1}} / CLOCKS_PER_SEC * std::clock();
      return {std::move(view.figures), played.value_or(elapsed), cpu_time};
    }
    ticker.show(view, elapsed);
  }
}

int run_with(const Flags& flags, const Streams& streams) {
  const bool json_is_output = flags.json == "-";
  const bool json_is_file = !json_is_output && !flags.json.empty();
  std::ostream& text = json_is_output ? streams.err : streams.out;
  if (json_is_file) check_writable(flags.json);

  Swarm swarm{flags.plan};
  const StopSignals signals;
  const Outcome outcome = play(swarm, flags.plan, signals, {flags, streams, text});
  text << summary_table(flags.plan, outcome) << std::flush;
  if (json_is_output) streams.out << report_json(flags.plan, outcome) << std::flush;
  if (json_is_file) write_file(flags.json, report_json(flags.plan, outcome), std::ios::trunc);
  if (!streams.out) throw BadSetup{"cannot write to standard output"};
  return outcome.figures.faults().empty() ? kExitPassed : kExitFailed;
}

}  // namespace

int run_program(std::span<const char* const> arguments, const Streams& streams) {
  try {
    const std::optional<Flags> flags = parse_flags(arguments, streams.out);
    return flags ? run_with(*flags, streams) : kExitPassed;
  } catch (const std::exception& error) {
    streams.err << "kerf-sim: " << printable(error.what()) << '\n';
    return kExitBadSetup;
  }
}

}  // namespace kerf::sim
