// How large a value a function may make from small arguments. docs/functions.md states these.
#pragma once

#include <cstddef>
#include <string_view>

#include "base/error.h"
#include "base/int128.h"

namespace tarn {

inline constexpr size_t kMostGeneratedBytes = size_t{64} << 20;
inline constexpr size_t kMostGeneratedElements = size_t{16} << 20;
/// Over all the rows of one batch.
inline constexpr size_t kMostBatchBytes = size_t{1} << 30;
inline constexpr size_t kMostBatchElements = size_t{1} << 28;

/// Call it before making the string.
inline void requireGeneratedBytes(UInt128 size, std::string_view function) {
  if (size > kMostGeneratedBytes) {
    throwError(ErrorKind::Resource, ErrorCode::OutOfRange,
               "The result of '{}' would pass the limit of {} MB", function,
               kMostGeneratedBytes >> 20);
  }
}

[[noreturn]] inline void throwBatchTooLarge() {
  throwError(ErrorKind::Resource, ErrorCode::OutOfMemory,
             "A function's results for one batch of rows pass the limit of {} GB of text or {} "
             "elements. SET batch_size lower",
             kMostBatchBytes >> 30, kMostBatchElements);
}

}  // namespace tarn
