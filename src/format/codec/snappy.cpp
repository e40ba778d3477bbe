// A block is its decoded size as a varint, then elements. The low two bits of an element's first
// byte give its kind, and the other six are n:
//
//   0  a literal of n + 1 bytes, which follow. From n = 60, the next n - 59 bytes hold n instead.
//   1  a copy of (n & 7) + 4 bytes, from ((n >> 3) << 8 | the next byte) bytes back
//   2  a copy of n + 1 bytes, from a distance that is in the next two bytes
//   3  the same, with four bytes of distance
//
// Columnar data has an element every four bytes of output or so, and an ordinary decoder spends its
// time waiting to learn where the next one starts. This one works in steps instead: a step is a
// copy, with the short literal before it if there is one. For a stretch of input, SIMD first works
// out the step that would start at every byte, whether one does or not. Following the steps then
// costs one table look-up each, and running one costs two loads, a blend and a store, with no
// branch that depends on its shape. Whatever does not fit a step is decoded as a single element.
#include "format/codec/snappy.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "format/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "format/codec/snappy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tarn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kBlock = 16;
constexpr size_t kWord = 8;
constexpr size_t kLongestCopy = 64;
/// A step is at most a tag, 15 bytes of literal and three bytes of copy.
constexpr ptrdiff_t kLongestStep = 19;
/// The tables for this much input stay in the first-level cache.
constexpr ptrdiff_t kStretch = 1024;
/// The other shape of step takes over when it would have served this many more elements of a
/// stretch.
constexpr int kSwitchMargin = 16;

using Block = hn::Full128<uint8_t>;
using Wide = hn::CappedTag<uint8_t, 2 * kBlock>;
using WideBytes = hn::Vec<Wide>;

/// What one step can produce.
enum class Shape : uint8_t {
  Short,  ///< Up to 16 bytes, none of which it reads itself.
  Words,  ///< Up to 8 such bytes, or up to 64 that repeat every 8, as sorted 64-bit keys do.
};

/// For each byte of a stretch, the step that would start there.
struct Steps {
  std::array<uint8_t, kStretch> consumed;
  std::array<uint8_t, kStretch> produced;
  std::array<uint8_t, kStretch> literal;
  /// Zero where no step fits.
  std::array<uint16_t, kStretch> distance;
};

/// Entry n is n bytes of ones, then zeros.
constexpr auto kLeadingBytes = [] {
  std::array<std::array<uint8_t, kBlock>, kBlock> masks{};
  for (size_t n = 0; n < kBlock; ++n) {
    std::fill_n(masks[n].begin(), n, UINT8_MAX);
  }
  return masks;
}();

/// Entry n is the shuffle that repeats the first n bytes.
constexpr auto kRepeats = [] {
  std::array<std::array<uint8_t, kBlock>, kBlock> shuffles{};
  for (size_t n = 1; n < kBlock; ++n) {
    for (size_t i = 0; i < kBlock; ++i) {
      shuffles[n][i] = i % n;
    }
  }
  return shuffles;
}();

HWY_INLINE WideBytes all(uint8_t value) {
  return hn::Set(Wide(), value);
}

/// Lane i of a result is the byte `skip[i]` bytes after `from[i]`, for skips of up to 16.
class LookAhead {
 public:
  explicit LookAhead(WideBytes skip) {
    // A shuffle reaches 16 bytes, and gives zero where the top bit of its index is set.
    const WideBytes index = hn::Add(skip, hn::And(hn::Iota(Wide(), 0), all(kBlock - 1)));
    near_ = hn::Add(index, all(0x80 - kBlock));
    far_ = hn::Sub(index, all(kBlock));
  }

  WideBytes operator()(const uint8_t* from) const {
    return hn::Or(hn::TableLookupBytesOr0(hn::LoadU(Wide(), from), near_),
                  hn::TableLookupBytesOr0(hn::LoadU(Wide(), from + kBlock), far_));
  }

 private:
  WideBytes near_;
  WideBytes far_;
};

HWY_INLINE hn::Mask<Wide> atMost(WideBytes left, WideBytes right) {
  return hn::Eq(hn::Min(left, right), left);
}

