#include "server/settings/small_file.hpp"

#include <fstream>
#include <stdexcept>

namespace kerf {

void refuse_unreadable(const std::error_code& error) {
  if (error) throw std::invalid_argument{"it cannot be read: " + error.message()};
}

Bytes read_small_file(const std::filesystem::path& path, std::size_t limit) {
  std::error_code error;
  const bool regular = std::filesystem::is_regular_file(path, error);  // A pipe or a device may never end.
  refuse_unreadable(error);
  if (!regular) throw std::invalid_argument{"it is not a regular file"};
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  refuse_unreadable(error);
  if (size > limit) {
    throw std::invalid_argument{"it is too large: " + std::to_string(size) + " bytes, and the limit is " +
                                std::to_string(limit)};
  }
  Bytes bytes(size);
  errno = EIO;
  if (!std::ifstream{path, std::ios::binary}.read(reinterpret_cast<char*>(bytes.data()),
                                                  static_cast<std::streamsize>(size))) {
    refuse_unreadable({errno, std::generic_category()});
  }
  return bytes;
}

}  // namespace kerf
