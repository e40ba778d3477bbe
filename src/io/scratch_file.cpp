#include "io/scratch_file.h"

#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/local_file.h"

namespace tarn {

ScratchFile::ScratchFile(const std::filesystem::path& folder) : folder_(folder) {
  std::string name = folder / "tarn-spill-XXXXXX";
  descriptor_ = ::mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) {
    throwFileError("spill to", folder_, errno);
  }
  ::unlink(name.c_str());
}

ScratchFile::~ScratchFile() {
  ::close(descriptor_);
}

ByteRange ScratchFile::append(std::span<const std::byte> bytes) {
  const ByteRange range{.offset = size_.fetch_add(bytes.size()), .size = bytes.size()};
  for (auto offset = static_cast<off_t>(range.offset); !bytes.empty();) {
    const ssize_t put =
        TEMP_FAILURE_RETRY(::pwrite(descriptor_, bytes.data(), bytes.size(), offset));
    if (put < 0) {
      throwFileError("spill to", folder_, errno);
    }
    offset += put;
    bytes = bytes.subspan(put);
  }
  return range;
}

ScratchFile::Mapping ScratchFile::map(size_t size) {
  size += -size % static_cast<size_t>(::sysconf(_SC_PAGESIZE));
  const auto offset = static_cast<off_t>(size_.fetch_add(size));
  if (const int error = ::posix_fallocate(descriptor_, offset, static_cast<off_t>(size))) {
    throwFileError("spill to", folder_, error);
  }
  void* bytes = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, offset);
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
  while (!into.empty()) {
    const ssize_t got = TEMP_FAILURE_RETRY(
        ::pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset)));
    if (got <= 0) {
      throwFileError("read back what was spilled to", folder_, got < 0 ? errno : EIO);
    }
    offset += got;
    into = into.subspan(got);
  }
}

}  // namespace tarn
