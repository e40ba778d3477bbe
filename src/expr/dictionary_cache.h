#pragma once

#include <functional>
#include <vector>

#include "vector/column.h"

namespace tarn {

/// Remembers one function's result on the entries of the dictionary seen last.
///
/// Computing on a dictionary pays only if enough rows then use it, which nobody knows in advance.
/// So rows are computed one by one until that has cost a fair share of what the whole dictionary
/// would. A dictionary may be a join's whole table, so a large one is computed a slice to a call,
/// and given up if its results are too large to hold unreserved.
class DictionaryCache {
 public:
  /// Maps a column of entries to a column of results.
  using Compute = std::function<ColumnPtr(const ColumnPtr&)>;

  static constexpr size_t kSliceEntries = size_t{1} << 14;
  static constexpr size_t kMostBytes = size_t{8} << 20;

  /// The result for each row of `input`, or null if the caller should compute on the rows. NULL
  /// rows give NULL.
  ColumnPtr apply(const Column& input, const Compute& compute);

 private:
  void computeSlice(const Compute& compute);

  ColumnPtr entries_;
  size_t rowsSeen_ = 0;
  std::vector<ColumnPtr> slices_;
  size_t sliceBytes_ = 0;
  ColumnPtr results_;
};

}  // namespace tarn
