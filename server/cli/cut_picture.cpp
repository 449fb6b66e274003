#include "server/cli/cut_picture.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "server/geometry/measure.hpp"

namespace kerf {
namespace {

constexpr int kPaneWidth = 240;  // A cut takes two panes, and there are two cuts in a row.
constexpr int kPaneHeight = 220;
constexpr int kTitleHeight = 28;
constexpr double kPaneMargin = 14;
constexpr std::size_t kCutsPerRow = 2;
constexpr std::size_t kMaxTitleCharacters = 48;
constexpr double kPieceSpread = 0.3;  // Pieces move this share further from the centre of the whole.
constexpr std::array kPieceColours{"#f2b134", "#4fb0c6", "#8ac926", "#c77dff",
                                   "#ff8fa3", "#6c8ef5", "#2ec4a6"};

/// Truncates valid UTF-8, and escapes it for XML.
std::string title_markup(std::string_view title) {
  std::string markup;
  std::size_t characters = 0;
  for (std::size_t i = 0; i < title.size(); ++i) {
    const auto byte = static_cast<unsigned char>(title[i]);
    if ((byte & 0xC0U) != 0x80U && ++characters > kMaxTitleCharacters) return markup + "…";
    if (const std::string_view rest = title.substr(i, 3); rest == "\uFFFE" || rest == "\uFFFF") {
      i += 2;  // XML has no way to write these.
    } else if (byte == '<' || byte == '>' || byte == '&') {
      markup += "&#" + std::to_string(byte) + ";";
    } else {
      markup += byte < ' ' ? ' ' : title[i];
    }
  }
  return markup;
}

/// Converts metres to the pixels of a pane.
struct PaneView {
  Vec2 centre;
  double scale = 1;

  void write(std::ostream& out, std::span<const Point> points, Vec2 shift) const {
    char command = 'M';
    for (const Point point : points) {
      const Vec2 at = (to_metres(point) + shift - centre) * scale;
      out << command << kPaneWidth / 2.0 + at.x << ' ' << kPaneHeight / 2.0 - at.y;
      command = 'L';
    }
  }

  void draw(std::ostream& out, const Shape& shape, Vec2 shift, const char* colour) const {
    out << "<path fill='" << colour << "' d='";
    for (const Ring& ring : shape) {
      write(out, ring, shift);
      out << 'Z';
    }
    out << "'/>\n";
  }
};

/// Fits the shape, with a margin for its pieces to spread into.
PaneView view_of(const Shape& shape, Vec2 centroid) {
  const auto [low, high] = bounds_of(shape);
  const Vec2 size = (to_metres(high) - to_metres(low)) * (1 + kPieceSpread);
  const Vec2 middle = (to_metres(low) + to_metres(high)) * 0.5;
  return {middle + (middle - centroid) * kPieceSpread,
          std::min((kPaneWidth - 2 * kPaneMargin) / size.x, (kPaneHeight - 2 * kPaneMargin) / size.y)};
}

}  // namespace

void CutPicture::add(std::string_view title, const CutInput& input, std::span<const Shape> pieces) {
  const std::size_t index = cuts_++;
  if (index >= kMaxPicturedCuts) return;
  const std::size_t left = index % kCutsPerRow * 2 * kPaneWidth;
  const std::size_t top = index / kCutsPerRow * (kTitleHeight + kPaneHeight) + kTitleHeight;
  const Vec2 centroid = moments_of(input.shape).centroid;
  const PaneView view = view_of(input.shape, centroid);
  std::ostringstream out;
  const auto open_pane = [&](std::size_t x) {
    out << "<svg x='" << x << "' y='" << top << "' width='" << kPaneWidth << "' height='" << kPaneHeight
        << "' stroke='#333' stroke-linejoin='round'>\n";
  };

  out << "<text x='" << left + kPaneWidth << "' y='" << top - 4 << "'>" << title_markup(title) << ": "
      << (pieces.size() == 1 ? "untouched" : std::to_string(pieces.size()) + " pieces") << "</text>\n";
  open_pane(left);
  view.draw(out, input.shape, {}, "#d9dde3");
  out << "<path fill='none' stroke='#e0261c' stroke-width='2' stroke-linecap='round' d='";
  view.write(out, input.stroke, {});
  out << "'/>\n</svg>\n";
  open_pane(left + kPaneWidth);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Vec2 shift = (moments_of(pieces[i]).centroid - centroid) * kPieceSpread;
    view.draw(out, pieces[i], shift, kPieceColours.at(i % kPieceColours.size()));
  }
  out << "</svg>\n";
  panels_ += out.str();
}

std::string CutPicture::svg() const {
  const std::size_t drawn = std::clamp<std::size_t>(cuts_, 1, kMaxPicturedCuts);
  const std::size_t width = std::min(drawn, kCutsPerRow) * 2 * kPaneWidth;
  const std::size_t height = (drawn + kCutsPerRow - 1) / kCutsPerRow * (kTitleHeight + kPaneHeight);
  std::ostringstream out;
  out << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width << "' height='" << height
      << "' viewBox='0 0 " << width << ' ' << height
      << "' font-family='sans-serif' font-size='14' text-anchor='middle'>\n"
      << "<rect width='100%' height='100%' fill='#fff'/>\n"
      << panels_ << "</svg>\n";
  return out.str();
}

}  // namespace kerf
