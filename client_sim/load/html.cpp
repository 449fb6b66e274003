#include "client_sim/load/html.hpp"

#include <algorithm>
#include <ctime>

#include "client_sim/load/display.hpp"

namespace kerf::sim {
namespace {

constexpr const char* kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2028; --soft: #5d6775; --rule: #e1e5ea;
  --a: #1769c9; --b: #d9690c; --c: #8a94a3; --good: #18794a; --bad: #c42b2b; --warn: #9a6200 }
@media (prefers-color-scheme: dark) { :root { --page: #12151a; --card: #1b2028; --ink: #e7eaee; --soft: #9aa5b4;
  --rule: #2e3642; --a: #62a8ff; --b: #ffa455; --good: #4fc98a; --bad: #ff7676; --warn: #f0b73f } }
* { box-sizing: border-box }
body { margin: 0 auto; padding: 28px 20px; max-width: 1180px; background: var(--page); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 26px } h2 { margin: 0 0 6px; font-size: 15px } p { margin: 2px 0 }
small, header p, th { color: var(--soft); font-weight: 400 }
section, figure, .tiles div { margin: 0; padding: 14px 16px; background: var(--card); border: 1px solid var(--rule);
  border-radius: 8px }
body > section, .tiles, .plots { margin-top: 14px }
.tiles, .plots { display: grid; gap: 14px }
.tiles { grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)) } .tiles b { display: block; font-size: 24px }
.plots { grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)) }
.good { --tone: var(--good) } .bad { --tone: var(--bad) } .warn { --tone: var(--warn) }
.verdict { border-left: 5px solid var(--tone) } .verdict h2 { margin: 0; color: var(--tone); font-size: 18px }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
td, th { padding: 5px 16px 5px 0; text-align: left; vertical-align: top } tr + tr { border-top: 1px solid var(--rule) }
th { white-space: nowrap } td:last-child { width: 60% } th:first-child + td:last-child { width: 100% }
figcaption { display: flex; flex-wrap: wrap; gap: 0 14px; align-items: baseline } figcaption h2 { margin-right: auto }
figcaption small::before { content: ""; display: inline-block; width: 14px; margin: 0 5px 3px 0;
  border-top: 3px solid var(--tone) }
.a { --tone: var(--a) } .b { --tone: var(--b) } .c { --tone: var(--c) }
svg { display: block; width: 100% } text { fill: var(--soft); font-size: 11px }
path { fill: none; stroke: var(--tone); stroke-width: 1.8; stroke-linejoin: round; stroke-linecap: round }
.grid { stroke: var(--rule); stroke-width: 1 } .stage { stroke: var(--c); stroke-width: 1; stroke-dasharray: 2 4 }
path.bad { stroke-width: 1.2; stroke-dasharray: 6 5 } rect { fill: transparent } rect:hover { fill: #8883 }
</style>
)";

// The edges of a plot, in the units of its viewBox.
constexpr double kLeft = 44;
constexpr double kRight = 510;
constexpr double kTop = 20;
constexpr double kBottom = 176;

struct Curve {
  const char* label;
  double Sample::* value;
  const char* tone;
};

struct Chart {
  const char* title;
  std::vector<Curve> curves;
  std::string_view measure;  // Whose threshold it shows.
  double least_top = 0;      // Keeps noise from filling the plot.
};

std::string escaped(const std::string& text) {
  std::string safe;
  for (const char c : printable(text)) {
    const bool is_markup = c == '<' || c == '>' || c == '&' || c == '"' || c == '\'';
    safe += is_markup ? "&#" + std::to_string(int{c}) + ';' : std::string{c};
  }
  return safe;
}

std::string element(const std::string& tag, const std::string& html, const std::string& classes = "") {
  return '<' + tag + (classes.empty() ? "" : " class=\"" + classes + '"') + '>' + html + "</" + tag + '>';
}

std::string point(double x, double y) { return figure(x) + ' ' + figure(y); }

std::string stroked(const std::string& steps, const std::string& classes) {
  return "<path class=\"" + classes + "\" d=\"" + steps + "\"/>";
}

std::string label_at(double x, double y, const char* anchor, const std::string& text) {
  return "<text x=\"" + figure(x) + "\" y=\"" + figure(y) + "\" text-anchor=\"" + anchor + "\">" +
         escaped(text) + "</text>";
}

/// The least of 1, 2 and 5 times a power of ten that is at least `rough`.
double round_step(double rough) {
  const double power = std::pow(10, std::floor(std::log10(rough)));
  return power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
}

double time_step(double rough) {
  for (const double step : {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800}) {
    if (step >= rough) return step;
  }
  return 3600 * round_step(rough / 3600);
}

