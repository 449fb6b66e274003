#include "kerf/server/replay/replay_source.hpp"

#include "kerf/server/replay/folder_disk.hpp"

namespace kerf {

ReplaySource ReplaySource::of(ByteView bytes) {
  return {bytes.size(), [bytes](std::uint64_t offset, std::size_t count) {
            const ByteView rest = bytes.subspan(std::min<std::uint64_t>(offset, bytes.size()));
            const ByteView part = rest.first(std::min(count, rest.size()));
            return Bytes{part.begin(), part.end()};
          }};
}

ReplaySource ReplaySource::of(Disk& disk, const std::string& path) {
  const std::optional<std::uint64_t> size = disk.size(path);
  if (!size) throw DiskError{"cannot read " + path + ": there is no such file"};
  return {*size,
          [&disk, path](std::uint64_t offset, std::size_t count) { return disk.read(path, offset, count); }};
}

ReplaySource ReplaySource::of_file(const std::filesystem::path& path) {
  const std::shared_ptr<Disk> disk = open_folder_disk({});
  ReplaySource source = of(*disk, path.string());
  source.read = [disk, read = std::move(source.read)](std::uint64_t offset, std::size_t count) {
    return read(offset, count);
  };
  return source;
}

}  // namespace kerf
