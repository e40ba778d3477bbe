// Hashing values. A hash depends on the value alone, not on its width or encoding, and equal values
// (sqlEqual) have equal hashes. All 64 bits are well mixed. Hashes are never stored.
#pragma once

#include <cstdint>

#include "base/int128.h"
#include "vector/column.h"

namespace tarn {

inline uint64_t hashWord(uint64_t word) {
  constexpr uint64_t kOddConstant = 0xd6e8feb86659fd93;
  word = (word ^ (word >> 32)) * kOddConstant;
  word = (word ^ (word >> 32)) * kOddConstant;
  return word ^ (word >> 32);
}

/// Adds a word, which need not be mixed, to a hash.
inline uint64_t hashCombine(uint64_t hash, uint64_t word) {
  return hashWord(hash + word);
}

uint64_t hashBytes(std::string_view bytes);

inline uint64_t hashOf(const StringView& text) {
  return text.isInline() ? hashCombine(hashWord(text.head()), text.tail()) : hashBytes(text.view());
}

/// Writes the hash of each row of a column.
void hashColumn(const ColumnPtr& column, uint64_t* hashes);
/// Adds each row's hash to the one that is there.
void combineColumnHash(const ColumnPtr& column, uint64_t* hashes);

}  // namespace tarn
