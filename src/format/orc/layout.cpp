#include "format/orc/layout.h"

#include <algorithm>

#include "format/file_format.h"

namespace tarn::orc {
namespace {

constexpr size_t kLongestPostScript = 255;
/// A block's header has 23 bits for its size.
constexpr uint64_t kLargestBlock = uint64_t{1} << 23;
/// Parsed, a footer takes about this many times its size.
constexpr size_t kFooterExpansion = 8;

/// Writer versions: HIVE-8732 mended the extremes, and ORC-517 those of short decimals, which
/// Java's writer had wrong in the version before.
constexpr uint64_t kFirstWithRightExtremes = 1;
constexpr uint64_t kJavaWithWrongDecimals = 6;

std::optional<Codec> codecOf(CompressionKind kind) {
  switch (kind) {
    case CompressionKind::None:
      return std::nullopt;
    case CompressionKind::Zlib:
      return Codec::Deflate;
    case CompressionKind::Snappy:
      return Codec::Snappy;
    case CompressionKind::Lz4:
      return Codec::Lz4;
    case CompressionKind::Zstd:
      return Codec::Zstd;
    case CompressionKind::Brotli:
      return Codec::Brotli;
    case CompressionKind::Lzo:
      throwError(ErrorKind::Data, ErrorCode::NotSupported, "LZO compression is not supported");
  }
  throwError(ErrorKind::Data, ErrorCode::NotSupported, "compression number {} is not supported",
             std::to_underlying(kind));
}

/// Until 1.7.1, the C++ writer hashed numbers unlike all others (ORC-1024).
bool hashesAsJavaDoes(const Footer& footer) {
  const std::string_view version = footer.softwareVersion;
  return footer.writer != Writer::Cpp ||
         !(version.empty() || version.starts_with("1.6.") || version.starts_with("1.7.0"));
}

class LayoutReader {
 public:
  LayoutReader(const InputFile& file, MemoryBudget& memory)
      : file_(file), budget_(memory), memory_(memory, "an ORC footer"), end_(file.version().size) {}

  FileLayout read() && {
    const PostScript script = readPostScript();
    layout_.compression = {codecOf(script.compression), script.blockSize};
    try {
      readFooter(script);
    } catch (const Error& error) {
      // Without the magic, the last bytes of a file that was cut short can pass for a postscript.
      if (endsWithMagic_ || error.kind() != ErrorKind::Data) {
        throw;
      }
      throw error.within("the ORC file is truncated or corrupt");
    }
    return std::move(layout_);
  }

 private:
  void readFooter(const PostScript& script) {
    const Buffer footerBytes = takeFromEnd(script.footerSize);
    const Footer footer = parseFooter(bytesOf(footerBytes));
    if (footer.isEncrypted) {
      throwError(ErrorKind::Data, ErrorCode::NotSupported,
                 "it is encrypted, and encrypted ORC is not supported");
    }
    layout_.columns = mapSchema(footer.types);
    noteWriter(script, footer);
    layout_.statistics = takeFromEnd(script.statisticsSize);
    readStripes(footer);
  }

  PostScript readPostScript() {
    if (end_ == 0) {
      throwData("the file is empty");
    }
    const std::string tail =
        file_.readText(end_ - std::min(end_, kLongestPostScript + 1), kLongestPostScript + 1);
    const size_t size = static_cast<uint8_t>(tail.back());
    const bool fits = size > 0 && size + 1 + kMagic.size() <= end_;
    const auto text = fits ? std::string_view(tail).substr(tail.size() - 1 - size, size) : "";
    // Hive 0.11 put the magic only at the start.
    endsWithMagic_ = text.ends_with(kMagic);
    if (!endsWithMagic_ && file_.readText(0, kMagic.size()) != kMagic) {
      throwData("it is not an ORC file: it neither starts nor ends with \"ORC\"");
    }
    PostScript script;
    try {
      script = parsePostScript(bytesOf(text));
    } catch (const Error&) {
      script = {};
    }
    if (script.footerSize == 0 || script.footerSize > end_ ||
        (!endsWithMagic_ && script.writerVersion != 0)) {
      throwData("the ORC file is truncated or still being written: its postscript is missing");
    }
    if (script.compression != CompressionKind::None && script.blockSize > kLargestBlock) {
      throwData("its blocks are larger than the limit of {}", formatBytes(kLargestBlock));
    }
    end_ -= 1 + size;
    return script;
  }

