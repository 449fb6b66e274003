#pragma once

#include <functional>

#include "server/base/log.hpp"
#include "server/base/random_text.hpp"
#include "server/game/match.hpp"
#include "server/host/stats.hpp"
#include "server/storage/storage_queue.hpp"

namespace kerf::host {

/// What the rooms of one thread share.
struct RoomContext {
  HostStats& stats;
  StorageQueue& storage;
  std::function<UnixSeconds()> date;
  RandomSource random;
  Logger log;
  StepObserver* physics_timer = nullptr;
  Instant next_disk_warning_at;  // A slow disk is logged once for all rooms.
};

}  // namespace kerf::host
