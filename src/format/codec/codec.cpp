#include "format/codec/codec.h"

#include <bit>
#include <memory>
#include <new>
#include <string_view>

#include <brotli/decode.h>
#include <lz4.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "format/codec/snappy.h"

namespace tarn {
namespace {

bool decompressZstd(Bytes input, std::span<uint8_t> output) {
  // Making a context costs more than decoding a small page. It keeps nothing between calls.
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  if (!context) {
    throw std::bad_alloc();
  }
  return ZSTD_decompressDCtx(context.get(), output.data(), output.size(), input.data(),
                             input.size()) == output.size();
}

bool decompressGzip(Bytes input, std::span<uint8_t> output) {
  constexpr int kGzipOrZlibHeader = 32;
  z_stream stream{.next_in = input.data(),
                  .avail_in = static_cast<uInt>(input.size()),
                  .next_out = output.data(),
                  .avail_out = static_cast<uInt>(output.size())};
  if (inflateInit2(&stream, MAX_WBITS + kGzipOrZlibHeader) != Z_OK) {
    throw std::bad_alloc();
  }
  int status = inflate(&stream, Z_FINISH);
  // A gzip stream may be several members, one after another.
  while (status == Z_STREAM_END && stream.avail_in > 0 && stream.avail_out > 0) {
    inflateReset(&stream);
    status = inflate(&stream, Z_FINISH);
  }
  inflateEnd(&stream);
  return status == Z_STREAM_END && stream.avail_out == 0;
}

bool decompressBrotli(Bytes input, std::span<uint8_t> output) {
  size_t size = output.size();
  return BrotliDecoderDecompress(input.size(), input.data(), &size, output.data()) ==
             BROTLI_DECODER_RESULT_SUCCESS &&
         size == output.size();
}

bool decompressLz4(Bytes input, std::span<uint8_t> output) {
  const auto size = static_cast<int>(output.size());
  return LZ4_decompress_safe(reinterpret_cast<const char*>(input.data()),
                             reinterpret_cast<char*>(output.data()), static_cast<int>(input.size()),
                             size) == size;
}

/// Each frame is its size, its compressed size (both 32 bits, big-endian) and one block.
bool decompressHadoopFrames(Bytes input, std::span<uint8_t> output) {
  constexpr size_t kHeaderSize = 2 * sizeof(uint32_t);
  while (input.size() >= kHeaderSize) {
    const size_t size = std::byteswap(loadUnaligned<uint32_t>(input.data()));
    const size_t stored = std::byteswap(loadUnaligned<uint32_t>(input.data() + sizeof(uint32_t)));
    input = input.subspan(kHeaderSize);
    if (stored > input.size() || size > output.size() ||
        !decompressLz4(input.first(stored), output.first(size))) {
      return false;
    }
    input = input.subspan(stored);
    output = output.subspan(size);
  }
  return input.empty() && output.empty();
}

void require(bool succeeded, std::string_view codec) {
  if (!succeeded) {
    throwData("its {} data is corrupt", codec);
  }
}

}  // namespace

void decompress(Codec codec, Bytes input, std::span<uint8_t> output) {
  switch (codec) {
    case Codec::Snappy:
      require(decompressSnappy(input, output), "Snappy");
      break;
    case Codec::Gzip:
      require(decompressGzip(input, output), "gzip");
      break;
    case Codec::Brotli:
      require(decompressBrotli(input, output), "Brotli");
      break;
    case Codec::Zstd:
      require(decompressZstd(input, output), "ZSTD");
      break;
    case Codec::Lz4:
      require(decompressLz4(input, output), "LZ4");
      break;
    case Codec::HadoopLz4:
      require(decompressHadoopFrames(input, output) || decompressLz4(input, output), "LZ4");
      break;
  }
}

}  // namespace tarn
