#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "base/memory_budget.h"
#include "exec/operator.h"

namespace tarn {

/// Rows that one stage collects for later ones. Only add() is thread-safe.
struct RowStore {
  explicit RowStore(MemoryReservation reservation) : memory(std::move(reservation)) {}

  /// Keeps a copy that is flat and refers to no page.
  void add(const Batch& batch);

  std::mutex mutex;
  MemoryReservation memory;
  std::vector<Batch> batches;
  size_t rows = 0;
};

class RowStoreSink final : public Sink {
 public:
  explicit RowStoreSink(std::shared_ptr<RowStore> store) : store_(std::move(store)) {}

  EventPtr consume(const Batch& input) override;

 private:
  std::shared_ptr<RowStore> store_;
};

}  // namespace tarn
