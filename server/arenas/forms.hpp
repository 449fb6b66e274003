// The keys that give a shape, a wall or a zone its form: box, circle, outline and sprite.
#pragma once

#include <map>
#include <memory>
#include <numbers>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/pose.hpp"
#include "server/arenas/loader.hpp"
#include "server/settings/setting.hpp"

namespace kerf {

/// A table's `at`, and its `angle` in degrees. Each is zero when left out.
[[nodiscard]] Pose read_pose(const Setting& table);

/// Turns a file's degrees into radians.
inline constexpr double kRadiansPerDegree = std::numbers::pi / 180;
inline constexpr Range kAngleDegrees{-360, 360};

struct Form {
  std::vector<Shape> islands;  // Valid and canonical. Only a sprite can have more than one.
  std::optional<Sprite> sprite;
  std::optional<Colour> colour;  // What a sprite looks like from afar.
};

/// Reads the forms of one arena, and checks the limits on their sum. Throws SettingError.
class FormReader {
 public:
  explicit FormReader(const ArenaSource& source) : source_{source} {}

  /// A [[shape]], in its material frame. Every island is large enough to be a fragment.
  [[nodiscard]] Form read_model(const Setting& table);
  /// A [[wall]] or a [[zone]], in the world.
  [[nodiscard]] Shape read_fixed(const Setting& table);

 private:
  [[nodiscard]] Form read_sprite(const Setting& table, const Setting& path);
  void count_vertices(const Setting& form, const Shape& shape);

  const ArenaSource& source_;
  std::map<std::string, std::shared_ptr<const Bytes>> pictures_;  // By hash.
  std::size_t vertices_ = 0;
  std::size_t sprite_bytes_ = 0;
  std::size_t sprite_pixels_ = 0;
};

}  // namespace kerf
