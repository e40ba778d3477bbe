// A row of a result set, in the protocol's two forms.
//
//   text     each value as a length-coded string, or 0xFB for NULL
//   binary   0x00, a bit for each column that is NULL (from the third bit on), and the other values
//
// In the binary form, which answers prepared statements, a number takes its type's width, and:
//
//   DATE, DATETIME   size, year (2), month, day[, hour, minute, second, microsecond (4)]
//   TIME             size, is negative, days (4), hour, minute, second, microsecond (4)
//   all others       as in the text form
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "server/mysql/payload.h"
#include "vector/column.h"

namespace tarn::mysql {

enum class RowForm : uint8_t { Text, Binary };

/// Of one batch. It chooses how to write each column once, and not for each value.
class RowEncoder {
 public:
  RowEncoder(const Batch& batch, RowForm form);

  size_t rows() const { return rows_; }
  /// The payload, which lasts until the next call.
  std::string_view encode(size_t row);

 private:
  struct Source {
    /// Flat.
    ColumnPtr column;
    void (*write)(const Column& column, size_t row, PayloadWriter& payload);
  };

  void writeNullBits(size_t row);

  RowForm form_;
  size_t rows_;
  std::vector<Source> sources_;
  PayloadWriter payload_;
};

}  // namespace tarn::mysql
