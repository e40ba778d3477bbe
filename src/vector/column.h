// Columns and batches: the form in which all data moves.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "vector/bits.h"
#include "vector/buffer.h"
#include "vector/string_view.h"
#include "vector/type.h"
#include "vector/value.h"

namespace tarn {

class Column;
using ColumnPtr = std::shared_ptr<const Column>;

/// Row numbers within a column.
using Rows = std::span<const uint32_t>;

/// The buffers that a column's long strings point into. Columns made from it share the list.
using StringOwners = std::shared_ptr<const std::vector<Buffer>>;

StringOwners ownStrings(std::vector<Buffer> buffers);

enum class Encoding : uint8_t {
  Flat,        ///< One value a row.
  Constant,    ///< Every row is row 0 of base().
  Dictionary,  ///< Row i is row indices()[i] of base().
};

/// An immutable run of values of one type, safe to share among threads.
///
/// - In a validity bitmap a set bit means "not NULL". An absent bitmap means no NULLs.
/// - The slot of a NULL row is initialized and harmless: any number, a readable string, or an index
///   within the dictionary. So kernels compute on all rows, and only look at NULLs before failing.
/// - A DECIMAL of over 18 digits may be held narrow, as Int64, when its values fit. physical()
///   tells, and flatten() undoes it.
class Column {
  struct Private {};

 public:
  static ColumnPtr flat(Type type, size_t size, Buffer values, Buffer validity = {},
                        StringOwners strings = {});
  /// A flat DECIMAL of any precision whose values are int64_t.
  static ColumnPtr narrowDecimal(Type type, size_t size, Buffer values, Buffer validity = {});
  static ColumnPtr constant(const Value& value, size_t size);
  /// `base` is flat and has one row.
  static ColumnPtr constant(ColumnPtr base, size_t size);
  /// `base` is flat and not empty, `indices` are uint32_t within it. Rows that point at a NULL
  /// become NULL. Work is cached by the identity of `base`, so pass the same pointer for the same
  /// entries.
  static ColumnPtr dictionary(ColumnPtr base, size_t size, Buffer indices, Buffer validity = {});
  /// Row i of an ARRAY or MAP is rows offsets[i] to offsets[i + 1] (uint32_t) of the children.
  /// A STRUCT has no offsets, and children of its own size.
  static ColumnPtr nested(Type type, size_t size, Buffer offsets, std::vector<ColumnPtr> children,
                          Buffer validity = {});
  /// Slow; for VALUES, system tables and tests.
  static ColumnPtr fromValues(const Type& type, std::span<const Value> values);

  Column(Private /*key*/, Type type, Encoding encoding, size_t size);

  const Type& type() const { return type_; }
  Physical physical() const { return physical_; }
  Encoding encoding() const { return encoding_; }
  size_t size() const { return size_; }

  bool isFlat() const { return encoding_ == Encoding::Flat; }
  bool isConstant() const { return encoding_ == Encoding::Constant; }
  bool isDictionary() const { return encoding_ == Encoding::Dictionary; }

  /// One bit for each of this column's rows, in every encoding.
  const Buffer& validity() const { return validity_; }
  bool mayHaveNulls() const { return static_cast<bool>(validity_); }
  bool isNull(size_t row) const { return validity_ && !bits::test(validity_.as<uint64_t>(), row); }

  /// A flat column's values; T matches physical().
  template <typename T>
  const T* values() const {
    return data_.as<T>();
  }
  const uint32_t* indices() const { return data_.as<uint32_t>(); }
  const uint32_t* offsets() const { return data_.as<uint32_t>(); }
  /// The buffer behind whichever of those three this column has.
  const Buffer& data() const { return data_; }

  const ColumnPtr& base() const { return base_; }
  std::span<const ColumnPtr> children() const { return children_; }
  const StringOwners& strings() const { return base_ ? base_->strings_ : strings_; }

  /// The same column with another validity bitmap, which may only add NULLs.
  ColumnPtr withValidity(Buffer validity) const;
  /// Slow; boxes one value.
  Value valueAt(size_t row) const;
  /// Roughly the bytes that this column keeps alive.
  size_t retainedBytes() const;

 private:
  Type type_;
  Physical physical_;
  Encoding encoding_;
  size_t size_;
  Buffer data_;
  Buffer validity_;
  StringOwners strings_;
  ColumnPtr base_;
  std::vector<ColumnPtr> children_;
};

template <typename Visit>
void forEachNull(const Column& column, Visit visit) {
  if (column.mayHaveNulls()) {
    bits::forEach<false>(column.validity().as<uint64_t>(), column.size(), visit);
  }
}

/// Columns of equal size. It has rows even without columns, as under COUNT(*).
struct Batch {
  std::vector<ColumnPtr> columns;
  size_t rows = 0;

  size_t retainedBytes() const;
};

}  // namespace tarn
