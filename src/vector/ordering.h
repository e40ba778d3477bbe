// SQL's order on machine values. It differs from C++'s only for floating point: NaN equals NaN and
// is above every number, so that comparing, sorting, grouping and joining all agree.
#pragma once

#include <cmath>
#include <compare>
#include <concepts>
#include <limits>

namespace tarn {

template <typename T>
bool sqlEqual(const T& left, const T& right) {
  if constexpr (std::floating_point<T>) {
    return left == right || (std::isnan(left) && std::isnan(right));
  } else {
    return left == right;
  }
}

template <typename T>
bool sqlLess(const T& left, const T& right) {
  if constexpr (std::floating_point<T>) {
    return !std::isnan(left) && !(left >= right);
  } else {
    return left < right;
  }
}

template <typename T>
std::weak_ordering sqlCompare(const T& left, const T& right) {
  if constexpr (std::floating_point<T>) {
    return sqlLess(right, left) <=> sqlLess(left, right);
  } else {
    return left <=> right;
  }
}

/// One bit pattern for each class of equal values: -0 becomes 0, and every NaN the same NaN.
template <typename T>
T canonical(const T& value) {
  if constexpr (std::floating_point<T>) {
    return std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value + T{0};
  } else {
    return value;
  }
}

}  // namespace tarn
