#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "expr/key_filter.h"
#include "vector/column.h"

namespace tarn {

/// Reduces a row's join keys to one word, so that one index serves keys of any number and type.
///
/// Integer keys whose ranges on the build side multiply to less than 2^64 are packed, as digits in
/// a mixed radix, and equal codes then mean equal keys. Other keys are hashed, and must be
/// compared.
class KeyCoder {
 public:
  /// The code of a row that can match nothing: it has a NULL key, or one outside the build's range.
  static constexpr uint64_t kNoMatch = UINT64_MAX;

  /// `buildKeys` are flat. With no keys, every row has the same code.
  KeyCoder(std::span<const ColumnPtr> buildKeys, std::vector<bool> nullsEqual);

  /// For packed keys, a number above every code but kNoMatch. Nothing for hashed keys.
  std::optional<uint64_t> packedCodes() const { return packedCodes_; }

  void encode(const Batch& keys, uint64_t* codes) const;

 private:
  void pack(const Batch& keys, uint64_t* codes) const;

  std::vector<bool> nullsEqual_;
  std::vector<KeyRange> ranges_;
  std::optional<uint64_t> packedCodes_;
};

}  // namespace tarn
