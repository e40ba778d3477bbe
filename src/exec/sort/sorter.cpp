#include "exec/sort/sorter.h"

#include <algorithm>
#include <utility>

#include "expr/key_filter.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

/// Sorting a run cannot be interrupted, and this many rows take some tens of milliseconds.
constexpr size_t kRunRows = size_t{1} << 18;
/// How many spilled runs are merged into one. A batch of each fits in a worker's buffer.
constexpr size_t kFanIn = 32;

size_t bytesOf(const SortedRun& run) {
  return run.rows.retainedBytes() + (run.prefixes.size() * sizeof(uint64_t));
}

}  // namespace

class Sorter::Worker final : public Sink {
 public:
  explicit Worker(Sorter& sorter)
      : sorter_(sorter),
        context_(sorter.context_),
        unsortedMemory_(context_.memory(), "a sort"),
        runMemory_(context_.memory(), "a sort") {}

  EventPtr consume(const Batch& input) override {
    hold(last_ ? contenders(input, *last_) : input);
    const uint64_t limit = sorter_.limit_;
    if (limit < kRunRows / 2 && unsortedRows_ >= 2 * limit) {
      const SortedRun best = sortUnsorted();
      if (limit > 0) {
        last_ = {detach(slice(best.rows, limit - 1, 1)), {best.prefixes.back()}};
        sorter_.noteLastRow(last_->rows);
      }
      hold(best.rows);
    } else if (unsortedRows_ >= kRunRows) {
      endRun();
    }
    const size_t kept = unsortedMemory_.bytes() + runMemory_.bytes();
    if (!context_.hasRoom(kept * context_.parallelism(), unsortedMemory_.bytes())) {
      endRun();
      spill();
    }
    return nullptr;
  }

  void finish() override {
    endRun();
    for (std::vector<StoredRun>& level : spilled_) {
      runMemory_.grow(level.size() * batchBytes());
      runs_.append_range(std::views::as_rvalue(level));
    }
    const std::scoped_lock lock(sorter_.mutex_);
    sorter_.runs_.append_range(std::views::as_rvalue(runs_));
    sorter_.memory_.push_back(std::move(runMemory_));
  }

 private:
  size_t batchBytes() const { return context_.bufferBytes() / kFanIn; }

  Batch contenders(const Batch& input, const SortedRun& last) const {
    const Buffer rows = Buffer::allocate<uint32_t>(input.rows);
    const size_t count = sorter_.order_.selectPreceding(input, last, rows.as<uint32_t>());
    return count == 0 ? Batch() : take(input, {rows.as<uint32_t>(), count});
  }

  void hold(const Batch& batch) {
    if (batch.rows > 0) {
      unsorted_.push_back(detach(batch));
      unsortedRows_ += batch.rows;
      unsortedMemory_.grow(unsorted_.back().retainedBytes());
      rowBytes_ = std::max(rowBytes_, unsortedMemory_.bytes() / unsortedRows_);
    }
  }

  SortedRun sortUnsorted() {
    const Batch all = concatenate(sorter_.schema_, std::exchange(unsorted_, {}));
    unsortedRows_ = 0;
    SortedRun run = SortedRun::of(all, sorter_.order_, sorter_.limit_);
    unsortedMemory_.resize(0);
    return run;
  }

  void endRun() {
    if (unsortedRows_ > 0) {
      SortedRun run = sortUnsorted();
      // The merge then reads each run's strings in the order in which they lie.
      run.rows = detach(run.rows);
      runs_.push_back({.inMemory = std::move(run)});
      runMemory_.grow(bytesOf(runs_.back().inMemory));
    }
  }

  void spill() {
    std::vector<StoredRun> runs = std::exchange(runs_, {});
    for (size_t level = 0; !runs.empty(); ++level) {
      spilled_.resize(std::max(spilled_.size(), level + 1));
      spilled_[level].push_back(mergeToDisk(std::move(runs)));
      runMemory_.resize(0);
      runs = spilled_[level].size() == kFanIn ? std::exchange(spilled_[level], {})
                                              : std::vector<StoredRun>();
    }
  }

  StoredRun mergeToDisk(std::vector<StoredRun> runs) {
    const size_t batchRows = std::clamp<size_t>(batchBytes() / rowBytes_, 1, kMaxBatchRows);
    RunMerger merger(std::move(runs), sorter_.order_, sorter_.schema_, sorter_.file_,
                     sorter_.limit_);
    StoredRun merged;
    // The merger's batches may be short, and the next merge must not inherit that.
    std::vector<Batch> parts;
    for (size_t room = batchRows;;) {
      std::optional<Batch> part = merger.next(room);
      const bool isDone = !part;
      if (part) {
        room -= part->rows;
        parts.push_back(*std::move(part));
      }
      if (room == 0 || (isDone && !parts.empty())) {
        merged.spilled.push_back(
            sorter_.file_.write(concatenate(sorter_.schema_, std::exchange(parts, {}))));
        room = batchRows;
      }
      if (isDone) {
        return merged;
      }
    }
  }

  Sorter& sorter_;
  QueryContext& context_;
  std::vector<Batch> unsorted_;
  size_t unsortedRows_ = 0;
  MemoryReservation unsortedMemory_;
  /// The widest that the rows of a run have been on average.
  size_t rowBytes_ = 1;
  /// The last of the best `limit` rows so far.
  std::optional<SortedRun> last_;

  std::vector<StoredRun> runs_;
  MemoryReservation runMemory_;
  /// By how many times their rows have been merged on disk.
  std::vector<std::vector<StoredRun>> spilled_;
};

Sorter::Sorter(QueryContext& context, uint32_t node, const Schema& schema,
               std::span<const SortKey> keys, uint64_t limit,
               std::shared_ptr<RuntimeFilterSlot> filter)
    : context_(context),
      schema_(schema),
      order_(keys, schema),
      limit_(limit),
      file_(context, node),
      filter_(std::move(filter)) {}

void Sorter::noteLastRow(const Batch& row) {
  const std::scoped_lock lock(mutex_);
  if (filter_ != nullptr && (!lastRow_ || order_.precedes(row, 0, *lastRow_, 0))) {
    lastRow_ = row;
    filter_->tighten(order_.rivalsOf(row, 0));
  }
}

std::unique_ptr<Sink> Sorter::makeSink() {
  return std::make_unique<Worker>(*this);
}

RunMerger Sorter::merge() {
  return {std::move(runs_), order_, schema_, file_, limit_};
}

}  // namespace tarn
