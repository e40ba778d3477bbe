#pragma once

#include <string_view>
#include <vector>

#include "vector/column.h"

namespace tarn {

/// Copies strings into blocks that never move. Not thread-safe.
class StringArena {
 public:
  StringView store(std::string_view text) {
    if (text.size() <= StringView::kInlineSize) {
      return StringView(text);
    }
    char* copy = allocate(text.size());
    std::memcpy(copy, text.data(), text.size());
    return StringView({copy, text.size()});
  }

  StringView store(const StringView& text) { return text.isInline() ? text : store(text.view()); }

  /// Uninitialized bytes, with no alignment.
  char* allocate(size_t size) {
    if (size > left_) [[unlikely]] {
      grow(size);
    }
    left_ -= size;
    return std::exchange(next_, next_ + size);
  }

  /// Makes room for strings of `size` bytes in all, in one block.
  void reserve(size_t size);

  /// Keeps every string stored so far alive, for a column of them.
  StringOwners owners() const { return ownStrings(blocks_); }
  size_t allocatedBytes() const { return allocated_; }

 private:
  void grow(size_t size);

  std::vector<Buffer> blocks_;
  char* next_ = nullptr;
  size_t left_ = 0;
  size_t allocated_ = 0;
};

}  // namespace tarn
