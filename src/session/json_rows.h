// A result's values in JSON.
//
// Numbers keep every digit. What JSON has no form for is a string: dates, NaN and infinities as
// their SQL text, and binary values in hexadecimal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "vector/column.h"

namespace tarn {

/// With its quotes. Throws a data error unless `text` is UTF-8.
void appendJsonString(std::string_view text, std::string& out);

enum class JsonValues : uint8_t {
  Typed,
  /// Each is a string or null, for a reader that would round a number, as JavaScript does.
  Text,
};

class JsonRows {
 public:
  JsonRows(const Batch& batch, JsonValues values) : columns_(batch.columns), values_(values) {}

  void appendValue(size_t row, size_t column, std::string& out) {
    append(*columns_[column], row, values_, out);
  }

 private:
  void append(const Column& values, size_t row, JsonValues form, std::string& out);
  /// These two are for a row that is not NULL.
  void appendScalar(const Column& values, size_t row, JsonValues form, std::string& out);
  void appendNested(const Column& values, size_t row, std::string& out);

  std::vector<ColumnPtr> columns_;
  JsonValues values_;
  std::string text_;
};

}  // namespace tarn
