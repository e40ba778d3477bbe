// From the values of a server's rows, one at a time, to a column.
#pragma once

#include <memory>
#include <string_view>

#include "vector/column.h"
#include "vector/string_arena.h"

namespace tarn::jdbc {

/// For a scalar type, or an ARRAY of what it is for. It makes one column.
class ColumnAppender {
 public:
  /// It grows past `rows` if it must.
  ColumnAppender(Type type, size_t rows);

  const Type& type() const { return type_; }

  /// T is how the type is held.
  template <typename T>
  void append(T value) {
    if (size_ == capacity_) [[unlikely]] {
      grow();
    }
    values_.as<T>()[size_++] = value;
  }

  void appendBytes(std::string_view bytes) { append(strings_.store(bytes)); }
  /// For any type that is held as an integer, and has the value.
  void appendInteger(Int128 value);
  void appendNull();

  ColumnAppender& elements() { return *elements_; }
  /// Appends the array of those elements that were appended since the last.
  void endArray();

  ColumnPtr finish() &&;

 private:
  void grow();

  Type type_;
  size_t width_;
  size_t size_ = 0;
  size_t capacity_;
  /// Of an ARRAY, where each begins. It has room for one more than `capacity_`.
  Buffer values_;
  Buffer validity_;
  StringArena strings_;
  std::unique_ptr<ColumnAppender> elements_;
};

}  // namespace tarn::jdbc
