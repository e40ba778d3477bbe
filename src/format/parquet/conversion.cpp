#include "format/parquet/conversion.h"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include <hwy/base.h>

#include "base/int128.h"
#include "format/file_format.h"
#include "format/parquet/encoding/kernels.h"
#include "format/value_bytes.h"
#include "vector/calendar.h"

namespace tarn::parquet {
namespace {

constexpr int64_t kJulianDayOfEpoch = 2'440'588;

template <typename T>
void requireWithin(const Buffer& values, size_t count, T low, T high, const Type& type) {
  if (!allWithin(std::span<const T>(values.as<T>(), count), low, high)) {
    throwOutOfRange(type);
  }
}

template <typename From, typename To, typename Function = std::identity>
Buffer transform(const Buffer& values, size_t count, Function function = {}) {
  const Buffer result = Buffer::allocate<To>(count);
  const From* in = values.as<From>();
  To* __restrict out = result.as<To>();
  for (size_t i = 0; i < count; ++i) {
    out[i] = static_cast<To>(function(in[i]));
  }
  return result;
}

template <typename To>
Buffer narrow(const Buffer& values, size_t count, const Type& type) {
  requireWithin<int32_t>(values, count, std::numeric_limits<To>::min(),
                         std::numeric_limits<To>::max(), type);
  return transform<int32_t, To>(values, count);
}

/// `values` are int64_t.
ColumnPtr toNarrowDecimals(const Type& type, Buffer values, size_t count) {
  if (type.precision() <= Type::kMaxShortPrecision) {
    const auto largest = static_cast<int64_t>(kPowersOfTen[type.precision()] - 1);
    requireWithin(values, count, -largest, largest, type);
  }
  return Column::narrowDecimal(type, count, std::move(values));
}

ColumnPtr fromBinaryDecimals(const ColumnLayout& column, const Buffer& stored, size_t count) {
  const Type& type = column.field.type;
  const size_t width = column.width;
  if (width <= sizeof(int64_t) && type.is(TypeKind::Decimal)) {
    const Buffer values = Buffer::allocate<int64_t>(count);
    widenBigEndian(stored.as<uint8_t>(), width, count, values.as<int64_t>());
    return toNarrowDecimals(type, values, count);
  }
  const Buffer values = Buffer::allocate<Int128>(count);
  UInt128 largest = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint8_t* at = stored.as<uint8_t>() + (i * width);
    Int128& value = values.as<Int128>()[i];
    if (column.physical == PhysicalType::ByteArray) {
      value = wideFromBigEndian(bytesOf(stored.as<StringView>()[i].view()), type);
    } else if (width <= sizeof(Int128)) {
      value = reverseBytes(loadUnaligned<Int128>(at)) >> (8 * (sizeof(Int128) - width));
    } else {
      value = wideFromBigEndian({at, width}, type);
    }
    largest = std::max(largest, magnitude(value));
  }
  if (type.is(TypeKind::LargeInt)) {
    return Column::flat(type, count, values);
  }
  if (largest >= static_cast<UInt128>(kPowersOfTen[type.precision()])) {
    throwOutOfRange(type);
  }
  return largest <= INT64_MAX
             ? Column::narrowDecimal(type, count, transform<Int128, int64_t>(values, count))
             : Column::flat(type, count, values);
}

/// Eight bytes of nanoseconds into the day, then four of the Julian day.
Buffer fromInt96(const ColumnLayout& column, const Buffer& stored, size_t count) {
  const Buffer micros = Buffer::allocate<int64_t>(count);
  for (size_t i = 0; i < count; ++i) {
    const std::byte* at = stored.as() + (i * column.width);
    const Int128 day = loadUnaligned<int32_t>(at + sizeof(int64_t)) - kJulianDayOfEpoch;
    const Int128 time =
        (day * kMicrosPerDay) + floorDivide(loadUnaligned<int64_t>(at), kNanosPerMicro);
    micros.as<int64_t>()[i] = static_cast<int64_t>(std::clamp<Int128>(time, INT64_MIN, INT64_MAX));
  }
  return micros;
}

Buffer toMicros(const ColumnLayout& column, const Buffer& stored, size_t count) {
  if (column.conversion == Conversion::Int96) {
    return fromInt96(column, stored, count);
  }
  if (column.unit == TimeUnit::Nanos) {
    return transform<int64_t, int64_t>(
        stored, count, [](int64_t nanos) { return floorDivide(nanos, kNanosPerMicro); });
  }
  if (column.unit == TimeUnit::Millis) {
    requireWithin(stored, count, kMinDateTime / kMicrosPerMilli, kMaxDateTime / kMicrosPerMilli,
                  column.field.type);
    return transform<int64_t, int64_t>(stored, count,
                                       [](int64_t millis) { return millis * kMicrosPerMilli; });
  }
  return stored;
}

Buffer toTimes(const ColumnLayout& column, const Buffer& stored, size_t count) {
  const bool isShort = column.physical == PhysicalType::Int32;
  Buffer micros =
      toMicros(column, isShort ? transform<int32_t, int64_t>(stored, count) : stored, count);
  requireWithin(micros, count, -kMaxTime, kMaxTime, column.field.type);
  return micros;
}

Buffer fromFloat16(const Buffer& stored, size_t count) {
  const Buffer values = Buffer::allocate<float>(count);
  for (size_t i = 0; i < count; ++i) {
    values.as<float>()[i] =
        hwy::F32FromF16(loadUnaligned<hwy::float16_t>(stored.as() + (i * sizeof(uint16_t))));
  }
  return values;
}

/// `text` holds strings of one size, back to back.
ColumnPtr toStrings(const Type& type, const Buffer& text, size_t size, size_t count) {
  const Buffer views = Buffer::allocate<StringView>(count);
  for (size_t i = 0; i < count; ++i) {
    views.as<StringView>()[i] = StringView::fromPadded(text.as<char>() + (i * size), size);
  }
  return Column::flat(type, count, views, {}, ownStrings({text}));
}

ColumnPtr fromUuids(const ColumnLayout& column, const Buffer& stored, size_t count) {
  const Buffer text = Buffer::allocate(count * kUuidTextSize);
  for (size_t i = 0; i < count; ++i) {
    writeUuid(bytesOf(stored).subspan(i * column.width), text.as<char>() + (i * kUuidTextSize));
  }
  return toStrings(column.field.type, text, kUuidTextSize, count);
}

}  // namespace

