// Scalar functions written for one row, whose SQL types are read off their C++ signature:
//
//   rowwise([](Text text, int64_t count) -> std::optional<Text> { ... })
//
// takes a STRING and a BIGINT and gives a STRING. A NULL argument gives NULL without a call. To
// build text, take a first parameter `std::string& out`, which starts empty, and return nothing, or
// false for NULL. Each batch works on a copy of the function, so a mutable one may keep a cache.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "function/kernel.h"
#include "function/scalar_function.h"

namespace tarn::functions {

/// An argument's text lives until the batch ends.
using Text = std::string_view;

/// The values of SQL types that are held as some other type is.
template <TypeKind kKind, typename Held>
struct Typed {
  Held value;
};
using Date = Typed<TypeKind::Date, int32_t>;
/// These two have six decimal places unless the function says otherwise.
using DateTime = Typed<TypeKind::DateTime, int64_t>;
using Time = Typed<TypeKind::Time, int64_t>;
using Json = Typed<TypeKind::Json, Text>;
using BitmapBytes = Typed<TypeKind::Bitmap, Text>;

/// One signature of a function, and its code.
class Overload {
 public:
  using Loop = std::function<ColumnPtr(const Type& result, Arguments arguments, size_t rows)>;

  Overload(std::vector<Type> parameters, Type result, Loop loop);
  Overload(std::initializer_list<TypeKind> parameters, TypeKind result, Loop loop);
  Overload(const Overload&);
  Overload& operator=(const Overload&) = delete;
  ~Overload();

  /// The new types must be held as the old ones are.
  Overload& taking(size_t position, const Type& type);
  Overload& returning(const Type& type);
  Overload& with(FunctionTraits traits);
  Overload& failing() { return with({.canFail = true}); }
  /// A call may leave out the last parameters, which then have these values.
  Overload& defaulting(std::initializer_list<Value> values);

  size_t fewestArguments() const { return parameters_.size() - defaults_.size(); }
  size_t mostArguments() const { return parameters_.size(); }
  ScalarBinding bind(size_t argumentCount) const;
  ScalarBinding bind() const { return bind(mostArguments()); }

 private:
  std::vector<Type> parameters_;
  Type result_;
  Loop loop_;
  FunctionTraits traits_;
  std::vector<Value> defaults_;
};

namespace detail {

/// How a C++ type in a signature stands for a SQL type.
template <typename T>
struct Cell;

template <typename T, TypeKind kSqlKind, typename StoredAs = T>
struct NumberCell {
  using Stored = StoredAs;
  static constexpr TypeKind kKind = kSqlKind;
  static T read(Stored stored) { return stored; }
  static T write(T value) { return value; }
};
template <>
struct Cell<bool> : NumberCell<bool, TypeKind::Boolean, int8_t> {};
template <>
struct Cell<int8_t> : NumberCell<int8_t, TypeKind::TinyInt> {};
template <>
struct Cell<int16_t> : NumberCell<int16_t, TypeKind::SmallInt> {};
template <>
struct Cell<int32_t> : NumberCell<int32_t, TypeKind::Int> {};
template <>
struct Cell<int64_t> : NumberCell<int64_t, TypeKind::BigInt> {};
template <>
struct Cell<Int128> : NumberCell<Int128, TypeKind::LargeInt> {};
template <>
struct Cell<float> : NumberCell<float, TypeKind::Float> {};
template <>
struct Cell<double> : NumberCell<double, TypeKind::Double> {};

template <>
struct Cell<Text> {
  using Stored = StringView;
  static constexpr TypeKind kKind = TypeKind::String;
  static Text read(const StringView& stored) { return stored.view(); }
  static Text write(Text text) { return text; }
};

template <TypeKind kSqlKind, typename Held>
struct Cell<Typed<kSqlKind, Held>> {
  using Stored = Cell<Held>::Stored;
  static constexpr TypeKind kKind = kSqlKind;
  static Typed<kKind, Held> read(const Stored& stored) { return {Cell<Held>::read(stored)}; }
  static Held write(Typed<kKind, Held> typed) { return typed.value; }
};

template <typename T>
struct Cell<std::optional<T>> : Cell<T> {
  static auto write(const std::optional<T>& value) {
    return value ? std::optional(Cell<T>::write(*value)) : std::nullopt;
  }
};

template <typename Function, typename Result, typename... Parameter>
Overload rowwise(Function function, std::function<Result(Parameter...)>* /*signature*/) {
  return {{Cell<Parameter>::kKind...},
          Cell<Result>::kKind,
          [function](const Type& result, Arguments arguments, size_t rows) {
            Function copy = function;
            return mapRows<typename Cell<Result>::Stored, typename Cell<Parameter>::Stored...>(
                result, arguments, rows, [&](const Cell<Parameter>::Stored&... stored) {
                  return Cell<Result>::write(copy(Cell<Parameter>::read(stored)...));
                });
          }};
}

template <typename Function, typename Result, typename... Parameter>
Overload rowwise(Function function, std::function<Result(std::string&, Parameter...)>*
                 /*signature*/) {
  auto build = [function, out = std::string()](Parameter... values) mutable {
    out.clear();
    if constexpr (std::is_void_v<Result>) {
      function(out, values...);
      return std::optional<Text>(out);
    } else {
      return function(out, values...) ? std::optional<Text>(out) : std::nullopt;
    }
  };
  return rowwise(build, static_cast<std::function<std::optional<Text>(Parameter...)>*>(nullptr));
}

}  // namespace detail

template <typename Function>
Overload rowwise(Function function) {
  return detail::rowwise(function, static_cast<decltype(std::function(function))*>(nullptr));
}

template <typename T>
std::optional<T> onlyIf(bool present, T value) {
  return present ? std::optional(value) : std::nullopt;
}

}  // namespace tarn::functions
