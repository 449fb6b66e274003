// Tiled's files as JSON, whichever format they are in. Everything here throws ImportError.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include <nlohmann/json.hpp>

namespace kerf::tiled {

using Json = nlohmann::json;

/// Reads the files of one map, within the limits on all of them together.
class DocumentReader {
 public:
  /// `type` is "map", "tileset" or "template". The content decides the format, whatever the file's name.
  [[nodiscard]] Json read(const std::filesystem::path& file, const std::string& type);

 private:
  std::size_t files_ = 0;
  std::size_t bytes_ = 0;
};

// XML has only text, so these take a number or a flag as text too. A missing field gives the fallback.
[[nodiscard]] double number_in(const Json& node, const char* key, double fallback = 0);
[[nodiscard]] bool flag_in(const Json& node, const char* key, bool fallback = false);
[[nodiscard]] std::string text_in(const Json& node, const char* key, const std::string& fallback = "");
[[nodiscard]] std::uint32_t whole_in(const Json& node, const char* key);
[[nodiscard]] std::span<const Json> list_in(const Json& node, const char* key);
/// Tiled 1.9 writes "class" where other versions write "type".
[[nodiscard]] std::string class_in(const Json& node, const std::string& fallback = "");

/// A path that a file in `folder` gives.
[[nodiscard]] std::filesystem::path path_from(const std::filesystem::path& folder, std::string path);

}  // namespace kerf::tiled
