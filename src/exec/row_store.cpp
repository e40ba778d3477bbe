#include "exec/row_store.h"

#include "vector/reshape.h"

namespace tarn {

void RowStore::add(const Batch& batch) {
  Batch copy = detach(batch);
  const size_t bytes = copy.retainedBytes();
  const std::scoped_lock lock(mutex);
  memory.grow(bytes);
  rows += copy.rows;
  batches.push_back(std::move(copy));
}

EventPtr RowStoreSink::consume(const Batch& input) {
  store_->add(input);
  return nullptr;
}

}  // namespace tarn
