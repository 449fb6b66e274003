#include "server/storage/replay_file.hpp"

#include "server/storage/folder_disk.hpp"

namespace kerf {

ReplaySource open_replay(Disk& disk, const std::string& path) {
  const std::optional<std::uint64_t> size = disk.size(path);
  if (!size) throw DiskError{"cannot read " + path + ": there is no such file"};
  return {*size,
          [&disk, path](std::uint64_t offset, std::size_t count) { return disk.read(path, offset, count); }};
}

ReplaySource open_replay_file(const std::filesystem::path& path) {
  const std::shared_ptr<Disk> disk = open_folder_disk({});
  ReplaySource source = open_replay(*disk, path.string());
  source.read = [disk, read = std::move(source.read)](std::uint64_t offset, std::size_t count) {
    return read(offset, count);
  };
  return source;
}

}  // namespace kerf
