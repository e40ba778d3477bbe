// Sort and TopN. Workers sort runs of a bounded size, and one task merges them. With a small limit
// a worker keeps only its best rows so far, and drops at once any row that its last one beats.
#include <algorithm>
#include <mutex>
#include <utility>

#include "exec/plan_compiler.h"
#include "exec/sort/row_order.h"
#include "vector/reshape.h"
#include "vector/selection.h"

namespace tarn {
namespace {

/// Sorting a run cannot be interrupted, and this many rows take some tens of milliseconds.
constexpr size_t kRunRows = size_t{1} << 18;
/// A TopN gathers at least this many candidates before it picks the best again.
constexpr size_t kFewestCandidates = 1024;

struct Sorting {
  Sorting(const physical::Sort& plan, const NodeSite& site)
      : context(site.context()),
        schema(site.node.inputs[0]->schema),
        order(plan.keys, schema),
        limit(plan.limit.value_or(UINT64_MAX)),
        memory(context.memory(), "a sort") {}

  void add(SortedRun run) {
    const size_t bytes = run.rows.retainedBytes() + (run.prefixes.size() * sizeof(uint64_t));
    const std::scoped_lock lock(mutex);
    memory.grow(bytes);
    runs.push_back(std::move(run));
  }

  QueryContext& context;
  const Schema& schema;
  RowOrder order;
  uint64_t limit;

  std::mutex mutex;
  MemoryReservation memory;
  std::vector<SortedRun> runs;
};

class SortSink final : public Sink {
 public:
  explicit SortSink(std::shared_ptr<Sorting> shared)
      : shared_(std::move(shared)), memory_(shared_->context.memory(), "a sort") {}

  EventPtr consume(const Batch& input) override {
    hold(cutoff_ ? contenders(input, *cutoff_) : input);
    const uint64_t limit = shared_->limit;
    if (limit < kRunRows / 2 && heldRows_ >= limit + std::max(limit, kFewestCandidates)) {
      const SortedRun best = sortHeld();
      cutoff_ = best.prefixes.empty() ? 0 : best.prefixes.back();
      hold(best.rows);
    } else if (heldRows_ >= kRunRows) {
      shared_->add(sortHeld());
    }
    return nullptr;
  }

  void finish() override {
    if (heldRows_ > 0) {
      shared_->add(sortHeld());
    }
  }

 private:
  Batch contenders(const Batch& input, uint64_t cutoff) const {
    const std::vector<uint64_t> prefixes = shared_->order.prefixes(input);
    const Buffer rows = Buffer::allocate<uint32_t>(input.rows);
    const size_t count = selectRows(input.rows, rows.as<uint32_t>(),
                                    [&](size_t row) { return prefixes[row] <= cutoff; });
    return count == 0 ? Batch() : take(input, {rows.as<uint32_t>(), count});
  }

  void hold(const Batch& batch) {
    if (batch.rows > 0) {
      held_.push_back(detach(batch));
      heldRows_ += batch.rows;
      memory_.grow(held_.back().retainedBytes());
    }
  }

  SortedRun sortHeld() {
    const Batch all = concatenate(shared_->schema, std::exchange(held_, {}));
    heldRows_ = 0;
    SortedRun run = SortedRun::of(all, shared_->order, shared_->limit);
    memory_.resize(0);
    return run;
  }

  std::shared_ptr<Sorting> shared_;
  MemoryReservation memory_;
  std::vector<Batch> held_;
  size_t heldRows_ = 0;
  /// The prefix of the last of `limit` rows that are held.
  std::optional<uint64_t> cutoff_;
};

class MergeSource final : public Source {
 public:
  explicit MergeSource(std::shared_ptr<Sorting> shared)
      : shared_(std::move(shared)), left_(shared_->limit), positions_(shared_->runs.size()) {
    for (uint32_t run = 0; run < positions_.size(); ++run) {
      enqueue(run);
    }
  }

  SourceStep next() override {
    const std::vector<uint32_t> starts = positions_;
    std::vector<uint32_t> picks;
    for (; left_ > 0 && !heap_.empty() && picks.size() < shared_->context.settings().batchSize;
         --left_) {
      std::ranges::pop_heap(heap_, Later{this});
      const uint32_t run = heap_.back().run;
      heap_.pop_back();
      picks.push_back(run);
      ++positions_[run];
      enqueue(run);
    }
    return picks.empty() ? SourceStep(EndOfRows()) : assemble(starts, std::move(picks));
  }

 private:
  /// A run's next row.
  struct Head {
    uint64_t prefix;
    uint32_t run;
  };

  struct Later {
    const MergeSource* source;

    bool operator()(const Head& left, const Head& right) const {
      if (left.prefix != right.prefix) {
        return left.prefix > right.prefix;
      }
      const Sorting& sorting = *source->shared_;
      return sorting.order.precedes(sorting.runs[right.run].rows, source->positions_[right.run],
                                    sorting.runs[left.run].rows, source->positions_[left.run]);
    }
  };

  void enqueue(uint32_t run) {
    const std::vector<uint64_t>& prefixes = shared_->runs[run].prefixes;
    if (positions_[run] < prefixes.size()) {
      heap_.push_back({prefixes[positions_[run]], run});
      std::ranges::push_heap(heap_, Later{this});
    }
  }

  /// Puts each run's stretch side by side, then takes the rows in the order of `picks`.
  Batch assemble(std::span<const uint32_t> starts, std::vector<uint32_t> picks) const {
    std::vector<Batch> stretches;
    std::vector<uint32_t> offsets(starts.size());
    for (uint32_t run = 0, total = 0; run < starts.size(); ++run) {
      if (const uint32_t count = positions_[run] - starts[run]; count > 0) {
        stretches.push_back(slice(shared_->runs[run].rows, starts[run], count));
        offsets[run] = std::exchange(total, total + count);
      }
    }
    for (uint32_t& pick : picks) {
      pick = offsets[pick]++;
    }
    return take(concatenate(shared_->schema, stretches), picks);
  }

  std::shared_ptr<Sorting> shared_;
  uint64_t left_;
  std::vector<uint32_t> positions_;
  std::vector<Head> heap_;
};

}  // namespace

void compileNode(const physical::Sort& sort, const NodeSite& site) {
  const auto shared = std::make_shared<Sorting>(sort, site);
  site.collect(0, factoryOf<SortSink>(shared));
  site.produce(factoryOf<MergeSource>(shared), /*serial=*/true);
}

}  // namespace tarn
