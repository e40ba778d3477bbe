#include "server/mysql/parameters.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <climits>
#include <utility>

#include "base/error.h"
#include "expr/expression.h"
#include "vector/calendar.h"

namespace tarn::mysql {
namespace {

Value integer(PayloadReader& fields, size_t width, bool isUnsigned) {
  const size_t unusedBits = (sizeof(uint64_t) - width) * CHAR_BIT;
  const uint64_t bits = fields.fixed(width);
  const Int128 withSign = static_cast<int64_t>(bits << unusedBits) >> unusedBits;
  return Value::integer(TypeKind::LargeInt, isUnsigned ? bits : withSign);
}

/// Exact if a DECIMAL can hold it. Python writes some with an exponent, as in 1.5E-7.
Value decimal(const std::string& text) {
  const size_t mark = std::min(text.find_first_of("eE"), text.size());
  int16_t exponent = 0;
  if (const size_t digits = text.find_first_not_of("eE+", mark); digits != std::string::npos) {
    std::from_chars(&text[digits], text.data() + text.size(), exponent);
  }
  const auto fraction = static_cast<int64_t>(mark - std::min(text.find('.'), mark - 1) - 1);
  const int64_t scale = std::max<int64_t>(fraction - exponent, 0);
  const auto as = [&](const Type& type) {
    return makeCast(makeLiteral(Value::string(text)), type)->value;
  };
  Value number = scale <= Type::kMaxPrecision
                     ? as(Type::decimal(Type::kMaxPrecision, static_cast<int>(scale)))
                     : Value();
  number = number.isNull() ? as(TypeKind::Double) : number;
  if (number.isNull()) {
    throwUser(ErrorCode::WrongValue, "it is not a decimal number");
  }
  return number;
}

/// Reads the fields of a date or a time, of which those that were left out are zero.
class TimeFields {
 public:
  explicit TimeFields(PayloadReader& fields) : fields_(fields.raw(fields.fixed(1))) {}

  int64_t next(size_t width) {
    return fields_.rest().empty() ? 0 : static_cast<int64_t>(fields_.fixed(width));
  }

  int32_t day() {
    const auto year = static_cast<int>(next(2));
    const auto month = static_cast<int>(next(1));
    const auto day = static_cast<int>(next(1));
    const auto date = std::chrono::year(year) / month / day;
    if (!date.ok() || toDays(date) < kMinDate || toDays(date) > kMaxDate) {
      throwUser(ErrorCode::WrongValue, "there is no date {:04}-{:02}-{:02}", year, month, day);
    }
    return toDays(date);
  }

  /// In microseconds. Some drivers give a TIME more hours than a day has.
  int64_t clock(int64_t mostHours) {
    const int64_t hours = next(1);
    const int64_t minutes = next(1);
    const int64_t seconds = next(1);
    const int64_t micros = next(4);
    if (hours > mostHours || minutes >= 60 || seconds >= 60 || micros >= kMicrosPerSecond) {
      throwUser(ErrorCode::WrongValue, "there is no time {:02}:{:02}:{:02}.{:06}", hours, minutes,
                seconds, micros);
    }
    return (hours * kMicrosPerHour) + (minutes * kMicrosPerMinute) + (seconds * kMicrosPerSecond) +
           micros;
  }

 private:
  PayloadReader fields_;
};

int scaleOf(int64_t micros) {
  return micros % kMicrosPerSecond == 0 ? 0 : Type::kMaxDateTimeScale;
}

Value dateTime(TimeFields fields) {
  constexpr int64_t kLastHour = 23;
  const int64_t midnight = fields.day() * kMicrosPerDay;
  const int64_t micros = midnight + fields.clock(kLastHour);
  return Value::integer(Type::dateTime(scaleOf(micros)), micros);
}

Value duration(TimeFields fields) {
  const bool isNegative = fields.next(1) != 0;
  const Int128 days = fields.next(4);
  const Int128 micros = (days * kMicrosPerDay) + fields.clock(UINT8_MAX);
  if (micros > kMaxTime) {
    throwUser(ErrorCode::WrongValue, "a TIME lies within 838:59:59 of zero");
  }
  return Value::integer(Type::time(scaleOf(static_cast<int64_t>(micros))),
                        isNegative ? -micros : micros);
}

Value fromBytes(FieldType type, std::string bytes) {
  if (type == FieldType::NewDecimal || type == FieldType::OldDecimal) {
    return decimal(bytes);
  }
  const bool isBlob = type >= FieldType::TinyBlob && type <= FieldType::Blob;
  return Value::bytes(isBlob ? TypeKind::Binary : TypeKind::String, std::move(bytes));
}

Value readValue(PayloadReader& fields, ParameterType declared) {
  using enum FieldType;
  switch (declared.type) {
    case Null:
      return {};
    case Bool:
    case Tiny:
      return integer(fields, 1, declared.isUnsigned);
    case Short:
    case Year:
      return integer(fields, 2, declared.isUnsigned);
    case Medium:
    case Long:
      return integer(fields, 4, declared.isUnsigned);
    case LongLong:
      return integer(fields, 8, declared.isUnsigned);
    case Float:
      return Value::floating(TypeKind::Float,
                             std::bit_cast<float>(static_cast<uint32_t>(fields.fixed(4))));
    case Double:
      return Value::floating(TypeKind::Double, std::bit_cast<double>(fields.fixed(8)));
    case Date:
      return Value::integer(TypeKind::Date, TimeFields(fields).day());
    case DateTime:
    case Timestamp:
      return dateTime(TimeFields(fields));
    case Time:
      return duration(TimeFields(fields));
    default:
      return fromBytes(declared.type, std::string(fields.raw(fields.lengthCoded())));
  }
}

std::vector<ParameterType> readTypes(PayloadReader& fields, size_t count) {
  constexpr uint64_t kUnsignedFlag = 0x80;
  std::vector<ParameterType> types(count);
  for (ParameterType& type : types) {
    type = {static_cast<FieldType>(fields.fixed(1)), (fields.fixed(1) & kUnsignedFlag) != 0};
  }
  return types;
}

}  // namespace

std::vector<Value> readParameters(PayloadReader& fields, size_t count,
                                  std::vector<ParameterType>& types, LongData longData) {
  if (count == 0) {
    return {};
  }
  const std::string_view nullBits = fields.raw((count + CHAR_BIT - 1) / CHAR_BIT);
  if (fields.fixed(1) != 0) {
    types = readTypes(fields, count);
  } else if (types.empty()) {
    throwUser(ErrorCode::WrongArguments, "The client has not sent the types of the parameters");
  }
  std::vector<Value> values(count);
  for (size_t i = 0; i < count; ++i) {
    try {
      if (const auto sent = longData.find(i); sent != longData.end()) {
        values[i] = fromBytes(types[i].type, std::move(sent->second));
      } else if (((static_cast<uint8_t>(nullBits[i / CHAR_BIT]) >> (i % CHAR_BIT)) & 1U) == 0) {
        values[i] = readValue(fields, types[i]);
      }
    } catch (const Error& error) {
      throw error.within(fmt::format("Parameter {}", i + 1));
    }
  }
  return values;
}

}  // namespace tarn::mysql
