// Files that one process writes and another publishes. Local files, S3 and HDFS can do that.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/file_system.h"

namespace tarn {

class PortableDraft : public OutputFile {
 public:
  /// After close(): what another process needs to publish it. Destroying this object still removes
  /// the draft, and so must wait for that, but never removes the published file.
  virtual std::string token() const = 0;
};

/// What a FileSystem also is if it may make PortableDrafts. Thread-safe.
class DraftAdopter {
 public:
  virtual ~DraftAdopter() = default;

  virtual bool hasPortableDrafts() const = 0;
  /// The draft that was created at `path`. Does no I/O.
  virtual std::unique_ptr<OutputFile> adopt(std::string_view path,
                                            std::string_view token) const = 0;
};

/// Null if its drafts are not portable.
inline const DraftAdopter* adopterOf(const FileSystem& fileSystem) {
  const auto* adopter = dynamic_cast<const DraftAdopter*>(&fileSystem);
  return adopter != nullptr && adopter->hasPortableDrafts() ? adopter : nullptr;
}

}  // namespace tarn
