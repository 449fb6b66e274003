// The checks that come before any field of a stored FlatBuffer is read.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include <flatbuffers/flatbuffers.h>

#include "server/game/arena_check.hpp"

namespace kerf {

/// A verified copy of some bytes. It is a copy since they may lie anywhere in a file, and doubles must be
/// aligned. Throws std::invalid_argument for other bytes, and for a version that is not from 1 to `newest`.
template <typename Root>
class StoredBuffer {
 public:
  StoredBuffer(ByteView bytes, const char* identifier, std::uint32_t newest, std::string_view what) {
    constexpr std::size_t kHeaderBytes = 8;
    if (bytes.size() < kHeaderBytes || bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE ||
        !flatbuffers::BufferHasIdentifier(bytes.data(), identifier)) {
      refuse_value(what, "does not start as one");
    }
    words_.resize(bytes.size() / sizeof(std::uint64_t) + 1);
    std::memcpy(words_.data(), bytes.data(), bytes.size());
    flatbuffers::Verifier verifier{reinterpret_cast<const std::uint8_t*>(words_.data()), bytes.size()};
    if (!verifier.VerifyBuffer<Root>(identifier)) refuse_value(what, "is damaged");
    if (const std::uint32_t version = root().version(); version == 0 || version > newest) {
      refuse_value(what, "is of version " + std::to_string(version) + ", and this build reads up to " +
                             std::to_string(newest));
    }
  }

  [[nodiscard]] const Root& root() const { return *flatbuffers::GetRoot<Root>(words_.data()); }

 private:
  std::vector<std::uint64_t> words_;
};

/// FlatBuffers' verifier checks the alignment of a vector's length only, and not that of its items.
template <typename Item>
void check_doubles_are_aligned(const flatbuffers::Vector<Item>& items, std::string_view what) {
  if (items.size() > 0 && reinterpret_cast<std::uintptr_t>(items.Data()) % alignof(double) != 0) {
    refuse_value(what, "is damaged");
  }
}

[[nodiscard]] inline Bytes finished_bytes(const flatbuffers::FlatBufferBuilder& builder) {
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

}  // namespace kerf
