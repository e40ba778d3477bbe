// One boxed value, for literals, statistics and tests. It is never on a data path.
#pragma once

#include <compare>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/int128.h"
#include "vector/type.h"

namespace tarn {

class Value {
 public:
  /// A bare NULL.
  Value() = default;

  static Value null(Type type) { return {std::move(type), std::monostate{}}; }
  /// For every type held as an integer: BOOLEAN, integers, DECIMAL, dates and times.
  static Value integer(Type type, Int128 stored) { return {std::move(type), stored}; }
  static Value floating(Type type, double number) { return {std::move(type), number}; }
  static Value bytes(Type type, std::string bytes) { return {std::move(type), std::move(bytes)}; }
  /// An array's elements, a map's keys and values in turn, or a struct's fields.
  static Value nested(Type type, std::vector<Value> items) {
    return {std::move(type), std::move(items)};
  }

  static Value boolean(bool truth) { return integer(TypeKind::Boolean, truth ? 1 : 0); }
  static Value bigInt(int64_t number) { return integer(TypeKind::BigInt, number); }
  static Value string(std::string text) { return bytes(TypeKind::String, std::move(text)); }

  const Type& type() const { return type_; }
  bool isNull() const { return std::holds_alternative<std::monostate>(data_); }

  /// Each requires a value that was made by the matching factory.
  Int128 asInteger() const { return std::get<Int128>(data_); }
  double asFloating() const { return std::get<double>(data_); }
  const std::string& asBytes() const { return std::get<std::string>(data_); }
  std::span<const Value> asNested() const { return std::get<std::vector<Value>>(data_); }

  /// The text that a client sees; "NULL" for NULL.
  std::string toString() const;

  /// Same type and same value. NULL equals NULL.
  bool operator==(const Value& other) const;
  /// SQL's sort order for two values of one type: NULL first, -0 equal to 0, NaN last.
  std::weak_ordering operator<=>(const Value& other) const;

  void encode(Encoder& encoder) const;
  static Value decode(Decoder& decoder);

 private:
  using Data = std::variant<std::monostate, Int128, double, std::string, std::vector<Value>>;

  Value(Type type, Data data) : type_(std::move(type)), data_(std::move(data)) {}

  Type type_;
  Data data_;
};

}  // namespace tarn
