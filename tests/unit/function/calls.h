// Calling functions on columns, and seeded inputs that mean something to them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "function/cast.h"
#include "function/scalar_function.h"
#include "vector/random_columns.h"
#include "vector/reshape.h"

namespace tarn {

inline ColumnPtr columnOf(const Value& value) {
  return Column::fromValues(value.type(), {&value, 1});
}

/// Casts the arguments as the binding asks.
inline ColumnPtr run(const ScalarBinding& binding, std::vector<ColumnPtr> arguments, size_t rows) {
  std::ranges::transform(arguments, binding.parameters, arguments.begin(), castColumn);
  return binding.kernel(arguments, rows);
}

inline ColumnPtr call(std::string_view function, const std::vector<ColumnPtr>& arguments) {
  std::vector<Argument> types;
  for (const ColumnPtr& argument : arguments) {
    types.push_back({.type = argument->type()});
  }
  return run(bindScalarFunction(function, types), arguments, arguments.front()->size());
}

inline Value read(const std::string& text, const Type& type) {
  return castValue(Value::string(text), type);
}

/// Makes values of every type by reading texts, so each is one that a query could make.
class Samples : public RandomColumns {
 public:
  using RandomColumns::RandomColumns;

  static std::vector<Type> types() {
    const Type text = TypeKind::String;
    const Type pair = Type::structOf({{"a", TypeKind::Int}, {"b", text}});
    return {Type(),
            TypeKind::Boolean,
            TypeKind::TinyInt,
            TypeKind::Int,
            TypeKind::BigInt,
            TypeKind::LargeInt,
            TypeKind::Float,
            TypeKind::Double,
            Type::decimal(9, 2),
            Type::decimal(38, 6),
            TypeKind::Date,
            TypeKind::DateTime,
            Type::dateTime(6),
            Type::time(3),
            text,
            text,
            text,
            text,
            TypeKind::Binary,
            TypeKind::Json,
            TypeKind::Bitmap,
            TypeKind::Hll,
            Type::array(TypeKind::Int),
            Type::array(text),
            Type::array(TypeKind::Double),
            Type::array(Type::array(TypeKind::Int)),
            Type::map(text, TypeKind::Int),
            pair};
  }

  Value sample(const Type& type) {
    if (type.is(TypeKind::Null) || below(8) == 0) {
      return Value::null(type);
    }
    if (type.isOpaque()) {
      const std::string numbers = oneOf<std::string>({"", "1", "1,2,70000", "2,5000000000"});
      return call(type.is(TypeKind::Hll) ? "hll_hash" : "bitmap_from_string",
                  {columnOf(Value::string(numbers))})
          ->valueAt(0);
    }
    return oneOf(valuesFor(type));
  }

  /// In any encoding.
  ColumnPtr samples(const Type& type, size_t size) {
    const size_t encoding = below(4);
    if (encoding == 0) {
      return Column::constant(sample(type), size);
    }
    std::vector<Value> made(encoding == 1 ? 1 + below(5) : size);
    std::ranges::generate(made, [&] { return sample(type); });
    const ColumnPtr flat = Column::fromValues(type, made);
    const Buffer indices = Buffer::allocate<uint32_t>(size);
    std::ranges::copy(rows(size, made.size()), indices.as<uint32_t>());
    const Buffer validity = bits::generate(size, [&](size_t /*row*/) { return below(8) != 0; });
    return encoding == 1 ? Column::dictionary(flat, size, indices, validity) : flat;
  }

 private:
  const std::vector<Value>& valuesFor(const Type& type) {
    static const std::vector<std::string> kTexts = {"",
                                                    " ",
                                                    "0",
                                                    "1",
                                                    "2",
                                                    "3",
                                                    "-1",
                                                    "-2",
                                                    "10",
                                                    "256",
                                                    "0.5",
                                                    "-0.0",
                                                    "1.25",
                                                    "127",
                                                    "-128",
                                                    "2147483647",
                                                    "-2147483648",
                                                    "9223372036854775807",
                                                    "-9223372036854775808",
                                                    "-170141183460469231731687303715884105728",
                                                    "1e300",
                                                    "NaN",
                                                    "-inf",
                                                    "a",
                                                    "b",
                                                    "ab,a,,b",
                                                    "né, été",
                                                    "a text of over twelve bytes",
                                                    "\xff\x80",
                                                    "%",
                                                    "a%b_",
                                                    "(a|b)+",
                                                    "(",
                                                    "\\1",
                                                    "0000-01-01",
                                                    "9999-12-31 23:59:59.999999",
                                                    "2024-02-29",
                                                    "1969-12-31 23:59:59.5",
                                                    "2021-03-14 02:30:00",
                                                    "12:34:56",
                                                    "-838:59:59",
                                                    "%Y-%m-%d",
                                                    "%X%V %W %r",
                                                    "month",
                                                    "default",
                                                    "America/New_York",
                                                    "+08:00",
                                                    "http://u@h:1/p?a=1#r",
                                                    "1.2.3.4",
                                                    "$",
                                                    "$.a",
                                                    "$[0]",
                                                    "$**.b",
                                                    "[]",
                                                    "[1, 2, null, 2]",
                                                    "[3]",
                                                    R"(["a", "b", null])",
                                                    "[[1], null, [2, 3]]",
                                                    "{}",
                                                    R"({"a": 1, "b": "x"})",
                                                    R"({"a": null, "b": [1, {"b": 2}]})",
                                                    "null",
                                                    "true"};
    std::vector<Value>& values = valuesByType_[type.toString()];
    for (size_t i = values.empty() ? 0 : kTexts.size(); i < kTexts.size(); ++i) {
      if (const Value value = read(kTexts[i], type); !value.isNull()) {
        values.push_back(value);
      }
    }
    return values;
  }

  std::map<std::string, std::vector<Value>> valuesByType_;
};

}  // namespace tarn
