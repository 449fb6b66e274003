// What bounds the time and the memory of an import. Each is far beyond what an arena can hold.
#pragma once

#include <cstddef>

namespace kerf::tiled {

inline constexpr std::size_t kMaxFileBytes = 8U << 20U;  // Of a map, a tileset or a template.
inline constexpr std::size_t kMaxFiles = 256;            // Tilesets and templates.
inline constexpr std::size_t kMaxTotalBytes = 32U << 20U;
inline constexpr std::size_t kMaxNesting = 64;  // The XML parser and the readers recurse.
inline constexpr std::size_t kMaxXmlElements = 200'000;
inline constexpr std::size_t kMaxObjects = 4096;  // Each end of a rope is tried against every place.
inline constexpr std::size_t kMaxPoints = 4096;
inline constexpr std::size_t kMaxTextBytes = 16U << 10U;
inline constexpr std::size_t kMaxProperties = 256;
inline constexpr std::size_t kMaxKeyParts = 4;  // The longest key, material.NAME.friction, has three.
/// Of points and properties, counted for each object or layer that inherits them.
inline constexpr std::size_t kMaxExpandedBytes = 16U << 20U;

}  // namespace kerf::tiled
