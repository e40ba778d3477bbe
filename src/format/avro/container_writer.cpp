#include "format/avro/container_writer.h"

#include <memory>
#include <new>
#include <utility>

#include <libdeflate.h>

#include "base/random_bytes.h"
#include "format/avro/avro_format.h"
#include "format/avro/container.h"

namespace tarn::avro {
namespace {

/// A block ends with the row that takes it to this size.
constexpr size_t kBlockBytes = size_t{64} << 10;
constexpr int kDeflateLevel = 6;

std::string deflated(std::string_view bytes) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(kDeflateLevel), libdeflate_free_compressor);
  if (!compressor) {
    throw std::bad_alloc();
  }
  std::string packed(libdeflate_deflate_compress_bound(compressor.get(), bytes.size()), '\0');
  packed.resize(libdeflate_deflate_compress(compressor.get(), bytes.data(), bytes.size(),
                                            packed.data(), packed.size()));
  return packed;
}

}  // namespace

void DatumWriter::writeLong(int64_t number) {
  uint64_t zigzag = (static_cast<uint64_t>(number) << 1) ^ static_cast<uint64_t>(number >> 63);
  for (; zigzag >= 0x80; zigzag >>= 7) {
    bytes_ += static_cast<char>(zigzag | 0x80);
  }
  bytes_ += static_cast<char>(zigzag);
}

void DatumWriter::writeBytes(std::string_view bytes) {
  writeLong(std::ssize(bytes));
  bytes_ += bytes;
}

ContainerWriter::ContainerWriter(OutputFile& file, std::string_view schema, Properties metadata)
    : file_(file), sync_(randomBytes(kSyncSize)) {
  metadata["avro.schema"] = schema;
  metadata["avro.codec"] = "deflate";
  DatumWriter map;
  map.writeItems(metadata, [&](const auto& entry) {
    map.writeBytes(entry.first);
    map.writeBytes(entry.second);
  });
  const std::string header = std::string(kMagic) + map.bytes() + sync_;
  file_.append(std::as_bytes(std::span(header)));
}

void ContainerWriter::append(const DatumWriter& row) {
  block_ += row.bytes();
  ++blockRows_;
  if (block_.size() >= kBlockBytes) {
    endBlock();
  }
}

void ContainerWriter::endBlock() {
  if (blockRows_ == 0) {
    return;
  }
  DatumWriter framed;
  framed.writeLong(std::exchange(blockRows_, 0));
  framed.writeBytes(deflated(block_));
  block_.clear();
  const std::string bytes = framed.bytes() + sync_;
  file_.append(std::as_bytes(std::span(bytes)));
}

}  // namespace tarn::avro
