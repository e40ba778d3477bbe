#include "io/scratch_file.h"

#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/local_file.h"

namespace tarn {
namespace {

int openNameless(const std::filesystem::path& folder) {
  std::string name = folder / "tarn-spill-XXXXXX";
  const int descriptor = ::mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) {
    throwFileError("spill to", folder.native(), errno);
  }
  ::unlink(name.c_str());
  return descriptor;
}

}  // namespace

ScratchFile::ScratchFile(const std::filesystem::path& folder)
    : folder_(folder), descriptor_(openNameless(folder)) {}

ByteRange ScratchFile::append(std::span<const std::byte> bytes) {
  const ByteRange range{.offset = size_.fetch_add(bytes.size()), .size = bytes.size()};
  if (!descriptor_.writeAt(range.offset, bytes)) {
    throwFileError("spill to", folder_, errno);
  }
  return range;
}

ScratchFile::Mapping ScratchFile::map(size_t size) {
  size += -size % static_cast<size_t>(::sysconf(_SC_PAGESIZE));
  const auto offset = static_cast<off_t>(size_.fetch_add(size));
  if (const int error = ::posix_fallocate(descriptor_.get(), offset, static_cast<off_t>(size))) {
    throwFileError("spill to", folder_, error);
  }
  void* bytes =
      ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_.get(), offset);
  if (bytes == MAP_FAILED) {
    throwFileError("spill to", folder_, errno);
  }
  return {{static_cast<std::byte*>(bytes), [size](std::byte* mapped) { ::munmap(mapped, size); }},
          size};
}

void ScratchFile::Mapping::release() const {
  ::madvise(bytes.get(), size, MADV_DONTNEED);
}

void ScratchFile::read(uint64_t offset, std::span<std::byte> into) const {
  if (!descriptor_.readAt(offset, into)) {
    throwFileError("read back what was spilled to", folder_, errno);
  }
}

}  // namespace tarn
