#include "vector/bits.h"

#include <algorithm>

namespace tarn::bits {

Buffer gather(const Buffer& bitmap, std::span<const uint32_t> indices, uint32_t base) {
  if (!bitmap) {
    return {};
  }
  const auto* words = bitmap.as<uint64_t>();
  const Buffer result = Buffer::allocate<uint64_t>(wordsFor(indices.size()));
  uint64_t* __restrict out = result.as<uint64_t>();
  size_t ones = 0;
  for (size_t start = 0; start < indices.size(); start += 64) {
    uint64_t word = 0;
#pragma clang loop unroll_count(4) vectorize(disable)
    for (size_t i = std::min(start + 64, indices.size()); i > start; --i) {
      word = (word * 2) + (test(words, base + indices[i - 1]) ? 1 : 0);
    }
    out[start / 64] = word;
    ones += std::popcount(word);
  }
  return ones < indices.size() ? result : Buffer();
}

}  // namespace tarn::bits
