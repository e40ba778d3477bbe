#include "vector/string_arena.h"

#include <algorithm>
#include <cstdint>

#include "base/error.h"

namespace tarn {
namespace {

constexpr size_t kFirstBlockSize = 1024;
constexpr size_t kLargestBlockSize = size_t{1} << 20;

}  // namespace

void StringArena::reserve(size_t size) {
  if (size > left_) {
    next_ = blocks_.emplace_back(Buffer::allocate(size)).as<char>();
    left_ = size;
    allocated_ += size;
  }
}

void StringArena::grow(size_t size) {
  if (size > INT32_MAX) {
    throwError(ErrorKind::Resource, ErrorCode::OutOfRange, "A string cannot be longer than 2 GB");
  }
  reserve(std::max(size, std::clamp(allocated_, kFirstBlockSize, kLargestBlockSize)));
}

}  // namespace tarn
