#pragma once

#include <vector>

#include "exec/operator.h"

namespace tarn {

/// Cuts up batches whose strings add up to many megabytes, ahead of a sink that copies them. Until
/// then they cost little, as one long value that a join repeats is still held once.
class ByteLimiter final : public Transform {
 public:
  void push(Batch input) override;
  std::optional<Batch> pull() override;

 private:
  Batch input_;
  /// The bytes of each row; empty if the batch may pass whole.
  std::vector<uint64_t> rowBytes_;
  size_t given_ = 0;
};

}  // namespace tarn
