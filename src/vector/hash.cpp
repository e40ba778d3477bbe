#include "vector/hash.h"

#include <bit>
#include <concepts>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "vector/dispatch.h"
#include "vector/ordered_bytes.h"
#include "vector/ordering.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

constexpr uint64_t kNullHash = 0x9e3779b97f4a7c15;

template <typename T>
uint64_t hashValue(const T& value) {
  if constexpr (std::same_as<T, StringView>) {
    return hashOf(value);
  } else if constexpr (std::floating_point<T>) {
    return hashWord(std::bit_cast<uint64_t>(canonical<double>(value)));
  } else if constexpr (std::same_as<T, Int128>) {
    const auto low = static_cast<int64_t>(value);
    return low == value ? hashWord(low) : hashCombine(hashWord(low), value >> 64);
  } else {
    return hashWord(static_cast<int64_t>(value));
  }
}

}  // namespace

uint64_t hashBytes(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

void hashColumn(const ColumnPtr& column, uint64_t* hashes) {
  const size_t size = column->size();
  if (column->isDictionary() && column->base()->size() < size) {
    const Buffer entries = Buffer::allocate<uint64_t>(column->base()->size());
    hashColumn(column->base(), entries.as<uint64_t>());
    const uint32_t* indices = column->indices();
    for (size_t row = 0; row < size; ++row) {
      hashes[row] = entries.as<uint64_t>()[indices[row]];
    }
  } else {
    const ColumnPtr flat = column->type().isNested() ? toOrderedBytes(column) : decode(column);
    dispatchScalar(flat->physical(), [&]<typename T> {
      const T* values = flat->values<T>();
      for (size_t row = 0; row < size; ++row) {
        hashes[row] = hashValue(values[row]);
      }
    });
  }
  forEachNull(*column, [hashes](size_t row) { hashes[row] = kNullHash; });
}

void combineColumnHash(const ColumnPtr& column, uint64_t* hashes) {
  const size_t size = column->size();
  const Buffer own = Buffer::allocate<uint64_t>(size);
  hashColumn(column, own.as<uint64_t>());
  for (size_t row = 0; row < size; ++row) {
    // The rotation makes (a, b) differ from (b, a).
    hashes[row] = hashCombine(std::rotl(hashes[row], 1), own.as<uint64_t>()[row]);
  }
}

}  // namespace tarn
