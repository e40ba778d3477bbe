// How the native clients cut a result into batches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "connector/jdbc/connection.h"

namespace tarn::jdbc {

/// A `Reader` has beginBatch(expectedRows), rows() and endBatch(). Its receive() takes in the
/// server's next message, which has at most one row, and gives its bytes, or nothing once the
/// result is whole.
template <typename Reader>
class NativeStream final : public RowStream {
 public:
  explicit NativeStream(Reader reader) : reader_(std::move(reader)) {}

  std::optional<Batch> next(size_t mostRows) override {
    reader_.beginBatch(mostRows);
    const uint64_t enoughBytes = bytes_ + kBatchBytes;
    while (!isWhole_ && reader_.rows() < mostRows && bytes_ < enoughBytes) {
      const std::optional<size_t> received = reader_.receive();
      isWhole_ = !received;
      bytes_ += received.value_or(0);
    }
    Batch batch = reader_.endBatch();
    return batch.rows > 0 ? std::optional(std::move(batch)) : std::nullopt;
  }

  bool isWhole() const override { return isWhole_; }

  void report(Counters& counters) const override {
    counters.add("bytes received", bytes_, CounterUnit::Bytes);
  }

 private:
  /// A batch ends once the server has sent so much for it.
  static constexpr size_t kBatchBytes = size_t{4} << 20;

  Reader reader_;
  uint64_t bytes_ = 0;
  bool isWhole_ = false;
};

}  // namespace tarn::jdbc
