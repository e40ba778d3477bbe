// Seeded random values and columns, for property tests.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <ostream>
#include <random>
#include <vector>

#include "vector/column.h"
#include "vector/dispatch.h"

namespace tarn {

inline void PrintTo(const Value& value, std::ostream* out) {
  *out << value.toString();
}

inline std::vector<Value> valuesOf(const Column& column) {
  std::vector<Value> values;
  for (size_t row = 0; row < column.size(); ++row) {
    values.push_back(column.valueAt(row));
  }
  return values;
}

/// One type for each way of holding a scalar.
inline std::vector<Type> scalarTypes() {
  return {TypeKind::TinyInt,   TypeKind::SmallInt,  TypeKind::Int,    TypeKind::BigInt,
          TypeKind::LargeInt,  TypeKind::Float,     TypeKind::Double, TypeKind::String,
          Type::decimal(9, 2), Type::decimal(30, 4)};
}

/// Its values repeat often, and include NULL and the extremes of their type.
class RandomColumns {
 public:
  explicit RandomColumns(uint64_t seed) : random_(seed) {}

  size_t below(size_t bound) { return random_() % bound; }

  template <typename T>
  T oneOf(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

  Value value(const Type& type) {
    if (below(8) == 0) {
      return Value::null(type);
    }
    const auto small = static_cast<int>(below(21)) - 10;
    const bool extreme = below(6) == 0;
    if (type.isNested()) {
      return Value::nested(type, items(type));
    }
    if (type.isBytes()) {
      return Value::bytes(type, std::string(oneOf<size_t>({0, 3, 11, 12, 30}), 'a') +
                                    oneOf<std::string>({"", "b", "é", std::string(1, '\0')}));
    }
    if (type.isFloating()) {
      return Value::floating(
          type, extreme ? oneOf<double>({NAN, INFINITY, -INFINITY, -0.0}) : small / 2.0);
    }
    return Value::integer(type, extreme ? (small < 0 ? -1 : 1) * largest(type) : small);
  }

  std::vector<Value> values(const Type& type, size_t count) {
    std::vector<Value> made(count);
    std::ranges::generate(made, [&] { return value(type); });
    return made;
  }

  std::vector<uint32_t> rows(size_t count, size_t bound) {
    std::vector<uint32_t> made(count);
    std::ranges::generate(made, [&] { return below(bound); });
    return made;
  }

  /// In any encoding.
  ColumnPtr column(const Type& type, size_t size) {
    switch (below(5)) {
      case 0:
        return Column::constant(value(type), size);
      case 1:
      case 2:
        return Column::fromValues(type, values(type, size));
      default:
        return dictionary(type, size);
    }
  }

 private:
  static Int128 largest(const Type& type) {
    if (type.is(TypeKind::Decimal)) {
      Int128 power = 1;
      for (int digit = 0; digit < type.precision(); ++digit) {
        power *= 10;
      }
      return power - 1;
    }
    return kInt128Max >> (128 - (8 * widthOf(type.physical())));
  }

  std::vector<Value> items(const Type& type) {
    std::vector<Value> made;
    for (size_t rounds = type.is(TypeKind::Struct) ? 1 : below(4); rounds > 0; --rounds) {
      for (const Field& child : type.children()) {
        made.push_back(value(child.type));
      }
    }
    return made;
  }

  ColumnPtr dictionary(const Type& type, size_t size) {
    const ColumnPtr entries = Column::fromValues(type, values(type, 1 + below(12)));
    const Buffer indices = Buffer::allocate<uint32_t>(size);
    std::ranges::copy(rows(size, entries->size()), indices.as<uint32_t>());
    const auto isValid = [this](size_t /*row*/) { return below(6) != 0; };
    return Column::dictionary(entries, size, indices,
                              below(2) == 0 ? bits::generate(size, isValid) : Buffer());
  }

  std::mt19937_64 random_;
};

}  // namespace tarn
