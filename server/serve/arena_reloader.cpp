#include "server/serve/arena_reloader.hpp"

#include <array>
#include <utility>

#include "server/arenas/script_reader.hpp"
#include "server/game/arena_format.hpp"

namespace kerf {
namespace {

// Polling also works in a container's mounted folder, where the kernel tells of no change.
constexpr Duration kWatchPeriod = std::chrono::milliseconds{100};
constexpr std::size_t kMaxWatchedEntries = 10'000;
constexpr std::array<std::string_view, 6> kWatchedExtensions{".toml", ".lua", ".png", ".ogg", ".mp3", ".wav"};

std::set<std::string> changed_between(const ArenaCatalog& before, const ArenaCatalog& after) {
  std::set<std::string> names;
  for (const auto& arena : before.list()) {
    if (!after.find(arena->name)) names.insert(arena->name);
  }
  for (const auto& arena : after.list()) {
    const std::shared_ptr<const Arena> old = before.find(arena->name);
    if (old != arena && (!old || save_arena(*old) != save_arena(*arena))) names.insert(arena->name);
  }
  return names;
}

}  // namespace

ArenaReloader::ArenaReloader(const ServeSettings& settings, ArenaCatalog arenas, Report on_reload)
    : folder_{settings.arenas},
      data_folder_{settings.data_dir},
      has_builtin_{settings.builtin_arenas},
      watches_{settings.front.watches},
      arenas_{std::move(arenas)},
      on_reload_{std::move(on_reload)},
      thread_{[this] { run(); }} {}

ArenaReloader::~ArenaReloader() {
  {
    const std::scoped_lock lock{mutex_};
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void ArenaReloader::request(Report answer) {
  const std::scoped_lock lock{mutex_};
  waiting_.push_back(std::move(answer));
  wake_.notify_one();
}

void ArenaReloader::run() {
  Stamps loaded;  // Empty at first, since a file may have been saved while the server started.
  Stamps seen;
  while (true) {
    std::unique_lock lock{mutex_};
    wake_.wait_for(lock, watches_ ? kWatchPeriod : std::chrono::hours{1},
                   [this] { return stopping_ || !waiting_.empty(); });
    if (stopping_) return;
    const std::vector<Report> answers = std::exchange(waiting_, {});
    lock.unlock();
    // An editor may save in several steps, so the files must have stood still for one period.
    const bool is_saved = watches_ && std::exchange(seen, stamps()) == seen && seen != loaded;
    if (!is_saved && answers.empty()) continue;
    loaded = seen;
    const ArenaReload outcome = reload();
    on_reload_(outcome);
    for (const Report& answer : answers) answer(outcome);
  }
}

// A file that goes during the walk gives an error, which is a change like any other.
ArenaReloader::Stamps ArenaReloader::stamps() const {
  namespace fs = std::filesystem;
  Stamps stamps;
  std::error_code error;
  std::size_t entries = 0;
  for (fs::recursive_directory_iterator entry{folder_, fs::directory_options::skip_permission_denied, error};
       entry != end(entry) && ++entries <= kMaxWatchedEntries; entry.increment(error)) {
    const fs::path& path = entry->path();
    if (path.filename().string().starts_with('.') || path.filename() == "node_modules" ||
        (entry->is_directory(error) && fs::equivalent(path, data_folder_, error))) {
      entry.disable_recursion_pending();
    } else if (std::ranges::count(kWatchedExtensions, lower_cased(path.extension().string())) > 0) {
      stamps[path] = {entry->last_write_time(error), entry->file_size(error)};
    }
  }
  return stamps;
}

ArenaReload ArenaReloader::reload() {
  try {
    const auto loaded = std::make_shared<const ArenaCatalog>(folder_, has_builtin_);
    std::set<std::string> changed = changed_between(arenas_, *loaded);
    for (const auto& arena : loaded->list()) {
      if (!changed.contains(arena->name)) continue;
      // One that never started by itself may be a later level, which needs what is handed on.
      const std::shared_ptr<const Arena> old = arenas_.find(arena->name);
      const std::optional<SettingFault> fault = fault_at_start(*arena, (folder_ / arena->name).string());
      if (fault && old && !fault_at_start(*old, "")) return {.fault = fault->text()};
    }
    arenas_ = *loaded;
    return {loaded, std::move(changed)};
  } catch (const std::exception& error) {
    return {.fault = error.what()};
  }
}

}  // namespace kerf
