// The loops that scalar functions are written in.
#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "vector/column.h"
#include "vector/reshape.h"
#include "vector/string_arena.h"

namespace tarn {

using Arguments = std::span<const ColumnPtr>;

/// Reads an argument by row, whatever its encoding. A constant is not expanded.
template <typename T>
class Operand {
 public:
  /// The column is held as T, except that Int128 also reads any narrower integer.
  explicit Operand(const ColumnPtr& column) : mask_(column->isConstant() ? 0 : SIZE_MAX) {
    flat_ = decode(column->isConstant() ? column->base() : column);
    if constexpr (std::same_as<T, Int128>) {
      values_ = wideValues(*flat_);
    } else {
      check(widthOf(flat_->physical()) == sizeof(T), "a kernel reads a column at another width");
      values_ = flat_->data();
    }
  }

  const T& operator[](size_t row) const { return data()[row & mask_]; }
  bool isConstant() const { return mask_ == 0; }
  const T* data() const { return values_.as<T>(); }

 private:
  size_t mask_;
  ColumnPtr flat_;
  Buffer values_;
};

/// The rows in which no argument is NULL.
inline Buffer jointValidity(Arguments arguments, size_t rows) {
  Buffer validity;
  for (const ColumnPtr& argument : arguments) {
    validity = bits::intersect(validity, argument->validity(), rows);
  }
  return validity;
}

/// Calls `body(row, left, right)` for every row, NULL or not, in loops that a compiler can
/// vectorize.
template <typename T, typename Body>
void forEachPair(Arguments arguments, size_t rows, Body body) {
  const Operand<T> left(arguments[0]);
  const Operand<T> right(arguments[1]);
  const T* __restrict leftValues = left.data();
  const T* __restrict rightValues = right.data();
  if (right.isConstant()) {
    const Operand<T> varying = left.isConstant() ? Operand<T>(decode(arguments[0])) : left;
    const T* __restrict values = varying.data();
    const T constant = right[0];
    for (size_t row = 0; row < rows; ++row) {
      body(row, values[row], constant);
    }
  } else if (left.isConstant()) {
    const T constant = left[0];
    for (size_t row = 0; row < rows; ++row) {
      body(row, constant, rightValues[row]);
    }
  } else {
    for (size_t row = 0; row < rows; ++row) {
      body(row, leftValues[row], rightValues[row]);
    }
  }
}

/// Collects a flat result of T, row by row. Strings are copied in.
template <typename T>
class ResultBuilder {
 public:
  ResultBuilder(size_t rows, Buffer validity)
      : rows_(rows), values_(Buffer::allocate<T>(rows)), inherited_(std::move(validity)) {}

  bool isInheritedNull(size_t row) const {
    return inherited_ && !bits::test(inherited_.as<uint64_t>(), row);
  }

  template <typename V>
  void set(size_t row, const V& value) {
    if constexpr (std::same_as<T, StringView>) {
      values_.as<T>()[row] = arena_.store(value);
    } else {
      values_.as<T>()[row] = static_cast<T>(value);
    }
  }

  template <typename V>
  void set(size_t row, const std::optional<V>& value) {
    value ? set(row, *value) : setNull(row);
  }

  void setNull(size_t row) {
    if (!validity_) {
      validity_ = bits::allSet(rows_);
    }
    bits::clear(validity_.as<uint64_t>(), row);
    values_.as<T>()[row] = T{};
  }

  ColumnPtr finish(const Type& type) const {
    return Column::flat(type, rows_, values_, validity_, arena_.owners());
  }

 private:
  size_t rows_;
  Buffer values_;
  Buffer inherited_;
  Buffer validity_;
  StringArena arena_;
};

/// Calls `function` on each row in which no argument is NULL; the other rows are NULL. It returns a
/// value, or an optional one to give NULL, and may throw.
template <typename Out, typename... In, typename Function>
ColumnPtr mapRows(const Type& type, Arguments arguments, size_t rows, Function function) {
  ResultBuilder<Out> result(rows, jointValidity(arguments, rows));
  const auto loop = [&](const Operand<In>&... operands) {
    for (size_t row = 0; row < rows; ++row) {
      if (result.isInheritedNull(row)) {
        result.setNull(row);
      } else {
        result.set(row, function(operands[row]...));
      }
    }
  };
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    loop(Operand<In>(arguments[kIndex])...);
  }(std::index_sequence_for<In...>{});
  return result.finish(type);
}

}  // namespace tarn
