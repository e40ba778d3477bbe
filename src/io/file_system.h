// Files, wherever they lie: what the readers, writers and connectors need of a store.
//
// A file is read at one version. Whatever happens to it afterwards, a read gives that version's
// bytes or throws.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vector/buffer.h"

namespace tarn {

/// One version of one file. A plain, serializable value.
struct FileVersion {
  std::string path;
  uint64_t size = 0;
  /// Differs between any two contents that the path has had, and between any two files.
  std::string tag;
};

enum class EntryKind : uint8_t { File, Folder };

struct FileStatus {
  EntryKind kind = EntryKind::File;
  /// Of a folder, only the path means anything.
  FileVersion version;
};

struct FolderEntry {
  std::string name;
  /// Of a link, that of what it leads to.
  EntryKind kind = EntryKind::File;
  bool isLink = false;
};

struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;

  uint64_t end() const { return offset + size; }
  bool operator==(const ByteRange&) const = default;
};

/// An open version of a file. Thread-safe. Every range must lie within the file.
///
/// A worker must not wait for a device. So it asks isAtHand(), has an I/O thread fetch() what is
/// not, and then reads for itself, into memory that is warm in its own core's cache. That is for
/// local files. A remote one keeps nothing at hand, and each read is a request: see BufferedFile.
class InputFile {
 public:
  virtual ~InputFile() = default;

  virtual const FileVersion& version() const = 0;

  /// Fills all of `into`. It blocks if the bytes are not at hand.
  virtual void read(uint64_t offset, std::span<std::byte> into) const = 0;
  /// A quick guess at whether reading the range would be done without waiting.
  virtual bool isAtHand(ByteRange range) const = 0;
  /// Blocks until the range of a local file is at hand.
  virtual void fetch(ByteRange range) const = 0;

  /// For a reader that may block, and is about to read all of these one by one. It is only a hint.
  virtual void expect(std::span<const ByteRange> /*ranges*/) const {}
  /// The bytes of each part, in one request if the file is remote. The parts ascend.
  virtual std::vector<Buffer> readTogether(std::span<const ByteRange> parts) const {
    std::vector<Buffer> buffers;
    for (const ByteRange part : parts) {
      read(part.offset, {buffers.emplace_back(Buffer::allocate(part.size)).as(), part.size});
    }
    return buffers;
  }

  /// As read(), but it stops at the file's end.
  std::string readText(uint64_t offset, uint64_t size) const {
    std::string text(std::min(size, version().size - offset), '\0');
    read(offset, std::as_writable_bytes(std::span(text)));
    return text;
  }
};

/// A new file, which nobody sees before publish(). Destroying it earlier leaves nothing behind.
/// Used by one thread at a time.
class OutputFile {
 public:
  virtual ~OutputFile() = default;

  virtual void append(std::span<const std::byte> bytes) = 0;
  /// The bytes appended so far.
  virtual uint64_t size() const = 0;
  /// Ends the writing and makes the bytes durable.
  virtual void close() = 0;
  /// After close(), gives the file its name in one durable step, or throws if the name is taken.
  virtual void publish() = 0;
};

/// The names of files and folders.
class FolderTree {
 public:
  virtual ~FolderTree() = default;

  /// Nothing if there is no such path.
  virtual std::optional<FileStatus> status(std::string_view path) const = 0;
  /// What a folder holds, sorted by name.
  virtual std::vector<FolderEntry> list(std::string_view folder) const = 0;
  /// The first of `extensions` with which `stem` names a file or a folder. None has a slash.
  virtual std::optional<std::string> findExtension(const std::string& stem,
                                                   std::span<const std::string> extensions) const {
    const auto found = std::ranges::find_if(
        extensions, [&](const std::string& end) { return status(stem + end).has_value(); });
    return found == extensions.end() ? std::nullopt : std::optional(*found);
  }
};

/// Which paths a survey covers.
enum class SurveyOf : uint8_t {
  Path,    ///< That file, or all that lies below that folder.
  Prefix,  ///< All that begin with that text.
};

/// Thread-safe. Any failure throws an error that names the path and the cause.
class FileSystem : public FolderTree {
 public:
  /// The same place, named so that it does not depend on the working directory.
  virtual std::string absolute(std::string_view path) const = 0;
  /// A part of the tree as it is now, from one listing, to be walked without further requests.
  /// Null where a walk is cheap as it is.
  virtual std::unique_ptr<const FolderTree> survey(SurveyOf /*what*/,
                                                   std::string_view /*path*/) const {
    return nullptr;
  }

  /// Throws if the path no longer holds that version.
  virtual std::shared_ptr<const InputFile> open(const FileVersion& file) const = 0;
  /// Makes the folders above it that are missing.
  virtual std::unique_ptr<OutputFile> create(std::string_view path) const = 0;
  virtual void remove(std::string_view path) const = 0;
};

/// Whether a path is a URL of anything but a local file.
inline bool isRemotePath(std::string_view path) {
  return path.find("://") < path.find('/') && !path.starts_with("file://");
}

/// `name` within `folder`. An empty folder stands for the working directory.
inline std::string joinPath(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (!path.empty() && !path.ends_with('/')) {
    path += '/';
  }
  return path.append(name);
}

}  // namespace tarn
