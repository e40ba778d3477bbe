#include "server/mysql/row_encoder.h"

#include <array>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <utility>

#include "vector/calendar.h"
#include "vector/reshape.h"
#include "vector/value_text.h"

namespace tarn::mysql {
namespace {

using Writer = void (*)(const Column&, size_t, PayloadWriter&);

void writeBytes(const Column& column, size_t row, PayloadWriter& payload) {
  payload.lengthCoded(column.values<StringView>()[row].view());
}

void writeText(const Column& column, size_t row, PayloadWriter& payload) {
  payload.lengthCodedBy([&](std::string& out) { appendText(column, row, out); });
}

template <typename T>
void writeDigits(const Column& column, size_t row, PayloadWriter& payload) {
  std::array<char, sizeof("-9223372036854775808")> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), column.values<T>()[row]).ptr;
  payload.lengthCoded({digits.data(), end});
}

template <typename T>
void writeNumber(const Column& column, size_t row, PayloadWriter& payload) {
  payload.raw({reinterpret_cast<const char*>(column.values<T>() + row), sizeof(T)});
}

constexpr uint8_t kDateBytes = 4;
constexpr uint8_t kClockBytes = 7;

void writeDay(int32_t days, PayloadWriter& payload) {
  const auto date = toCivil(days);
  payload.fixed(static_cast<int>(date.year()), 2);
  payload.fixed(static_cast<unsigned>(date.month()), 1).fixed(static_cast<unsigned>(date.day()), 1);
}

void writeClock(int64_t micros, PayloadWriter& payload) {
  payload.fixed(micros / kMicrosPerHour, 1).fixed(micros / kMicrosPerMinute % 60, 1);
  payload.fixed(micros / kMicrosPerSecond % 60, 1).fixed(micros % kMicrosPerSecond, 4);
}

void writeDate(const Column& column, size_t row, PayloadWriter& payload) {
  writeDay(column.values<int32_t>()[row], payload.fixed(kDateBytes, 1));
}

void writeDateTime(const Column& column, size_t row, PayloadWriter& payload) {
  const int64_t micros = column.values<int64_t>()[row];
  writeDay(dayOf(micros), payload.fixed(kDateBytes + kClockBytes, 1));
  writeClock(timeOfDay(micros), payload);
}

void writeTime(const Column& column, size_t row, PayloadWriter& payload) {
  constexpr uint8_t kSignAndDayBytes = 5;
  const int64_t micros = column.values<int64_t>()[row];
  payload.fixed(kSignAndDayBytes + kClockBytes, 1).fixed(micros < 0 ? 1 : 0, 1);
  writeClock(timeOfDay(std::abs(micros)), payload.fixed(dayOf(std::abs(micros)), 4));
}

Writer textWriter(const Type& type) {
  switch (type.kind()) {
    case TypeKind::Int:
      return writeDigits<int32_t>;
    case TypeKind::BigInt:
      return writeDigits<int64_t>;
    default:
      return type.isString() ? writeBytes : writeText;
  }
}

Writer binaryWriter(const Type& type) {
  switch (type.kind()) {
    case TypeKind::Boolean:
    case TypeKind::TinyInt:
      return writeNumber<int8_t>;
    case TypeKind::SmallInt:
      return writeNumber<int16_t>;
    case TypeKind::Int:
      return writeNumber<int32_t>;
    case TypeKind::BigInt:
      return writeNumber<int64_t>;
    case TypeKind::Float:
      return writeNumber<float>;
    case TypeKind::Double:
      return writeNumber<double>;
    case TypeKind::Date:
      return writeDate;
    case TypeKind::DateTime:
      return writeDateTime;
    case TypeKind::Time:
      return writeTime;
    default:
      return textWriter(type);
  }
}

}  // namespace

RowEncoder::RowEncoder(const Batch& batch, RowForm form) : form_(form), rows_(batch.rows) {
  for (const ColumnPtr& column : batch.columns) {
    const Type& type = column->type();
    sources_.push_back(
        {decode(column), form == RowForm::Text ? textWriter(type) : binaryWriter(type)});
  }
}

std::string_view RowEncoder::encode(size_t row) {
  payload_.clear();
  if (form_ == RowForm::Binary) {
    writeNullBits(row);
  }
  for (const auto& [column, write] : sources_) {
    if (!column->isNull(row)) {
      write(*column, row, payload_);
    } else if (form_ == RowForm::Text) {
      payload_.null();
    }
  }
  return payload_.bytes();
}

void RowEncoder::writeNullBits(size_t row) {
  constexpr size_t kFirstBit = 2;
  payload_.fixed(0, 1);
  unsigned byte = 0;
  for (size_t bit = kFirstBit; const Source& source : sources_) {
    byte |= (source.column->isNull(row) ? 1U : 0U) << (bit % CHAR_BIT);
    if (++bit % CHAR_BIT == 0 || &source == &sources_.back()) {
      payload_.fixed(std::exchange(byte, 0), 1);
    }
  }
}

}  // namespace tarn::mysql
