#include "server/arenas/art.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <xxhash.h>

#include "server/game/arena_views.hpp"

namespace kerf {
namespace {

std::string content_hash(ByteView bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  XXH128_canonical_t digest;
  XXH128_canonicalFromHash(&digest, XXH3_128bits(bytes.data(), bytes.size()));
  std::string hex;
  for (const unsigned byte : digest.digest) hex += {kDigits[byte >> 4U], kDigits[byte & 15U]};
  return hex;
}

PixelFrame frame_in(const Setting& setting, const Picture& picture) {
  const std::span<const Setting> numbers = setting.list(kMaxPictureSide);
  if (numbers.size() != 4) setting.refuse("must be [x, y, width, height], in pixels from the top left");
  const auto pixels = [&](std::size_t index, double least) {
    return static_cast<int>(numbers[index].whole({least, kMaxPictureSide}));
  };
  const PixelFrame frame{pixels(0, 0), pixels(1, 0), pixels(2, 1), pixels(3, 1)};
  if (frame.x + frame.width > picture.width || frame.y + frame.height > picture.height) {
    setting.refuse("reaches outside the picture, which is " + std::to_string(picture.width) + " by " +
                   std::to_string(picture.height) + " pixels");
  }
  return frame;
}

}  // namespace

void add_within(std::size_t& sum, std::size_t more, std::size_t limit, const Setting& at,
                std::string_view what) {
  sum += more;
  if (sum > limit) {
    at.refuse("this takes the arena to " + std::to_string(sum) + ' ' + std::string{what} +
              ", and the limit is " + std::to_string(limit));
  }
}

Sprite FramedPicture::covering(Extent area) const {
  const Vec2 pixel{(area.high.x - area.low.x) / frame.width, (area.high.y - area.low.y) / frame.height};
  Sprite placed = sprite;
  placed.extent = {area.low - Vec2{pixel.x * frame.x, pixel.y * (picture->height - frame.y - frame.height)},
                   area.high + Vec2{pixel.x * (picture->width - frame.x - frame.width), pixel.y * frame.y}};
  return placed;
}

std::pair<std::shared_ptr<const Bytes>, std::string> ArtReader::read_file(const Setting& path) {
  try {
    Bytes file = source_.read_sprite(path.text());
    std::string hash = content_hash(file);
    std::shared_ptr<const Bytes>& shared = files_[hash];
    if (!shared) {
      add_within(bytes_, file.size(), kMaxArenaSpriteBytes, path, "bytes of pictures and sounds");
      shared = std::make_shared<const Bytes>(std::move(file));
    }
    return {shared, std::move(hash)};
  } catch (const std::invalid_argument& error) {
    path.refuse(in_quotes(path.text()) + ": " + error.what());
  }
}

FramedPicture ArtReader::read_picture(const Setting& path, const Setting* frame, const Setting* crisp) {
  const auto [png, hash] = read_file(path);
  const bool is_new = std::exchange(last_hash_, hash) != hash;
  try {
    if (is_new) last_picture_ = std::make_shared<const Picture>(decode_png(*png));
  } catch (const std::invalid_argument& error) {
    path.refuse(in_quotes(path.text()) + ": " + error.what());
  }
  const PixelFrame whole{0, 0, last_picture_->width, last_picture_->height};
  const PixelFrame used = frame ? frame_in(*frame, *last_picture_) : whole;
  const PixelFrame counted = is_new ? whole : used;
  add_within(pixels_, static_cast<std::size_t>(counted.width) * counted.height, kMaxArenaSpritePixels, path,
             "pixels of sprites");
  return {{png, hash, {}, crisp != nullptr && crisp->flag()}, last_picture_, used};
}

Sprite ArtReader::read_backdrop(const Setting& setting, Vec2 size) {
  const bool is_table = setting.is(Setting::Kind::kTable);
  if (is_table) setting.allow_keys({"picture", "frame", "crisp"});
  const FramedPicture framed =
      is_table ? read_picture(setting.require("picture"), setting.find("frame"), setting.find("crisp"))
               : read_picture(setting, nullptr, nullptr);
  const Vec2 pixels{static_cast<double>(framed.frame.width), static_cast<double>(framed.frame.height)};
  const Vec2 half = pixels * (std::max(size.x / pixels.x, size.y / pixels.y) / 2);
  const Vec2 middle{0, size.y / 2};
  return framed.covering({middle - half, middle + half});
}

Sound ArtReader::read_sound(const Setting& entry) {
  auto [file, hash] = read_file(entry);
  if (sound_type_of(*file).empty())
    entry.refuse(in_quotes(entry.text()) + ": " + wrong_format(*file, "an Ogg, MP3 or WAV file"));
  return {std::string{entry.name()}, std::move(file), std::move(hash)};
}

}  // namespace kerf
