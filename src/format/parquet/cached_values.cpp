#include "format/parquet/cached_values.h"

#include <algorithm>
#include <bit>

#include "format/parquet/encoding/dictionary.h"
#include "format/parquet/encoding/kernels.h"
#include "format/parquet/encoding/plain.h"
#include "format/parquet/page_values.h"
#include "vector/reshape.h"

namespace tarn::parquet {
namespace {

/// Extracting one value costs about as much as unpacking this many and choosing among them.
constexpr size_t kSparseRatio = 4;
/// Short runs are slow to walk through, so indices are packed if that takes at most so many times
/// the room.
constexpr size_t kMostGrowth = 16;

template <typename T>
class PackedDecoder final : public ValueDecoder {
 public:
  using Unsigned = std::make_unsigned_t<T>;

  PackedDecoder(Buffer bits, uint32_t width, Unsigned least)
      : bits_(std::move(bits)), width_(width), least_(least) {}

  StoredValues read(const Selection& positions) override {
    const size_t count = positions.size();
    const Buffer values = Buffer::allocate<Unsigned>(count);
    Unsigned* __restrict out = values.as<Unsigned>();
    const auto* bits = bits_.as<uint8_t>();
    const uint32_t width = width_;
    const Unsigned least = least_;
    const Selection wanted = positions;
    if (wanted.isContiguous()) {
      unpackAbove(bits, width, wanted.first(), count, least, out);
    } else if (count * kSparseRatio < wanted.extent()) {
      for (size_t i = 0; i < count; ++i) {
        out[i] = least + extractBits(bits, width, wanted[i]);
      }
    } else {
      const Buffer unpacked = Buffer::allocate<uint32_t>(wanted.extent());
      const uint32_t* distances = unpacked.as<uint32_t>();
      unpackBits(bits, width, wanted.first(), wanted.extent(), unpacked.as<uint32_t>());
      const size_t first = wanted.offsets.front();
#pragma clang loop unroll_count(4) vectorize(disable)
      for (size_t i = 0; i < count; ++i) {
        out[i] = least + distances[wanted.offsets[i] - first];
      }
    }
    return {.values = values};
  }

 private:
  Buffer bits_;
  uint32_t width_;
  Unsigned least_;
};

template <typename T>
std::optional<CachedValues> pack(std::span<const T> values) {
  using Unsigned = std::make_unsigned_t<T>;
  const auto [low, high] = leastAndGreatest(values);
  const auto least = static_cast<Unsigned>(low);
  uint32_t width = std::bit_width(static_cast<Unsigned>(static_cast<Unsigned>(high) - least));
  width = width > kWidestQuickUnpack ? std::max<uint32_t>(width, 32) : width;
  if (width > 32 || width == 8 * sizeof(T)) {
    return std::nullopt;
  }
  const Buffer bits = Buffer::allocate(((values.size() * width) + 7) / 8);
  packAbove({reinterpret_cast<const Unsigned*>(values.data()), values.size()}, least, width,
            bits.as<uint8_t>());
  return CachedValues{[=] { return std::make_unique<PackedDecoder<T>>(bits, width, least); },
                      bits.size()};
}

class IndexedBytesDecoder final : public ValueDecoder {
 public:
  IndexedBytesDecoder(StringOwners page, Buffer starts)
      : page_(std::move(page)), starts_(std::move(starts)) {}

  StoredValues read(const Selection& positions) override {
    const Buffer views = Buffer::allocate<StringView>(positions.size());
    StringView* __restrict out = views.as<StringView>();
    const char* text = page_->front().as<char>() + sizeof(uint32_t);
    const auto* starts = starts_.as<uint32_t>();
    const Selection wanted = positions;
    for (size_t i = 0; i < wanted.size(); ++i) {
      const uint32_t* start = starts + wanted[i];
      out[i] = StringView::fromPadded(text + start[0], start[1] - start[0] - sizeof(uint32_t));
    }
    return {views, page_};
  }

