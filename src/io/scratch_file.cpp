#include "io/scratch_file.h"

#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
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
