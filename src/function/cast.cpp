// Casts, by the kind of their source. To a narrower scale they round half away from zero, and to an
// integer they truncate.
#include "function/cast.h"

#include <algorithm>
#include <cmath>

#include "function/coercion.h"
#include "function/decimal.h"
#include "function/json/columns.h"
#include "function/kernel.h"
#include "function/nested_cast.h"
#include "function/text_parsing.h"
#include "vector/calendar.h"
#include "vector/dispatch.h"
#include "vector/value_text.h"

namespace tarn {
namespace {

template <typename Out, typename In, typename Function>
ColumnPtr mapValues(const ColumnPtr& input, const Type& to, Function function) {
  return mapRows<Out, In>(to, {&input, 1}, input->size(), function);
}

/// Converts to an integer or DECIMAL type. `function` gives the scaled integer, or nothing.
template <typename In, typename Function>
ColumnPtr mapToExact(const ColumnPtr& input, const Type& to, Function function) {
  const ExactRange range(to);
  return dispatchInteger(to.physical(), [&]<typename Out> {
    return mapValues<Out, In>(input, to, [&](const In& value) {
      const auto result = function(value);
      return result && range.holds(*result) ? result : std::nullopt;
    });
  });
}

/// C++'s own conversion, for pairs of types in which it cannot go wrong.
template <typename Out>
Buffer convertValues(const Column& input) {
  Buffer values = Buffer::allocate<Out>(input.size());
  dispatchNumber(input.physical(), [&]<typename In> {
    std::transform(input.values<In>(), input.values<In>() + input.size(), values.as<Out>(),
                   [](In value) { return static_cast<Out>(value); });
  });
  return values;
}

ColumnPtr convert(const Column& input, const Type& to) {
  const Buffer values =
      to.is(TypeKind::Boolean)
          ? convertValues<bool>(input)
          : dispatchNumber(to.physical(), [&]<typename Out> { return convertValues<Out>(input); });
  return Column::flat(to, input.size(), values, input.validity());
}

ColumnPtr toText(const ColumnPtr& input, const Type& to) {
  std::string text;
  return generateRows<StringView>(to, input->size(), input->validity(), [&](size_t row) {
    text.clear();
    appendText(*input, row, text);
    return std::string_view(text);
  });
}

ColumnPtr toTime(const ColumnPtr& input, const Type& to) {
  const auto round = [unit = microsPerUnit(to.scale())](int64_t micros) {
    return divideRounding(micros, unit, Rounding::HalfAwayFromZero) * unit;
  };
  if (input->type().is(TypeKind::Time)) {
    return mapValues<int64_t, int64_t>(input, to, round);
  }
  if (input->type().isTemporal()) {
    return mapValues<int64_t, int64_t>(castColumn(input, Type::dateTime(Type::kMaxDateTimeScale)),
                                       to,
                                       [&](int64_t micros) { return round(timeOfDay(micros)); });
  }
  return mapValues<int64_t, StringView>(
      castColumn(input, TypeKind::String), to,
      [&](const StringView& text) { return parseTime(text.view()).transform(round); });
}

ColumnPtr fromTemporal(const ColumnPtr& input, const Type& to) {
  if (input->type().is(TypeKind::Date) && to.is(TypeKind::DateTime)) {
    return mapValues<int64_t, int32_t>(input, to,
                                       [](int32_t days) { return days * kMicrosPerDay; });
  }
  if (to.is(TypeKind::Date)) {
    return mapValues<int32_t, int64_t>(input, to, dayOf);
  }
  if (to.is(TypeKind::DateTime)) {
    if (to.scale() >= input->type().scale()) {
      return relabel(input, to);
    }
    return mapValues<int64_t, int64_t>(
        input, to, [unit = microsPerUnit(to.scale())](int64_t micros) {
          const int64_t rounded = floorDivide(micros + (unit / 2), unit) * unit;
          return rounded <= kMaxDateTime ? std::optional(rounded) : std::nullopt;
        });
  }
  // As a number, a date is its digits: 20250314, or 20250314092653.
  const bool hasTime = input->type().is(TypeKind::DateTime);
  const auto digits = [hasTime](int64_t micros) {
    const auto date = toCivil(dayOf(micros));
    const int64_t day = (static_cast<int>(date.year()) * int64_t{10'000}) +
                        (static_cast<unsigned>(date.month()) * int64_t{100}) +
                        static_cast<unsigned>(date.day());
    const int64_t seconds = timeOfDay(micros) / kMicrosPerSecond;
    const int64_t time = (seconds / 3600 * 10'000) + (seconds / 60 % 60 * 100) + (seconds % 60);
    return hasTime ? (day * 1'000'000) + time : day;
  };
  const ColumnPtr micros = hasTime ? input : castColumn(input, TypeKind::DateTime);
  return castColumn(mapValues<int64_t, int64_t>(micros, TypeKind::BigInt, digits), to);
}

ColumnPtr fromText(const ColumnPtr& input, const Type& to) {
  if (to.is(TypeKind::Boolean)) {
    return mapValues<int8_t, StringView>(
        input, to, [](const StringView& text) { return parseBoolean(text.view()); });
  }
  if (to.isFloating()) {
    const auto parse = [](const StringView& text) { return parseDouble(text.view()); };
    return castColumn(mapValues<double, StringView>(input, TypeKind::Double, parse), to);
  }
  if (to.is(TypeKind::Date)) {
    return mapValues<int32_t, StringView>(input, to, [](const StringView& text) {
      return parseWrittenTime(text.view()).transform([](const WrittenTime& time) {
        return time.days;
      });
    });
  }
  if (to.isTemporal()) {
    const auto parse = [](const StringView& text) { return parseDateTime(text.view()); };
    const Type exact = Type::dateTime(Type::kMaxDateTimeScale);
    return castColumn(mapValues<int64_t, StringView>(input, exact, parse), to);
  }
  return mapToExact<StringView>(input, to, [&](const StringView& text) {
    return to.isInteger() ? parseInteger(text.view()) : parseDecimal(text.view(), to.scale());
  });
}

/// Rounds a number as its shortest text reads, so 1.005 is 1.01. Only near a tie does that matter.
template <typename T>
ColumnPtr floatingToDecimal(const ColumnPtr& input, const Type& to) {
  const auto unit = static_cast<double>(kPowersOfTen[to.scale()]);
  return mapToExact<T>(input, to, [&](T value) -> std::optional<Int128> {
    const double scaled = value * unit;
    const double nearest = std::nearbyint(scaled);
    const double doubt = std::abs(scaled) * 4 * std::numeric_limits<T>::epsilon();
    if (std::abs(scaled - nearest) + doubt < 0.5) {
      return static_cast<int64_t>(nearest);
    }
    fmt::memory_buffer text;
    fmt::format_to(fmt::appender(text), "{}", value);
    return parseDecimal({text.data(), text.size()}, to.scale());
  });
}

ColumnPtr fromFloating(const ColumnPtr& input, const Type& to) {
  if (to.isFloating()) {
    return convert(*input, to);
  }
  if (to.is(TypeKind::Decimal)) {
    return input->type().is(TypeKind::Float) ? floatingToDecimal<float>(input, to)
                                             : floatingToDecimal<double>(input, to);
  }
  return mapToExact<double>(castColumn(input, TypeKind::Double), to, [](double value) {
    constexpr double kLimit = 0x1p127;
    return value >= -kLimit && value < kLimit ? std::optional(static_cast<Int128>(value))
                                              : std::nullopt;
  });
}

ColumnPtr decimalToFloating(const ColumnPtr& input, const Type& to) {
  // Doubles hold these exactly, and one division of two exact doubles is correctly rounded.
  constexpr Int128 kLargestExact = Int128{1} << 53;
  constexpr int kLargestExactScale = 22;
  const int scale = input->type().scale();
  const auto divide = [scale, unit = static_cast<double>(kPowersOfTen[scale])](auto stored) {
    if (stored > -kLargestExact && stored < kLargestExact && scale <= kLargestExactScale) {
      return static_cast<double>(static_cast<int64_t>(stored)) / unit;
    }
    fmt::memory_buffer text;
    fmt::format_to(fmt::appender(text), "{}e-{}", stored, scale);
    return parseDouble({text.data(), text.size()}).value_or(0);
  };
  return castColumn(input->physical() == Physical::Int64
                        ? mapValues<double, int64_t>(input, TypeKind::Double, divide)
                        : mapValues<double, Int128>(input, TypeKind::Double, divide),
                    to);
}

/// A cast to a DECIMAL that holds every value of the source, done in 64 bits. Null if it cannot be.
ColumnPtr tryWidenToDecimal(const Column& input, const Type& to) {
  const Type from = asDecimal(input.type());
  const int shift = to.scale() - from.scale();
  if (input.physical() == Physical::Int128 || shift < 0 || shift > Type::kMaxShortPrecision ||
      to.precision() < from.precision() + shift) {
    return nullptr;
  }
  const Buffer values = convertValues<int64_t>(input);
  const auto factor = static_cast<int64_t>(kPowersOfTen[shift]);
  for (int64_t& value : std::span(values.as<int64_t>(), shift == 0 ? 0 : input.size())) {
    if (__builtin_mul_overflow(value, factor, &value)) {
      return nullptr;
    }
  }
  return Column::narrowDecimal(to, input.size(), values, input.validity());
}

ColumnPtr fromExact(const ColumnPtr& input, const Type& to) {
  const Type& from = input->type();
  if (from.is(TypeKind::Decimal) && to.isFloating()) {
    return decimalToFloating(input, to);
  }
  if (to.isFloating() || (to.isInteger() && to.kind() >= from.kind())) {
    return convert(*input, to);
  }
  if (ColumnPtr result = to.is(TypeKind::Decimal) ? tryWidenToDecimal(*input, to) : nullptr) {
    return result;
  }
  const int shift = to.scale() - from.scale();
  const Rounding rounding = to.isInteger() ? Rounding::TowardZero : Rounding::HalfAwayFromZero;
  if (input->physical() != Physical::Int128 && std::abs(shift) <= Type::kMaxShortPrecision) {
    const auto unit = static_cast<int64_t>(kPowersOfTen[std::abs(shift)]);
    return mapToExact<int64_t>(convert(*input, TypeKind::BigInt), to, [=](int64_t value) {
      return std::optional(shift >= 0 ? Int128{value} * unit
                                      : divideRounding(value, unit, rounding));
    });
  }
  return mapToExact<Int128>(convert(*input, TypeKind::LargeInt), to, [=](Int128 value) {
    return std::optional(shiftDecimal(value, shift, rounding));
  });
}

}  // namespace

bool canCast(const Type& from, const Type& to) {
  if (from == to || from.is(TypeKind::Null)) {
    return true;
  }
  if (from.is(TypeKind::Unsupported) || to.is(TypeKind::Unsupported) || to.is(TypeKind::Null) ||
      from.isOpaque() || to.isOpaque()) {
    return false;
  }
  if (from.isNested() && to.isNested()) {
    return from.kind() == to.kind() &&
           std::ranges::equal(from.children(), to.children(), canCast, &Field::type, &Field::type);
  }
  if (to.isNested()) {
    const auto isReadable = [](const Type& part) { return canCast(TypeKind::String, part); };
    return from.isBytes() && std::ranges::all_of(to.children(), isReadable, &Field::type);
  }
  if (from.isNested()) {
    const auto converts = [&](const Type& part) { return canCast(part, to); };
    return to.is(TypeKind::String) ||
           (to.is(TypeKind::Json) && std::ranges::all_of(from.children(), converts, &Field::type));
  }
  // A time of day has no date.
  return !from.is(TypeKind::Time) || !to.isTemporal();
}

ColumnPtr castColumn(const ColumnPtr& input, const Type& to) {
  const Type& from = input->type();
  if (from == to) {
    return input;
  }
  if (from.is(TypeKind::Null)) {
    return Column::constant(Value::null(to), input->size());
  }
  const ColumnPtr flat = decode(input);
  if (to.is(TypeKind::Json)) {
    return from.isString() ? json::parseColumn(flat) : json::writeColumn(flat);
  }
  if (from.is(TypeKind::Json)) {
    return json::readColumn(flat, to);
  }
  if (to.isNested()) {
    return from.isNested() ? castParts(*flat, to) : parseNested(*flat, to);
  }
  if (to.isBytes()) {
    return from.isBytes() ? relabel(flat, to) : toText(flat, to);
  }
  if (to.is(TypeKind::Time)) {
    return toTime(flat, to);
  }
  if (from.is(TypeKind::Time)) {
    // As in Doris, a TIME as a number is its microseconds.
    return castColumn(relabel(flat, TypeKind::BigInt), to);
  }
  if (from.isBytes()) {
    return fromText(flat, to);
  }
  if (from.isTemporal()) {
    return fromTemporal(flat, to);
  }
  if (to.isTemporal()) {
    return fromText(toText(flat, TypeKind::String), to);
  }
  if (to.is(TypeKind::Boolean)) {
    return convert(*flat, to);
  }
  return from.isFloating() ? fromFloating(flat, to) : fromExact(flat, to);
}

bool needsTimeZone(const Value& value, const Type& to) {
  const bool readsText = to.is(TypeKind::DateTime) && value.type().isString() && !value.isNull();
  const std::optional<WrittenTime> time =
      readsText ? parseWrittenTime(value.asBytes()) : std::nullopt;
  return time && !time->zone.empty();
}

Value castValue(const Value& value, const Type& to) {
  return value.type() == to
             ? value
             : castColumn(Column::fromValues(value.type(), {&value, 1}), to)->valueAt(0);
}

}  // namespace tarn
