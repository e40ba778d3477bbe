// Booleans and bytes are runs of bytes, wider integers are runs of integers, and floating-point
// numbers lie as they are.
#include <algorithm>
#include <limits>

#include "format/orc/column_decoder.h"
#include "vector/reshape.h"

namespace tarn::orc {
namespace {

template <typename Runs>
class ByteDecoder final : public ValueDecoder {
 public:
  ByteDecoder(Type type, Stream stream) : type_(std::move(type)), runs_(std::move(stream)) {}

  ColumnPtr read(size_t count, Rows wanted) override {
    const Buffer values = Buffer::allocate(count);
    runs_.read(count, values.as<uint8_t>());
    ColumnPtr all = Column::flat(type_, count, values);
    return wanted.size() == count ? all : take(all, wanted);
  }

  void seek(Positions& own, const IndexPositions& /*others*/) override { runs_.seek(own); }

 private:
  Type type_;
  Runs runs_;
};

template <typename T>
class IntegerDecoder final : public ValueDecoder {
 public:
  IntegerDecoder(const ColumnLayout& column, StripeReader& stripe)
      : type_(column.field.type),
        runs_(stripe.openIntegers(column.id, StreamKind::Data, IntegerRuns::Sign::Signed)) {}

  ColumnPtr read(size_t count, Rows wanted) override {
    Buffer values = runs_.pick(count, wanted);
    if constexpr (sizeof(T) < sizeof(int64_t)) {
      requireWithin(values, std::numeric_limits<T>::min(), std::numeric_limits<T>::max(), type_);
      const Buffer wide = std::exchange(values, Buffer::allocate<T>(wanted.size()));
      std::copy_n(wide.as<int64_t>(), wanted.size(), values.as<T>());
    }
    return Column::flat(type_, wanted.size(), values);
  }

  void seek(Positions& own, const IndexPositions& /*others*/) override { runs_.seek(own); }

 private:
  Type type_;
  IntegerRuns runs_;
};

template <typename T>
class FloatDecoder final : public ValueDecoder {
 public:
  FloatDecoder(Type type, Stream stream) : type_(std::move(type)), stream_(std::move(stream)) {}

  ColumnPtr read(size_t count, Rows wanted) override {
    const uint8_t* stored = stream_.take(count * sizeof(T));
    const Buffer values = Buffer::allocate<T>(wanted.size());
    if (wanted.size() == count) {
      std::copy_n(stored, values.size(), values.as<uint8_t>());
    } else {
      std::ranges::transform(wanted, values.as<T>(), [stored](uint32_t position) {
        return loadUnaligned<T>(stored + (position * sizeof(T)));
      });
    }
    return Column::flat(type_, wanted.size(), values);
  }

  void seek(Positions& own, const IndexPositions& /*others*/) override { stream_.seek(own); }

 private:
  Type type_;
  Stream stream_;
};

}  // namespace

ValueDecoderPtr decodeNumbers(const ColumnLayout& column, StripeReader& stripe) {
  const Type& type = column.field.type;
  const auto data = [&] { return stripe.open(column.id, StreamKind::Data); };
  switch (column.kind) {
    case Kind::Boolean:
      return std::make_unique<ByteDecoder<BooleanRuns>>(type, data());
    case Kind::Byte:
      return std::make_unique<ByteDecoder<ByteRuns>>(type, data());
    case Kind::Short:
      return std::make_unique<IntegerDecoder<int16_t>>(column, stripe);
    case Kind::Int:
      return std::make_unique<IntegerDecoder<int32_t>>(column, stripe);
    case Kind::Long:
      return std::make_unique<IntegerDecoder<int64_t>>(column, stripe);
    case Kind::Float:
      return std::make_unique<FloatDecoder<float>>(type, data());
    case Kind::Double:
      return std::make_unique<FloatDecoder<double>>(type, data());
    default:
      throwInternal("an unsupported column is never read");
  }
}

}  // namespace tarn::orc
