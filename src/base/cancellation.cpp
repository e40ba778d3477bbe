#include "base/cancellation.h"

namespace tarn {

void Cancellation::cancel(const Error& reason) {
  std::call_once(first_, [&] { reason_ = reason; });
  cancelled_.store(true, std::memory_order_release);
  event_.signal();
}

void Cancellation::interrupt() {
  cancel({ErrorKind::User, ErrorCode::Cancelled, "Query execution was interrupted"});
}

void Cancellation::throwIfCancelled() const {
  if (cancelled()) {
    throw Error(reason());
  }
}

const Error& Cancellation::reason() const {
  if (!reason_) {
    throwInternal("the statement has not been cancelled");
  }
  return *reason_;
}

}  // namespace tarn
