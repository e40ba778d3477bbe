#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <unistd.h>

namespace tarn {

/// Owns what open() returned, which may be its -1.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  int get() const { return number_; }
  bool close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

  /// These two move all the bytes, or return false with errno set. The file's end gives EIO.
  bool readAt(uint64_t offset, std::span<std::byte> into) const {
    return transfer(::pread, offset, into);
  }
  bool writeAt(uint64_t offset, std::span<const std::byte> bytes) const {
    return transfer(::pwrite, offset, bytes);
  }

 private:
  bool transfer(auto call, uint64_t offset, auto bytes) const {
    while (!bytes.empty()) {
      const ssize_t done =
          TEMP_FAILURE_RETRY(call(number_, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
      if (done <= 0) {
        errno = done == 0 ? EIO : errno;
        return false;
      }
      offset += done;
      bytes = bytes.subspan(done);
    }
    return true;
  }

  int number_;
};

}  // namespace tarn
