#include "format/orc/column_decoder.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "vector/reshape.h"

namespace tarn::orc {
namespace {

ValueDecoderPtr decodeValues(const ColumnLayout& column, StripeReader& stripe) {
  const Type& type = column.field.type;
  if (type.isNested()) {
    return decodeNested(column, stripe);
  }
  if (type.isString()) {
    return decodeStrings(column, stripe);
  }
  if (type.isTemporal()) {
    return decodeTimes(column, stripe);
  }
  return type.is(TypeKind::Decimal) ? decodeDecimals(column, stripe)
                                    : decodeNumbers(column, stripe);
}

}  // namespace

ColumnDecoder::ColumnDecoder(const ColumnLayout& column, StripeReader& stripe)
    : ColumnDecoder(column.id, column.field.type, decodeValues(column, stripe), stripe) {}

ColumnDecoder::ColumnDecoder(size_t id, Type type, ValueDecoderPtr values, StripeReader& stripe)
    : id_(id), type_(std::move(type)), values_(std::move(values)) {
  if (stripe.stripe().columns[id].has(StreamKind::Present)) {
    present_.emplace(stripe.open(id, StreamKind::Present));
  }
}

ColumnPtr ColumnDecoder::read(size_t count, Rows wanted) {
  if (present_) {
    const Buffer present = Buffer::allocate(count);
    present_->read(count, present.as<uint8_t>());
    if (std::memchr(present.as(), 0, count) != nullptr) {
      return readAmongNulls(bytesOf(present), wanted);
    }
  }
  return values_->read(count, wanted);
}

ColumnPtr ColumnDecoder::readAmongNulls(Bytes present, Rows wanted) {
  // How many values lie before each row.
  std::vector<uint32_t> ranks(present.size() + 1);
  std::inclusive_scan(present.begin(), present.end(), ranks.begin() + 1, std::plus(), uint32_t{0});
  std::vector<uint32_t> positions(wanted.size());
  size_t found = 0;
  for (const uint32_t row : wanted) {
    positions[found] = ranks[row];
    found += present[row];
  }
  ColumnPtr values = values_->read(ranks.back(), Rows(positions).first(found));
  if (found == wanted.size()) {
    return values;
  }
  if (found == 0) {
    return Column::constant(Value::null(type_), wanted.size());
  }
  // A NULL row copies some value, which for a nested type had better be an empty one.
  uint32_t filler = 0;
  if (type_.isNested()) {
    filler = found;
    values = concatenate(type_, std::array{values, Column::constant(Value::null(type_), 1)});
  }
  for (uint32_t i = 0, next = 0; i < wanted.size(); next += present[wanted[i++]]) {
    positions[i] = present[wanted[i]] != 0 ? next : filler;
  }
  const ColumnPtr spread = take(values, positions);
  const Buffer validity =
      bits::generate(wanted.size(), [&](size_t i) { return present[wanted[i]] != 0; });
  return spread->withValidity(bits::intersect(validity, spread->validity(), wanted.size()));
}

void ColumnDecoder::seek(const IndexPositions& positions) {
  Positions own = positions(id_);
  if (present_) {
    present_->seek(own);
  }
  values_->seek(own, positions);
  own.requireEnd();
}

void requireWithin(const Buffer& numbers, int64_t low, int64_t high, const Type& type) {
  // The top bit of the one difference or the other shows a number that is outside.
  uint64_t outside = 0;
  for (const uint64_t number :
       std::span(numbers.as<uint64_t>(), numbers.size() / sizeof(int64_t))) {
    outside |= (number - low) | (high - number);
  }
  if (static_cast<int64_t>(outside) < 0) {
    throwOutOfRange(type);
  }
}

}  // namespace tarn::orc
