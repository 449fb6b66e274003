#include "tests/storage/support/memory_disk.hpp"

#include <utility>

#include "server/replay/replay_source.hpp"

namespace kerf {
namespace {

std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "" : path.substr(0, slash);
}

[[noreturn]] void refuse_path(const std::string& path, const char* cause) {
  throw DiskError{"cannot use " + path + ": " + cause};
}

}  // namespace

void MemoryDisk::crash(Crash crash) {
  crashed_ = true;
  planned_crash_.reset();
  held_.clear();
  if (crash == Crash::kKill) return;
  for (auto& [folder, changes] : std::exchange(unsynced_names_, {})) {
    for (std::uint64_t lost = up_to(changes.size()); lost > 0; --lost, changes.pop_back())
      bind(changes.back());
  }
  used_ = 0;
  for (auto& [path, file] : files_) {
    // A rename between folders that is half undone leaves two names, which must not share what comes later.
    file = std::make_shared<File>(*file);
    lose_unsynced(*file);
    evict(*file);
    used_ += file->bytes.size();
  }
}

void MemoryDisk::lose_unsynced(File& file) {
  for (std::uint64_t lost = up_to(file.unsynced.size()); lost > 0; --lost, file.unsynced.pop_back()) {
    const Undo& undo = file.unsynced.back();
    const std::uint64_t kept = lost == 1 && happens(0.5) ? up_to(undo.written) : 0;
    file.bytes.resize(kept > 0 ? std::max(undo.size, undo.offset + kept) : undo.size);
    for (std::uint64_t i = kept; i < undo.bytes.size(); ++i) file.bytes[undo.offset + i] = undo.bytes[i];
  }
  file.unsynced.clear();
}

void MemoryDisk::restart() {
  crashed_ = false;
  held_.clear();
  planned_crash_.reset();
}

std::vector<std::string> MemoryDisk::paths() const {
  std::vector<std::string> paths;
  paths.reserve(files_.size());
  for (const auto& [path, file] : files_) paths.push_back(path);
  return paths;
}

void MemoryDisk::put(const std::string& path, Bytes bytes) {
  bind({{path, std::make_shared<File>(File{std::move(bytes), now_})}});
  unsynced_names_.erase(folder_of(path));
}

void MemoryDisk::erase(std::string_view prefix) {
  for (const std::string& path : paths()) {
    if (!path.starts_with(prefix)) continue;
    bind({{path, nullptr}});
    unsynced_names_.erase(folder_of(path));
    if (held_.contains(path)) held_[path] = true;
  }
}

std::optional<DiskEntry> MemoryDisk::stat(const std::string& path) {
  begin_read(path);
  const auto found = files_.find(path);
  if (found == files_.end()) return std::nullopt;
  return DiskEntry{path.substr(path.rfind('/') + 1), found->second->bytes.size(), found->second->modified};
}

Bytes MemoryDisk::read(const std::string& path, std::uint64_t offset, std::size_t count) {
  begin_read(path);
  if (path == unreadable_) throw DiskError{path + ": Permission denied"};
  return ReplaySource::of(file_at(path).bytes).read(offset, count);
}

class MemoryDisk::Reader final : public FolderReader {
 public:
  Reader(MemoryDisk& disk, const std::string& folder)
      : disk_{disk}, prefix_{folder.empty() ? "" : folder + "/"}, last_{prefix_} {}

  std::optional<std::string> next() override {
    disk_.begin_read(prefix_);
    for (auto at = disk_.files_.upper_bound(last_);
         at != disk_.files_.end() && at->first.starts_with(prefix_); ++at) {
      last_ = at->first;
      if (last_.find('/', prefix_.size()) == std::string::npos) return last_.substr(prefix_.size());
    }
    return std::nullopt;
  }

 private:
  MemoryDisk& disk_;
  std::string prefix_;
  std::string last_;
};

std::unique_ptr<FolderReader> MemoryDisk::open_folder(const std::string& folder) {
  return std::make_unique<Reader>(*this, folder);
}

template <typename Apply>
void MemoryDisk::change(const std::string& path, Apply apply) {
  if (crashed_) refuse_path(path, "the machine has crashed");
  const bool crashes = planned_crash_ && planned_crash_->at == operations_;
  ++operations_;
  const bool torn = crashes || happens(failing_.changes);
  try {
    apply(torn);
  } catch (const DiskError&) {
    if (!crashes) throw;
  }
  if (crashes) crash(planned_crash_->crash);
  if (torn) refuse_path(path, crashes ? "the machine has crashed" : "Input/output error");
}

void MemoryDisk::write(const std::string& path, std::uint64_t offset, ByteView bytes) {
  change(path, [&](bool torn) {
    check_writable(path);
    if (held_.contains(path) && held_[path]) return;
    if (offset == 0 && !files_.contains(path)) rebind(folder_of(path), {{path, std::make_shared<File>()}});
    File& file = file_at(path);
    held_[path] = false;
    const std::uint64_t size = file.bytes.size();
    std::uint64_t count = torn ? up_to(bytes.size()) : bytes.size();
    const std::uint64_t furthest =
        capacity_ ? size + *capacity_ - std::min(*capacity_, used_) : offset + count;
    const bool full = offset + count > furthest;
    if (full) count = furthest - std::min(furthest, offset);

    remember(file, offset, count);
    if (count > 0) {
      resize(file, std::max(size, offset + count));
      std::copy_n(bytes.begin(), count, &file.bytes[offset]);
      file.dropped.erase(file.dropped.lower_bound(offset), file.dropped.lower_bound(offset + count));
    }
    if (full) refuse_path(path, "No space left on device");
  });
}

