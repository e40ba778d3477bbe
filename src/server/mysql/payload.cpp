#include "server/mysql/payload.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.h"

namespace tarn::mysql {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t kFirstLongLength = 251;
constexpr uint8_t kTwoBytesFollow = 0xFC;
constexpr uint8_t kThreeBytesFollow = 0xFD;
constexpr uint8_t kEightBytesFollow = 0xFE;

}  // namespace

PayloadWriter& PayloadWriter::fixed(uint64_t number, size_t width) {
  return raw({reinterpret_cast<const char*>(&number), width});
}

PayloadWriter& PayloadWriter::lengthCoded(uint64_t number) {
  if (number < kFirstLongLength) {
    bytes_ += static_cast<char>(number);
    return *this;
  }
  if (number < (1U << 16)) {
    return fixed(kTwoBytesFollow, 1).fixed(number, 2);
  }
  if (number < (1U << 24)) {
    return fixed(kThreeBytesFollow, 1).fixed(number, 3);
  }
  return fixed(kEightBytesFollow, 1).fixed(number, 8);
}

PayloadWriter& PayloadWriter::lengthCoded(std::string_view text) {
  return lengthCoded(text.size()).raw(text);
}

PayloadWriter& PayloadWriter::codeLengthAt(size_t start) {
  if (const size_t size = bytes_.size() - start - 1; size < kFirstLongLength) {
    bytes_[start] = static_cast<char>(size);
  } else {
    bytes_.replace(start, 1, PayloadWriter().lengthCoded(size).bytes());
  }
  return *this;
}

PayloadWriter& PayloadWriter::terminated(std::string_view text) {
  return raw(text).fixed(0, 1);
}

PayloadWriter& PayloadWriter::raw(std::string_view bytes) {
  bytes_ += bytes;
  return *this;
}

uint64_t PayloadReader::fixed(size_t width) {
  uint64_t number = 0;
  std::memcpy(&number, raw(width).data(), width);
  return number;
}

uint64_t PayloadReader::lengthCoded() {
  switch (const uint64_t first = fixed(1)) {
    case kTwoBytesFollow:
      return fixed(2);
    case kThreeBytesFollow:
      return fixed(3);
    case kEightBytesFollow:
      return fixed(8);
    default:
      return first;
  }
}

std::string_view PayloadReader::terminated() {
  const std::string_view text = raw(std::min(rest_.find('\0'), rest_.size()));
  rest_.remove_prefix(rest_.empty() ? 0 : 1);
  return text;
}

std::string_view PayloadReader::raw(uint64_t size) {
  if (size > rest_.size()) {
    throwUser(ErrorCode::BadHandshake, "The client sent a packet that is cut short");
  }
  const std::string_view bytes = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return bytes;
}

}  // namespace tarn::mysql