template <Shape kShape>
HWY_INLINE void findSteps(const uint8_t* in, size_t size, Steps& steps) {
  for (size_t i = 0; i < size; i += hn::Lanes(Wide())) {
    const WideBytes first = hn::LoadU(Wide(), in + i);
    const auto hasLiteral = hn::Eq(hn::And(first, all(3)), all(0));
    const WideBytes literal = hn::IfThenElseZero(hasLiteral, hn::ShiftRight<2>(first) + all(1));
    const WideBytes skip = literal - hn::VecFromMask(Wide(), hasLiteral);

    const LookAhead copyByte(skip);
    const WideBytes tag = copyByte(in + i);
    const WideBytes kind = hn::And(tag, all(3));
    const auto isNear = hn::Eq(kind, all(1));
    const WideBytes n = hn::ShiftRight<2>(tag);
    const WideBytes produced =
        literal + hn::IfThenElse(isNear, hn::And(n, all(7)) + all(4), n + all(1));
    const WideBytes low = copyByte(in + i + 1);
    const WideBytes high = hn::IfThenElse(isNear, hn::ShiftRight<5>(tag), copyByte(in + i + 2));

    // The distance, or 255 if it is more.
    const WideBytes reach = hn::IfThenElse(hn::Eq(high, all(0)), low, all(UINT8_MAX));
    auto fits = atMost(produced, hn::Min(reach, all(kShape == Shape::Short ? kBlock : kWord)));
    if constexpr (kShape == Shape::Words) {
      const auto repeats = hn::And(hn::Eq(reach, all(kWord)), atMost(literal, all(kWord)));
      fits = hn::Or(fits, hn::And(repeats, atMost(produced, all(kLongestCopy))));
    }
    fits = hn::And(fits, hn::Or(isNear, hn::Eq(kind, all(2))));

    hn::StoreU(skip + kind + all(1), Wide(), &steps.consumed[i]);
    hn::StoreU(produced, Wide(), &steps.produced[i]);
    hn::StoreU(literal, Wide(), &steps.literal[i]);
    hn::StoreInterleaved2(hn::IfThenElseZero(fits, low), hn::IfThenElseZero(fits, high), Wide(),
                          reinterpret_cast<uint8_t*>(&steps.distance[i]));
  }
}

/// The copy's source is loaded from as far before it as the literal is long, so that one store
/// writes both. A later step that reads them can then be served from the store buffer.
template <Shape kShape>
HWY_INLINE void runStep(const uint8_t* literal, size_t literalSize, const uint8_t* source,
                        uint8_t* out) {
  const std::conditional_t<kShape == Shape::Short, Block, hn::Full64<uint8_t>> bytes;
  const auto inLiteral = hn::MaskFromVec(hn::LoadU(bytes, kLeadingBytes[literalSize].data()));
  const auto both = hn::IfThenElse(inLiteral, hn::LoadU(bytes, literal), hn::LoadU(bytes, source));
  if constexpr (kShape == Shape::Short) {
    hn::StoreU(both, bytes, out);
  } else {
    const hn::Repartition<uint64_t, Wide> words;
    const auto repeated = hn::BitCast(Wide(), hn::BroadcastLane<0>(hn::ResizeBitCast(words, both)));
    for (size_t i = 0; i < kLongestCopy; i += hn::Lanes(Wide())) {
      hn::StoreU(repeated, Wide(), out + i);
    }
  }
}

/// Writes up to 15 bytes too many.
HWY_INLINE void copyFromBehind(size_t distance, size_t size, uint8_t* out) {
  if (distance >= kBlock) {
    for (size_t i = 0; i < size; i += kBlock) {
      hn::StoreU(hn::LoadU(Block(), out - distance + i), Block(), out + i);
    }
    return;
  }
  const auto& shuffle = kRepeats[distance];
  const auto pattern =
      hn::TableLookupBytes(hn::LoadU(Block(), out - distance), hn::LoadU(Block(), shuffle.data()));
  // The last byte's place in the pattern tells where the last repeat began.
  const size_t stride = shuffle.back() + 1U == distance ? kBlock : kBlock - 1 - shuffle.back();
  for (size_t i = 0; i < size; i += stride) {
    hn::StoreU(pattern, Block(), out + i);
  }
}

/// Its positions may pass their ends by less than a Buffer's padding, and then decoding fails.
class BlockDecoder {
 public:
  BlockDecoder(Bytes input, std::span<uint8_t> output)
      : in_(input.data()),
        inEnd_(in_ + input.size()),
        outBegin_(output.data()),
        out_(outBegin_),
        outEnd_(out_ + output.size()) {}

