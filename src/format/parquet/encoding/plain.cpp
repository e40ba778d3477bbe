#include "format/parquet/encoding/plain.h"

#include <bit>
#include <cstring>
#include <utility>
#include <vector>

#include "format/bytes.h"
#include "format/parquet/encoding/kernels.h"

namespace tarn::parquet {
namespace {

constexpr std::string_view kPlainPage = "a page of plain values";

/// Moves kSize bytes for each value, which may be more than its width.
template <size_t kSize>
void gather(const std::byte* values, size_t width, Selection positions, std::byte* __restrict out) {
#pragma clang loop unroll_count(4) vectorize(disable)
  for (size_t i = 0; i < positions.size(); ++i) {
    std::memcpy(out + (i * width), values + (positions[i] * width), kSize);
  }
}

class ArrayDecoder final : public ValueDecoder {
 public:
  ArrayDecoder(StoredValues array, size_t width) : array_(std::move(array)), width_(width) {}

  StoredValues read(const Selection& positions) override {
    if (positions.isContiguous()) {
      return {array_.values.slice(positions.first() * width_, positions.size() * width_),
              array_.strings};
    }
    const Buffer chosen = Buffer::allocate(positions.size() * width_);
    const std::byte* values = array_.values.as();
    if (width_ == 4) {
      gather<4>(values, 4, positions, chosen.as());
    } else if (width_ == 8) {
      gather<8>(values, 8, positions, chosen.as());
    } else if (width_ < 8) {
      gather<8>(values, width_, positions, chosen.as());
    } else if (width_ <= 16) {
      gather<16>(values, width_, positions, chosen.as());
    } else {
      for (size_t i = 0; i < positions.size(); ++i) {
        std::memcpy(chosen.as() + (i * width_), values + (positions[i] * width_), width_);
      }
    }
    return {chosen, array_.strings};
  }

 private:
  StoredValues array_;
  size_t width_;
};

/// Gives views into the page. Each length must be read to find the next, so skipping saves only the
/// making of a view.
class ByteArrayDecoder final : public ValueDecoder {
 public:
  explicit ByteArrayDecoder(const Buffer& page) : page_(page), owners_(ownStrings({page})) {}

  StoredValues read(const Selection& positions) override {
    walk(positions.first() - nextValue_, [](size_t /*i*/, const char* /*at*/) {});
    if (positions.isContiguous()) {
      return readNext(positions.size());
    }
    // Noting where every value starts leaves no branch to mispredict.
    starts_.resize(positions.extent());
    walk(starts_.size(), [starts = starts_.data()](size_t i, const char* at) { starts[i] = at; });
    const Buffer views = Buffer::allocate<StringView>(positions.size());
    const uint32_t firstOffset = positions.offsets.front();
    for (auto* out = views.as<StringView>(); const uint32_t offset : positions.offsets) {
      *out++ = viewAt(starts_[offset - firstOffset]);
    }
    return {views, owners_};
  }

  StoredValues readNext(size_t count) {
    const Buffer views = Buffer::allocate<StringView>(count);
    walk(count, [out = views.as<StringView>()](size_t i, const char* at) { out[i] = viewAt(at); });
    return {views, owners_};
  }

 private:
  static StringView viewAt(const char* at) {
    return StringView::fromPadded(at + sizeof(uint32_t), loadUnaligned<uint32_t>(at));
  }

  /// Steps over `count` values, and calls `visit` with each once it is known to fit.
  template <typename Visit>
  void walk(size_t count, Visit visit) {
    const char* const page = page_.as<char>();
    const size_t size = page_.size();
    size_t offset = nextOffset_;
    for (size_t i = 0; i < count; ++i) {
      const char* at = page + offset;
      offset += sizeof(uint32_t) + loadUnaligned<uint32_t>(at);
      if (offset > size) [[unlikely]] {
        throwData("{} is cut short", kPlainPage);
      }
      visit(i, at);
    }
    nextOffset_ = offset;
    nextValue_ += count;
  }

  Buffer page_;
  StringOwners owners_;
  size_t nextValue_ = 0;
  size_t nextOffset_ = 0;
  std::vector<const char*> starts_;
};

Buffer expandBooleans(const EncodedValues& page) {
  const Bytes packed = ByteReader(bytesOf(page.bytes), kPlainPage).take((page.count + 7) / 8);
  const Buffer values = page.allocate(page.count);
  for (size_t i = 0; i < page.count; ++i) {
    values.as<uint8_t>()[i] = extractBits(packed.data(), 1, i);
  }
  return values;
}

/// Pages are placed so that their end is aligned, so this copies only if bytes follow the values.
Buffer alignedValues(const EncodedValues& page, PhysicalType type) {
  const Bytes values =
      ByteReader(bytesOf(page.bytes), kPlainPage).take(uint64_t{page.count} * page.width);
  if (type == PhysicalType::FixedBytes || type == PhysicalType::Int96 ||
      std::bit_cast<uintptr_t>(values.data()) % page.width == 0) {
    return page.bytes;
  }
  const Buffer copy = page.allocate(values.size());
  std::memcpy(copy.as(), values.data(), values.size());
  return copy;
}

}  // namespace

ValueDecoderPtr decodePlain(const EncodedValues& page, PhysicalType type) {
  if (type == PhysicalType::ByteArray) {
    return std::make_unique<ByteArrayDecoder>(page.bytes);
  }
  return selectFrom(readAllPlain(page, type), page.width);
}

StoredValues readAllPlain(const EncodedValues& page, PhysicalType type) {
  if (type == PhysicalType::ByteArray) {
    // A false count must fail before views are allocated for it.
    ByteReader(bytesOf(page.bytes), kPlainPage).take(page.count * sizeof(uint32_t));
    return ByteArrayDecoder(page.bytes).readNext(page.count);
  }
  return {.values =
              type == PhysicalType::Boolean ? expandBooleans(page) : alignedValues(page, type)};
}

ValueDecoderPtr selectFrom(StoredValues values, uint32_t width) {
  return std::make_unique<ArrayDecoder>(std::move(values), width);
}

}  // namespace tarn::parquet