  void noteWriter(const PostScript& script, const Footer& footer) {
    const bool isJava = footer.writer == Writer::Java;
    layout_.indexStride = footer.indexStride;
    layout_.isHybridCalendar =
        footer.calendar == Calendar::Hybrid || (footer.calendar == Calendar::Unknown && isJava);
    layout_.hasIntegerDecimals = script.version == std::vector<uint64_t>{1, 9999};
    if (!script.version.empty() && script.version.front() > 0 && !layout_.hasIntegerDecimals) {
      throwError(ErrorKind::Data, ErrorCode::NotSupported, "ORC format {} is not supported",
                 script.version.front());
    }
    layout_.trustsExtremes = script.writerVersion >= kFirstWithRightExtremes;
    layout_.trustsShortDecimalExtremes = !isJava || script.writerVersion != kJavaWithWrongDecimals;
    layout_.trustsBloomFilters = hashesAsJavaDoes(footer);
  }

  void readStripes(const Footer& footer) {
    const auto statistics = parseStripeStatistics(bytesOf(layout_.statistics));
    expectFootersOf(footer.stripes);
    uint64_t rows = 0;
    for (size_t i = 0; i < footer.stripes.size(); ++i) {
      if (footer.stripes[i].rows > kMostFileRows - rows) {
        throwData("its footer claims more than {} rows", kMostFileRows);
      }
      rows += footer.stripes[i].rows;
      if (footer.stripes[i].rows == 0) {
        continue;
      }
      Stripe stripe = readStripe(footer.stripes[i], footer.types.size());
      if (statistics.size() == footer.stripes.size()) {
        for (auto [column, bytes] : std::views::zip(stripe.columns, statistics[i])) {
          column.statistics = bytes;
        }
      }
      layout_.stripes.push_back(std::move(stripe));
    }
    // COUNT(*) reads no stream, so the counts must at least agree.
    if (footer.rows.value_or(rows) != rows) {
      throwData("its footer contradicts itself about the number of rows");
    }
  }

  void expectFootersOf(std::span<const StripeInformation> stripes) const {
    std::vector<ByteRange> footers;
    for (const StripeInformation& place : stripes) {
      footers.push_back({place.offset + place.indexSize + place.dataSize, place.footerSize});
    }
    file_.expect(footers);
  }

  Stripe readStripe(const StripeInformation& place, size_t columns) {
    const UInt128 streamsEnd = UInt128{place.offset} + place.indexSize + place.dataSize;
    if (streamsEnd + place.footerSize > end_) {
      throwData("its footer places a stripe outside the file");
    }
    const Buffer bytes = readWhole({static_cast<uint64_t>(streamsEnd), place.footerSize});
    const StripeFooter footer = parseStripeFooter(bytesOf(bytes));
    if (footer.encodings.size() != columns) {
      throwData("it has a stripe that does not match its columns");
    }
    memory_.grow(columns * sizeof(ColumnStreams));
    Stripe stripe{.rows = place.rows, .timeZone = std::string(footer.timeZone)};
    for (const ColumnEncoding& encoding : footer.encodings) {
      stripe.columns.push_back({.encoding = encoding});
    }
    for (uint64_t offset = place.offset; const StreamInformation& stream : footer.streams) {
      if (stream.size > streamsEnd - offset || stream.column >= columns) {
        throwData("it has a stream that lies outside its stripe or its columns");
      }
      if (stream.kind <= StreamKind::Utf8BloomFilter) {
        stripe.columns[stream.column].ranges[std::to_underlying(stream.kind)] = {offset,
                                                                                 stream.size};
      }
      offset += stream.size;
    }
    return stripe;
  }

  Buffer takeFromEnd(uint64_t size) {
    if (size > end_) {
      throwData("the ORC file is corrupt: its footer claims {} of its {} bytes", size,
                file_.version().size);
    }
    end_ -= size;
    return readWhole({end_, size});
  }

  Buffer readWhole(ByteRange range) {
    Counters unreported;
    PageCache::Chunk uncached;
    Buffer bytes = Stream({file_, layout_.compression, budget_, unreported, uncached}, range)
                       .takeRest(memory_);
    memory_.grow(bytes.size() * kFooterExpansion);
    return bytes;
  }

  const InputFile& file_;
  MemoryBudget& budget_;
  MemoryReservation memory_;
  /// What lies before it has not been read.
  uint64_t end_;
  bool endsWithMagic_ = false;
  FileLayout layout_;
};

}  // namespace

FileLayout readLayout(const InputFile& file, MemoryBudget& memory) {
  return LayoutReader(file, memory).read();
}

}  // namespace tarn::orc
