#include "format/parquet/encoding/delta_bytes.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "format/parquet/encoding/delta.h"
#include "format/parquet/encoding/plain.h"

namespace tarn::parquet {
namespace {

constexpr std::string_view kDeltaPage = "a page of delta-encoded strings";
/// A plain page could hold no more.
constexpr uint64_t kLargestExpansion = INT32_MAX;

std::span<uint32_t> sizesIn(const Buffer& buffer) {
  return {buffer.as<uint32_t>(), buffer.size() / sizeof(uint32_t)};
}

uint64_t sum(std::span<const uint32_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), uint64_t{0});
}

/// `text` holds strings of these sizes back to back, and lies in `owner`.
ValueDecoderPtr selectStrings(const EncodedValues& page, std::span<const uint32_t> sizes,
                              const uint8_t* text, const Buffer& owner) {
  const Buffer views = page.allocate(sizes.size() * sizeof(StringView));
  for (auto* out = views.as<StringView>(); const uint32_t size : sizes) {
    *out++ = StringView::fromPadded(reinterpret_cast<const char*>(text), size);
    text += size;
  }
  return selectFrom({views, ownStrings({owner})}, sizeof(StringView));
}

}  // namespace

ValueDecoderPtr decodeDeltaLengths(const EncodedValues& page) {
  ByteReader bytes(bytesOf(page.bytes), kDeltaPage);
  const Buffer lengths = readDeltas(bytes, sizeof(uint32_t), page);
  return selectStrings(page, sizesIn(lengths), bytes.take(sum(sizesIn(lengths))).data(),
                       page.bytes);
}

ValueDecoderPtr decodeDeltaPrefixes(const EncodedValues& page, PhysicalType type) {
  ByteReader bytes(bytesOf(page.bytes), kDeltaPage);
  const Buffer prefixBuffer = readDeltas(bytes, sizeof(uint32_t), page);
  const Buffer sizeBuffer = readDeltas(bytes, sizeof(uint32_t), page);
  const std::span<const uint32_t> prefixes = sizesIn(prefixBuffer);
  const std::span<uint32_t> sizes = sizesIn(sizeBuffer);
  const Bytes suffixes = bytes.take(sum(sizes));
  const uint64_t total = sum(prefixes) + suffixes.size();
  if (total > kLargestExpansion) {
    bytes.fail("expands to over 2 GB");
  }

  // From here on, `sizes` goes over from the size of each suffix to that of the whole.
  for (size_t i = 0; i < sizes.size(); ++i) {
    sizes[i] += prefixes[i];
    if (prefixes[i] > (i == 0 ? 0 : sizes[i - 1]) ||
        (type == PhysicalType::FixedBytes && sizes[i] != page.width)) {
      bytes.fail("has a value of an impossible length");
    }
  }
  const Buffer text = page.allocate(total);
  auto* out = text.as<uint8_t>();
  const uint8_t* previous = out;
  const uint8_t* suffix = suffixes.data();
  for (size_t i = 0; i < sizes.size(); ++i) {
    std::copy_n(suffix, sizes[i] - prefixes[i], std::copy_n(previous, prefixes[i], out));
    suffix += sizes[i] - prefixes[i];
    previous = out;
    out += sizes[i];
  }
  return type == PhysicalType::FixedBytes ? selectFrom({.values = text}, page.width)
                                          : selectStrings(page, sizes, text.as<uint8_t>(), text);
}

}  // namespace tarn::parquet
