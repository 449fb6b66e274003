// This uses libpng's full interface, since its simplified one mishandles pictures that are both 16 bits deep
// and interlaced.
#include "server/arenas/picture.hpp"

#include <algorithm>
#include <array>
#include <csetjmp>
#include <stdexcept>
#include <string>
#include <vector>

#include <png.h>

namespace kerf {
namespace {

constexpr std::size_t kChannels = 4;

class PngDecoder {
 public:
  explicit PngDecoder(ByteView bytes)
      : rest_{bytes},
        png_{png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)},
        info_{png_create_info_struct(png_)} {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  void read_header() {
    if (!info_) throw std::bad_alloc{};
    guarded([&] {
      png_set_read_fn(png_, this, on_read);
      png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // The caller has a lower limit to name.
      // Text and colour profiles are compressed, and a small one can unpack to a great deal.
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_read_info(png_, info_);
    });
  }

  [[nodiscard]] std::uint32_t width() const { return png_get_image_width(png_, info_); }
  [[nodiscard]] std::uint32_t height() const { return png_get_image_height(png_, info_); }

  /// Red, green, blue and alpha, a byte each.
  [[nodiscard]] Bytes read_pixels() {
    const std::size_t stride = kChannels * width();
    Bytes pixels(stride * height());
    std::vector<png_bytep> rows(height());
    for (std::size_t y = 0; y < rows.size(); ++y) rows[y] = &pixels[y * stride];
    guarded([&] {
      png_set_expand(png_);
      png_set_scale_16(png_);
      png_set_gray_to_rgb(png_);
      png_set_add_alpha(png_, 0xff, PNG_FILLER_AFTER);
      png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
      png_read_image(png_, rows.data());
    });
    return pixels;
  }

 private:
  /// libpng reports an error by a long jump, so `calls` must hold nothing that has a destructor.
  template <typename Calls>
  void guarded(const Calls& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) throw std::invalid_argument{"it is a damaged PNG: " + error_};
    calls();
  }

  static void on_read(png_structp png, png_bytep into, std::size_t size) {
    ByteView& rest = static_cast<PngDecoder*>(png_get_io_ptr(png))->rest_;
    if (size > rest.size()) png_error(png, "the file ends too soon");
    std::ranges::copy(rest.first(size), into);
    rest = rest.subspan(size);
  }

  static void on_error(png_structp png, png_const_charp message) {
    static_cast<PngDecoder*>(png_get_error_ptr(png))->error_ = message;
    png_longjmp(png, 1);
  }

  static void on_warning(png_structp /*png*/, png_const_charp /*message*/) {}

  ByteView rest_;
  std::string error_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

std::string wrong_format(ByteView file, std::string_view wanted) {
  const std::string_view start{reinterpret_cast<const char*>(file.data()),
                               std::min<std::size_t>(file.size(), 1024)};
  if (start.find("version https://git-lfs") < 4) {
    return "it is a Git LFS pointer, not " + std::string{wanted} +
           "; \"git lfs pull\" fetches the file itself";
  }
  const char* found = file.empty()                                           ? "empty"
                      : start.starts_with("\xff\xd8\xff")                    ? "a JPEG"
                      : start.starts_with("RIFF") && start.find("WEBP") == 8 ? "a WebP"
                      : start.starts_with("GIF8")                            ? "a GIF"
                      : start.find("<svg") != std::string_view::npos         ? "an SVG"
                                                                             : nullptr;
  return "it is " + (found ? std::string{found} + ", not " : "not ") + std::string{wanted};
}

Picture decode_png(ByteView png) {
  constexpr std::size_t kSignatureBytes = 8;
  if (png.size() < kSignatureBytes || png_sig_cmp(png.data(), 0, kSignatureBytes) != 0) {
    throw std::invalid_argument{wrong_format(png, "a PNG")};
  }
  PngDecoder decoder{png};
  decoder.read_header();
  if (std::max(decoder.width(), decoder.height()) > kMaxPictureSide) {
    throw std::invalid_argument{"it is too large: " + std::to_string(decoder.width()) + " by " +
                                std::to_string(decoder.height()) + " pixels, and the limit is " +
                                std::to_string(kMaxPictureSide) + " a side"};
  }
  return {static_cast<int>(decoder.width()), static_cast<int>(decoder.height()), decoder.read_pixels()};
}

Silhouette silhouette_of(const Picture& picture, PixelFrame frame, std::uint32_t least_alpha) {
  Bytes alphas(static_cast<std::size_t>(frame.width) * frame.height);
  Mask mask{frame.width, frame.height, std::vector<bool>(alphas.size())};
  std::array<std::uint64_t, 3> sums{};
  std::uint64_t solids = 0;
  for (std::size_t i = 0; i < alphas.size(); ++i) {
    const std::uint8_t* pixel =
        &picture
             .pixels[kChannels * ((frame.y + i / frame.width) * picture.width + frame.x + i % frame.width)];
    alphas[i] = pixel[3];
    if (alphas[i] < least_alpha) continue;
    mask.solid[i] = true;
    ++solids;
    for (std::size_t channel = 0; channel < sums.size(); ++channel) sums[channel] += pixel[channel];
  }
  std::uint64_t mean = 0;
  for (const std::uint64_t sum : sums) mean = mean << 8U | sum / std::max<std::uint64_t>(solids, 1);
  return {std::move(mask), std::move(alphas), static_cast<Colour>(mean)};
}

}  // namespace kerf
