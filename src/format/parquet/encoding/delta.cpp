#include "format/parquet/encoding/delta.h"

#include <algorithm>
#include <array>

#include "base/int128.h"
#include "format/parquet/encoding/kernels.h"
#include "format/parquet/encoding/plain.h"

namespace tarn::parquet {
namespace {

constexpr uint64_t kMiniblockMultiple = 32;
/// How many differences are unpacked at a time.
constexpr size_t kSliceSize = 256;

/// Writes `count` values after `out[-1]`, which is the value before them.
template <typename T>
void addUp(const uint8_t* packed, uint32_t bitWidth, T least, size_t count, T* out) {
  T value = out[-1];
  if (bitWidth > 32) {
    for (size_t i = 0, bit = 0; i < count; ++i, bit += bitWidth) {
      const auto word =
          static_cast<uint64_t>(loadUnaligned<UInt128>(packed + (bit / 8)) >> bit % 8);
      out[i] = value += least + (word & (UINT64_MAX >> (64 - bitWidth)));
    }
    return;
  }
  std::array<uint32_t, kSliceSize + (Buffer::kPadding / sizeof(uint32_t))> excess;
  for (size_t done = 0; done < count; done += kSliceSize) {
    const size_t size = std::min(kSliceSize, count - done);
    unpackBits(packed, bitWidth, done, size, excess.data());
    for (size_t i = 0; i < size; ++i) {
      out[done + i] = value += least + excess[i];
    }
  }
}

template <typename T>
Buffer readAs(ByteReader& bytes, const EncodedValues& page) {
  const uint64_t blockSize = bytes.varint();
  const uint64_t miniblocks = bytes.varint();
  if (blockSize == 0 || blockSize > UINT32_MAX || miniblocks == 0 || blockSize % miniblocks != 0 ||
      blockSize / miniblocks % kMiniblockMultiple != 0) {
    bytes.fail("has blocks of an impossible size");
  }
  if (bytes.varint() != page.count) {
    bytes.fail("does not hold as many values as its header says");
  }
  const uint64_t miniblockSize = blockSize / miniblocks;
  const Buffer values = page.allocate(page.count * sizeof(T));
  values.as<T>()[0] = bytes.zigzag();
  for (size_t done = 1; done < page.count;) {
    const auto least = static_cast<T>(bytes.zigzag());
    // Miniblocks past the last value have a width, which may be anything, but no bytes.
    for (const uint8_t bitWidth : bytes.take(miniblocks)) {
      if (done == page.count) {
        break;
      }
      if (bitWidth > 64) {
        bytes.fail("has differences of over 64 bits");
      }
      const size_t count = std::min<size_t>(miniblockSize, page.count - done);
      addUp(bytes.take(miniblockSize / 8 * bitWidth).data(), bitWidth, least, count,
            values.as<T>() + done);
      done += count;
    }
  }
  return values;
}

}  // namespace

Buffer readDeltas(ByteReader& bytes, uint32_t width, const EncodedValues& page) {
  return width == sizeof(uint32_t) ? readAs<uint32_t>(bytes, page) : readAs<uint64_t>(bytes, page);
}

ValueDecoderPtr decodeDeltas(const EncodedValues& page) {
  ByteReader bytes(bytesOf(page.bytes), "a page of deltas");
  return selectFrom({.values = readDeltas(bytes, page.width, page)}, page.width);
}

}  // namespace tarn::parquet
