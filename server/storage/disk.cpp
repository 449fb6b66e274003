#include "server/storage/disk.hpp"

#include <algorithm>

namespace kerf {

std::optional<std::uint64_t> Disk::size(const std::string& path) {
  const std::optional<DiskEntry> entry = stat(path);
  return entry ? std::optional{entry->size} : std::nullopt;
}

std::vector<DiskEntry> Disk::list(const std::string& folder) {
  const std::string prefix = folder.empty() ? "" : folder + "/";
  std::vector<DiskEntry> entries;
  const std::unique_ptr<FolderReader> reader = open_folder(folder);
  while (const std::optional<std::string> name = reader->next()) {
    if (std::optional<DiskEntry> entry = stat(prefix + *name)) entries.push_back(std::move(*entry));
  }
  std::ranges::sort(entries, {}, &DiskEntry::name);
  return entries;
}

}  // namespace kerf
