#include "format/orc/byte_runs.h"

#include <algorithm>
#include <array>

namespace tarn::orc {
namespace {

constexpr size_t kShortestRun = 3;
constexpr size_t kLongestRun = 130;

/// Eight bytes of 0 or 1, the first from the highest bit.
uint64_t spreadBits(uint8_t bits) {
  return ((bits * uint64_t{0x8040'2010'0804'0201}) >> 7) & 0x0101'0101'0101'0101;
}

}  // namespace

void ByteRuns::read(size_t count, uint8_t* out) {
  while (count > 0) {
    if (left_ == 0) {
      const auto header = static_cast<int8_t>(stream_.byte());
      left_ = header < 0 ? -header : header + kShortestRun;
      repeated_ = header < 0 ? std::nullopt : std::optional(stream_.byte());
    }
    const size_t step = std::min(count, left_);
    out =
        repeated_ ? std::fill_n(out, step, *repeated_) : std::copy_n(stream_.take(step), step, out);
    left_ -= step;
    count -= step;
  }
}

void ByteRuns::seek(Positions& positions) {
  stream_.seek(positions);
  left_ = 0;
  std::array<uint8_t, kLongestRun> passed{};
  for (uint64_t left = positions.take(); left > 0; left -= std::min(left, kLongestRun)) {
    read(std::min(left, kLongestRun), passed.data());
  }
}

void BooleanRuns::read(size_t count, uint8_t* out) {
  for (; count > 0 && bitsLeft_ > 0; --count) {
    *out++ = (last_ >> --bitsLeft_) & 1;
  }
  if (count == 0) {
    return;
  }
  const size_t byteCount = (count + 7) / 8;
  const Buffer packed = Buffer::allocate(byteCount);
  bytes_.read(byteCount, packed.as<uint8_t>());
  for (const uint8_t bits : bytesOf(packed)) {
    const uint64_t spread = spreadBits(bits);
    std::memcpy(std::exchange(out, out + sizeof(spread)), &spread, sizeof(spread));
  }
  last_ = bytesOf(packed).back();
  bitsLeft_ = (byteCount * 8) - count;
}

void BooleanRuns::seek(Positions& positions) {
  bytes_.seek(positions);
  bitsLeft_ = 0;
  if (const uint64_t passed = positions.take(); passed > 0) {
    bytes_.read(1, &last_);
    bitsLeft_ = 8 - std::min<uint64_t>(passed, 8);
  }
}

}  // namespace tarn::orc
