// Loads the arenas again, when asked or when a file is saved. It has its own thread, since tracing pictures
// takes longer than a tick.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "server/serve/serve_settings.hpp"

namespace kerf {

class ArenaReloader {
 public:
  /// Called on the reloader's thread.
  using Report = std::function<void(const ArenaReload&)>;

  /// `on_reload` hears of every reload.
  ArenaReloader(const ServeSettings& settings, ArenaCatalog arenas, Report on_reload);
  ArenaReloader(const ArenaReloader&) = delete;
  ArenaReloader& operator=(const ArenaReloader&) = delete;
  ~ArenaReloader();

  /// `answer` hears of it after `on_reload` has.
  void request(Report answer);

 private:
  using Stamps = std::map<std::filesystem::path, std::pair<std::filesystem::file_time_type, std::uintmax_t>>;

  void run();
  [[nodiscard]] Stamps stamps() const;
  [[nodiscard]] ArenaReload reload();

  std::filesystem::path folder_;
  std::filesystem::path data_folder_;
  bool has_builtin_;
  bool watches_;
  ArenaCatalog arenas_;
  Report on_reload_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Report> waiting_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace kerf
