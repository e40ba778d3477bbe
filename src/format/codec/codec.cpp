#include "format/codec/codec.h"

#include <bit>
#include <memory>
#include <new>
#include <optional>
#include <string_view>
#include <utility>

#include <brotli/decode.h>
#include <lz4.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "format/codec/snappy.h"

namespace tarn {
namespace {

/// How much was written; nothing if the input is corrupt, or too large.
using Written = std::optional<size_t>;

Written decompressSizedSnappy(Bytes input, std::span<uint8_t> output) {
  const uint64_t size = ByteReader(input, "its Snappy data").varint();
  return size <= output.size() && decompressSnappy(input, output.first(size)) ? Written(size)
                                                                              : std::nullopt;
}

Written decompressZstd(Bytes input, std::span<uint8_t> output) {
  // Making a context costs more than decoding a small page. It keeps nothing between calls.
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  if (!context) {
    throw std::bad_alloc();
  }
  const size_t size =
      ZSTD_decompressDCtx(context.get(), output.data(), output.size(), input.data(), input.size());
  return ZSTD_isError(size) == 0 ? Written(size) : std::nullopt;
}

/// `windowBits` is as for inflateInit2().
Written inflateAll(int windowBits, Bytes input, std::span<uint8_t> output) {
  z_stream stream{.next_in = input.data(),
                  .avail_in = static_cast<uInt>(input.size()),
                  .next_out = output.data(),
                  .avail_out = static_cast<uInt>(output.size())};
  if (inflateInit2(&stream, windowBits) != Z_OK) {
    throw std::bad_alloc();
  }
  int status = inflate(&stream, Z_FINISH);
  // A gzip stream may be several members, one after another.
  while (status == Z_STREAM_END && stream.avail_in > 0 && stream.avail_out > 0) {
    inflateReset(&stream);
    status = inflate(&stream, Z_FINISH);
  }
  inflateEnd(&stream);
  return status == Z_STREAM_END ? Written(output.size() - stream.avail_out) : std::nullopt;
}

Written decompressBrotli(Bytes input, std::span<uint8_t> output) {
  size_t size = output.size();
  return BrotliDecoderDecompress(input.size(), input.data(), &size, output.data()) ==
                 BROTLI_DECODER_RESULT_SUCCESS
             ? Written(size)
             : std::nullopt;
}

Written decompressLz4(Bytes input, std::span<uint8_t> output) {
  const int size = LZ4_decompress_safe(
      reinterpret_cast<const char*>(input.data()), reinterpret_cast<char*>(output.data()),
      static_cast<int>(input.size()), static_cast<int>(output.size()));
  return size >= 0 ? Written(size) : std::nullopt;
}

/// Each frame is its size, its compressed size (both 32 bits, big-endian) and one block.
bool decompressHadoopFrames(Bytes input, std::span<uint8_t> output) {
  constexpr size_t kHeaderSize = 2 * sizeof(uint32_t);
  while (input.size() >= kHeaderSize) {
    const size_t size = std::byteswap(loadUnaligned<uint32_t>(input.data()));
    const size_t stored = std::byteswap(loadUnaligned<uint32_t>(input.data() + sizeof(uint32_t)));
    input = input.subspan(kHeaderSize);
    if (stored > input.size() || size > output.size() ||
        decompressLz4(input.first(stored), output.first(size)) != size) {
      return false;
    }
    input = input.subspan(stored);
    output = output.subspan(size);
  }
  return input.empty() && output.empty();
}

/// With the codec's name.
std::pair<Written, std::string_view> tryDecompress(Codec codec, Bytes input,
                                                   std::span<uint8_t> output) {
  constexpr int kGzipOrZlibHeader = 32;
  switch (codec) {
    case Codec::Snappy:
      return {decompressSizedSnappy(input, output), "Snappy"};
    case Codec::Gzip:
      return {inflateAll(MAX_WBITS + kGzipOrZlibHeader, input, output), "gzip"};
    case Codec::Deflate:
      return {inflateAll(-MAX_WBITS, input, output), "zlib"};
    case Codec::Brotli:
      return {decompressBrotli(input, output), "Brotli"};
    case Codec::Zstd:
      return {decompressZstd(input, output), "ZSTD"};
    case Codec::Lz4:
      return {decompressLz4(input, output), "LZ4"};
    case Codec::HadoopLz4:
      return {decompressHadoopFrames(input, output) ? output.size() : decompressLz4(input, output),
              "LZ4"};
  }
  std::unreachable();
}

}  // namespace

void decompress(Codec codec, Bytes input, std::span<uint8_t> output) {
  if (const auto [written, name] = tryDecompress(codec, input, output); written != output.size()) {
    throwData("its {} data is corrupt", name);
  }
}

size_t decompressWithin(Codec codec, Bytes input, std::span<uint8_t> output) {
  const auto [written, name] = tryDecompress(codec, input, output);
  if (!written) {
    throwData("its {} data is corrupt", name);
  }
  return *written;
}

}  // namespace tarn
