#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <span>

#include "io/descriptor.h"
#include "io/file_system.h"

namespace tarn {

/// A file without a name, so that its space is free once it is closed, however the process ends.
/// Thread-safe. A full disk is a resource error.
class ScratchFile {
 public:
  explicit ScratchFile(const std::filesystem::path& folder);

  ByteRange append(std::span<const std::byte> bytes);
  /// Reads bytes that were appended.
  void read(uint64_t offset, std::span<std::byte> into) const;

  struct Mapping {
    std::shared_ptr<std::byte> bytes;
    size_t size = 0;

    /// Takes its pages out of the process's memory. They come back when they are touched.
    void release() const;
  };

  /// Adds zeros to the file, and maps them for reading and writing. Their space on disk is taken at
  /// once, so that touching them cannot fail. A file is either mapped or appended to.
  Mapping map(size_t size);

 private:
  std::string folder_;
  Descriptor descriptor_;
  std::atomic<uint64_t> size_ = 0;
};

}  // namespace tarn
