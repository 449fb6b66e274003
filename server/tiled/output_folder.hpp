// The folder that an imported arena goes to, and the pictures and sounds that it needs there.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "protocol/units.hpp"
#include "server/tiled/report.hpp"

namespace kerf::tiled {

class OutputFolder {
 public:
  /// With `copies`, a file from elsewhere gets a name in the folder; without, a path that leads out of it.
  OutputFolder(const std::filesystem::path& folder, bool copies);

  /// What the arena calls this file. Nothing is written yet.
  [[nodiscard]] std::string name_of(const std::filesystem::path& file);

  /// The bytes of a file that name_of has named. Throws std::invalid_argument with the cause.
  [[nodiscard]] Bytes read(const std::string& name) const;

  /// Makes the copies, and writes the arena as `file`. Throws std::system_error.
  void write(const std::filesystem::path& file, const std::string& toml, Notes& notes) const;

 private:
  [[nodiscard]] std::string name_for_copy(const std::filesystem::path& source) const;

  std::filesystem::path folder_;
  bool copies_;
  std::map<std::filesystem::path, std::string> names_;
  std::map<std::string, std::filesystem::path> sources_;
};

/// The first line of an imported arena. It has a checksum of the rest, by which a later import knows its own.
[[nodiscard]] std::string signature_line(std::string_view body);

/// Whether there is no such file, or an import wrote it and nobody has changed it since.
[[nodiscard]] bool may_overwrite(const std::filesystem::path& file);

}  // namespace kerf::tiled
