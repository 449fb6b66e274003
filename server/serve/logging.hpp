#pragma once

#include <memory>

#include "server/base/log.hpp"

namespace kerf {

/// Writes the log to standard error, and never makes its caller wait for the reader. Lines that do not fit
/// the queue are dropped, and the next line that fits says how many.
class LogWriter {
 public:
  LogWriter(bool json, LogLevel least);
  /// Waits a short time for the queued lines to be written.
  ~LogWriter();

  /// Any thread may call it.
  void write(const LogLine& line) const;

 private:
  LogLevel least_;
  struct Sink;
  std::unique_ptr<Sink> sink_;
};

}  // namespace kerf
