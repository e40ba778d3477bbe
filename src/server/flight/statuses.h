// Between Tarn's errors and Arrow's statuses.
#pragma once

#include <exception>
#include <utility>

#include <arrow/result.h>

namespace tarn::flight_sql {

/// The exception in flight, as the status that fits it. Its message begins as the `mysql` client's
/// would, with the error's number.
arrow::Status currentStatus();

/// What `work` returns, which is a Status or a Result. No exception may reach gRPC.
auto guarded(auto work) -> decltype(work()) {
  try {
    return work();
  } catch (...) {
    return currentStatus();
  }
}

/// For Arrow's work on what a client sent. These throw a user error.
void require(const arrow::Status& status);

template <typename T>
T require(arrow::Result<T> result) {
  require(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace tarn::flight_sql