ValueConverter::ValueConverter(const ColumnLayout& column, std::string_view timeZone)
    : column_(column) {
  if (column.isInstant && clock_.emplace(timeZone).isUtc()) {
    clock_.reset();
  }
}

ColumnPtr ValueConverter::convert(StoredValues stored, size_t count) {
  const Type& type = column_.field.type;
  Buffer& values = stored.values;
  const bool isInt32 = column_.physical == PhysicalType::Int32;
  switch (column_.conversion) {
    case Conversion::None:
      break;
    case Conversion::Narrow:
      values = type.is(TypeKind::TinyInt) ? narrow<int8_t>(values, count, type)
                                          : narrow<int16_t>(values, count, type);
      break;
    case Conversion::Unsigned:
      values = isInt32 ? transform<uint32_t, int64_t>(values, count)
                       : transform<uint64_t, Int128>(values, count);
      break;
    case Conversion::Date:
      requireWithin(values, count, kMinDate, kMaxDate, type);
      break;
    case Conversion::Time:
      values = toTimes(column_, values, count);
      break;
    case Conversion::Float16:
      values = fromFloat16(values, count);
      break;
    case Conversion::IntegerDecimal:
      return toNarrowDecimals(
          type, isInt32 ? transform<int32_t, int64_t>(values, count) : std::move(values), count);
    case Conversion::BinaryDecimal:
      return fromBinaryDecimals(column_, values, count);
    case Conversion::Timestamp:
    case Conversion::Int96:
      return toDateTimes(values, count);
    case Conversion::FixedBytes:
      return toStrings(type, values, column_.width, count);
    case Conversion::Uuid:
      return fromUuids(column_, values, count);
  }
  return Column::flat(type, count, std::move(values), {}, std::move(stored.strings));
}

ColumnPtr ValueConverter::toDateTimes(const Buffer& stored, size_t count) {
  const Type& type = column_.field.type;
  Buffer micros = toMicros(column_, stored, count);
  requireWithin(micros, count, kMinDateTime, kMaxDateTime, type);
  if (clock_) {
    const Buffer local = Buffer::allocate<int64_t>(count);
    clock_->toLocal({micros.as<int64_t>(), count}, local.as<int64_t>());
    requireWithin(local, count, kMinDateTime, kMaxDateTime, type);
    micros = local;
  }
  return Column::flat(type, count, std::move(micros));
}

}  // namespace tarn::parquet
