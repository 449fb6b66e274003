// Helpers for the code that flatc generates. Only .cpp files include this, to keep FlatBuffers out of
// headers.
#pragma once

#include "protocol/pose.hpp"
#include "schemas/kerf_generated.h"

namespace kerf {

/// The root of `bytes`, or null if they are not such a buffer. It is read from a copy in `aligned`, since
/// FlatBuffers loads whole words and a payload starts at any address.
template <typename Root>
const Root* verified_root(ByteView bytes, Bytes& aligned, flatbuffers::uoffset_t max_tables) {
  constexpr flatbuffers::uoffset_t kMaxDepth = 16;
  if (bytes.size() < 2 * sizeof(flatbuffers::uoffset_t)) return nullptr;
  aligned.assign(bytes.begin(), bytes.end());
  flatbuffers::Verifier verifier{aligned.data(), aligned.size(), kMaxDepth, max_tables};
  return verifier.VerifyBuffer<Root>(nullptr) ? flatbuffers::GetRoot<Root>(aligned.data()) : nullptr;
}

/// A vector of structs, left out if it is empty. CreateUninitializedVectorOfStructs would align it to the
/// size of a struct, and the padding could take a packet over its limit.
template <typename Items, typename Convert>
auto struct_vector(flatbuffers::FlatBufferBuilder& builder, const Items& items, Convert convert) {
  using Flat = decltype(convert(items[0]));
  const auto fill = [&](std::size_t index, Flat* out, const Items* from) { *out = convert((*from)[index]); };
  return items.empty() ? 0 : builder.CreateVectorOfStructs<Flat>(items.size(), fill, &items);
}

inline ByteView bytes_of(const flatbuffers::Vector<std::uint8_t>* vector) {
  return vector ? ByteView{vector->data(), vector->size()} : ByteView{};
}

inline std::string text_of(const flatbuffers::String* text) { return text ? text->str() : std::string{}; }

inline wire::Pose to_flat(const WirePose& pose) { return {pose.x, pose.y, pose.angle, pose.asleep}; }

inline WirePose from_flat(const wire::Pose& pose) {
  return {std::clamp(pose.x(), -kMaxPoseSteps, kMaxPoseSteps),
          std::clamp(pose.y(), -kMaxPoseSteps, kMaxPoseSteps),
          static_cast<std::uint16_t>(pose.angle() % kAngleSteps), pose.asleep()};
}

}  // namespace kerf
