// Says how long ago a file was written, even if the wall clock has jumped since. It keeps the periods in
// which the clock ran evenly, and counts only the time within them.
#pragma once

#include "server/base/log.hpp"
#include "server/storage/disk.hpp"

namespace kerf {

class AgeClock {
 public:
  /// How far the wall clock may stray from the steady one between two looks, before that is a jump.
  static constexpr UnixSeconds kMaxDrift = 60;
  /// A server that was down cannot tell the time that passed from a jump, so it counts no more than this.
  static constexpr UnixSeconds kMaxDowntime = 3600;

  AgeClock(Disk& disk, Logger log) : disk_{disk}, log_{std::move(log)} {}

  /// Call it often. The first call reads the earlier periods, and throws DiskError if it cannot.
  void observe(Instant now, UnixSeconds date);
  /// Writes the periods after a jump, and otherwise every ten minutes. Throws DiskError.
  void save_if_due();
  /// As of the last look, and 0 before the first. A date that the clock has shown twice counts as the later.
  [[nodiscard]] UnixSeconds age_of(UnixSeconds modified) const;

 private:
  struct Period {
    UnixSeconds start = 0;
    UnixSeconds end = 0;
  };

  void load(UnixSeconds date);
  void start_period(UnixSeconds start, UnixSeconds date);

  Disk& disk_;
  Logger log_;
  std::vector<Period> periods_;  // Oldest first. The first has no start.
  Instant observed_at_;
  std::optional<Instant> saved_at_;
};

}  // namespace kerf
