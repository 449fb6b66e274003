#include "server/storage/age_clock.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "server/replay/framing.hpp"
#include "server/storage/fault.hpp"
#include "server/storage/whole_file.hpp"

namespace kerf {
namespace {

constexpr FileFormat kClockFormat{"KERFTIME", 1, "history of the clock"};
constexpr const char* kClockPath = "replays.clock";
constexpr std::size_t kMaxClockPeriods = 256;
constexpr std::size_t kClockPeriodBytes = 16;
constexpr std::chrono::minutes kClockSavePeriod{10};          // Well within kMaxDowntime.
constexpr UnixSeconds kFurthestDate = UnixSeconds{1} << 48U;  // Sums of such dates cannot overflow.

UnixSeconds bounded_date(UnixSeconds date) { return std::clamp(date, -kFurthestDate, kFurthestDate); }

}  // namespace

void AgeClock::observe(Instant now, UnixSeconds date) {
  if (periods_.empty()) {
    load(date);
  } else {
    const UnixSeconds elapsed = std::chrono::round<std::chrono::seconds>(now - observed_at_).count();
    const UnixSeconds jump = date - (periods_.back().end + elapsed);
    if (std::abs(jump) > kMaxDrift) {
      log_({LogLevel::kWarning,
            "the wall clock jumped by " + std::to_string(jump) + " s; replays keep their age"});
      // The jump came at some moment since the last look, so both periods take in all of that time.
      periods_.back().end += elapsed;
      start_period(date - elapsed, date);
    }
  }
  periods_.back().end = date;
  observed_at_ = now;
}

void AgeClock::load(UnixSeconds date) {
  const std::optional<Bytes> file = read_whole(disk_, kClockPath, (kMaxClockPeriods + 2) * kClockPeriodBytes);
  const std::string fault = fault_of([&] {
    if (!file) return;
    kClockFormat.check(*file);
    ByteReader reader{ByteView{*file}.subspan(FileFormat::kPreambleBytes)};
    const auto checksum = read_word<std::uint64_t>(reader);
    if (checksum != checksum_of(ByteView{*file}.last(reader.left())))
      throw BadFile{BadFile::Kind::kDamaged, "damaged"};
    const auto read_date = [&] {
      return bounded_date(static_cast<UnixSeconds>(read_word<std::uint64_t>(reader)));
    };
    while (reader.left() >= kClockPeriodBytes) periods_.push_back({read_date(), read_date()});
  });
  if (!fault.empty()) log_({LogLevel::kWarning, std::string{kClockPath} + " is started anew: " + fault});
  if (periods_.empty()) {
    periods_.push_back({date, date});
    return;
  }
  const UnixSeconds downtime = date - periods_.back().end;
  if (downtime >= -kMaxDrift && downtime <= kMaxDowntime) return;
  log_({LogLevel::kInfo, "the wall clock has moved by " + std::to_string(downtime) +
                             " s since the last run; that counts as an hour of the replays' age"});
  periods_.back().end += kMaxDowntime;
  // The clock may have gone back shortly before the last run ended, too late for that run to save it.
  start_period(downtime < 0 ? date - kMaxDowntime : date, date);
}

void AgeClock::start_period(UnixSeconds start, UnixSeconds date) {
  if (periods_.size() >= kMaxClockPeriods) periods_.erase(periods_.begin());
  periods_.push_back({start, date});
  saved_at_.reset();
}

void AgeClock::save_if_due() {
  if (periods_.empty() || (saved_at_ && observed_at_ < *saved_at_ + kClockSavePeriod)) return;
  Bytes body;
  for (const Period& period : periods_) {
    put_word(body, static_cast<std::uint64_t>(period.start));
    put_word(body, static_cast<std::uint64_t>(period.end));
  }
  Bytes file = kClockFormat.preamble();
  put_word(file, checksum_of(body));
  put_bytes(file, body);
  replace_whole(disk_, std::string{kClockPath} + ".new", kClockPath, file);
  disk_.sync_folder("");
  saved_at_ = observed_at_;
}

UnixSeconds AgeClock::age_of(UnixSeconds modified) const {
  modified = bounded_date(modified);
  UnixSeconds since_end = 0;
  // A date in no period was written while the server was down. It ages from the nearest start after it.
  UnixSeconds nearest_start = kFurthestDate;
  UnixSeconds since_nearest_start = 0;
  for (std::size_t i = periods_.size(); i-- > 0;) {
    const Period& period = periods_[i];
    if ((i == 0 || modified >= period.start - kMaxDrift) && modified <= period.end + kMaxDrift) {
      return since_end + std::max<UnixSeconds>(period.end - modified, 0);
    }
    since_end += std::max<UnixSeconds>(period.end - period.start, 0);
    if (modified < period.start && period.start < nearest_start) {
      nearest_start = period.start;
      since_nearest_start = since_end;
    }
  }
  return since_nearest_start;
}

}  // namespace kerf