void MemoryDisk::allocate(const std::string& path, std::uint64_t size) {
  change(path, [&](bool torn) {
    check_writable(path);
    if (!files_.contains(path)) rebind(folder_of(path), {{path, std::make_shared<File>()}});
    File& file = file_at(path);
    if (torn || size <= file.bytes.size()) return;
    if (capacity_ && used_ + size - file.bytes.size() > *capacity_)
      refuse_path(path, "No space left on device");
    remember(file, 0, 0);
    resize(file, size);
  });
}

void MemoryDisk::truncate(const std::string& path, std::uint64_t size) {
  change(path, [&](bool torn) {
    check_writable(path);
    File& file = file_at(path);
    if (torn && happens(0.5)) return;
    remember(file, size, file.bytes.size());
    file.unsynced.back().written = 0;
    resize(file, size);
  });
}

void MemoryDisk::rename(const std::string& from, const std::string& to) {
  release(from);
  release(to);
  change(from, [&](bool torn) {
    check_writable(from);
    file_at(from);
    if (!torn || happens(0.5)) rebind(folder_of(to), {{to, files_.at(from)}, {from, nullptr}});
  });
}

void MemoryDisk::remove(const std::string& path) {
  release(path);
  change(path, [&](bool torn) {
    if (!files_.contains(path)) return;
    check_writable(path);
    if (!torn || happens(0.5)) rebind(folder_of(path), {{path, nullptr}});
  });
}

void MemoryDisk::sync(const std::string& path) {
  ++syncs_;
  change(path, [&](bool torn) {
    File& file = file_at(path);
    const bool chosen = failing_sync_ && path.starts_with(*failing_sync_);
    file.sync_failed = torn || chosen;
    if (!file.sync_failed) {
      file.unsynced.clear();
    } else if (!planned_crash_ || planned_crash_->at != operations_ - 1) {
      drop_unsynced(file);
      if (happens(0.25)) evict(file);
    }
    if (!chosen) return;
    failing_sync_.reset();
    refuse_path(path, "Input/output error");
  });
}

void MemoryDisk::drop_unsynced(File& file) {
  for (; !file.unsynced.empty(); file.unsynced.pop_back()) {
    const Undo& undo = file.unsynced.back();
    for (std::uint64_t i = 0; i < undo.written; ++i)
      file.dropped[undo.offset + i] = i < undo.bytes.size() ? undo.bytes[i] : 0;
  }
}

void MemoryDisk::evict(File& file) {
  for (const auto& [offset, byte] : std::exchange(file.dropped, {})) {
    if (offset < file.bytes.size()) file.bytes[offset] = byte;
  }
}

void MemoryDisk::sync_folder(const std::string& folder) {
  ++syncs_;
  change(folder, [&](bool torn) {
    if (!torn) unsynced_names_.erase(folder);
  });
}

void MemoryDisk::begin_read(const std::string& path) {
  ++reads_;
  if (crashed_) refuse_path(path, "the machine has crashed");
  if (happens(failing_.reads)) refuse_path(path, "Input/output error");
}

void MemoryDisk::check_writable(const std::string& path) const {
  if (read_only_) refuse_path(path, "Read-only file system");
}

MemoryDisk::File& MemoryDisk::file_at(const std::string& path) {
  const auto found = files_.find(path);
  if (found == files_.end()) refuse_path(path, "No such file or directory");
  return *found->second;
}

void MemoryDisk::remember(File& file, std::uint64_t offset, std::uint64_t count) const {
  if (file.unsynced.size() == kMaxUnsynced) file.unsynced.erase(file.unsynced.begin());
  file.unsynced.push_back(
      {file.bytes.size(), offset, ReplaySource::of(file.bytes).read(offset, count), count});
  file.modified = now_;
}

void MemoryDisk::resize(File& file, std::uint64_t size) {
  used_ = used_ - file.bytes.size() + size;
  file.bytes.resize(size);
}

void MemoryDisk::rebind(const std::string& folder, const Names& names) {
  std::vector<Names>& changes = unsynced_names_[folder];
  if (changes.size() == kMaxUnsynced) changes.erase(changes.begin());
  changes.push_back(bind(names));
}

MemoryDisk::Names MemoryDisk::bind(const Names& names) {
  Names before;
  for (const auto& [path, file] : names) {
    const std::shared_ptr<File>& old = before[path] = std::exchange(files_[path], file);
    used_ = used_ - (old ? old->bytes.size() : 0) + (file ? file->bytes.size() : 0);
    if (!file) files_.erase(path);
  }
  return before;
}

// Whole numbers only, as the standard's distributions differ between libraries.
bool MemoryDisk::happens(double share) {
  constexpr std::uint64_t kSteps = 1U << 30U;
  return share > 0 && static_cast<double>(random_() % kSteps) < share * kSteps;
}

}  // namespace kerf
