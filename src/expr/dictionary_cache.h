#pragma once

#include "vector/column.h"

namespace tarn {

/// Remembers one function's result on the entries of the dictionary seen last.
///
/// Computing on a dictionary pays only if enough rows then use it, which nobody knows in advance.
/// So rows are computed one by one until that has cost a fair share of what the whole dictionary
/// would.
class DictionaryCache {
 public:
  /// The result for each row of `input`, or null if the caller should compute on the rows.
  /// `compute` maps a column of entries to a column of results. NULL rows give NULL.
  template <typename Compute>
  ColumnPtr apply(const Column& input, Compute compute) {
    if (!input.isDictionary()) {
      return nullptr;
    }
    if (input.base() != entries_) {
      entries_ = input.base();
      results_ = nullptr;
      rowsSeen_ = 0;
    }
    rowsSeen_ += input.size();
    if (results_ == nullptr && rowsSeen_ * kEntriesPerRow >= entries_->size()) {
      results_ = compute(entries_);
    }
    return results_ == nullptr
               ? nullptr
               : Column::dictionary(results_, input.size(), input.data(), input.validity());
  }

 private:
  static constexpr size_t kEntriesPerRow = 2;

  ColumnPtr entries_;
  ColumnPtr results_;
  size_t rowsSeen_ = 0;
};

}  // namespace tarn
