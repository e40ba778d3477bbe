#pragma once

#include <atomic>
#include <filesystem>
#include <span>

#include "io/file_system.h"

namespace tarn {

/// A file without a name, so that its space is free once it is closed, however the process ends.
/// Thread-safe. A full disk is a resource error.
class ScratchFile {
 public:
  explicit ScratchFile(const std::filesystem::path& folder);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  ByteRange append(std::span<const std::byte> bytes);
  /// Reads bytes that were appended.
  void read(uint64_t offset, std::span<std::byte> into) const;

 private:
  std::string folder_;
  int descriptor_;
  std::atomic<uint64_t> size_ = 0;
};

}  // namespace tarn
