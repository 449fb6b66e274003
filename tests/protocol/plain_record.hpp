// It is apart from support.hpp so that the fuzzers can use it too.
#pragma once

#include <variant>

#include "protocol/codec/message_codec.hpp"

namespace kerf::test {

/// Any message of the server's, as one record in the plain encoding.
inline Bytes plain_record(const ServerMessage& message) {
  Bytes stream;
  std::visit(
      [&](const auto& each) {
        if constexpr (requires { each.tick; }) {
          append_message(stream, each.tick, each);
        } else {
          append_message(stream, each);
        }
      },
      message);
  return stream;
}

}  // namespace kerf::test
