#include "format/parquet/page_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <libdeflate.h>

namespace tarn::parquet {
namespace {

/// Copying this much costs about as much as the system call that does it.
constexpr uint64_t kWindowSize = uint64_t{4} << 10;
/// A header is a few dozen bytes, unless it holds long strings as statistics.
constexpr uint64_t kUsualHeaderSize = 256;
constexpr uint64_t kLargestHeaderSize = uint64_t{64} << 20;
constexpr uint64_t kHeaderGrowth = 8;

std::optional<Codec> codecOf(Compression compression) {
  switch (compression) {
    case Compression::None:
      return std::nullopt;
    case Compression::Snappy:
      return Codec::Snappy;
    case Compression::Gzip:
      return Codec::Gzip;
    case Compression::Brotli:
      return Codec::Brotli;
    case Compression::Lz4:
      return Codec::HadoopLz4;
    case Compression::Zstd:
      return Codec::Zstd;
    case Compression::Lz4Raw:
      return Codec::Lz4;
    case Compression::Lzo:
      throwError(ErrorKind::Data, ErrorCode::NotSupported, "LZO compression is not supported");
  }
  throwError(ErrorKind::Data, ErrorCode::NotSupported, "compression number {} is not supported",
             std::to_underlying(compression));
}

Buffer allocateEndAligned(size_t size) {
  const size_t gap = -size % Buffer::kAlignment;
  return Buffer::allocate(gap + size).slice(gap, size);
}

}  // namespace

PageReader::PageReader(size_t leaf, const ColumnChunk& chunk, const ReadContext& context)
    : chunk_(chunk),
      context_(context),
      codec_(codecOf(chunk.compression)),
      cache_(context.openCached(leaf, {chunk.offset, chunk.compressedSize})),
      position_(chunk.offset),
      end_(chunk.offset + chunk.compressedSize) {}

Page PageReader::nextDataPage() {
  while (true) {
    const Page page = next();
    const PageHeader& header = page.header;
    if (header.type == PageType::Dictionary && std::exchange(dictionaryPage_, page)) {
      throwData("it has more than one dictionary in a row group");
    }
    if ((header.type == PageType::Data || header.type == PageType::DataV2) && header.values > 0) {
      return page;
    }
  }
}

Page PageReader::next() {
  if (position_ == end_) {
    throwData("its pages end before its last row");
  }
  const PageHeader header = cachedHeader();
  const Page page{.header = header, .offset = position_ + header.headerSize};
  const uint64_t levels = uint64_t{header.repetitionSize} + header.definitionSize;
  if (header.compressedSize > end_ - page.offset ||
      header.uncompressedSize > std::max(chunk_.uncompressedSize, chunk_.compressedSize) ||
      levels > std::min(header.compressedSize, header.uncompressedSize)) {
    throwData("the page at byte {} has an impossible size", position_);
  }
  position_ = page.offset + header.compressedSize;
  return page;
}

PageHeader PageReader::cachedHeader() {
  // An empty body starts where the next header does, so headers have keys of their own.
  const uint64_t key = ~position_;
  if (const auto cached = cache_.find<PageHeader>(key)) {
    return *cached;
  }
  const PageHeader header = readHeader();
  if (cache_.isAdmitted()) {
    cache_.keep(key, std::make_shared<PageHeader>(header), sizeof(header));
  }
  return header;
}

PageHeader PageReader::readHeader() {
  const uint64_t most = std::min(end_ - position_, kLargestHeaderSize);
  if (windowFrom(position_).size() < std::min(most, kUsualHeaderSize)) {
    moveWindow(position_, std::min(most, kWindowSize));
  }
  // Nothing tells a header's size, so one that does not parse may only need more bytes.
  while (true) {
    const Bytes bytes = windowFrom(position_);
    try {
      return parsePageHeader(bytes);
    } catch (const Error&) {
      if (bytes.size() >= most) {
        throw;
      }
    }
    moveWindow(position_, std::min(most, bytes.size() * kHeaderGrowth));
  }
}

Buffer PageReader::load(const Page& page, MemoryReservation& memory) {
  const PageHeader& header = page.header;
  const size_t levels = size_t{header.repetitionSize} + header.definitionSize;
  context_.counters.add("pages read", 1);
  // A page of nothing but NULLs may leave its empty values uncompressed.
  if (!codec_ || !header.isCompressed || header.compressedSize == levels) {
    memory.grow(header.compressedSize);
    const Buffer body = allocateEndAligned(header.compressedSize);
    readBody(page, body.as());
    return body;
  }

  const size_t kept = memory.bytes() + header.uncompressedSize;
  memory.resize(kept + header.compressedSize);
  const Buffer body = allocateEndAligned(header.uncompressedSize);
  const Buffer compressed = Buffer::allocate(header.compressedSize);
  readBody(page, compressed.as());
  uint64_t nanoseconds = 0;
  {
    const ScopedTimer timer(nanoseconds);
    std::memcpy(body.as(), compressed.as(), levels);
    decompress(*codec_, bytesOf(compressed).subspan(levels),
               {body.as<uint8_t>() + levels, body.size() - levels});
  }
  context_.counters.add("decompress time", nanoseconds, CounterUnit::Nanoseconds);
  memory.resize(kept);
  return body;
}

Bytes PageReader::windowFrom(uint64_t offset) const {
  const uint64_t skipped = offset - windowOffset_;
  return skipped < window_.size() ? bytesOf(window_).subspan(skipped) : Bytes();
}

void PageReader::moveWindow(uint64_t offset, uint64_t size) {
  window_ = Buffer::allocate(size);
  windowOffset_ = offset;
  read(offset, {window_.as(), size});
}

void PageReader::readBody(const Page& page, std::byte* into) {
  const Bytes window = windowFrom(page.offset);
  const size_t size = page.header.compressedSize;
  const size_t buffered = std::min(window.size(), size);
  std::ranges::copy(std::as_bytes(window.first(buffered)), into);
  if (buffered < size) {
    read(page.offset + buffered, {into + buffered, size - buffered});
  }
  if (page.header.checksum && libdeflate_crc32(0, into, size) != page.header.checksum) {
    throwData("the page at byte {} is damaged: its checksum does not match",
              page.offset - page.header.headerSize);
  }
}

void PageReader::read(uint64_t offset, std::span<std::byte> into) {
  uint64_t nanoseconds = 0;
  {
    const ScopedTimer timer(nanoseconds);
    context_.file.read(offset, into);
  }
  context_.counters.add("bytes read", into.size(), CounterUnit::Bytes);
  context_.counters.add("read time", nanoseconds, CounterUnit::Nanoseconds);
}

}  // namespace tarn::parquet
