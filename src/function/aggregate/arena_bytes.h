#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "vector/string_arena.h"

namespace tarn::functions {

/// Bytes in an arena that can grow, for a state: a head, and a tail that is appended to. Growth
/// doubles, so what is left behind in the arena is less than what is in use.
class ArenaBytes {
 public:
  bool empty() const { return size_ == 0; }
  std::string_view head() const { return {data_, headSize_}; }
  std::string_view tail() const { return {data_ + headSize_, size_ - headSize_}; }
  size_t capacity() const { return capacity_; }
  bool hasRoomFor(size_t more) const { return size_ + more <= capacity_; }

  /// The new head may be the present one.
  void assign(std::string_view head, std::string_view tail, StringArena& arena) {
    size_ = 0;
    append(head, arena);
    headSize_ = size_;
    append(tail, arena);
  }

  void append(std::string_view bytes, StringArena& arena) {
    if (!hasRoomFor(bytes.size())) {
      reserve(std::max(size_ + bytes.size(), size_t{2} * capacity_), arena);
    }
    std::char_traits<char>::move(data_ + size_, bytes.data(), bytes.size());
    size_ += bytes.size();
  }

  void reserve(size_t capacity, StringArena& arena) {
    char* larger = arena.allocate(capacity);
    std::copy_n(data_, size_, larger);
    data_ = larger;
    capacity_ = capacity;
  }

  void save(std::string& out) const {
    out.append(reinterpret_cast<const char*>(&headSize_), sizeof(headSize_));
    out += std::string_view(data_, size_);
  }

  /// Only for reading, and only while `saved` lives.
  static ArenaBytes load(std::string_view saved) {
    ArenaBytes bytes{};
    std::memcpy(&bytes.headSize_, saved.data(), sizeof(headSize_));
    bytes.data_ = const_cast<char*>(saved.data()) + sizeof(headSize_);
    bytes.size_ = saved.size() - sizeof(headSize_);
    return bytes;
  }

 private:
  char* data_;
  uint32_t size_;
  uint32_t headSize_;
  uint32_t capacity_;
};

}  // namespace tarn::functions
