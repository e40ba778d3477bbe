// Walking through a chunk's pages, and reading and decompressing only those that are wanted.
#pragma once

#include <cstdint>
#include <optional>

#include "format/codec/codec.h"
#include "format/file_format.h"
#include "format/page_cache.h"
#include "format/parquet/wire.h"

namespace tarn::parquet {

struct Page {
  PageHeader header;
  /// Where its body starts in the file.
  uint64_t offset = 0;
};

/// Not thread-safe. Corrupt bytes give a data error.
class PageReader {
 public:
  /// The chunk lies within the file. `leaf` is its place in its row group.
  PageReader(size_t leaf, const ColumnChunk& chunk, const ReadContext& context);

  /// Reads only headers, up to that of the next data page with values. It is a data error if there
  /// is none.
  Page nextDataPage();
  /// The chunk's dictionary page, once nextDataPage() has come across it.
  const std::optional<Page>& dictionaryPage() const { return dictionaryPage_; }

  /// The body of a page that either gave, decompressed, with its end aligned as a Buffer's start
  /// is. Plain values run to the end of their page, so columns can then point straight at them.
  /// It grows `memory` by the body's size.
  Buffer load(const Page& page, MemoryReservation& memory);

  /// The chunk's place in the page cache. Whatever is made of a page goes under the page's offset.
  PageCache::Chunk& cache() { return cache_; }

 private:
  Page next();
  PageHeader cachedHeader();
  PageHeader readHeader();
  /// The bytes from `offset` to the end of the window; none if it lies outside.
  Bytes windowFrom(uint64_t offset) const;
  void moveWindow(uint64_t offset, uint64_t size);
  void readBody(const Page& page, std::byte* into);
  void read(uint64_t offset, std::span<std::byte> into);

  const ColumnChunk& chunk_;
  ReadContext context_;
  std::optional<Codec> codec_;
  PageCache::Chunk cache_;
  uint64_t position_;
  uint64_t end_;
  std::optional<Page> dictionaryPage_;
  /// The bytes at and after the last header. Small pages are served from here.
  Buffer window_;
  uint64_t windowOffset_ = 0;
};

}  // namespace tarn::parquet
