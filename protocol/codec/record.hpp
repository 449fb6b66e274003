// A stream is a sequence of records. Each is a varint of the length and the encoding, and then one message.
#pragma once

#include "protocol/codec/byte_io.hpp"

namespace kerf {

struct Record {
  bool packed = false;
  ByteView body;
};

inline void append_record(Bytes& stream, Record record) {
  put_varint(stream, record.body.size() * 2 + (record.packed ? 1 : 0));
  put_bytes(stream, record.body);
}

}  // namespace kerf
