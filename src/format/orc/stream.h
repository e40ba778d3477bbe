// One stream's bytes, decompressed a block at a time.
//
// A compressed stream is a list of blocks, each led by three bytes, little-endian: the block's size
// times two, plus one if it was left as it is. An uncompressed stream has no such framing.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/counters.h"
#include "format/codec/codec.h"
#include "format/page_cache.h"

namespace tarn::orc {

struct Compression {
  std::optional<Codec> codec;
  /// No block is larger, once it is decompressed.
  size_t blockSize = 0;
};

/// All of it outlives the streams.
struct StreamSource {
  const InputFile& file;
  const Compression& compression;
  MemoryBudget& memory;
  Counters& counters;
  PageCache::Chunk& cache;
};

/// The numbers of a row index's entry, from which each decoder in turn takes its own.
class Positions {
 public:
  explicit Positions(std::span<const uint64_t> numbers) : rest_(numbers) {}

  uint64_t take();
  void requireEnd() const;

 private:
  std::span<const uint64_t> rest_;
};

/// Reading past the end is a data error. Not thread-safe.
class Stream {
 public:
  /// The range lies within the file.
  Stream(const StreamSource& source, ByteRange range);

  uint8_t byte() { return *take(1); }
  /// As ByteReader's.
  uint64_t varint();

  /// The bytes stay until the next call, and have a Buffer's padding.
  const uint8_t* take(size_t size) {
    if (size > atHand()) [[unlikely]] {
      joined_ = takeShared(size);
      return joined_.as<uint8_t>();
    }
    return std::exchange(next_, next_ + size);
  }

  /// The same, for as long as the result lives.
  Buffer takeShared(size_t size);
  /// All that is left, in a size that is reserved in `memory`.
  Buffer takeRest(MemoryReservation& memory);
  void skip(uint64_t size);
  void seek(Positions& positions);

  /// For loops that work within the current block: so many bytes lie at peek(), in block().
  size_t atHand() const { return end_ - next_; }
  const uint8_t* peek() const { return next_; }
  const Buffer& block() const { return block_; }

 private:
  struct Block {
    Buffer bytes;
    /// With its header.
    uint64_t storedSize = 0;
  };

  bool hasMoreBlocks() const { return nextBlock_ < range_.size; }
  void nextBlock();
  Block readBlock() const;
  Buffer read(uint64_t offset, size_t size) const;
  /// At most `size` bytes, and at least one.
  Buffer takePiece(size_t size);

  StreamSource source_;
  ByteRange range_;
  MemoryReservation memory_;
  /// Where the current block and the next begin, within the range.
  std::optional<uint64_t> currentBlock_;
  uint64_t nextBlock_ = 0;
  Buffer block_;
  const uint8_t* next_ = nullptr;
  const uint8_t* end_ = nullptr;
  Buffer joined_;
};

}  // namespace tarn::orc