 private:
  StringOwners page_;
  Buffer starts_;
};

CachedValues indexByteArrays(const EncodedValues& page) {
  ByteReader bytes(bytesOf(page.bytes), "a page of plain values");
  // A false count must fail before an index is allocated for it.
  ByteReader(bytes).take(uint64_t{page.count} * sizeof(uint32_t));
  const Buffer starts = page.allocate((size_t{page.count} + 1) * sizeof(uint32_t));
  starts.as<uint32_t>()[0] = 0;
  for (size_t i = 1; i <= page.count; ++i) {
    bytes.take(bytes.fixed<uint32_t>());
    starts.as<uint32_t>()[i] = page.bytes.size() - bytes.rest().size();
  }
  return {[owners = ownStrings({page.bytes}), starts] {
            return std::make_unique<IndexedBytesDecoder>(owners, starts);
          },
          page.bytes.size() + starts.size()};
}

bool isMostlyValues(const PageNulls& nulls) {
  return nulls.values() >= nulls.rows() / 2;
}

CachedValues asArray(const StoredValues& values, uint32_t width) {
  return {[=] { return selectFrom(values, width); }, retainedBytes(values)};
}

/// Of values with 4 or 8 bytes.
CachedValues prepareNumbers(Buffer values, uint32_t width, bool areIntegers, const PageNulls& nulls,
                            MemoryReservation& memory) {
  const bool hasEveryRow = nulls.any() && isMostlyValues(nulls) &&
                           memory.tryResize(memory.bytes() + (size_t{nulls.rows()} * width));
  const size_t count = hasEveryRow ? nulls.rows() : nulls.values();
  if (hasEveryRow) {
    values = spreadValues(values, width, nulls.present(), count);
  }
  std::optional<CachedValues> packed;
  if (areIntegers) {
    packed = width == sizeof(int32_t) ? pack<int32_t>({values.as<int32_t>(), count})
                                      : pack<int64_t>({values.as<int64_t>(), count});
  }
  CachedValues result = packed ? *std::move(packed) : asArray({.values = values}, width);
  result.hasEveryRow = hasEveryRow;
  return result;
}

}  // namespace

CachedValues prepareForCache(const EncodedValues& page, PageEncoding encoding, PhysicalType type,
                             const PageNulls& nulls) {
  const bool isPlain = encoding == PageEncoding::Plain;
  if (isPlain && type == PhysicalType::ByteArray) {
    return indexByteArrays(page);
  }
  const StoredValues values =
      isPlain ? readAllPlain(page, type)
              : decodeValues(page, encoding, type)->read({.offsets = sequence(0, page.count)});
  const bool isInteger = type == PhysicalType::Int32 || type == PhysicalType::Int64;
  return isInteger || type == PhysicalType::Float || type == PhysicalType::Double
             ? prepareNumbers(values.values, page.width, isInteger, nulls, page.memory)
             : asArray(values, page.width);
}

CachedValues indicesAsStored(const EncodedValues& page, uint32_t entries, size_t pageBytes) {
  return {[bytes = page.bytes, entries] { return decodeDictionaryIndices(bytes, entries); },
          pageBytes};
}

CachedValues prepareIndicesForCache(const EncodedValues& page, uint32_t entries, size_t pageBytes,
                                    const PageNulls& nulls) {
  const size_t packedBytes = size_t{page.count} * std::bit_width(entries | 1U) / 8;
  const bool hasLongRuns = page.bytes.size() * kMostGrowth < packedBytes;
  const bool isPackedAlready = !nulls.any() && page.bytes.size() >= packedBytes - (packedBytes / 8);
  if (hasLongRuns || isPackedAlready || !isMostlyValues(nulls) ||
      !page.memory.tryResize(page.memory.bytes() + (size_t{page.count} * sizeof(uint32_t)))) {
    return indicesAsStored(page, entries, pageBytes);
  }
  return prepareNumbers(readAllIndices(page.bytes, page.count, entries), sizeof(uint32_t), true,
                        nulls, page.memory);
}

size_t retainedBytes(const StoredValues& values) {
  size_t bytes = values.values.size();
  for (const Buffer& owner : values.strings ? *values.strings : std::span<const Buffer>()) {
    bytes += owner.size();
  }
  return bytes;
}

}  // namespace tarn::parquet
