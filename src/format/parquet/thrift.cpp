#include "format/parquet/thrift.h"

#include <utility>

#include "format/value_bytes.h"

namespace tarn::parquet {
namespace {

/// Parquet's own structs nest less than ten deep.
constexpr int kDeepestStructs = 64;
constexpr uint64_t kLongList = 15;
constexpr std::string_view kWrongType = "has a field of the wrong type";

ThriftType lowType(uint8_t byte) {
  return static_cast<ThriftType>(byte & 0xf);
}

}  // namespace

bool ThriftReader::boolean() {
  const bool truth = pending_ == ThriftType::True;
  consume(truth ? ThriftType::True : ThriftType::False);
  return truth;
}

int64_t ThriftReader::integer() {
  if (!isAtInteger()) {
    fail(kWrongType);
  }
  const ThriftType type = std::exchange(pending_, ThriftType::Stop);
  return type == ThriftType::Byte ? bytes_.fixed<int8_t>() : bytes_.zigzag();
}

uint32_t ThriftReader::count32() {
  const uint64_t value = count64();
  if (value > INT32_MAX) {
    fail("has a size that is out of range");
  }
  return value;
}

uint64_t ThriftReader::count64() {
  const int64_t value = integer();
  if (value < 0) {
    fail("has a negative size");
  }
  return value;
}

std::string_view ThriftReader::binary() {
  consume(ThriftType::Binary);
  const Bytes text = bytes_.take(bytes_.varint());
  return {reinterpret_cast<const char*>(text.data()), text.size()};
}

void ThriftReader::consume(ThriftType expected) {
  if (std::exchange(pending_, ThriftType::Stop) != expected) {
    fail(kWrongType);
  }
}

void ThriftReader::enter(ThriftType expected) {
  consume(expected);
  if (++depth_ > kDeepestStructs) {
    fail("is nested too deeply");
  }
}

bool ThriftReader::nextField(int& id) {
  const auto header = bytes_.fixed<uint8_t>();
  pending_ = lowType(header);
  if (pending_ == ThriftType::Stop) {
    return false;
  }
  const int step = header >> 4;
  id = static_cast<int16_t>(step == 0 ? bytes_.zigzag() : id + step);
  return true;
}

ThriftReader::ListHeader ThriftReader::listHeader() {
  const auto header = bytes_.fixed<uint8_t>();
  const uint64_t size = header >> 4;
  return {.type = lowType(header), .size = size == kLongList ? bytes_.varint() : size};
}

/// Every element takes at least a byte, so a false size cannot keep a loop running.
void ThriftReader::standAtElement(ThriftType type) {
  if (type == ThriftType::Stop) {
    fail(kWrongType);
  }
  if (type == ThriftType::True || type == ThriftType::False) {
    type =
        lowType(bytes_.fixed<uint8_t>()) == ThriftType::True ? ThriftType::True : ThriftType::False;
  }
  pending_ = type;
}

void ThriftReader::skip() {
  switch (pending_) {
    case ThriftType::Stop:
    case ThriftType::True:
    case ThriftType::False:
      break;
    case ThriftType::Byte:
    case ThriftType::Int16:
    case ThriftType::Int32:
    case ThriftType::Int64:
      integer();
      break;
    case ThriftType::Double:
      bytes_.take(sizeof(double));
      break;
    case ThriftType::Uuid:
      bytes_.take(kUuidBytes);
      break;
    case ThriftType::Binary:
      binary();
      break;
    case ThriftType::List:
    case ThriftType::Set:
      pending_ = ThriftType::List;
      elements([] {});
      break;
    case ThriftType::Map:
      skipMap();
      break;
    case ThriftType::Struct:
      fields([](int /*id*/) {});
      break;
    default:
      fail("has a field of an unknown type");
  }
  pending_ = ThriftType::Stop;
}

/// A map is its size and, unless it is empty, a byte with the types of its keys and values.
void ThriftReader::skipMap() {
  enter(ThriftType::Map);
  uint64_t left = bytes_.varint();
  for (const uint8_t types = left == 0 ? 0 : bytes_.fixed<uint8_t>(); left > 0; --left) {
    standAtElement(lowType(types >> 4));
    skip();
    standAtElement(lowType(types));
    skip();
  }
  --depth_;
}

}  // namespace tarn::parquet
