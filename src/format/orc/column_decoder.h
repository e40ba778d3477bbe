// From a column's streams to its values.
//
// A column's PRESENT stream has a bit for each value of its parent that is not NULL, and its other
// streams hold only the values whose bit is set. So decoders form a tree, in which each passes the
// wanted positions down in its child's terms. Only the wanted values are converted and checked.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "format/orc/byte_runs.h"
#include "format/orc/stripe_reader.h"

namespace tarn::orc {

/// Gives the positions that an entry of the row index has for a column's id.
using IndexPositions = std::function<Positions(size_t)>;

/// Decodes the values that are not NULL. Corrupt bytes give a data error.
class ValueDecoder {
 public:
  virtual ~ValueDecoder() = default;

  /// Passes `count` values, and gives those at the ascending positions `wanted`, which may be none.
  /// `count` is at most kMostDecodedRows.
  virtual ColumnPtr read(size_t count, Rows wanted) = 0;
  /// Takes its own positions from `own`, and those of the columns below it from `others`.
  virtual void seek(Positions& own, const IndexPositions& others) = 0;
  /// Null unless every value comes from these entries.
  virtual ColumnPtr dictionary() { return nullptr; }
};

using ValueDecoderPtr = std::unique_ptr<ValueDecoder>;

/// So a false count costs no more memory than this many values take.
inline constexpr size_t kMostDecodedRows = size_t{1} << 16;

/// Adds the NULLs. Its methods are as ValueDecoder's.
class ColumnDecoder {
 public:
  ColumnDecoder(const ColumnLayout& column, StripeReader& stripe);
  /// For `values` that lie within the column `id`, and so are NULL where it is.
  ColumnDecoder(size_t id, Type type, ValueDecoderPtr values, StripeReader& stripe);

  ColumnPtr read(size_t count, Rows wanted);
  void seek(const IndexPositions& positions);
  ColumnPtr dictionary() { return values_->dictionary(); }

 private:
  ColumnPtr readAmongNulls(Bytes present, Rows wanted);

  size_t id_;
  Type type_;
  std::optional<BooleanRuns> present_;
  ValueDecoderPtr values_;
};

/// One for each family of types, in a file of its own. They do no I/O.
ValueDecoderPtr decodeNumbers(const ColumnLayout& column, StripeReader& stripe);
ValueDecoderPtr decodeDecimals(const ColumnLayout& column, StripeReader& stripe);
ValueDecoderPtr decodeTimes(const ColumnLayout& column, StripeReader& stripe);
ValueDecoderPtr decodeStrings(const ColumnLayout& column, StripeReader& stripe);
ValueDecoderPtr decodeNested(const ColumnLayout& column, StripeReader& stripe);

/// Calls throwOutOfRange() unless every number is from `low` to `high`.
void requireWithin(const Buffer& numbers, int64_t low, int64_t high, const Type& type);

}  // namespace tarn::orc
