#include "format/avro/container.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "format/avro/avro_format.h"
#include "format/avro/datum.h"

namespace tarn::avro {
namespace {

/// Nothing says how long a header is, so ever more is read until it is whole.
constexpr uint64_t kUsualHeader = uint64_t{64} << 10;
constexpr uint64_t kLargestHeader = uint64_t{64} << 20;
constexpr size_t kLongestBlockStart = 20;
/// How many times larger compressed rows usually become.
constexpr size_t kUsualExpansion = 4;

std::string toString(Bytes bytes) {
  return {bytes.begin(), bytes.end()};
}

/// `start` is the first bytes of a file of `fileSize`.
Header parseHeader(std::string_view start, uint64_t fileSize) {
  ByteReader in(bytesOf(start), "its header");
  in.take(kMagic.size());
  Header header;
  for (ItemBlock block; (block = ItemBlock::read(in, /*itemsAreEmpty=*/false)).count > 0;) {
    for (uint64_t entry = 0; entry < block.count; ++entry) {
      const std::string key = toString(readBytes(in));
      header.metadata[key] = toString(readBytes(in));
    }
  }
  header.sync = toString(in.take(kSyncSize));
  header.size = start.size() - in.rest().size();
  if (header.size < fileSize) {
    ByteReader blocks(in.rest(), "its first block");
    const BlockStart first = BlockStart::read(blocks);
    header.estimatedRows = static_cast<double>(std::min(first.rows, kLargestBlock)) *
                           static_cast<double>(fileSize - header.size) /
                           static_cast<double>(first.size + kSyncSize);
  }
  return header;
}

class BlockCutter final : public RowCutter {
 public:
  BlockCutter(const Header& header, const RowContext& context)
      : sync_(header.sync),
        headerSize_(header.size),
        wantedBytes_(context.blockBytes() / (header.codec() == "null" ? 1 : kUsualExpansion)),
        pending_(context.memory) {}

  void feed(FilePiece piece, bool isLast) override {
    pending_.append(std::move(piece));
    isLast_ = isLast;
    if (offset_ < headerSize_) {
      offset_ += pending_.take(std::min(pending_.size(), headerSize_ - offset_)).size();
    }
  }

  std::optional<RowBlock> cut() override {
    size_t size = 0;
    try {
      while (size < wantedBytes_) {
        const std::optional<size_t> next = wholeBlock(pending_.view().substr(size));
        if (!next) {
          break;
        }
        size += *next;
      }
    } catch (const Error& error) {
      throw error.within(fmt::format("at byte {}", offset_ + size));
    }
    if (size == 0) {
      return std::nullopt;
    }
    return RowBlock{pending_.take(size), std::exchange(offset_, offset_ + size)};
  }

 private:
  /// The size of the block that begins `rest`; nothing if it is yet to come, or at the end.
  std::optional<size_t> wholeBlock(std::string_view rest) const {
    if (isLast_ ? rest.empty() : rest.size() < kLongestBlockStart) {
      return std::nullopt;
    }
    ByteReader in(bytesOf(rest), "a block");
    const BlockStart start = BlockStart::read(in);
    if (!isLast_ && in.rest().size() < start.size + kSyncSize) {
      return std::nullopt;
    }
    in.take(start.size);
    if (!std::ranges::equal(in.take(kSyncSize), bytesOf(sync_))) {
      in.fail("does not end in the file's sync marker");
    }
    return rest.size() - in.rest().size();
  }

  std::string sync_;
  uint64_t headerSize_;
  size_t wantedBytes_;
  PendingBytes pending_;
  /// Of the pending bytes, within the file.
  uint64_t offset_ = 0;
  bool isLast_ = false;
};

}  // namespace

Header Header::read(const InputFile& file) {
  const uint64_t fileSize = file.version().size;
  for (uint64_t size = kUsualHeader;; size *= 4) {
    const std::string start = file.readText(0, size);
    if (!start.starts_with(kMagic)) {
      throwData("it is not an Avro file, which begins with \"Obj\" and the byte 1");
    }
    try {
      return parseHeader(start, fileSize);
    } catch (const Error&) {
      if (size >= std::min(fileSize, kLargestHeader)) {
        throw;
      }
    }
  }
}

std::string_view Header::schema() const {
  const auto found = metadata.find("avro.schema");
  if (found == metadata.end()) {
    throwData("its header has no schema");
  }
  return found->second;
}

std::string_view Header::codec() const {
  const auto found = metadata.find("avro.codec");
  return found == metadata.end() ? "null" : std::string_view(found->second);
}

BlockStart BlockStart::read(ByteReader& in) {
  const int64_t rows = in.zigzag();
  const int64_t size = in.zigzag();
  if (rows < 0 || size < 0) {
    in.fail("has a negative count or size");
  }
  if (std::cmp_greater(size, kLargestBlock)) {
    in.fail(fmt::format("states a size of over {}", formatBytes(kLargestBlock)));
  }
  return {static_cast<uint64_t>(rows), static_cast<uint64_t>(size)};
}

std::unique_ptr<RowCutter> makeCutter(const Header& header, const RowContext& context) {
  return std::make_unique<BlockCutter>(header, context);
}

}  // namespace tarn::avro
