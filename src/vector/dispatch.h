// From a run-time Physical to a compile-time C++ type.
#pragma once

#include <cstdint>

#include "base/error.h"
#include "base/int128.h"
#include "vector/string_view.h"
#include "vector/type.h"

namespace tarn {

/// Each of these calls `visitor.template operator()<T>()`, as in `[&]<typename T> { ... }`.
template <typename Visitor>
decltype(auto) dispatchInteger(Physical physical, Visitor&& visitor) {
  switch (physical) {
    case Physical::Int8:
      return visitor.template operator()<int8_t>();
    case Physical::Int16:
      return visitor.template operator()<int16_t>();
    case Physical::Int32:
      return visitor.template operator()<int32_t>();
    case Physical::Int64:
      return visitor.template operator()<int64_t>();
    case Physical::Int128:
      return visitor.template operator()<Int128>();
    default:
      throwInternal("a kernel was given a type that it does not handle");
  }
}

template <typename Visitor>
decltype(auto) dispatchNumber(Physical physical, Visitor&& visitor) {
  switch (physical) {
    case Physical::Float:
      return visitor.template operator()<float>();
    case Physical::Double:
      return visitor.template operator()<double>();
    default:
      return dispatchInteger(physical, visitor);
  }
}

template <typename Visitor>
decltype(auto) dispatchScalar(Physical physical, Visitor&& visitor) {
  if (physical == Physical::String) {
    return visitor.template operator()<StringView>();
  }
  return dispatchNumber(physical, visitor);
}

constexpr bool isInteger(Physical physical) {
  return physical <= Physical::Int128;
}

}  // namespace tarn
