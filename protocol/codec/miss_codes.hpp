// Prefix codes for how far a pose is from its prediction. A miss is written as its number of bits, in one of
// these codes, and then those bits. docs/dense.md says which code is for what.
#pragma once

#include <array>
#include <cstdlib>
#include <string_view>

#include "protocol/codec/bit_io.hpp"
#include "protocol/system/compiler.hpp"

namespace kerf {

class MissCode {
 public:
  static constexpr unsigned kSizes = 13;
  static constexpr unsigned kLongest = kSizes - 1;  // This size stands for all from it on.

  /// A hex digit for each size: the length of its word. Words are given out as in DEFLATE.
  // NOLINTNEXTLINE(google-explicit-constructor): the table below is a list of strings.
  constexpr MissCode(const char* lengths) {
    unsigned word = 0;
    unsigned rank = 0;
    for (unsigned length = 1; length < kSizes; ++length, word <<= 1U) {
      for (unsigned size = 0; size < kSizes; ++size) {
        if (std::string_view{"0123456789abc"}.find(lengths[size]) != length) continue;
        lengths_[size] = static_cast<std::uint8_t>(length);
        for (unsigned bit = 0; bit < length; ++bit)
          words_[size] = static_cast<std::uint16_t>(words_[size] << 1U | ((word >> bit) & 1U));
        by_length_[rank++] = static_cast<std::uint8_t>(size);
        ++word;
      }
    }
  }

  [[nodiscard]] static unsigned size_of(std::int32_t miss) {
    return std::min<unsigned>(std::bit_width(static_cast<std::uint32_t>(std::abs(miss))), kLongest);
  }

  /// Returns the size. A miss is under 2^26.
  KERF_ALWAYS_INLINE unsigned write(BitWriter& out, std::int32_t miss) const {
    const unsigned size = size_of(miss);
    if (size == kLongest) {
      out.bits(words_[size], lengths_[size]);
      out.golomb(zigzag(miss), kLongest);
      return size;
    }
    // The top bit of the magnitude is known, so the sign takes its place.
    const std::uint32_t rest =
        (static_cast<std::uint32_t>(std::abs(miss)) << 1U | (miss < 0 ? 1U : 0U)) & ((1U << size) - 1);
    out.bits(words_[size] | std::uint64_t{rest} << lengths_[size], lengths_[size] + size);
    return size;
  }

  std::int32_t read(BitReader& in) const {
    const std::uint64_t ahead = in.peek();
    // Each code is complete, so some word matches. The likeliest come first.
    const unsigned size = *std::ranges::find_if(
        by_length_, [&](unsigned each) { return (ahead & ((1U << lengths_[each]) - 1)) == words_[each]; });
    in.skip(lengths_[size]);
    if (size == kLongest) return unzigzag(in.golomb(kLongest));
    const std::uint32_t rest = in.bits(size);
    const auto magnitude = static_cast<std::int32_t>((rest | 1U << size) >> 1U);
    return (rest & 1U) != 0 ? -magnitude : magnitude;
  }

  [[nodiscard]] constexpr bool is_complete() const {
    unsigned space = 0;
    for (const unsigned length : lengths_) space += 1U << (kSizes - length);
    return space == 1U << kSizes;
  }

 private:
  std::array<std::uint16_t, kSizes> words_{};  // With the first bit lowest.
  std::array<std::uint8_t, kSizes> lengths_{};
  std::array<std::uint8_t, kSizes> by_length_{};
};

// They were fitted to bots' play in the arenas frenzy and pile, and are part of the format.
inline constexpr std::array<MissCode, 4> kFlyingCodes{"1255555666666", "2146555566788", "2134568999999",
                                                      "3323334567899"};
inline constexpr std::array<MissCode, 9> kKnockedCodes{"3223444568888", "4333333356788", "6554332245788",
                                                       "7655432234588", "7655433233457", "8976543223449",
                                                       "8976664322339", "9877766432229", "aa97695432229"};
inline constexpr std::array<MissCode, 9> kRestingCodes{"1235667777776", "2134588888888", "3222457888888",
                                                       "5322246889999", "5433223679999", "6553322357899",
                                                       "7665332235688", "6554433323577", "9876544322349"};
static_assert(std::ranges::all_of(kFlyingCodes, &MissCode::is_complete) &&
              std::ranges::all_of(kKnockedCodes, &MissCode::is_complete) &&
              std::ranges::all_of(kRestingCodes, &MissCode::is_complete));

}  // namespace kerf
