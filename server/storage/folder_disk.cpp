#include "server/storage/folder_disk.hpp"

#include <cerrno>
#include <system_error>
#include <unordered_map>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace kerf {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_on(std::string_view verb, const fs::path& path, int error = errno) {
  throw DiskError{"cannot " + std::string{verb} + " " + path.string() + ": " +
                  std::generic_category().message(error)};
}

class OpenFile {
 public:
  OpenFile(const fs::path& path, int flags)
      : descriptor_{::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)} {}
  OpenFile(OpenFile&& other) noexcept : descriptor_{other.give_up()} {}
  OpenFile& operator=(OpenFile&&) = delete;
  ~OpenFile() {
    if (is_open()) ::close(descriptor_);
  }

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  int give_up() noexcept { return std::exchange(descriptor_, -1); }

 private:
  int descriptor_;
};

void sync_names_in(const fs::path& folder) {
  const OpenFile file{folder.empty() ? "." : folder, O_RDONLY | O_DIRECTORY};
  if (!file.is_open() && errno == ENOENT) return;
  // Some file systems cannot sync a folder, and a read-only one has nothing to sync.
  if (!file.is_open() || (::fsync(file.descriptor()) != 0 && errno != EINVAL && errno != EROFS)) {
    fail_on("sync", folder);
  }
}

void make_private_folders(const fs::path& folder) {
  fs::path made;
  for (const fs::path& part : folder) {
    made /= part;
    if (::access(made.c_str(), F_OK) == 0) continue;
    if (::mkdir(made.c_str(), S_IRWXU) != 0 && errno != EEXIST) fail_on("make the folder", made);
    sync_names_in(made.parent_path());
  }
}

std::size_t files_to_hold() {
  rlimit limit{};
  return ::getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur / 4 : 0;
}

class FolderDisk final : public Disk {
 public:
  explicit FolderDisk(fs::path root) : root_{std::move(root)} {}

  std::optional<std::uint64_t> size(const std::string& path) override {
    const fs::path whole = root_ / path;
    struct stat status{};
    if (::stat(whole.c_str(), &status) != 0) {
      if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
      fail_on("read", whole);
    }
    if (!S_ISREG(status.st_mode))
      throw DiskError{"cannot read " + whole.string() + ": it is not a plain file"};
    return status.st_size;
  }

  Bytes read(const std::string& path, std::uint64_t offset, std::size_t count) override {
    const fs::path whole = root_ / path;
    const OpenFile file{whole, O_RDONLY};
    struct stat status{};
    if (!file.is_open() || ::fstat(file.descriptor(), &status) != 0) fail_on("read", whole);
    const auto size = static_cast<std::uint64_t>(status.st_size);
    Bytes bytes(std::min<std::uint64_t>(count, size - std::min(offset, size)));
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t got =
          ::pread(file.descriptor(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      if (got < 0 && errno != EINTR) fail_on("read", whole);
      if (got == 0) bytes.resize(done);
      done += std::max<ssize_t>(got, 0);
    }
    return bytes;
  }

  std::vector<DiskEntry> list(const std::string& folder) override {
    std::vector<DiskEntry> entries;
    std::error_code error;
    for (fs::directory_iterator at{root_ / folder, error}; !error && at != fs::directory_iterator{};
         at.increment(error)) {
      struct stat status{};
      if (::stat(at->path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
      entries.push_back({at->path().filename(), static_cast<std::uint64_t>(status.st_size), status.st_mtime});
    }
    if (error && error.value() != ENOENT) fail_on("list", root_ / folder, error.value());
    std::ranges::sort(entries, {}, &DiskEntry::name);
    return entries;
  }

  void write(const std::string& path, std::uint64_t offset, ByteView bytes) override {
    const int descriptor = hold(path);
    while (!bytes.empty()) {
      const ssize_t put = ::pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (put < 0 && errno == EINTR) continue;
      if (put <= 0) {
        const int error = put == 0 ? EIO : errno;
        release(path);
        fail_on("write", root_ / path, error);
      }
      bytes = bytes.subspan(put);
      offset += put;
    }
    // Rooms come round in turn, so letting the oldest file go instead would miss every time.
    if (held_.size() > most_held_) release(path);
  }

  void release(const std::string& path) override { held_.erase(path); }

  void truncate(const std::string& path, std::uint64_t size) override {
    const fs::path whole = root_ / path;
    if (::truncate(whole.c_str(), static_cast<off_t>(size)) != 0) fail_on("shorten", whole);
  }

  void rename(const std::string& from, const std::string& to) override {
    release(from);
    release(to);
    const fs::path source = root_ / from;
    const fs::path target = root_ / to;
    make_private_folders(target.parent_path());
    if (::rename(source.c_str(), target.c_str()) != 0) fail_on("rename", source);
  }

  void remove(const std::string& path) override {
    release(path);
    const fs::path whole = root_ / path;
    // A read-only file system refuses before it looks whether the file is there.
    if (size(path) && ::unlink(whole.c_str()) != 0) fail_on("remove", whole);
  }

  void begin_sync(const std::string& path) override {
    const OpenFile file{root_ / path, O_RDONLY};
    if (file.is_open()) ::sync_file_range(file.descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
  }

  void sync(const std::string& path) override {
    const fs::path whole = root_ / path;
    const OpenFile file{whole, O_RDONLY};
    if (!file.is_open() || ::fdatasync(file.descriptor()) != 0) fail_on("sync", whole);
  }

  void sync_folder(const std::string& folder) override { sync_names_in(root_ / folder); }

 private:
  int hold(const std::string& path) {
    if (const auto held = held_.find(path); held != held_.end()) return held->second.descriptor();
    const fs::path whole = root_ / path;
    make_private_folders(whole.parent_path());
    OpenFile file{whole, O_WRONLY | O_CREAT};
    if (!file.is_open()) fail_on("write", whole);
    return held_.emplace(path, std::move(file)).first->second.descriptor();
  }

  fs::path root_;
  std::size_t most_held_ = files_to_hold();
  std::unordered_map<std::string, OpenFile> held_;
};

// The folder itself is locked, which needs no room on the disk and leaves nothing for anyone to delete.
int locked_folder(const fs::path& folder) {
  make_private_folders(folder);
  OpenFile file{folder, O_RDONLY | O_DIRECTORY};
  if (!file.is_open()) fail_on("open the data folder", folder);
  if (::flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0) return file.give_up();
  if (errno != EWOULDBLOCK) fail_on("lock the data folder", folder);
  throw DiskError{"the data folder " + folder.string() +
                  " is in use by another server: stop that one, or give this one its own --data-dir"};
}

}  // namespace

std::unique_ptr<Disk> open_folder_disk(const std::filesystem::path& folder) {
  return std::make_unique<FolderDisk>(folder);
}

FolderLock::FolderLock(const std::filesystem::path& folder) : descriptor_{locked_folder(folder)} {}
FolderLock::~FolderLock() { ::close(descriptor_); }

}  // namespace kerf
