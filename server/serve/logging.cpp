#include "server/serve/logging.hpp"

#include <array>
#include <mutex>
#include <string>
#include <utility>

#include <spdlog/details/os.h>
#include <spdlog/pattern_formatter.h>
#include <unistd.h>

#include "server/replay/json_line.hpp"
#include "server/serve/background_writer.hpp"

namespace kerf {
namespace {

constexpr std::array kSpdlogLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                   spdlog::level::err};
constexpr std::array kLevelColours{"\033[36m", "\033[32m", "\033[33;1m", "\033[31;1m"};

std::string json_fields(const LogLine& line) {
  std::string fields = "\"message\":" + json_string(line.message);
  if (!line.room.empty()) fields += ",\"room\":" + json_string(line.room);
  if (line.player != PlayerId::kNone) fields += ",\"player\":" + std::to_string(raw(line.player));
  return fields;
}

std::string text_fields(const LogLine& line) {
  std::string text = line.room.empty() ? "" : "room=" + line.room + " ";
  if (line.player != PlayerId::kNone) text += "player=" + std::to_string(raw(line.player)) + " ";
  // One event is one line, whatever a mode's exception or a file's name holds.
  for (const char c : line.message) text += static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? ' ' : c;
  return text;
}

}  // namespace

// spdlog only formats. Its own sinks write through stdio, whose locks a blocked write would hold at the exit.
struct LogWriter::Sink {
  explicit Sink(bool as_json)
      : json{as_json},
        formatter{
            json ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})" : "%Y-%m-%d %H:%M:%S.%e %^%-7l%$ %v",
            json ? spdlog::pattern_time_type::utc : spdlog::pattern_time_type::local} {}

  std::string format(const LogLine& line) {
    const std::string fields = json ? json_fields(line) : text_fields(line);
    const spdlog::details::log_msg message{"kerf", kSpdlogLevels.at(raw(line.level)), fields};
    spdlog::memory_buf_t buffer;
    formatter.format(message, buffer);
    std::string text{buffer.data(), buffer.size()};
    if (coloured) {
      text.insert(message.color_range_end, "\033[m");
      text.insert(message.color_range_start, kLevelColours.at(raw(line.level)));
    }
    return text;
  }

  bool json;
  bool coloured = !json && isatty(STDERR_FILENO) != 0 && spdlog::details::os::is_color_terminal();
  std::mutex mutex;  // Guards all that follows.
  spdlog::pattern_formatter formatter;
  std::uint64_t lost_lines = 0;  // Since the last line that was queued.
  BackgroundWriter output{STDERR_FILENO};
};

LogWriter::LogWriter(bool json, LogLevel least) : least_{least}, sink_{std::make_unique<Sink>(json)} {}

LogWriter::~LogWriter() = default;

void LogWriter::write(const LogLine& line) const {
  if (line.level < least_) return;
  const std::scoped_lock lock{sink_->mutex};
  std::string text = sink_->format(line);
  if (sink_->lost_lines > 0) {
    text.insert(
        0, sink_->format({LogLevel::kWarning, std::to_string(sink_->lost_lines) +
                                                  " log line(s) were lost: the log was not read in time"}));
  }
  sink_->lost_lines = sink_->output.write(std::move(text)) ? 0 : sink_->lost_lines + 1;
}

}  // namespace kerf