class Plot {
 public:
  Plot(const Report& report, const Chart& chart) : report_{report}, chart_{chart} {
    for (const Sample& sample : report.samples) {
      end_ = std::max(end_, sample.second);
      for (const Curve& curve : chart.curves) peak_ = std::fmax(peak_, sample.*curve.value);
    }
    for (const Threshold& threshold : report.thresholds) {
      // One far above the curves would flatten them.
      if (threshold.measure == chart.measure && threshold.limit <= 4 * std::max(peak_, chart.least_top))
        limit_ = threshold.limit;
    }
    const double highest = std::fmax(std::fmax(peak_, limit_), std::max(chart.least_top, 0.01));
    step_ = round_step(highest / 5);
    top_ = step_ * std::ceil(highest / step_);
  }

  /// Empty if nothing of it was measured.
  [[nodiscard]] std::string html() const {
    if (std::isnan(peak_)) return "";
    std::string caption = element("h2", chart_.title);
    std::string drawing = axes() + stages();
    for (const Curve& curve : chart_.curves) {
      if (chart_.curves.size() > 1) caption += element("small", curve.label, curve.tone);
      drawing += stroked(steps_of(curve), curve.tone);
    }
    if (!std::isnan(limit_)) {
      caption += element("small", "threshold", "bad");
      drawing += stroked(level(limit_), "bad");
    }
    return element("figure", element("figcaption", caption) +
                                 R"(<svg viewBox="0 0 530 198" role="img" aria-label=")" + chart_.title +
                                 "\">" + drawing + readings() + "</svg>") +
           '\n';
  }

 private:
  [[nodiscard]] double x(double second) const { return std::lerp(kLeft, kRight, second / end_); }
  [[nodiscard]] double y(double value) const { return std::lerp(kBottom, kTop, value / top_); }
  [[nodiscard]] std::string level(double value) const {
    return 'M' + point(kLeft, y(value)) + 'H' + figure(kRight);
  }

  [[nodiscard]] std::string axes() const {
    std::string svg;
    for (int i = 0; i <= std::lround(top_ / step_); ++i)
      svg +=
          stroked(level(i * step_), "grid") + label_at(kLeft - 6, y(i * step_) + 4, "end", figure(i * step_));
    const double step = time_step(end_ / 8);
    for (int i = 0; i * step <= end_; ++i)
      svg += label_at(x(i * step), kBottom + 17, "middle", clock_text(std::llround(i * step)));
    return svg;
  }

  [[nodiscard]] std::string stages() const {
    constexpr double kLetterWidth = 6.5;
    const std::vector<StageStart>& all = report_.stages;
    std::string svg;
    for (std::size_t i = 0; all.size() > 1 && i < all.size() && all[i].second < end_; ++i) {
      const double from = x(all[i].second);
      const double width_left = (i + 1 < all.size() ? x(all[i + 1].second) : kRight) - from;
      svg += stroked('M' + point(from, 4) + 'V' + figure(kBottom), "stage");
      if (width_left > kLetterWidth * static_cast<double>(all[i].name.size()))
        svg += label_at(from + 4, 12, "start", all[i].name);
    }
    return svg;
  }

  // What was not measured leaves a gap, and a lone sample a dot.
  [[nodiscard]] std::string steps_of(const Curve& curve) const {
    std::string steps;
    bool is_down = false;
    for (const Sample& sample : report_.samples) {
      const double value = sample.*curve.value;
      if (!std::isnan(value))
        steps += (is_down ? "L" : "M") + point(x(sample.second), y(value)) + (is_down ? "" : "h0");
      is_down = !std::isnan(value);
    }
    return steps;
  }

  /// Strips that tell their values to a pointer that rests on them.
  [[nodiscard]] std::string readings() const {
    constexpr std::size_t kMostStrips = 120;
    const std::size_t stride = report_.samples.size() / kMostStrips + 1;
    const double width =
        (kRight - kLeft) * static_cast<double>(stride) / static_cast<double>(report_.samples.size());
    std::string svg;
    for (std::size_t i = 0; i < report_.samples.size(); i += stride) {
      const Sample& sample = report_.samples[i];
      std::string text = clock_text(std::llround(sample.second));
      for (const Curve& curve : chart_.curves)
        text += std::string{"\n"} + curve.label + ": " + figure(sample.*curve.value);
      svg += "<rect x=\"" + figure(x(sample.second) - width / 2) + "\" y=\"" + figure(kTop) + "\" width=\"" +
             figure(width) + "\" height=\"" + figure(kBottom - kTop) + "\">" + element("title", text) +
             "</rect>";
    }
    return svg;
  }

  const Report& report_;
  const Chart& chart_;
  double end_ = 1;
  double peak_ = NAN;
  double limit_ = NAN;
  double step_ = 0;
  double top_ = 0;
};

