#pragma once

#include <memory>
#include <mutex>
#include <variant>
#include <vector>

#include "exec/operator.h"
#include "exec/spill/spill_file.h"

namespace tarn {

/// Rows that one stage collects for later ones: in memory while there is room, and then on disk.
/// Adding is thread-safe, and so is reading once the adding is over.
class RowStore {
 public:
  /// `purpose` is as for a MemoryReservation.
  RowStore(QueryContext& context, uint32_t node, std::string_view purpose)
      : context_(context), memory_(context.memory(), purpose), file_(context, node) {}

  /// Keeps a copy that is flat and refers to no page.
  void add(const Batch& batch);

  size_t rows() const { return rows_; }
  size_t batchCount() const { return batches_.size(); }
  Batch batch(size_t index) const;

 private:
  QueryContext& context_;
  std::mutex mutex_;
  MemoryReservation memory_;
  SpillFile file_;
  std::vector<std::variant<Batch, SpilledBatch>> batches_;
  size_t rows_ = 0;
};

/// Hands each batch to a store's thread-safe add().
template <typename Store>
class StoreSink final : public Sink {
 public:
  explicit StoreSink(std::shared_ptr<Store> store) : store_(std::move(store)) {}

  EventPtr consume(const Batch& input) override {
    store_->add(input);
    return nullptr;
  }

 private:
  std::shared_ptr<Store> store_;
};

using RowStoreSink = StoreSink<RowStore>;

}  // namespace tarn
