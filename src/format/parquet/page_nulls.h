// Which rows of a page are NULL, and where the values of the others lie.
#pragma once

#include <cstdint>
#include <vector>

#include "base/memory_budget.h"
#include "format/bytes.h"
#include "format/parquet/encoding/value_decoder.h"

namespace tarn::parquet {

/// For a column that lies in no list, and so has one definition level a row. A page stores no value
/// for a NULL, so a row's value is the one after those of all the rows before it.
class PageNulls {
 public:
  /// Where the values of some rows lie.
  struct Located {
    /// The positions of the rows that are not NULL. Its offsets may be empty.
    Selection values;
    /// May be absent if no row is NULL.
    Buffer validity;
  };

  /// Every row has a value.
  explicit PageNulls(uint32_t rows = 0) : rows_(rows), values_(rows) {}
  /// `levels` are runs (rle.h) in a Buffer, and a row with the `highest` has a value. It grows
  /// `memory` if there are NULLs.
  PageNulls(Bytes levels, uint8_t highest, uint32_t rows, MemoryReservation& memory);

  bool any() const { return static_cast<bool>(present_); }
  uint32_t rows() const { return rows_; }
  uint32_t values() const { return values_; }
  size_t bytes() const { return present_.size() + ranks_.size(); }

  // The rest are only for a page with NULLs.

  /// A bit for each of the page's rows.
  const Buffer& present() const { return present_; }
  /// A bit for each of these rows; absent if none is NULL.
  Buffer validity(const Selection& rows) const;
  /// The list in the result lasts until the next call, and as long as `rows`.
  Located locate(const Selection& rows);

 private:
  /// How many values lie before a row.
  uint32_t rank(uint32_t row) const;
  /// Where the values of contiguous rows lie.
  Located locateRun(const Selection& rows) const;

  Buffer present_;
  uint32_t rows_;
  uint32_t values_;
  /// For each word of `present_`, how many values lie before it.
  Buffer ranks_;
  std::vector<uint32_t> positions_;
};

}  // namespace tarn::parquet
