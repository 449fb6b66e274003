#include "server/replay/blocks.hpp"

#include <zstd.h>

namespace kerf {
namespace {

constexpr std::size_t kBlockHeadBytes = 16;
constexpr std::size_t kBlockTailBytes = 8;
constexpr int kCompressionLevel = 1;

bool may_inflate(std::size_t stored, std::size_t size) {
  return stored < size && size <= kMaxInflatedBytes && size <= stored * kMaxBlockRatio;
}

std::uint64_t last_word(ByteView bytes) {
  ByteReader reader{bytes.last(kBlockTailBytes)};
  return read_word<std::uint64_t>(reader);
}

}  // namespace

BlockWriter::BlockWriter() : context_{ZSTD_createCCtx(), ZSTD_freeCCtx} {
  if (!context_) throw std::bad_alloc{};
}

ReplayPosition BlockWriter::open(Bytes& out) {
  put_bytes(out, kReplayFormat.preamble());
  return {FileFormat::kPreambleBytes, last_word(out)};
}

void BlockWriter::put(Bytes& out, ReplayPosition& position, BlockKind kind, ByteView content) {
  ByteView stored = content;
  if (content.size() <= kMaxInflatedBytes) {
    compressed_.resize(std::max(compressed_.size(), ZSTD_compressBound(content.size())));
    const std::size_t size = ZSTD_compressCCtx(context_.get(), compressed_.data(), compressed_.size(),
                                               content.data(), content.size(), kCompressionLevel);
    if (ZSTD_isError(size) == 0 && may_inflate(size, content.size())) stored = {compressed_.data(), size};
  }

  const std::size_t begin = out.size();
  const auto so_far = [&] { return ByteView{out}.subspan(begin); };
  put_word(out, raw(kind));
  put_word(out, static_cast<std::uint32_t>(stored.size()));
  put_word(out, static_cast<std::uint32_t>(content.size()));
  put_word(out, static_cast<std::uint32_t>(checksum_of(so_far())));
  put_bytes(out, stored);
  position.checksum = checksum_of(so_far(), position.checksum);
  put_word(out, position.checksum);
  position.size += so_far().size();
  position.broken_off = kind == BlockKind::kBreak;
}

BlockReader::BlockReader(const ReplaySource& source, std::uint64_t from)
    : source_{source}, context_{ZSTD_createDCtx(), ZSTD_freeDCtx} {
  if (!context_) throw std::bad_alloc{};
  kReplayFormat.check(source.read(0, FileFormat::kPreambleBytes));
  position_.size = std::max<std::uint64_t>(from, FileFormat::kPreambleBytes);
  position_.checksum = last_word(fetch(position_.size - kBlockTailBytes, kBlockTailBytes));
}

std::optional<Block> BlockReader::next() {
  if (position_.size == source_.size) return std::nullopt;
  // The head has its own check, or a flipped length would look like a file that was cut off.
  const Bytes head = fetch(position_.size, kBlockHeadBytes);
  ByteReader reader{head};
  const BlockKind kind{read_word<std::uint32_t>(reader)};
  const std::size_t stored_size = read_word<std::uint32_t>(reader);
  const std::size_t size = read_word<std::uint32_t>(reader);
  const auto check = static_cast<std::uint32_t>(checksum_of(ByteView{head}.first(head.size() - 4)));
  if (read_word<std::uint32_t>(reader) != check) damaged("fails its checksum");
  if (size > kMaxBlockBytes || (stored_size != size && !may_inflate(stored_size, size))) {
    damaged("claims " + std::to_string(size) + " bytes, which is over the limit");
  }

  stored_ = fetch(position_.size, kBlockHeadBytes + stored_size + kBlockTailBytes);
  const ByteView covered = ByteView{stored_}.first(kBlockHeadBytes + stored_size);
  if (checksum_of(covered, position_.checksum) != last_word(stored_)) damaged("fails its checksum");
  ByteView content = covered.subspan(kBlockHeadBytes);
  if (stored_size != size) {
    inflated_.resize(size);
    if (ZSTD_decompressDCtx(context_.get(), inflated_.data(), size, content.data(), content.size()) != size) {
      damaged("does not decompress to the size that it claims");
    }
    content = inflated_;
  }
  position_ = {position_.size + stored_.size(), last_word(stored_), kind == BlockKind::kBreak};
  return Block{kind, content};
}

Bytes BlockReader::fetch(std::uint64_t offset, std::size_t count) const {
  Bytes bytes;
  if (offset <= source_.size && count <= source_.size - offset) bytes = source_.read(offset, count);
  if (bytes.size() != count) {
    throw BadFile{BadFile::Kind::kCutOff,
                  "cut off within the block at byte " + std::to_string(position_.size)};
  }
  return bytes;
}

void BlockReader::damaged(std::string_view how) const {
  throw BadFile{BadFile::Kind::kDamaged,
                "damaged: the block at byte " + std::to_string(position_.size) + " " + std::string{how}};
}

std::optional<std::uint64_t> checksum_before(const ReplaySource& source, std::uint64_t size) {
  if (size < kBlockTailBytes || size > source.size) return std::nullopt;
  const Bytes bytes = source.read(size - kBlockTailBytes, kBlockTailBytes);
  return bytes.size() == kBlockTailBytes ? std::optional{last_word(bytes)} : std::nullopt;
}

}  // namespace kerf
