#include "connector/jdbc/postgres/copy_decoder.h"

#include <bit>
#include <ranges>
#include <utility>

#include "format/value_bytes.h"
#include "function/decimal.h"
#include "vector/calendar.h"

namespace tarn::jdbc::postgres {
namespace {

constexpr size_t kSignatureAndFlagsBytes = 15;
constexpr int32_t kEpochDays = toDays(std::chrono::year(2000) / 1 / 1);
constexpr int64_t kEpochMicros = kEpochDays * kMicrosPerDay;
constexpr int kPlacesPerDigit = 4;
constexpr uint16_t kNegative = 0x4000;

[[noreturn]] void throwMisfit(const Type& type) {
  throwData("a value does not fit {}. A view on the server can convert it", type.toString());
}

void appendNumeric(ByteReader& field, ColumnAppender& out) {
  const int digits = field.bigEndian<uint16_t>();
  const int weight = field.bigEndian<int16_t>();
  const auto sign = field.bigEndian<uint16_t>();
  field.take(sizeof(uint16_t));
  // Any other sign stands for NaN or an infinity.
  bool fits = sign == 0 || sign == kNegative;
  UInt128 number = 0;
  const auto shiftIn = [&](int places, uint16_t digit) {
    fits = fits && std::cmp_less(places, kPowersOfTen.size()) &&
           !__builtin_mul_overflow(number, static_cast<UInt128>(kPowersOfTen[places]), &number) &&
           !__builtin_add_overflow(number, digit, &number);
  };
  // The decimal places of the scaled integer that are yet to be filled.
  int places = ((weight + 1) * kPlacesPerDigit) + out.type().scale();
  for (int i = 0; i < digits; ++i) {
    const auto digit = field.bigEndian<uint16_t>();
    const int used = std::clamp(places, 0, kPlacesPerDigit);
    const auto unused = static_cast<uint16_t>(kPowersOfTen[kPlacesPerDigit - used]);
    fits = fits && digit % unused == 0;
    shiftIn(used, digit / unused);
    places -= used;
  }
  shiftIn(digits > 0 ? std::max(places, 0) : 0, 0);
  const auto value = static_cast<Int128>(sign == kNegative ? -number : number);
  if (!fits || number > static_cast<UInt128>(kInt128Max) || !ExactRange(out.type()).holds(value)) {
    throwMisfit(out.type());
  }
  out.appendInteger(value);
}

/// PostgreSQL has more years than Tarn, and the infinities lie at its type's ends.
template <typename T>
void appendTime(ByteReader& field, T epoch, T least, T greatest, ColumnAppender& out) {
  const T sinceEpoch = field.bigEndian<T>();
  if (sinceEpoch < least - epoch || sinceEpoch > greatest - epoch) [[unlikely]] {
    throwMisfit(out.type());
  }
  out.append<T>(sinceEpoch + epoch);
}

void appendScalar(Wire wire, ByteReader& field, ColumnAppender& out) {
  switch (wire) {
    case Wire::Boolean:
      return out.append<int8_t>(field.fixed<uint8_t>() != 0 ? 1 : 0);
    case Wire::Int2:
      return out.append(field.bigEndian<uint16_t>());
    case Wire::Int4:
      return out.append(field.bigEndian<int32_t>());
    case Wire::Int8:
      return out.type().is(TypeKind::BigInt) ? out.append(field.bigEndian<int64_t>())
                                             : out.append<Int128>(field.bigEndian<int64_t>());
    case Wire::Float4:
      return out.append(std::bit_cast<float>(field.bigEndian<uint32_t>()));
    case Wire::Float8:
      return out.append(std::bit_cast<double>(field.bigEndian<uint64_t>()));
    case Wire::Numeric:
      return appendNumeric(field, out);
    case Wire::Date:
      return appendTime(field, kEpochDays, kMinDate, kMaxDate, out);
    case Wire::Timestamp:
      return appendTime(field, kEpochMicros, kMinDateTime, kMaxDateTime, out);
    case Wire::Uuid: {
      std::array<char, kUuidTextSize> text{};
      writeUuid(field.take(kUuidBytes), text.data());
      return out.appendBytes({text.data(), text.size()});
    }
    case Wire::Bytes:
      return out.appendBytes(
          {reinterpret_cast<const char*>(field.rest().data()), field.rest().size()});
  }
}

void appendArray(Wire wire, ByteReader& field, ColumnAppender& out);

void appendField(Wire wire, ByteReader& row, ColumnAppender& out) {
  const auto size = row.bigEndian<int32_t>();
  if (size < 0) {
    return out.appendNull();
  }
  ByteReader field(row.take(size), "a value");
  out.type().isNested() ? appendArray(wire, field, out) : appendScalar(wire, field, out);
}

void appendDimensions(Wire wire, std::span<const uint32_t> lengths, ByteReader& field,
                      ColumnAppender& out) {
  if (lengths.empty() == out.type().isNested()) {
    throwData("an array has other dimensions than the column declares");
  }
  if (lengths.empty()) {
    return appendField(wire, field, out);
  }
  for (uint32_t i = 0; i < lengths.front(); ++i) {
    appendDimensions(wire, lengths.subspan(1), field, out.elements());
  }
  out.endArray();
}

void appendArray(Wire wire, ByteReader& field, ColumnAppender& out) {
  constexpr size_t kMostDimensions = 6;
  std::array<uint32_t, kMostDimensions> room{};
  const auto dimensions = field.bigEndian<uint32_t>();
  field.take(2 * sizeof(uint32_t));
  if (dimensions > room.size()) {
    field.fail("has too many dimensions");
  }
  const std::span lengths(room.data(), dimensions);
  for (uint32_t& length : lengths) {
    length = field.bigEndian<uint32_t>();
    field.take(sizeof(uint32_t));
    if (length == 0) {
      return out.endArray();
    }
  }
  lengths.empty() ? out.endArray() : appendDimensions(wire, lengths, field, out);
}

bool suits(const WireType& sent, bool isArray, const RemoteColumn& column) {
  const Type* leaf = &column.type;
  while (leaf->isNested()) {
    leaf = &leaf->children().front().type;
  }
  // A sum may be of another width there.
  const bool hasKind = leaf->is(sent.kind) || (sent.wire == Wire::Numeric && leaf->isInteger()) ||
                       (sent.wire == Wire::Int8 && leaf->is(TypeKind::LargeInt));
  return hasKind && isArray == column.type.isNested() && sent.isInstant() == column.isInstant;
}

}  // namespace

CopyDecoder::CopyDecoder(std::span<const RemoteColumn> columns, std::span<const uint32_t> typeIds)
    : columns_(columns) {
  for (const auto& [column, id] : std::views::zip(columns, typeIds)) {
    const WireType* sent = findWireType(id);
    if (sent == nullptr || !suits(*sent, id == sent->arrayId, column)) {
      throwData("The type of column '{}' has changed since the statement began", column.name);
    }
    wires_.push_back(sent->wire);
  }
}

void CopyDecoder::beginBatch(size_t expectedRows) {
  for (const RemoteColumn& column : columns_) {
    appenders_.emplace_back(column.type, expectedRows);
  }
}

void CopyDecoder::decode(std::string_view message) {
  ByteReader row(bytesOf(message), "a row");
  if (!std::exchange(hasHadHeader_, true)) {
    row.take(kSignatureAndFlagsBytes);
    row.take(row.bigEndian<uint32_t>());
  }
  const auto fields = row.bigEndian<int16_t>();
  if (fields < 0) {
    return;
  }
  if (std::cmp_not_equal(fields, columns_.size()) || wires_.size() != columns_.size()) {
    row.fail("has other columns than were asked for");
  }
  size_t column = 0;
  try {
    for (; column < wires_.size(); ++column) {
      appendField(wires_[column], row, appenders_[column]);
    }
  } catch (const Error& error) {
    throw error.within(fmt::format("Column '{}'", columns_[column].name));
  }
  ++rows_;
}

Batch CopyDecoder::endBatch() {
  Batch batch{.rows = std::exchange(rows_, 0)};
  for (ColumnAppender& appender : std::exchange(appenders_, {})) {
    batch.columns.push_back(std::move(appender).finish());
  }
  return batch;
}

}  // namespace tarn::jdbc::postgres
