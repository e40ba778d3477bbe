#include "format/parquet/encoding/dictionary.h"

#include "format/parquet/encoding/kernels.h"
#include "format/parquet/encoding/rle.h"

namespace tarn::parquet {
namespace {

constexpr std::string_view kIndexPage = "a page of dictionary indices";

/// Extracting one index costs about as much as unpacking this many.
constexpr size_t kSparseRatio = 12;

RleReader openIndices(const Buffer& page, uint32_t entries) {
  if (entries == 0) {
    throwData("{} refers to an empty dictionary", kIndexPage);
  }
  ByteReader bytes(bytesOf(page), kIndexPage);
  const auto bitWidth = bytes.fixed<uint8_t>();
  return {bytes.rest(), bitWidth, kIndexPage};
}

void requireEntries(const Buffer& indices, size_t count, uint32_t entries) {
  if (!allWithin({indices.as<int32_t>(), count}, 0, static_cast<int32_t>(entries - 1))) {
    throwData("{} points past the dictionary's {} entries", kIndexPage, entries);
  }
}

class IndexDecoder final : public ValueDecoder {
 public:
  IndexDecoder(const Buffer& page, uint32_t entries)
      : page_(page),
        runs_(openIndices(page, entries)),
        entries_(entries),
        mayExceed_((uint64_t{1} << runs_.bitWidth()) > entries) {}

  StoredValues read(const Selection& positions) override {
    const bool sparse = positions.size() * kSparseRatio < positions.extent();
    const Buffer indices =
        Buffer::allocate<uint32_t>(sparse ? positions.size() : positions.extent());
    if (sparse) {
      runs_.pick(positions, indices.as<uint32_t>());
    } else {
      runs_.read(positions.first(), positions.extent(), indices.as<uint32_t>());
      keepSelected(positions, indices.as<uint32_t>());
    }
    if (mayExceed_) {
      requireEntries(indices, positions.size(), entries_);
    }
    return {.values = indices.slice(0, positions.size() * sizeof(uint32_t))};
  }

 private:
  /// In place: each index moves towards the front.
  static void keepSelected(const Selection& positions, uint32_t* indices) {
    if (positions.isContiguous()) {
      return;
    }
    const Rows offsets = positions.offsets;
    const size_t firstOffset = offsets.front();
#pragma clang loop unroll_count(4) vectorize(disable)
    for (size_t i = 0; i < offsets.size(); ++i) {
      indices[i] = indices[offsets[i] - firstOffset];
    }
  }

  Buffer page_;
  RleReader runs_;
  uint32_t entries_;
  bool mayExceed_;
};

}  // namespace

ValueDecoderPtr decodeDictionaryIndices(const Buffer& page, uint32_t entries) {
  return std::make_unique<IndexDecoder>(page, entries);
}

Buffer readAllIndices(const Buffer& page, size_t count, uint32_t entries) {
  Buffer indices = Buffer::allocate<uint32_t>(count);
  openIndices(page, entries).read(0, count, indices.as<uint32_t>());
  requireEntries(indices, count, entries);
  return indices;
}

}  // namespace tarn::parquet
