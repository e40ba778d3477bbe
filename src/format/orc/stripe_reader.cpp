#include "format/orc/stripe_reader.h"

#include <algorithm>

namespace tarn::orc {

StripeReader::StripeReader(const FileLayout& file, const Stripe& stripe, const ColumnLayout& column,
                           const ReadContext& context)
    : file_(file),
      stripe_(stripe),
      column_(column),
      context_(context),
      cache_(context.openCached(column.id, dataExtent(stripe, column))),
      memory_(context.memory, "an ORC index") {}

Stream StripeReader::open(size_t id, StreamKind kind) {
  return {{context_.file, file_.compression, context_.memory, context_.counters, cache_},
          stripe_.columns[id].range(kind)};
}

IntegerRuns StripeReader::openIntegers(size_t id, StreamKind kind, IntegerRuns::Sign sign) {
  const EncodingKind encoding = stripe_.columns[id].encoding.kind;
  if (encoding > EncodingKind::DictionaryV2) {
    throwError(ErrorKind::Data, ErrorCode::NotSupported, "encoding number {} is not supported",
               std::to_underlying(encoding));
  }
  using enum IntegerRuns::Version;
  return {open(id, kind), encoding < EncodingKind::DirectV2 ? One : Two, sign};
}

Bytes StripeReader::readWhole(size_t id, StreamKind kind) {
  return bytesOf(wholeStreams_.emplace_back(open(id, kind).takeRest(memory_)));
}

ByteRange dataExtent(const Stripe& stripe, const ColumnLayout& column) {
  uint64_t begin = UINT64_MAX;
  uint64_t end = 0;
  for (size_t id = column.id; id < column.endId; ++id) {
    const auto& ranges = stripe.columns[id].ranges;
    for (const ByteRange range :
         std::span(ranges).first(std::to_underlying(StreamKind::RowIndex))) {
      if (range.size > 0) {
        begin = std::min(begin, range.offset);
        end = std::max(end, range.offset + range.size);
      }
    }
  }
  return end == 0 ? ByteRange() : ByteRange{begin, end - begin};
}

}  // namespace tarn::orc