std::string plots_of(const Report& report) {
  const std::vector<Chart> charts{
      {"Bots", {{"wanted", &Sample::wanted, "c"}, {"connected", &Sample::connected, "a"}}, "", 5},
      {"Stroke time, ms",
       {{"tool's part, p99", &Sample::lateness_p99_ms, "c"},
        {"p50", &Sample::stroke_p50_ms, "a"},
        {"p99", &Sample::stroke_p99_ms, "b"}},
       "stroke_p99_ms"},
      {"Payload of all bots, Mbit/s", {{"down", &Sample::down_mbps, "a"}, {"up", &Sample::up_mbps, "b"}}},
      {"Server: mean tick of a width_left, ms", {{"tick", &Sample::tick_ms, "a"}}, "tick_ms"},
      {"Server: late or skipped ticks, %",
       {{"late", &Sample::late_ticks_percent, "a"}},
       "late_ticks_percent",
       2},
      {"Server: CPU, cores", {{"cores", &Sample::server_cores, "a"}}, "server_cores"},
      {"Server: memory, MB", {{"memory", &Sample::server_memory_mb, "a"}}, "server_memory_mb"},
      {"kerf-sim: its busiest thread, %", {{"busy", &Sample::tool_busy_percent, "a"}}, "", 100}};
  std::string html;
  for (const Chart& chart : charts) html += Plot{report, chart}.html();
  return element("div", html, "plots");
}

std::string verdict_of(const Report& report) {
  const Verdict verdict = report.verdict();
  constexpr std::array kTitles{"Passed", "Failed", "No verdict: the tool was the limit"};
  constexpr std::array kTones{"verdict good", "verdict bad", "verdict warn"};
  std::string html = element("h2", kTitles.at(raw(verdict.ruling)));
  if (report.capacity) html += element("p", escaped(capacity_words(*report.capacity)));
  for (const std::string& complaint : verdict.complaints()) html += element("p", escaped(complaint));
  if (!verdict.tool_limit.empty())
    html += element("p", "kerf-sim fell behind: " + escaped(verdict.tool_limit));
  return element("section", html, kTones.at(raw(verdict.ruling)));
}

std::string tiles_of(const Report& report) {
  std::string html;
  const auto tile = [&html](const char* label, double value, const char* unit = "") {
    if (!std::isnan(value))
      html += element("div", element("small", label) + element("b", figure(value) + unit));
  };
  const auto of = [&report](std::string_view measure) { return measure_named(measure).of(report.figures); };
  double most = NAN;
  for (const Sample& sample : report.samples) most = std::fmax(most, sample.connected);
  if (report.capacity) tile("Players held", static_cast<double>(report.capacity->players_held));
  tile("Most bots at once", std::round(most));
  tile("Stroke p50", of("stroke_p50_ms"), " ms");
  tile("Stroke p99", of("stroke_p99_ms"), " ms");
  tile("No service", of("no_service_percent"), "%");
  tile("kbit/s to a client", of("down_kbps"));
  tile("Late ticks", of("late_ticks_percent"), "%");
  tile("Server cores", of("server_cores"));
  return element("div", html, "tiles");
}

std::string table_of(const char* title, const Rows& rows, bool has_top_row) {
  std::string html;
  for (const auto& row : rows) {
    std::string cells;
    for (const std::string& cell : row)
      cells +=
          element((has_top_row ? &row == rows.data() : &cell == row.data()) ? "th" : "td", escaped(cell));
    html += element("tr", cells) + '\n';
  }
  return element("section", element("h2", title) + element("table", html));
}

std::string steps_of(const Capacity& capacity) {
  Rows rows{{"bots", "players in", "stroke p99, ms", "late ticks, %", "server cores", "result"}};
  for (const Capacity::Step& step : capacity.steps) {
    rows.push_back({std::to_string(step.bots), std::to_string(step.players), figure(step.stroke_p99_ms),
                    figure(step.late_ticks_percent), figure(step.server_cores),
                    step.trouble.empty() ? "held" : step.trouble});
  }
  return table_of("Steps", rows, true);
}

std::string date_of(double since_1970) {
  const auto time = static_cast<std::time_t>(since_1970);
  std::tm parts{};
  gmtime_r(&time, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M UTC", &parts)};
}

}  // namespace

std::string report_html(const Report& report) {
  const std::string title = "kerf load test" + (report.name.empty() ? "" : ": " + escaped(report.name));
  return kHead + element("title", title) + "\n<body>\n" +
         element("header",
                 element("h1", title) + element("p", date_of(report.started_at) + ", for " +
                                                         clock_text(std::llround(report.seconds)))) +
         verdict_of(report) + tiles_of(report) + (report.capacity ? steps_of(*report.capacity) : "") +
         plots_of(report) + table_of("The whole run", summary_rows(report), false) + "\n</body>\n</html>\n";
}

}  // namespace kerf::sim
