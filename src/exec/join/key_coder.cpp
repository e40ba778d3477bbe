#include "exec/join/key_coder.h"

#include <algorithm>
#include <utility>

#include "vector/dispatch.h"
#include "vector/hash.h"
#include "vector/reshape.h"

namespace tarn {

KeyCoder::KeyCoder(std::span<const ColumnPtr> buildKeys, std::vector<bool> nullsEqual)
    : nullsEqual_(std::move(nullsEqual)) {
  for (size_t i = 0; i < buildKeys.size(); ++i) {
    nullsEqual_[i] = nullsEqual_[i] && buildKeys[i]->mayHaveNulls();
  }
  uint64_t codes = 1;
  for (size_t i = 0; i < buildKeys.size(); ++i) {
    const std::optional<KeyRange> range =
        nullsEqual_[i] ? std::nullopt : KeyRange::of(*buildKeys[i]);
    if (!range || range->span() == UINT64_MAX ||
        __builtin_mul_overflow(codes, range->span() + 1, &codes)) {
      return;
    }
    ranges_.push_back(*range);
  }
  packedCodes_ = codes;
}

void KeyCoder::encode(const Batch& keys, uint64_t* codes) const {
  if (packedCodes_) {
    pack(keys, codes);
  } else {
    hashColumn(keys.columns[0], codes);
    for (const ColumnPtr& key : std::span(keys.columns).subspan(1)) {
      combineColumnHash(key, codes);
    }
    std::transform(codes, codes + keys.rows, codes, [](uint64_t hash) { return hash >> 1; });
  }
  for (size_t i = 0; i < keys.columns.size(); ++i) {
    if (!nullsEqual_[i]) {
      forEachNull(*keys.columns[i], [codes](size_t row) { codes[row] = kNoMatch; });
    }
  }
}

void KeyCoder::pack(const Batch& keys, uint64_t* __restrict codes) const {
  const size_t rows = keys.rows;
  if (ranges_.empty()) {
    std::fill_n(codes, rows, 0);
  }
  for (size_t i = 0; i < ranges_.size(); ++i) {
    const ColumnPtr key = decode(keys.columns[i]);
    const auto min = static_cast<uint64_t>(ranges_[i].min);
    const uint64_t span = ranges_[i].span();
    dispatchInteger(key->physical(), [=, &key]<typename T> {
      const T* __restrict values = key->values<T>();
      for (size_t row = 0; i == 0 && row < rows; ++row) {
        const uint64_t digit = static_cast<uint64_t>(values[row]) - min;
        codes[row] = digit > span ? kNoMatch : digit;
      }
      for (size_t row = 0; i > 0 && row < rows; ++row) {
        const uint64_t digit = static_cast<uint64_t>(values[row]) - min;
        const uint64_t code = (codes[row] * (span + 1)) + digit;
        codes[row] = digit > span || codes[row] == kNoMatch ? kNoMatch : code;
      }
    });
  }
}

}  // namespace tarn
