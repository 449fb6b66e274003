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

#include "server/replay/framing.hpp"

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
  OpenFile(OpenFile&& other) noexcept : descriptor_{std::exchange(other.descriptor_, -1)} {}
  OpenFile& operator=(OpenFile&&) = delete;
  ~OpenFile() {
    if (is_open()) ::close(descriptor_);
  }

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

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

class DirectoryReader final : public FolderReader {
 public:
  explicit DirectoryReader(fs::path folder) : folder_{std::move(folder)}, at_{folder_, error_} {}

  std::optional<std::string> next() override {
    while (!error_ && at_ != fs::directory_iterator{}) {
      std::error_code ignored;
      const bool is_file = at_->is_regular_file(ignored);
      std::string name = at_->path().filename();
      at_.increment(error_);
      if (is_file) return name;
    }
    if (error_ && error_.value() != ENOENT) fail_on("list", folder_, error_.value());
    return std::nullopt;
  }

 private:
  fs::path folder_;
  std::error_code error_;
  fs::directory_iterator at_;
};

class FolderDisk final : public Disk {
 public:
  FolderDisk(fs::path root, FolderLock* lock) : root_{std::move(root)}, lock_{lock} {}

  std::optional<DiskEntry> stat(const std::string& path) override {
    const fs::path whole = root_ / path;
    struct stat status{};
    if (::stat(whole.c_str(), &status) != 0) {
      if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
      fail_on("read", whole);
    }
    if (!S_ISREG(status.st_mode))
      throw DiskError{"cannot read " + whole.string() + ": it is not a plain file"};
    return DiskEntry{whole.filename(), static_cast<std::uint64_t>(status.st_size), status.st_mtime};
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

  std::unique_ptr<FolderReader> open_folder(const std::string& folder) override {
    return std::make_unique<DirectoryReader>(root_ / folder);
  }

  void write(const std::string& path, std::uint64_t offset, ByteView bytes) override {
    const int descriptor = hold(path, offset == 0);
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
    // Rooms write in rotation, so closing the least recently used file would make every write reopen its
    // file.
    if (held_.size() > most_held_) release(path);
  }

  void release(const std::string& path) override { held_.erase(path); }

  void allocate(const std::string& path, std::uint64_t size) override {
    const int error = ::posix_fallocate(hold(path, true), 0, static_cast<off_t>(size));
    release(path);
    if (error != 0) fail_on("set space aside for", root_ / path, error);
  }

  void truncate(const std::string& path, std::uint64_t size) override {
    const fs::path whole = path_to_change(path);
    if (::truncate(whole.c_str(), static_cast<off_t>(size)) != 0) fail_on("shorten", whole);
  }

  void rename(const std::string& from, const std::string& to) override {
    release(from);
    release(to);
    const fs::path source = root_ / from;
    const fs::path target = path_to_change(to);
    make_private_folders(target.parent_path());
    if (::rename(source.c_str(), target.c_str()) != 0) fail_on("rename", source);
  }

  void remove(const std::string& path) override {
    release(path);
    const fs::path whole = path_to_change(path);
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
  // The folder may have been deleted, and nothing is changed in a new one before that is locked too.
  fs::path path_to_change(const std::string& path) {
    if (lock_ != nullptr) lock_->renew();
    return root_ / path;
  }

  int hold(const std::string& path, bool create) {
    if (const auto held = held_.find(path); held != held_.end()) return held->second.descriptor();
    const fs::path whole = path_to_change(path);
    if (create) make_private_folders(whole.parent_path());
    OpenFile file{whole, O_WRONLY | (create ? O_CREAT : 0)};
    if (!file.is_open()) fail_on("write", whole);
    return held_.emplace(path, std::move(file)).first->second.descriptor();
  }

  fs::path root_;
  FolderLock* lock_;
  std::size_t most_held_ = files_to_hold();
  std::unordered_map<std::string, OpenFile> held_;
};

[[noreturn]] void refuse_folder_in_use(const fs::path& folder) {
  throw DiskError{"the data folder " + folder.string() +
                  " is in use by another server: stop that one, or give this one its own --data-dir"};
}

OpenFile locked_folder(const fs::path& folder) {
  make_private_folders(folder);
  OpenFile file{folder, O_RDONLY | O_DIRECTORY};
  if (!file.is_open()) fail_on("open the data folder", folder);
  if (::flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0) return file;
  if (errno != EWOULDBLOCK) fail_on("lock the data folder", folder);
  refuse_folder_in_use(folder);
}

bool is_mount_point(const fs::path& folder) {
  struct statx status{};
  return ::statx(AT_FDCWD, folder.c_str(), 0, 0, &status) == 0 &&
         (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

}  // namespace

std::unique_ptr<Disk> open_folder_disk(const std::filesystem::path& folder, FolderLock* lock) {
  return std::make_unique<FolderDisk>(folder, lock);
}

// Both locks are on folders, so they need no space on the disk and leave no file for anyone to delete.
struct FolderLock::Locks {
  OpenFile folder;
  OpenFile parent;  // With a lock on one byte, which stands for the folder's name.
};

FolderLock::FolderLock(std::filesystem::path folder) : folder_{std::move(folder)} { lock(); }
FolderLock::~FolderLock() = default;

void FolderLock::renew() {
  struct stat locked{};
  struct stat named{};
  if (locks_ && ::fstat(locks_->folder.descriptor(), &locked) == 0 && ::stat(folder_.c_str(), &named) == 0 &&
      locked.st_dev == named.st_dev && locked.st_ino == named.st_ino) {
    return;
  }
  locks_ = nullptr;
  lock();
}

// The name's lock is a shared one, since a folder cannot be opened for writing. So it is tested first, and
// set by whoever gets the folder's own. Where the parent cannot be read or locked, the folder's lock has to
// do.
void FolderLock::lock() {
  std::error_code ignored;
  fs::path whole = fs::weakly_canonical(fs::absolute(folder_, ignored), ignored);
  if (!whole.has_filename()) whole = whole.parent_path();
  make_private_folders(whole.parent_path());
  // A mount point cannot be deleted, and its name can stand for another folder in another container.
  OpenFile parent{is_mount_point(whole) ? fs::path{} : whole.parent_path(), O_RDONLY | O_DIRECTORY};
  const auto name_lock = [&](short type) {
    struct flock range{};
    range.l_type = type;
    range.l_start = static_cast<off_t>(checksum_of(as_view(whole.filename().native())) >> 2U);
    range.l_len = 1;
    return range;
  };
  struct flock other = name_lock(F_WRLCK);
  if (::fcntl(parent.descriptor(), F_OFD_GETLK, &other) == 0 && other.l_type != F_UNLCK)
    refuse_folder_in_use(folder_);
  OpenFile folder = locked_folder(folder_);
  struct flock ours = name_lock(F_RDLCK);
  ::fcntl(parent.descriptor(), F_OFD_SETLK, &ours);
  locks_ = std::make_unique<Locks>(Locks{std::move(folder), std::move(parent)});
}

}  // namespace kerf
