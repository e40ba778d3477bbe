// The loops that functions are written in. What does not depend on a type is in kernel.cpp, so that
// each of the hundreds of functions compiles to little more than its own loop.
#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "vector/column.h"
#include "vector/reshape.h"
#include "vector/string_arena.h"

namespace tarn {

using Arguments = std::span<const ColumnPtr>;

/// A flat column with the rows of `column`, or with one row if that is constant. Its values have
/// `width` bytes, and integers are widened to 16 if that is asked.
ColumnPtr operandValues(const ColumnPtr& column, size_t width);

/// Reads an argument by row, whatever its encoding. A constant is not expanded.
template <typename T>
class Operand {
 public:
  /// The column is held as T, except that Int128 also reads any narrower integer.
  explicit Operand(const ColumnPtr& column)
      : mask_(column->isConstant() ? 0 : SIZE_MAX),
        flat_(operandValues(column, sizeof(T))),
        values_(flat_->values<T>()) {}

  const T& operator[](size_t row) const { return values_[row & mask_]; }
  bool isNull(size_t row) const { return flat_->isNull(row & mask_); }
  bool isConstant() const { return mask_ == 0; }
  const T* data() const { return values_; }

 private:
  size_t mask_;
  ColumnPtr flat_;
  const T* values_;
};

/// The rows in which no argument is NULL.
Buffer jointValidity(Arguments arguments, size_t rows);

inline bool isValid(const Buffer& validity, size_t row) {
  return !validity || bits::test(validity.as<uint64_t>(), row);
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

class ResultBuffers {
 public:
  ResultBuffers(const ResultBuffers&) = delete;
  ResultBuffers& operator=(const ResultBuffers&) = delete;

  /// Whether the row is NULL already.
  bool isNull(size_t row) const { return !isValid(validity_, row); }
  void setNull(size_t row);
  ColumnPtr finish(const Type& type) const;

 protected:
  ResultBuffers(size_t rows, size_t width, const Buffer& validity);
  ~ResultBuffers();

  template <typename T>
  T* values() const {
    return values_.as<T>();
  }
  void setString(size_t row, std::string_view text);

 private:
  size_t rows_;
  size_t width_;
  Buffer values_;
  Buffer validity_;
  StringArena arena_;
};

/// Collects a flat result of T. Set each row that is not NULL from the start. Strings are copied.
template <typename T>
class ResultBuilder : public ResultBuffers {
 public:
  explicit ResultBuilder(size_t rows, const Buffer& validity = {})
      : ResultBuffers(rows, sizeof(T), validity) {}

  template <typename V>
  void set(size_t row, const V& value) {
    if constexpr (!std::same_as<T, StringView>) {
      values<T>()[row] = static_cast<T>(value);
    } else if constexpr (std::same_as<V, StringView>) {
      setString(row, value.view());
    } else {
      setString(row, value);
    }
  }

  template <typename V>
  void set(size_t row, const std::optional<V>& value) {
    value ? set(row, *value) : setNull(row);
  }
};

/// A column with `compute(row)` in each row that `validity` keeps. That gives a value, or an
/// optional one for NULL, and may throw.
template <typename Out, typename Compute>
ColumnPtr generateRows(const Type& type, size_t rows, const Buffer& validity, Compute compute) {
  ResultBuilder<Out> result(rows, validity);
  const auto* valid = validity.as<uint64_t>();
  for (size_t row = 0; row < rows; ++row) {
    if (valid == nullptr || bits::test(valid, row)) {
      result.set(row, compute(row));
    }
  }
  return result.finish(type);
}

/// Calls `function` on the values of each row in which no argument is NULL; the others are NULL.
template <typename Out, typename... In, typename Function>
ColumnPtr mapRows(const Type& type, Arguments arguments, size_t rows, Function function) {
  const auto loop = [&](const Operand<In>&... operands) {
    return generateRows<Out>(
        type, rows, jointValidity(arguments, rows),
        [&]([[maybe_unused]] size_t row) { return function(operands[row]...); });
  };
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return loop(Operand<In>(arguments[kIndex])...);
  }(std::index_sequence_for<In...>{});
}

/// The kernel of a function that only casts its argument.
inline ColumnPtr firstArgument(Arguments arguments, size_t /*rows*/) {
  return arguments.front();
}

/// The same values under another type that is held in the same way.
ColumnPtr relabel(const ColumnPtr& column, const Type& type);

/// The column, and NULL also wherever `validity` is clear.
ColumnPtr addNulls(const ColumnPtr& column, const Buffer& validity);

}  // namespace tarn
