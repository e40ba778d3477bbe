// A decimal is a zigzagged varint of any length, and in another stream, a scale of its own.
#include <algorithm>
#include <bit>

#include "format/orc/column_decoder.h"

namespace tarn::orc {
namespace {

constexpr uint64_t kHighBits = 0x8080'8080'8080'8080;

/// The low seven bits of each byte, side by side.
uint64_t squeeze(uint64_t word) {
  word = (word & 0x007f'007f'007f'007f) | ((word & 0x7f00'7f00'7f00'7f00) >> 1);
  word = (word & 0x0000'3fff'0000'3fff) | ((word & 0x3fff'0000'3fff'0000) >> 2);
  return (word & 0x0000'0000'0fff'ffff) | ((word & 0x0fff'ffff'0000'0000) >> 4);
}

class Varints {
 public:
  explicit Varints(Stream stream) : stream_(std::move(stream)) {}

  /// Reads numbers of up to eight bytes from the current block, and returns how many.
  size_t readShort(size_t most, int64_t* __restrict out) {
    const uint8_t* next = stream_.peek();
    const uint8_t* const end = next + stream_.atHand();
    size_t count = 0;
    while (count < most && std::cmp_greater_equal(end - next, sizeof(uint64_t))) {
      // All that end in one word are taken from it, so none waits for the size of the last.
      const auto word = loadUnaligned<uint64_t>(next);
      unsigned start = 0;
      for (uint64_t ends = ~word & kHighBits; ends != 0 && count < most; ends &= ends - 1) {
        const uint64_t stored = squeeze((word & (ends ^ (ends - 1))) >> start);
        out[count++] = static_cast<int64_t>(fromZigzag(stored));
        start = std::countr_zero(ends) + 1;
      }
      if (start == 0) {
        break;
      }
      next += start / 8;
    }
    stream_.skip(next - stream_.peek());
    return count;
  }

  /// Nothing if it has over 128 bits.
  std::optional<Int128> readOne() {
    UInt128 stored = 0;
    bool fits = true;
    for (uint64_t shift = 0, part = 0x80; part >= 0x80; shift += 7) {
      part = stream_.byte();
      const UInt128 bits = part & 0x7f;
      fits = fits && (bits == 0 || (shift < 128 && (bits << shift) >> shift == bits));
      stored |= shift < 128 ? bits << shift : 0;
    }
    return fits ? std::optional(static_cast<Int128>(fromZigzag(stored))) : std::nullopt;
  }

  void skip(size_t count) {
    while (count >= sizeof(uint64_t) && stream_.atHand() >= sizeof(uint64_t)) {
      count -= std::popcount(~loadUnaligned<uint64_t>(stream_.take(sizeof(uint64_t))) & kHighBits);
    }
    while (count > 0) {
      count -= stream_.byte() < 0x80 ? 1 : 0;
    }
  }

  void seek(Positions& positions) { stream_.seek(positions); }

 private:
  Stream stream_;
};

class DecimalDecoder final : public ValueDecoder {
 public:
  DecimalDecoder(const ColumnLayout& column, StripeReader& stripe)
      : type_(column.field.type),
        largest_(kPowersOfTen[type_.precision()] - 1),
        numbers_(stripe.open(column.id, StreamKind::Data)),
        scales_(stripe.openIntegers(column.id, StreamKind::Secondary, IntegerRuns::Sign::Signed)) {}

  ColumnPtr read(size_t count, Rows wanted) override {
    const Buffer scaleBuffer = scales_.pick(count, wanted);
    const std::span<const int64_t> scales(scaleBuffer.as<int64_t>(), wanted.size());
    const Buffer narrow = Buffer::allocate<int64_t>(wanted.size());
    const std::span<int64_t> values(narrow.as<int64_t>(), wanted.size());
    outliers_.clear();
    readNumbers(count, wanted, values.data());

    int64_t otherScales = 0;
    for (const int64_t scale : scales) {
      otherScales |= scale ^ type_.scale();
    }
    if (otherScales != 0 || !outliers_.empty()) {
      return rescaled(values, scales);
    }
    const auto limit = static_cast<int64_t>(std::min<Int128>(largest_, kLargestShort));
    requireWithin(narrow, -limit, limit, type_);
    return Column::narrowDecimal(type_, wanted.size(), narrow);
  }

