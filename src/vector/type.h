// SQL types, and the machine types that hold their values.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace tarn {

class Encoder;
class Decoder;
struct Field;

enum class TypeKind : uint8_t {
  Null,  ///< The type of a bare NULL.
  Boolean,
  TinyInt,
  SmallInt,
  Int,
  BigInt,
  LargeInt,
  Float,
  Double,
  Decimal,   ///< The value times 10^scale.
  Date,      ///< Days since 1970-01-01.
  DateTime,  ///< Microseconds since 1970-01-01 00:00:00, in no zone.
  Time,      ///< Microseconds, within 838:59:59 of zero.
  String,    ///< UTF-8, compared as bytes.
  Binary,
  Json,    ///< Valid JSON text without white space.
  Bitmap,  ///< A set of integers, in the bytes of function/bitmap.h.
  Hll,     ///< A HyperLogLog sketch, in the bytes of function/hyperloglog.h.
  Array,
  Map,
  Struct,
  Unsupported,  ///< A source's column that Tarn cannot read. Using it is an error.
};

/// How values lie in memory. Kernels are instantiated for these, not for SQL types.
enum class Physical : uint8_t { Int8, Int16, Int32, Int64, Int128, Float, Double, String, Nested };

/// Bytes for one value; 0 for Nested.
size_t widthOf(Physical physical);

/// A small immutable value. Every type admits NULL.
class Type {
 public:
  static constexpr int kMaxPrecision = 38;
  /// A DECIMAL of up to this many digits is held in 64 bits.
  static constexpr int kMaxShortPrecision = 18;
  static constexpr int kMaxDateTimeScale = 6;
  /// How many ARRAYs, MAPs and STRUCTs may lie within each other. More are a user error.
  static constexpr int kMaxDepth = 128;

  Type() = default;
  /// For kinds without parameters, and DATETIME(0).
  Type(TypeKind kind) : kind_(kind) {}  // NOLINT(google-explicit-constructor)

  /// These three throw a user error for parameters out of range.
  static Type decimal(int precision, int scale);
  static Type dateTime(int scale);
  static Type time(int scale);
  static Type array(Type element);
  static Type map(Type key, Type value);
  static Type structOf(std::vector<Field> fields);
  /// `description` is what the source calls the type, for the error that names it.
  static Type unsupported(std::string description);

  TypeKind kind() const { return kind_; }
  int precision() const { return precision_; }
  int scale() const { return scale_; }
  /// An array's element, a map's key and value, or a struct's fields.
  std::span<const Field> children() const;
  const std::string& unsupportedDescription() const;

  /// NULL and BOOLEAN are Int8, DATE is Int32, times are Int64, DECIMAL is Int64 or Int128.
  Physical physical() const;

  bool is(TypeKind kind) const { return kind_ == kind; }
  bool isInteger() const { return kind_ >= TypeKind::TinyInt && kind_ <= TypeKind::LargeInt; }
  bool isFloating() const { return kind_ == TypeKind::Float || kind_ == TypeKind::Double; }
  bool isNumeric() const { return kind_ >= TypeKind::TinyInt && kind_ <= TypeKind::Decimal; }
  bool isTemporal() const { return kind_ == TypeKind::Date || kind_ == TypeKind::DateTime; }
  bool isString() const { return kind_ == TypeKind::String || kind_ == TypeKind::Binary; }
  /// Only their own functions read these. Clients see them as NULL.
  bool isOpaque() const { return kind_ == TypeKind::Bitmap || kind_ == TypeKind::Hll; }
  /// Whether it is held as Physical::String.
  bool isBytes() const { return kind_ >= TypeKind::String && kind_ <= TypeKind::Hll; }
  bool isNested() const { return kind_ >= TypeKind::Array && kind_ <= TypeKind::Struct; }
  /// Whether values can be compared, sorted and grouped: there is no JSON, BITMAP or HLL in them.
  bool isComparable() const;

  /// As DESC prints it: "int", "decimal(15,2)", "datetime(6)", "text", "array<int>".
  std::string toString() const;

  bool operator==(const Type& other) const;
  void encode(Encoder& encoder) const;
  static Type decode(Decoder& decoder);

 private:
  Type(TypeKind kind, std::vector<Field> children);
  void measureDepth();

  TypeKind kind_ = TypeKind::Null;
  uint8_t precision_ = 0;
  uint8_t scale_ = 0;
  uint8_t depth_ = 0;
  std::shared_ptr<const std::vector<Field>> children_;
};

struct Field {
  std::string name;
  Type type;

  bool operator==(const Field&) const = default;
};

using Schema = std::vector<Field>;

}  // namespace tarn
