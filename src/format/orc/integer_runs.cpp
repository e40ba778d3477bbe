#include "format/orc/integer_runs.h"

#include <algorithm>
#include <bit>

namespace tarn::orc {
namespace {

enum RunKind : uint8_t { Repeat, Direct, Patched, Delta };

constexpr size_t kShortestRepeat = 3;
constexpr size_t kMostPatches = 31;
/// By their five-bit codes. Those above 32 are whole bytes, so any value lies within one word.
constexpr std::array<uint8_t, 32> kWidths = {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11,
                                             12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,
                                             23, 24, 26, 28, 30, 32, 40, 48, 56, 64};

unsigned widthCodeOf(uint8_t header) {
  return (header >> 1) & 31;
}

size_t packedSize(unsigned width, size_t count) {
  return ((width * count) + 7) / 8;
}

/// Eight values take `kWidth` whole bytes, so within eight, every shift is a constant.
template <unsigned kWidth>
void unpackWidth(const uint8_t* __restrict packed, size_t count, uint64_t* __restrict out) {
  const auto valueAt = [](const uint8_t* from, size_t index) {
    const uint64_t word = std::byteswap(loadUnaligned<uint64_t>(from + (index * kWidth / 8)));
    return (word << (index * kWidth % 8)) >> (64 - kWidth);
  };
  for (; count >= 8; count -= 8, packed += kWidth, out += 8) {
#pragma clang loop unroll(full)
    for (size_t i = 0; i < 8; ++i) {
      out[i] = valueAt(packed, i);
    }
  }
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < count; ++i) {
    out[i] = valueAt(packed, i);
  }
}

/// By width.
constexpr auto kUnpackers = []<size_t... kCodes>(std::index_sequence<kCodes...>) {
  std::array<void (*)(const uint8_t*, size_t, uint64_t*), 65> unpackers{};
  ((unpackers[kWidths[kCodes]] = &unpackWidth<kWidths[kCodes]>), ...);
  return unpackers;
}(std::make_index_sequence<kWidths.size()>());

void fillSteps(uint64_t start, uint64_t step, size_t count, uint64_t* out) {
  for (size_t i = 0; i < count; ++i, start += step) {
    out[i] = start;
  }
}

}  // namespace

void IntegerRuns::read(size_t count, int64_t* out) {
  auto* next = reinterpret_cast<uint64_t*>(out);
  while (count > 0) {
    size_t step = std::min(count, end_ - next_);
    if (step > 0) {
      std::copy_n(&buffer_[next_], step, next);
      next_ += step;
    } else if (const size_t length = beginRun(); length <= count) {
      decodeRun(step = length, next);
    } else {
      bufferRun(length);
    }
    next += step;
    count -= step;
  }
}

Buffer IntegerRuns::pick(size_t count, Rows wanted) {
  Buffer picked = Buffer::allocate<int64_t>(wanted.size());
  if (wanted.size() == count) {
    read(count, picked.as<int64_t>());
    return picked;
  }
  uint64_t* __restrict out = picked.as<uint64_t>();
  size_t position = 0;
  for (size_t i = 0; i < wanted.size();) {
    skip(wanted[i] - position);
    position = wanted[i];
    if (next_ == end_) {
      bufferRun(beginRun());
    }
    const size_t runEnd = position + (end_ - next_);
    for (const size_t shift = next_ - position; i < wanted.size() && wanted[i] < runEnd; ++i) {
      out[i] = buffer_[wanted[i] + shift];
    }
  }
  skip(count - position);
  return picked;
}

void IntegerRuns::skip(uint64_t count) {
  while (count > end_ - next_) {
    count -= end_ - std::exchange(next_, end_);
    if (const size_t length = beginRun(); length <= count) {
      skipRun(length);
      count -= length;
    } else {
      bufferRun(length);
    }
  }
  next_ += count;
}

void IntegerRuns::seek(Positions& positions) {
  stream_.seek(positions);
  next_ = end_;
  skip(positions.take());
}

size_t IntegerRuns::beginRun() {
  header_ = stream_.byte();
  if (version_ == Version::One) {
    return header_ < 0x80 ? header_ + kShortestRepeat : 0x100 - header_;
  }
  return header_ >> 6 == Repeat ? (header_ & 7) + kShortestRepeat
                                : ((header_ & 1) << 8) + stream_.byte() + 1;
}