  void seek(Positions& own, const IndexPositions& /*others*/) override {
    numbers_.seek(own);
    scales_.seek(own);
  }

 private:
  static constexpr int64_t kLargestShort = 999'999'999'999'999'999;

  void readNumbers(size_t count, Rows wanted, int64_t* out) {
    size_t position = 0;
    for (size_t first = 0, end = 0; first < wanted.size(); first = end) {
      end = wanted.size() == count ? count : first + 1;
      while (end < wanted.size() && wanted[end] == wanted[end - 1] + 1) {
        ++end;
      }
      numbers_.skip(wanted[first] - position);
      for (size_t i = first; (i += numbers_.readShort(end - i, out + i)) < end; ++i) {
        out[i] = readLong(i);
      }
      position = wanted[end - 1] + 1;
    }
    numbers_.skip(count - position);
  }

  /// Gives zero for one that is left among the outliers.
  int64_t readLong(size_t index) {
    const std::optional<Int128> number = numbers_.readOne();
    if (!number) {
      throwOutOfRange(type_);
    }
    if (*number >= -kLargestShort && *number <= kLargestShort) {
      return static_cast<int64_t>(*number);
    }
    outliers_.emplace_back(index, *number);
    return 0;
  }

  /// Java's writer drops the zeros at the end, so its scales vary.
  ColumnPtr rescaled(std::span<const int64_t> values, std::span<const int64_t> scales) const {
    const Buffer buffer = Buffer::allocate<Int128>(values.size());
    const std::span<Int128> wide(buffer.as<Int128>(), values.size());
    std::ranges::copy(values, wide.begin());
    for (const auto& [index, number] : outliers_) {
      wide[index] = number;
    }
    std::ranges::transform(wide, scales, wide.begin(),
                           [this](Int128 number, int64_t scale) { return rescale(number, scale); });
    if (std::ranges::any_of(wide,
                            [](Int128 n) { return n < -kLargestShort || n > kLargestShort; })) {
      return Column::flat(type_, wide.size(), buffer);
    }
    const Buffer narrow = Buffer::allocate<int64_t>(wide.size());
    std::ranges::copy(wide, narrow.as<int64_t>());
    return Column::narrowDecimal(type_, wide.size(), narrow);
  }

  Int128 rescale(Int128 number, int64_t scale) const {
    const Int128 missing = Int128{type_.scale()} - scale;
    const bool isSane = missing >= -Type::kMaxPrecision && missing <= Type::kMaxPrecision;
    if (isSane && missing < 0) {
      number /= kPowersOfTen[static_cast<size_t>(-missing)];
    } else if (!isSane || __builtin_mul_overflow(number, kPowersOfTen[static_cast<size_t>(missing)],
                                                 &number)) {
      throwOutOfRange(type_);
    }
    if (number < -largest_ || number > largest_) {
      throwOutOfRange(type_);
    }
    return number;
  }

  Type type_;
  Int128 largest_;
  Varints numbers_;
  IntegerRuns scales_;
  /// Of the current call: the numbers of over 18 digits, and their places in the result.
  std::vector<std::pair<size_t, Int128>> outliers_;
};

class IntegerDecimalDecoder final : public ValueDecoder {
 public:
  IntegerDecimalDecoder(const ColumnLayout& column, StripeReader& stripe)
      : type_(column.field.type),
        runs_(stripe.open(column.id, StreamKind::Data), IntegerRuns::Version::Two,
              IntegerRuns::Sign::Signed) {}

  ColumnPtr read(size_t count, Rows wanted) override {
    const Buffer values = runs_.pick(count, wanted);
    const auto largest = static_cast<int64_t>(kPowersOfTen[type_.precision()] - 1);
    requireWithin(values, -largest, largest, type_);
    return Column::narrowDecimal(type_, wanted.size(), values);
  }

  void seek(Positions& own, const IndexPositions& /*others*/) override { runs_.seek(own); }

 private:
  Type type_;
  IntegerRuns runs_;
};

}  // namespace

ValueDecoderPtr decodeDecimals(const ColumnLayout& column, StripeReader& stripe) {
  if (stripe.file().hasIntegerDecimals &&
      column.field.type.precision() <= Type::kMaxShortPrecision) {
    return std::make_unique<IntegerDecimalDecoder>(column, stripe);
  }
  return std::make_unique<DecimalDecoder>(column, stripe);
}

}  // namespace tarn::orc