  HWY_INLINE bool decode() {
    Steps steps;
    Shape shape = Shape::Short;
    bool valid = true;
    while (valid && inEnd_ - in_ > kLongestStep) {
      wordsLead_ = 0;
      valid = shape == Shape::Short ? decodeStretch<Shape::Short>(steps)
                                    : decodeStretch<Shape::Words>(steps);
      if (std::abs(wordsLead_) >= kSwitchMargin) {
        shape = wordsLead_ > 0 ? Shape::Words : Shape::Short;
      }
    }
    while (valid && in_ < inEnd_) {
      valid = decodeElement();
    }
    return valid && in_ == inEnd_ && out_ == outEnd_;
  }

 private:
  template <Shape kShape>
  HWY_INLINE bool decodeStretch(Steps& steps) {
    const uint8_t* const start = in_;
    const size_t size = std::min(kStretch, inEnd_ - start - kLongestStep);
    findSteps<kShape>(start, size, steps);
    size_t at = 0;
    while (at < size) {
      const size_t distance = steps.distance[at];
      if (distance - 1 < static_cast<size_t>(out_ - outBegin_) && out_ < outEnd_) [[likely]] {
        runStep<kShape>(start + at + 1, steps.literal[at], out_ - distance, out_);
        out_ += steps.produced[at];
        at += steps.consumed[at];
        continue;
      }
      in_ = start + at;
      if (!decodeElement()) {
        return false;
      }
      at = in_ - start;
    }
    in_ = start + at;
    return true;
  }

  HWY_INLINE bool decodeElement() {
    const size_t tag = *in_++;
    const size_t kind = tag & 3;
    const size_t n = tag >> 2;
    if (kind == 0) {
      constexpr size_t kLongLiteral = 60;
      return decodeLiteral((n < kLongLiteral ? n : takeNumber(n - kLongLiteral + 1)) + 1);
    }
    if (kind == 1) {
      return decodeCopy(((n >> 3) << 8) | takeNumber(1), (n & 7) + 4);
    }
    return decodeCopy(takeNumber(kind == 2 ? 2 : 4), n + 1);
  }

  HWY_INLINE size_t takeNumber(size_t bytes) {
    const size_t number = loadUnaligned<uint32_t>(in_) & ((uint64_t{1} << (8 * bytes)) - 1);
    in_ += bytes;
    return number;
  }

  HWY_INLINE bool decodeLiteral(size_t size) {
    if (std::cmp_greater(size, std::min(inEnd_ - in_, outEnd_ - out_))) {
      return false;
    }
    if (size <= kLongestCopy) {
      std::memcpy(out_, in_, kLongestCopy);
    } else {
      std::memcpy(out_, in_, size);
    }
    in_ += size;
    out_ += size;
    return true;
  }

  HWY_INLINE bool decodeCopy(size_t distance, size_t size) {
    if (distance - 1 >= static_cast<size_t>(out_ - outBegin_) ||
        std::cmp_greater(size, outEnd_ - out_)) {
      return false;
    }
    wordsLead_ += distance == kWord ? 1 : -static_cast<int>(size <= std::min(distance, kBlock));
    copyFromBehind(distance, size, out_);
    out_ += size;
    return true;
  }

  const uint8_t* in_;
  const uint8_t* inEnd_;
  uint8_t* outBegin_;
  uint8_t* out_;
  uint8_t* outEnd_;
  /// Of this stretch's single copies, how many more would have fitted Words than Short.
  int wordsLead_ = 0;
};

}  // namespace

bool decodeElements(Bytes input, std::span<uint8_t> output) {
  return BlockDecoder(input, output).decode();
}

}  // namespace tarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tarn {

HWY_EXPORT(decodeElements);

bool decompressSnappy(Bytes input, std::span<uint8_t> output) {
  constexpr size_t kLongestPreamble = 5;
  uint64_t size = 0;
  for (size_t i = 0; i < std::min(input.size(), kLongestPreamble); ++i) {
    size |= uint64_t{input[i] & 0x7fU} << (7 * i);
    if (input[i] < 0x80) {
      return size == output.size() &&
             HWY_DYNAMIC_DISPATCH(decodeElements)(input.subspan(i + 1), output);
    }
  }
  return false;
}

}  // namespace tarn
#endif
