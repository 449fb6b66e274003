// An SVG picture of cuts: for each, the shape with its stroke, and beside it the pieces, drawn apart.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "server/geometry/shape.hpp"

namespace kerf {

inline constexpr std::size_t kMaxPicturedCuts = 200;  // Viewers give up on a taller picture.

class CutPicture {
 public:
  /// Past kMaxPicturedCuts, a cut is only counted.
  void add(std::string_view title, const CutInput& input, std::span<const Shape> pieces);

  [[nodiscard]] std::size_t cuts() const { return cuts_; }
  [[nodiscard]] std::string svg() const;

 private:
  std::string panels_;
  std::size_t cuts_ = 0;
};

}  // namespace kerf
