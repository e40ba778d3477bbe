#include "format/parquet/bloom_filter.h"

#include <array>
#include <charconv>
#include <cmath>

#include <xxhash.h>

#include "format/parquet/index_wire.h"
#include "vector/calendar.h"

namespace tarn::parquet {
namespace {

using Block = std::array<uint32_t, 8>;

constexpr Block kSalts = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                          0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};

std::string littleEndian(Int128 number, size_t width) {
  return {reinterpret_cast<const char*>(&number), width};
}

/// Text that is no UUID gives other bytes, and equals no row whatever the filter says of them.
std::string uuidBytes(std::string text) {
  std::erase(text, '-');
  std::string bytes;
  for (size_t at = 0; at + 2 <= text.size(); at += 2) {
    uint8_t byte = 0;
    std::from_chars(text.data() + at, text.data() + at + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

/// The bytes that a row equal to `value` has. Nothing if several stored values read as it.
std::optional<std::string> plainEncoding(const ColumnLayout& column, const Value& value) {
  switch (column.conversion) {
    case Conversion::None:
    case Conversion::FixedBytes:
      if (value.type().isBytes()) {
        return value.asBytes();
      }
      if (column.physical == PhysicalType::Double && std::isnormal(value.asFloating())) {
        return littleEndian(std::bit_cast<uint64_t>(value.asFloating()), column.width);
      }
      return value.type().isInteger() ? std::optional(littleEndian(value.asInteger(), column.width))
                                      : std::nullopt;
    case Conversion::Narrow:
    case Conversion::Unsigned:
    case Conversion::Date:
    case Conversion::IntegerDecimal:
      return littleEndian(value.asInteger(), column.width);
    case Conversion::BinaryDecimal:
      if (column.physical == PhysicalType::ByteArray || column.width > sizeof(Int128)) {
        return std::nullopt;
      }
      return littleEndian(reverseBytes(value.asInteger()), sizeof(Int128))
          .substr(sizeof(Int128) - column.width);
    case Conversion::Timestamp:
      if (column.isInstant || column.unit == TimeUnit::Nanos) {
        return std::nullopt;
      }
      return littleEndian(
          value.asInteger() / (column.unit == TimeUnit::Millis ? kMicrosPerMilli : 1),
          column.width);
    case Conversion::Uuid:
      return uuidBytes(value.asBytes());
    default:
      return std::nullopt;
  }
}

}  // namespace

bool hasBloomFilter(const ColumnChunk& chunk) {
  return chunk.bloomFilter.size > 0 && !chunk.onlyDictionaryPages;
}

BloomFilter::BloomFilter(const ColumnLayout& column, const ColumnChunk& chunk,
                         const InputFile& file)
    : column_(column), file_(file) {
  const ByteRange range = chunk.bloomFilter;
  const std::string head = file.readText(range.offset, std::min(range.size, kLongestBloomHeader));
  if (const std::optional<BloomHeader> header = parseBloomHeader(bytesOf(head))) {
    firstBlock_ = range.offset + header->headerSize;
    const uint64_t end = firstBlock_ + header->size;
    const bool fits =
        chunk.knowsBloomSize ? end == range.offset + range.size : end <= file.version().size;
    blocks_ = fits && header->size % sizeof(Block) == 0 ? header->size / sizeof(Block) : 0;
  }
}

bool BloomFilter::mayContain(const Value& value) {
  const std::optional<std::string> bytes = plainEncoding(column_, value);
  if (blocks_ == 0 || !bytes) {
    return true;
  }
  const auto [answer, isNew] = answers_.try_emplace(XXH64(bytes->data(), bytes->size(), 0));
  if (isNew) {
    answer->second = hasHash(answer->first);
  }
  return answer->second;
}

bool BloomFilter::hasHash(uint64_t hash) const {
  Block block{};
  file_.read(firstBlock_ + ((((hash >> 32) * blocks_) >> 32) * sizeof(block)),
             std::as_writable_bytes(std::span(block)));
  return std::ranges::equal(block, kSalts,
                            [key = static_cast<uint32_t>(hash)](auto word, auto salt) {
                              return ((word >> ((key * salt) >> 27)) & 1) != 0;
                            });
}

}  // namespace tarn::parquet
