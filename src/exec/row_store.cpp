#include "exec/row_store.h"

#include "vector/reshape.h"

namespace tarn {

void RowStore::add(const Batch& batch) {
  Batch copy = detach(batch);
  const size_t bytes = copy.retainedBytes();
  const std::scoped_lock lock(mutex_);
  rows_ += copy.rows;
  if (context_.hasRoom(memory_.bytes(), bytes)) {
    memory_.grow(bytes);
    batches_.emplace_back(std::move(copy));
  } else {
    batches_.emplace_back(file_.write(copy));
  }
}

Batch RowStore::batch(size_t index) const {
  const auto* kept = std::get_if<Batch>(&batches_[index]);
  return kept != nullptr ? *kept : file_.read(std::get<SpilledBatch>(batches_[index]));
}

}  // namespace tarn
