#include "connector/hudi/log_blocks.h"

#include "base/work_scope.h"
#include "format/bytes.h"

namespace tarn::hudi {
namespace {

constexpr uint32_t kVersion = 1;
/// Nothing says how long a header is, so ever more is read until it is whole.
constexpr uint64_t kUsualHeader = uint64_t{32} << 10;
constexpr uint64_t kLargestHeader = uint64_t{32} << 20;
constexpr uint64_t kSearchStep = uint64_t{1} << 20;

/// `start` begins with the magic. Returns the block's type, and throws if there are too few bytes.
BlockType parseStart(std::string_view start, LogBlock& block) {
  ByteReader in(bytesOf(start).subspan(kBlockMagic.size()), "a block");
  block.whole.size = kBlockMagic.size() + sizeof(uint64_t) +
                     std::min<uint64_t>(in.bigEndian<uint64_t>(), INT64_MAX);
  if (const auto version = in.bigEndian<uint32_t>(); version != kVersion) {
    throwUser(ErrorCode::NotSupported, "Version {} of Hudi's log blocks is not supported", version);
  }
  const BlockType type{in.bigEndian<uint32_t>()};
  for (auto left = in.bigEndian<uint32_t>(); left > 0; --left) {
    const HeaderKey key{in.bigEndian<uint32_t>()};
    block.header[key].assign_range(in.take(in.bigEndian<uint32_t>()));
  }
  block.content.size = std::min<uint64_t>(in.bigEndian<uint64_t>(), INT64_MAX);
  block.content.offset = block.whole.offset + start.size() - in.rest().size();
  return type;
}

bool endsAsItSays(const InputFile& file, const LogBlock& block) {
  if (block.whole.end() > file.version().size ||
      block.content.end() + sizeof(uint64_t) > block.whole.end()) {
    return false;
  }
  const std::string last = file.readText(block.whole.end() - sizeof(uint64_t), sizeof(uint64_t));
  return std::byteswap(loadUnaligned<uint64_t>(last.data())) == block.whole.size - sizeof(uint64_t);
}

/// Where the magic is next seen, or the file's end.
uint64_t findBlock(const InputFile& file, uint64_t offset) {
  for (; offset < file.version().size; offset += kSearchStep) {
    throwIfWorkCancelled();
    const size_t found = file.readText(offset, kSearchStep + kBlockMagic.size()).find(kBlockMagic);
    if (found != std::string::npos) {
      return offset + found;
    }
  }
  return file.version().size;
}

}  // namespace

LogBlock LogBlock::read(const InputFile& file, uint64_t offset) {
  LogBlock block{.whole = {.offset = offset}};
  for (uint64_t size = kUsualHeader; size <= kLargestHeader; size *= 4) {
    const std::string start = file.readText(offset, size);
    if (!start.starts_with(kBlockMagic)) {
      break;
    }
    try {
      const BlockType type = parseStart(start, block);
      block.type = endsAsItSays(file, block) ? type : BlockType::Corrupt;
      break;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Data) {
        throw;
      }
    }
  }
  return block;
}

std::vector<LogBlock> listBlocks(const InputFile& file) {
  std::vector<LogBlock> blocks;
  for (uint64_t offset = 0; offset < file.version().size;) {
    throwIfWorkCancelled();
    LogBlock& block = blocks.emplace_back(LogBlock::read(file, offset));
    block.header.erase(HeaderKey::Schema);
    offset = block.type == BlockType::Corrupt ? findBlock(file, offset + 1) : block.whole.end();
  }
  return blocks;
}

}  // namespace tarn::hudi
