#include "exec/window/buckets.h"

#include <utility>

namespace tarn {
namespace {

/// A worker takes buckets until it has this many rows.
constexpr size_t kFewestSharedRows = size_t{1} << 13;

}  // namespace

Buckets::Buckets(QueryContext& context, uint32_t node)
    : context_(context), file_(context, node), memory_(context.memory(), "a window") {}

void Buckets::add(size_t bucket, Batch rows) {
  const size_t bytes = rows.retainedBytes();
  Bucket& target = buckets_[bucket];
  std::unique_lock lock(mutex_);
  target.rows += rows.rows;
  target.bytes += bytes;
  // Twice, so that what stays in memory leaves room to arrange a bucket beside it.
  if (context_.hasRoom(2 * memory_.bytes(), bytes)) {
    memory_.grow(bytes);
    target.bytesInMemory += bytes;
    target.pieces.emplace_back(std::move(rows));
    return;
  }
  lock.unlock();
  const SpilledBatch spilled = file_.write(rows);
  lock.lock();
  target.pieces.emplace_back(spilled);
}

Buckets::Share Buckets::take() {
  Share share{.memory = {context_.memory(), "a window"}};
  const std::scoped_lock lock(mutex_);
  for (; next_ < kCount && share.rows < kFewestSharedRows; ++next_) {
    Bucket bucket = std::exchange(buckets_[next_], {});
    share.pieces.append_range(std::views::as_rvalue(bucket.pieces));
    share.rows += bucket.rows;
    share.bytes += bucket.bytes;
    memory_.shrink(bucket.bytesInMemory);
    share.memory.grow(bucket.bytesInMemory);
  }
  return share;
}

Batch Buckets::load(std::variant<Batch, SpilledBatch>& piece) const {
  auto* kept = std::get_if<Batch>(&piece);
  return kept != nullptr ? std::move(*kept) : file_.read(std::get<SpilledBatch>(piece));
}

}  // namespace tarn
