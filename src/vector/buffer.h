// Shared, aligned, padded memory for columns and pages.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>

namespace tarn {

/// A handle on bytes; copies share them. Fill a buffer before sharing it, then leave it unchanged.
class Buffer {
 public:
  /// This many bytes past the end of an allocation may be read and written, so kernels need no
  /// scalar tail. What lies there means nothing. Past a slice lie other bytes: only read those.
  static constexpr size_t kPadding = 128;
  static constexpr size_t kAlignment = 16;

  /// No bytes at all; converts to false.
  Buffer() = default;

  /// Room for `count` values, uninitialized.
  template <typename T = std::byte>
  static Buffer allocate(size_t count) {
    return Buffer(count * sizeof(T));
  }

  template <typename T = std::byte>
  static Buffer zeroed(size_t count) {
    Buffer buffer = allocate<T>(count);
    std::memset(buffer.data_, 0, buffer.size_);
    return buffer;
  }

  /// Memory from elsewhere, which is aligned and has the padding after its `size` bytes.
  static Buffer adopt(std::shared_ptr<std::byte> memory, size_t size) {
    Buffer buffer;
    buffer.data_ = memory.get();
    buffer.owner_ = std::move(memory);
    buffer.size_ = size;
    return buffer;
  }

  /// Part of this buffer, keeping all of it alive. A column's values must stay aligned for their
  /// type.
  Buffer slice(size_t offset, size_t size) const {
    Buffer part = *this;
    part.data_ += offset;
    part.size_ = size;
    return part;
  }

  template <typename T = std::byte>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

  size_t size() const { return size_; }
  explicit operator bool() const { return data_ != nullptr; }

 private:
  explicit Buffer(size_t size);

  std::shared_ptr<const void> owner_;
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace tarn