void IntegerRuns::decodeRun(size_t length, uint64_t* out) {
  if (version_ == Version::One) {
    return decodeVersionOne(length, out);
  }
  switch (header_ >> 6) {
    case Repeat:
      std::fill_n(out, length, withSign(bigEndian(((header_ >> 3) & 7) + 1)));
      return;
    case Direct:
      unpack(kWidths[widthCodeOf(header_)], length, out);
      if (isSigned_) {
        std::transform(out, out + length, out, fromZigzag<uint64_t>);
      }
      return;
    case Patched:
      return decodePatched(length, out);
    default:
      return decodeDeltas(length, out);
  }
}

void IntegerRuns::bufferRun(size_t length) {
  decodeRun(length, buffer_.data());
  next_ = 0;
  end_ = length;
}

void IntegerRuns::skipRun(size_t length) {
  if (version_ == Version::Two && header_ >> 6 == Direct) {
    return stream_.skip(packedSize(kWidths[widthCodeOf(header_)], length));
  }
  decodeRun(length, buffer_.data());
}

void IntegerRuns::decodeVersionOne(size_t length, uint64_t* out) {
  if (header_ < 0x80) {
    const auto step = static_cast<int8_t>(stream_.byte());
    return fillSteps(withSign(stream_.varint()), step, length, out);
  }
  std::generate_n(out, length, [this] { return withSign(stream_.varint()); });
}

void IntegerRuns::decodePatched(size_t length, uint64_t* out) {
  const unsigned width = kWidths[widthCodeOf(header_)];
  const uint8_t third = stream_.byte();
  const uint8_t fourth = stream_.byte();
  const size_t baseSize = (third >> 5) + 1;
  const unsigned patchWidth = kWidths[third & 31];
  const unsigned entryWidth = patchWidth + (fourth >> 5) + 1;
  const size_t patchCount = fourth & kMostPatches;
  if (entryWidth > 64 || width == 64) {
    throwData("a run of integers has patches of over 64 bits");
  }
  const uint64_t stored = bigEndian(baseSize);
  const uint64_t signBit = uint64_t{1} << ((8 * baseSize) - 1);
  const uint64_t base = (stored & signBit) != 0 ? -(stored ^ signBit) : stored;
  unpack(width, length, out);

  std::array<uint64_t, kMostPatches> patches;
  unpack(*std::ranges::lower_bound(kWidths, entryWidth), patchCount, patches.data());
  for (size_t position = 0; const uint64_t entry : std::span(patches).first(patchCount)) {
    position += entry >> patchWidth;
    if (position >= length) {
      throwData("a run of integers has a patch past its end");
    }
    out[position] |= (entry & ((uint64_t{1} << patchWidth) - 1)) << width;
  }
  std::transform(out, out + length, out, [base](uint64_t distance) { return base + distance; });
}

void IntegerRuns::decodeDeltas(size_t length, uint64_t* out) {
  const uint64_t start = withSign(stream_.varint());
  const uint64_t firstStep = fromZigzag(stream_.varint());
  // Here, the first code stands for no bits: every step is the first.
  if (widthCodeOf(header_) == 0) {
    return fillSteps(start, firstStep, length, out);
  }
  if (length < 2) {
    throwData("a run of differences has one number");
  }
  unpack(kWidths[widthCodeOf(header_)], length - 2, out + 2);
  out[0] = start;
  uint64_t value = out[1] = start + firstStep;
  const uint64_t direction = static_cast<int64_t>(firstStep) < 0 ? UINT64_MAX : 1;
  for (size_t i = 2; i < length; ++i) {
    out[i] = value += out[i] * direction;
  }
}

void IntegerRuns::unpack(unsigned width, size_t count, uint64_t* out) {
  kUnpackers[width](stream_.take(packedSize(width, count)), count, out);
}

uint64_t IntegerRuns::bigEndian(size_t size) {
  return std::byteswap(loadUnaligned<uint64_t>(stream_.take(size))) >> (64 - (8 * size));
}

uint64_t IntegerRuns::withSign(uint64_t stored) const {
  return isSigned_ ? fromZigzag(stored) : stored;
}

}  // namespace tarn::orc
