#include "format/orc/stream.h"

#include <algorithm>
#include <vector>

namespace tarn::orc {
namespace {

constexpr size_t kHeaderSize = 3;
/// An uncompressed stream is read, and cached, in blocks of this size.
constexpr size_t kPlainBlockSize = size_t{128} << 10;

[[noreturn]] void throwCutShort() {
  throwData("a stream is cut short");
}

[[noreturn]] void throwBadIndex() {
  throwData("its row index does not match its streams");
}

Buffer joinPieces(std::span<const Buffer> pieces, size_t size) {
  Buffer whole = Buffer::allocate(size);
  for (std::byte* out = whole.as(); const Buffer& piece : pieces) {
    out = std::copy_n(piece.as(), piece.size(), out);
  }
  return whole;
}

}  // namespace

uint64_t Positions::take() {
  if (rest_.empty()) {
    throwBadIndex();
  }
  return std::exchange(rest_, rest_.subspan(1)).front();
}

void Positions::requireEnd() const {
  if (!rest_.empty()) {
    throwBadIndex();
  }
}

Stream::Stream(const StreamSource& source, ByteRange range)
    : source_(source), range_(range), memory_(source.memory, "an ORC stream") {}

uint64_t Stream::varint() {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const uint8_t part = byte();
    value |= uint64_t{part & 0x7fU} << shift;
    if (part < 0x80) {
      return value;
    }
  }
  throwData("a stream holds a number of over 64 bits");
}

Buffer Stream::takePiece(size_t size) {
  while (atHand() == 0) {
    nextBlock();
  }
  Buffer piece = block_.slice(next_ - block_.as<uint8_t>(), std::min(size, atHand()));
  next_ += piece.size();
  return piece;
}

Buffer Stream::takeShared(size_t size) {
  // The pieces come first, so that a false size fails before it is allocated.
  MemoryReservation memory(source_.memory, "a value in an ORC stream");
  std::vector<Buffer> pieces;
  for (size_t left = size; left > 0; left -= pieces.back().size()) {
    pieces.push_back(takePiece(left));
    memory.grow(2 * pieces.back().size());
  }
  return joinPieces(pieces, size);
}

Buffer Stream::takeRest(MemoryReservation& memory) {
  std::vector<Buffer> pieces;
  size_t size = 0;
  while (atHand() > 0 || hasMoreBlocks()) {
    pieces.push_back(takePiece(SIZE_MAX));
    size += pieces.back().size();
    memory.grow(pieces.back().size());
  }
  return joinPieces(pieces, size);
}

void Stream::skip(uint64_t size) {
  while (size > atHand()) {
    size -= atHand();
    nextBlock();
  }
  next_ += size;
}

void Stream::seek(Positions& positions) {
  uint64_t block = positions.take();
  const uint64_t within = source_.compression.codec ? positions.take() : block % kPlainBlockSize;
  block -= source_.compression.codec ? 0 : within;
  if (block == currentBlock_) {
    next_ = block_.as<uint8_t>();
  } else {
    currentBlock_.reset();
    nextBlock_ = block;
    next_ = end_;
  }
  skip(within);
}

void Stream::nextBlock() {
  if (!hasMoreBlocks()) {
    throwCutShort();
  }
  // The last block goes first, so that the allocator can hand out its warm memory again.
  block_ = {};
  next_ = end_ = nullptr;
  const uint64_t key = range_.offset + nextBlock_;
  std::shared_ptr<const Block> block = source_.cache.find<Block>(key);
  source_.counters.add(block ? "pages from the cache" : "pages read", 1);
  if (!block) {
    block = std::make_shared<Block>(readBlock());
    source_.cache.keep(key, block, block->bytes.size());
  }
  memory_.resize(block->bytes.size());
  currentBlock_ = std::exchange(nextBlock_, nextBlock_ + block->storedSize);
  block_ = block->bytes;
  next_ = block_.as<uint8_t>();
  end_ = next_ + block_.size();
}

Stream::Block Stream::readBlock() const {
  const auto& [codec, blockSize] = source_.compression;
  if (!codec) {
    const size_t size = std::min(kPlainBlockSize, range_.size - nextBlock_);
    return {read(nextBlock_, size), size};
  }
  uint32_t header = 0;
  std::memcpy(&header, read(nextBlock_, kHeaderSize).as(), kHeaderSize);
  Block block{read(nextBlock_ + kHeaderSize, header / 2), kHeaderSize + (header / 2)};
  if (header % 2 == 1) {
    return block;
  }
  const Buffer room = Buffer::allocate(blockSize);
  uint64_t nanoseconds = 0;
  {
    const ScopedTimer timer(nanoseconds);
    const size_t size =
        decompressWithin(*codec, bytesOf(block.bytes), {room.as<uint8_t>(), blockSize});
    block.bytes = room.slice(0, size);
  }
  source_.counters.add("decompress time", nanoseconds, CounterUnit::Nanoseconds);
  // A block counts for its own size, so it may not keep much more alive.
  if (block.bytes.size() < blockSize - (blockSize / 8)) {
    block.bytes = joinPieces({&block.bytes, 1}, block.bytes.size());
  }
  return block;
}

Buffer Stream::read(uint64_t offset, size_t size) const {
  if (size > range_.size - offset) {
    throwCutShort();
  }
  Buffer bytes = Buffer::allocate(size);
  source_.file.read(range_.offset + offset, {bytes.as(), size});
  source_.counters.add("bytes read", size, CounterUnit::Bytes);
  return bytes;
}

}  // namespace tarn::orc
