#include "format/parquet/encoding/rle.h"

#include <algorithm>
#include <cstring>

#include "format/parquet/encoding/kernels.h"
#include "format/parquet/encoding/plain.h"

namespace tarn::parquet {
namespace {

constexpr uint64_t kGroupSize = 8;

/// Runs are often short, so it is cheaper to write past the end than to finish exactly.
void fill(uint32_t* out, size_t count, uint32_t value) {
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < count; i += kGroupSize) {
    std::fill_n(out + i, kGroupSize, value);
  }
}

}  // namespace

RleReader::RleReader(Bytes bytes, uint32_t bitWidth, std::string_view subject)
    : bytes_(bytes, subject), bitWidth_(bitWidth) {
  if (bitWidth > 32) {
    bytes_.fail("has values of over 32 bits");
  }
}

void RleReader::nextRun() {
  const uint64_t header = bytes_.varint();
  if (header > UINT32_MAX) {
    bytes_.fail("has a run that is too long");
  }
  uint64_t count = header >> 1;
  run_ = {.begin = run_.end};
  if ((header & 1) == 0) {
    run_.repeated = extractBits(bytes_.take((bitWidth_ + 7) / 8).data(), bitWidth_, 0);
  } else if (count * bitWidth_ <= bytes_.rest().size()) {
    run_.packed = bytes_.take(count * bitWidth_).data();
    count *= kGroupSize;
  } else {
    // Some writers leave out the padding of the last group.
    count = bytes_.rest().size() * 8 / bitWidth_;
    run_.packed = bytes_.take(bytes_.rest().size()).data();
  }
  run_.end = run_.begin + count;
}

size_t RleReader::readShortRuns(size_t count, uint32_t* out) {
  const Bytes bytes = bytes_.rest();
  const uint32_t width = bitWidth_;
  const size_t runBytes = 1 + ((width + 7) / 8);
  size_t used = 0;
  size_t taken = 0;
  while (used + runBytes <= bytes.size()) {
    const uint8_t header = bytes[used];
    const size_t length = header >> 1;
    if ((header & 0x81) != 0 || taken + length > count) {
      break;
    }
    fill(out + taken, length, extractBits(bytes.data() + used + 1, width, 0));
    used += runBytes;
    taken += length;
  }
  bytes_.take(used);
  run_ = {.begin = run_.end + taken, .end = run_.end + taken};
  return taken;
}

void RleReader::read(uint64_t first, size_t count, uint32_t* out) {
  for (const uint64_t end = first + count; first < end;) {
    if (first == run_.end) {
      const size_t taken = readShortRuns(end - first, out);
      first += taken;
      out += taken;
      if (first == end) {
        break;
      }
    }
    const Run& run = runAt(first);
    const size_t taken = std::min(end, run.end) - first;
    if (run.packed != nullptr) {
      unpackBits(run.packed, bitWidth_, first - run.begin, taken, out);
    } else {
      fill(out, taken, run.repeated);
    }
    first += taken;
    out += taken;
  }
}

void RleReader::pick(const Selection& positions, uint32_t* out) {
  const Selection wanted = positions;
  const uint32_t width = bitWidth_;
  for (size_t i = 0; i < wanted.size();) {
    const Run run = runAt(wanted[i]);
    for (; i < wanted.size() && wanted[i] < run.end; ++i) {
      out[i] = run.packed != nullptr ? extractBits(run.packed, width, wanted[i] - run.begin)
                                     : run.repeated;
    }
  }
}

ValueDecoderPtr decodeRleBooleans(const EncodedValues& page) {
  constexpr std::string_view kSubject = "a page of booleans";
  ByteReader bytes(bytesOf(page.bytes), kSubject);
  RleReader runs(bytes.take(bytes.fixed<uint32_t>()), 1, kSubject);
  const Buffer values = page.allocate(page.count);
  for (uint64_t i = 0; i < page.count; ++i) {
    const RleReader::Run& run = runs.runAt(i);
    values.as<uint8_t>()[i] =
        run.packed != nullptr ? extractBits(run.packed, 1, i - run.begin) : run.repeated;
  }
  return selectFrom({.values = values}, 1);
}

}  // namespace tarn::parquet
