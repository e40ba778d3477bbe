#include "io/remote/object_file.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "io/traffic.h"

namespace tarn {
namespace {

class ObjectFile final : public InputFile {
 public:
  ObjectFile(ObjectReader reader, FileVersion version, std::shared_ptr<DiskCache> cache)
      : reader_(std::move(reader)), version_(std::move(version)), cache_(std::move(cache)) {}

  const FileVersion& version() const override { return version_; }
  void fetch(ByteRange /*range*/) const override {}

  bool isAtHand(ByteRange range) const override {
    return range.size == 0 || (cache_ && cache_->isAtHand(version_, range));
  }

  void read(uint64_t offset, std::span<std::byte> into) const override {
    if (!cache_) {
      return request(offset, into);
    }
    while (!into.empty()) {
      const size_t size = std::min(into.size(), kBlockBytes - (offset % kBlockBytes));
      if (!readCached(offset, into.first(size))) {
        const ByteRange rest{.offset = offset, .size = into.size()};
        std::copy_n(readTogether({&rest, 1}).front().as(), rest.size, into.begin());
        return;
      }
      offset += size;
      into = into.subspan(size);
    }
  }

  std::vector<Buffer> readTogether(std::span<const ByteRange> parts) const override {
    uint64_t begin = parts.front().offset;
    uint64_t end = parts.back().end();
    if (cache_) {
      begin -= begin % kBlockBytes;
      end = std::min(end + (-end % kBlockBytes), version_.size);
    }
    const Buffer whole = Buffer::allocate(end - begin);
    if (cache_) {
      readBlocks(parts, begin, {whole.as(), whole.size()});
    } else {
      request(begin, {whole.as(), whole.size()});
    }
    std::vector<Buffer> buffers;
    for (const ByteRange part : parts) {
      buffers.push_back(whole.slice(part.offset - begin, part.size));
    }
    return buffers;
  }

 private:
  static constexpr uint64_t kBlockBytes = DiskCache::kBlockBytes;

  bool readCached(uint64_t offset, std::span<std::byte> into) const {
    const bool isHit = cache_->read(version_, offset, into);
    if (isHit) {
      countTraffic(&Traffic::cacheHits);
      countTraffic(&Traffic::cachedBytes, into.size());
    }
    return isHit;
  }

  void request(uint64_t offset, std::span<std::byte> into) const {
    if (!into.empty() && !reader_(offset, into)) {
      throwError(ErrorKind::External, ErrorCode::General,
                 "'{}' changed or vanished while the statement was reading it; run the statement "
                 "again",
                 version_.path);
    }
    countTraffic(&Traffic::fetchedBytes, into.size());
  }

  /// Fills those of the blocks of `into`, which lies at `begin`, that the parts touch. One request
  /// fetches from the first that the cache lacks to the last.
  void readBlocks(std::span<const ByteRange> parts, uint64_t begin,
                  std::span<std::byte> into) const {
    const auto bytesOf = [&](uint64_t first, uint64_t last) {
      const std::span<std::byte> rest = into.subspan((first * kBlockBytes) - begin);
      return rest.first(std::min(rest.size(), (last + 1 - first) * kBlockBytes));
    };
    std::vector<uint64_t> missing;
    for (uint64_t block = 0; const ByteRange part : parts) {
      block = std::max(block, part.offset / kBlockBytes);
      for (; block * kBlockBytes < part.end(); ++block) {
        if (!readCached(block * kBlockBytes, bytesOf(block, block))) {
          missing.push_back(block);
        }
      }
    }
    if (missing.empty()) {
      return;
    }
    countTraffic(&Traffic::cacheMisses, missing.size());
    request(missing.front() * kBlockBytes, bytesOf(missing.front(), missing.back()));
    for (const uint64_t block : missing) {
      cache_->write(version_, block * kBlockBytes, bytesOf(block, block));
    }
  }

  ObjectReader reader_;
  FileVersion version_;
  std::shared_ptr<DiskCache> cache_;
};

}  // namespace

std::shared_ptr<const InputFile> openObject(ObjectReader reader, FileVersion version,
                                            std::shared_ptr<DiskCache> cache) {
  return std::make_shared<ObjectFile>(std::move(reader), std::move(version), std::move(cache));
}

}  // namespace tarn
