#include "format/parquet/encoding/byte_stream_split.h"

#include "base/error.h"
#include "format/parquet/encoding/plain.h"

namespace tarn::parquet {
namespace {

/// Inlined, so that a constant width lets the compiler turn it into shuffles.
[[gnu::always_inline]] inline void interleave(const std::byte* streams, size_t count, size_t width,
                                              std::byte* __restrict out) {
  for (size_t i = 0; i < count; ++i) {
    for (size_t byte = 0; byte < width; ++byte) {
      out[(i * width) + byte] = streams[(byte * count) + i];
    }
  }
}

}  // namespace

ValueDecoderPtr decodeByteStreams(const EncodedValues& page) {
  if (page.bytes.size() != uint64_t{page.count} * page.width) {
    throwData("a page of byte streams does not hold as many values as its header says");
  }
  const Buffer values = page.allocate(page.bytes.size());
  if (page.width == sizeof(float)) {
    interleave(page.bytes.as(), page.count, sizeof(float), values.as());
  } else if (page.width == sizeof(double)) {
    interleave(page.bytes.as(), page.count, sizeof(double), values.as());
  } else {
    interleave(page.bytes.as(), page.count, page.width, values.as());
  }
  return selectFrom({.values = values}, page.width);
}

}  // namespace tarn::parquet
