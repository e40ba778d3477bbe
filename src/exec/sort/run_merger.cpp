#include "exec/sort/run_merger.h"

#include <algorithm>
#include <utility>

#include "vector/reshape.h"

namespace tarn {

RunMerger::RunMerger(std::vector<StoredRun> runs, const RowOrder& order, const Schema& schema,
                     const SpillFile& file, uint64_t limit)
    : order_(order), schema_(schema), file_(file), left_(limit) {
  for (StoredRun& run : runs) {
    cursors_.push_back({.run = std::move(run)});
    const uint32_t cursor = cursors_.size() - 1;
    cursors_.back().isDrained() ? refill(cursor) : enqueue(cursor);
  }
}

std::optional<Batch> RunMerger::next(size_t mostRows) {
  if (left_ == 0 || heap_.empty()) {
    return std::nullopt;
  }
  std::vector<uint32_t> starts(cursors_.size());
  std::ranges::transform(cursors_, starts.begin(), &Cursor::row);
  std::vector<uint32_t> picks;
  // The batch ends where a cursor is drained, as its rows must be copied before it moves on.
  bool drained = false;
  for (; !drained && left_ > 0 && picks.size() < mostRows; --left_) {
    const uint32_t cursor = heap_.front().cursor;
    picks.push_back(cursor);
    ++cursors_[cursor].row;
    drained = cursors_[cursor].isDrained();
    heap_.front() = drained ? heap_.back() : headOf(cursor);
    if (drained) {
      heap_.pop_back();
    }
    siftDown();
  }
  const uint32_t last = picks.back();
  Batch batch = assemble(starts, std::move(picks));
  if (drained) {
    refill(last);
  }
  return batch;
}

bool RunMerger::follows(const Head& left, const Head& right) const {
  if (left.prefix != right.prefix) {
    return left.prefix > right.prefix;
  }
  const Cursor& first = cursors_[right.cursor];
  const Cursor& second = cursors_[left.cursor];
  return order_.precedes(first.run.inMemory.rows, first.row, second.run.inMemory.rows, second.row);
}

RunMerger::Head RunMerger::headOf(uint32_t cursor) const {
  return {cursors_[cursor].run.inMemory.prefixes[cursors_[cursor].row], cursor};
}

/// It takes two comparisons while one run keeps the lead, as it does among equal keys.
void RunMerger::siftDown() {
  for (size_t parent = 0, child = 1; child < heap_.size(); child = (2 * parent) + 1) {
    child += child + 1 < heap_.size() && follows(heap_[child], heap_[child + 1]) ? 1 : 0;
    if (!follows(heap_[parent], heap_[child])) {
      return;
    }
    std::swap(heap_[std::exchange(parent, child)], heap_[child]);
  }
}

void RunMerger::enqueue(uint32_t cursor) {
  heap_.push_back(headOf(cursor));
  std::ranges::push_heap(
      heap_, [this](const Head& left, const Head& right) { return follows(left, right); });
}

void RunMerger::refill(uint32_t cursor) {
  auto& [run, row, batch] = cursors_[cursor];
  run.inMemory = {};
  row = 0;
  if (batch < run.spilled.size()) {
    run.inMemory.rows = file_.read(run.spilled[batch++]);
    run.inMemory.prefixes = order_.prefixes(run.inMemory.rows);
    enqueue(cursor);
  }
}

/// Puts each cursor's stretch side by side, then takes the rows in the order of `picks`.
Batch RunMerger::assemble(std::span<const uint32_t> starts, std::vector<uint32_t> picks) const {
  std::vector<Batch> stretches;
  std::vector<uint32_t> offsets(starts.size());
  for (uint32_t cursor = 0, total = 0; cursor < starts.size(); ++cursor) {
    if (const uint32_t count = cursors_[cursor].row - starts[cursor]; count > 0) {
      stretches.push_back(slice(cursors_[cursor].run.inMemory.rows, starts[cursor], count));
      offsets[cursor] = std::exchange(total, total + count);
    }
  }
  for (uint32_t& pick : picks) {
    pick = offsets[pick]++;
  }
  return take(concatenate(schema_, stretches), picks);
}

}  // namespace tarn
