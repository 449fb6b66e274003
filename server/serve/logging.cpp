#include "server/serve/logging.hpp"

#include <array>

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include "server/replay/json_line.hpp"

namespace kerf {
namespace {

constexpr std::size_t kQueuedLines = 2048;
constexpr std::array kSpdlogLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                   spdlog::level::err};

std::string json_fields(const LogLine& line) {
  std::string fields = "\"message\":" + json_string(line.message);
  if (!line.room.empty()) fields += ",\"room\":" + json_string(line.room);
  if (line.player != PlayerId::kNone) fields += ",\"player\":" + std::to_string(raw(line.player));
  return fields;
}

std::string readable(const LogLine& line) {
  std::string text = line.room.empty() ? "" : "room=" + line.room + " ";
  if (line.player != PlayerId::kNone) text += "player=" + std::to_string(raw(line.player)) + " ";
  // One event is one line, whatever a mode's exception or a file's name holds.
  for (const char c : line.message) text += static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? ' ' : c;
  return text;
}

}  // namespace

struct LogWriter::Sink {
  std::shared_ptr<spdlog::details::thread_pool> thread =
      std::make_shared<spdlog::details::thread_pool>(kQueuedLines, 1);
  std::shared_ptr<spdlog::logger> logger =
      std::make_shared<spdlog::async_logger>("kerf", std::make_shared<spdlog::sinks::stderr_color_sink_mt>(),
                                             thread, spdlog::async_overflow_policy::overrun_oldest);
};

LogWriter::LogWriter(bool json, LogLevel least) : json_{json}, sink_{std::make_unique<Sink>()} {
  sink_->logger->set_level(kSpdlogLevels.at(raw(least)));
  if (json) {
    sink_->logger->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})",
                               spdlog::pattern_time_type::utc);
  } else {
    sink_->logger->set_pattern("%Y-%m-%d %H:%M:%S.%e %^%-7l%$ %v");
  }
}

LogWriter::~LogWriter() = default;

void LogWriter::write(const LogLine& line) const {
  const spdlog::level::level_enum level = kSpdlogLevels.at(raw(line.level));
  if (!sink_->logger->should_log(level)) return;
  const std::string text = json_ ? json_fields(line) : readable(line);
  sink_->logger->log(level, spdlog::string_view_t{text});
}

}  // namespace kerf
