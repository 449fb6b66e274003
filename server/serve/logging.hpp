#pragma once

#include <memory>

#include "server/base/log.hpp"

namespace kerf {

/// Writes to standard error from a thread of its own. If that is blocked, the oldest lines are lost, so that
/// no tick waits for it.
class LogWriter {
 public:
  LogWriter(bool json, LogLevel least);
  /// Writes what is queued.
  ~LogWriter();

  /// Any thread.
  void write(const LogLine& line) const;

 private:
  bool json_;
  struct Sink;
  std::unique_ptr<Sink> sink_;
};

}  // namespace kerf
