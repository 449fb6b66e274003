// The pictures and sounds that an arena names.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "server/arenas/loader.hpp"
#include "server/arenas/picture.hpp"
#include "server/settings/setting.hpp"

namespace kerf {

/// A picture, and the part of it that is used.
struct FramedPicture {
  Sprite sprite;  // With no extent yet.
  std::shared_ptr<const Picture> picture;
  PixelFrame frame;

  /// The sprite, placed so that the frame covers `area`.
  [[nodiscard]] Sprite covering(Extent area) const;
};

/// Adds to one of an arena's totals, and refuses `at` if that goes over its limit. `what` is such as
/// "vertices".
void add_within(std::size_t& sum, std::size_t more, std::size_t limit, const Setting& at,
                std::string_view what);

/// Reads the files of one arena, and checks the limits on their sum. Throws SettingError.
class ArtReader {
 public:
  explicit ArtReader(const ArenaSource& source) : source_{source} {}

  /// `frame` and `crisp` are null where the arena does not give them.
  [[nodiscard]] FramedPicture read_picture(const Setting& path, const Setting* frame, const Setting* crisp);
  /// It covers the whole view, and keeps its proportions.
  [[nodiscard]] Sprite read_backdrop(const Setting& setting, Vec2 size);
  /// `entry` is a name with a path.
  [[nodiscard]] Sound read_sound(const Setting& entry);

 private:
  [[nodiscard]] std::pair<std::shared_ptr<const Bytes>, std::string> read_file(const Setting& path);

  const ArenaSource& source_;
  std::map<std::string, std::shared_ptr<const Bytes>> files_;  // By hash.
  std::string last_hash_;  // The frames of a sheet usually come in a row, so the last picture is kept.
  std::shared_ptr<const Picture> last_picture_;
  std::size_t bytes_ = 0;
  std::size_t pixels_ = 0;
};

}  // namespace kerf
