// Window functions in two phases. Workers scatter the rows into buckets by the hash of their
// partition. Then each takes a bucket at a time, which is mostly small enough for its cache,
// arranges it, and computes the calls batch by batch. One partition is one worker's.
#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>
#include <utility>

#include "exec/plan_compiler.h"
#include "exec/window/window_function.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

constexpr std::string_view kPurpose = "a window";
constexpr int kBucketBits = 8;
constexpr size_t kBuckets = size_t{1} << kBucketBits;
/// A worker gathers this many rows before it scatters them, so that the pieces are not tiny.
constexpr size_t kScatteredRows = size_t{1} << 17;
/// A worker takes buckets until it has this many rows.
constexpr size_t kFewestArrangedRows = size_t{1} << 13;
/// Row numbers have 32 bits, with room to spare for sums of them.
constexpr size_t kMostArrangedRows = INT32_MAX;

struct Piece {
  Batch rows;
  size_t bytes = 0;
};

/// The rows between the two phases. Thread-safe.
class Buckets {
 public:
  explicit Buckets(MemoryBudget& budget) : memory_(budget, kPurpose) {}

  void add(size_t bucket, Piece piece) {
    const std::scoped_lock lock(mutex_);
    memory_.grow(piece.bytes);
    buckets_[bucket].push_back(std::move(piece));
  }

  /// Some whole buckets, whose bytes move to `memory`; none when all have been taken.
  std::vector<Batch> take(MemoryReservation& memory) {
    const std::scoped_lock lock(mutex_);
    std::vector<Batch> taken;
    size_t bytes = 0;
    for (size_t rows = 0; next_ < kBuckets && rows < kFewestArrangedRows; ++next_) {
      for (Piece& piece : std::exchange(buckets_[next_], {})) {
        rows += piece.rows.rows;
        bytes += piece.bytes;
        taken.push_back(std::move(piece.rows));
      }
    }
    memory_.resize(memory_.bytes() - bytes);
    memory.resize(bytes);
    return taken;
  }

 private:
  std::mutex mutex_;
  MemoryReservation memory_;
  std::array<std::vector<Piece>, kBuckets> buckets_;
  size_t next_ = 0;
};

struct Windowing {
  Windowing(const physical::Window& window, const NodeSite& site)
      : plan(window),
        context(site.context()),
        schema(site.node.inputs[0]->schema),
        buckets(context.memory()) {}

  const physical::Window& plan;
  QueryContext& context;
  const Schema& schema;
  Buckets buckets;
};

class WindowSink final : public Sink {
 public:
  explicit WindowSink(std::shared_ptr<Windowing> shared)
      : shared_(std::move(shared)), memory_(shared_->context.memory(), kPurpose) {}

  EventPtr consume(const Batch& input) override {
    Batch copy = detach(input);
    if (shared_->plan.partitionBy.empty()) {
      keep(0, std::move(copy));
      return nullptr;
    }
    memory_.grow(copy.retainedBytes());
    heldRows_ += copy.rows;
    held_.push_back(std::move(copy));
    if (heldRows_ >= kScatteredRows) {
      scatter();
    }
    return nullptr;
  }

  void finish() override {
    if (heldRows_ > 0) {
      scatter();
    }
  }

 private:
  void keep(size_t bucket, Batch rows) {
    const size_t bytes = rows.retainedBytes();
    shared_->buckets.add(bucket, {std::move(rows), bytes});
  }

  void scatter() {
    const Batch all = concatenate(shared_->schema, std::exchange(held_, {}));
    heldRows_ = 0;
    const ColumnPtr hashes = hashPartitions(all, shared_->plan);
    const auto bucketOf = [values = hashes->values<uint64_t>()](uint32_t row) {
      return values[row] >> (64 - kBucketBits);
    };
    std::array<uint32_t, kBuckets + 1> starts{};
    for (uint32_t row = 0; row < all.rows; ++row) {
      ++starts[bucketOf(row) + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<uint32_t> rows(all.rows);
    auto ends = starts;
    for (uint32_t row = 0; row < all.rows; ++row) {
      rows[ends[bucketOf(row)]++] = row;
    }
    for (size_t bucket = 0; bucket < kBuckets; ++bucket) {
      if (const size_t count = ends[bucket] - starts[bucket]; count > 0) {
        // With strings of its own, a bucket's memory is free as soon as it is done.
        keep(bucket, detach(take(all, Rows(rows).subspan(starts[bucket], count))));
      }
    }
    memory_.resize(0);
  }

  std::shared_ptr<Windowing> shared_;
  MemoryReservation memory_;
  std::vector<Batch> held_;
  size_t heldRows_ = 0;
};

class WindowSource final : public Source {
 public:
  explicit WindowSource(std::shared_ptr<Windowing> shared)
      : shared_(std::move(shared)), memory_(shared_->context.memory(), kPurpose) {}

  SourceStep next() override {
    if ((!arranged_ || given_ == arranged_->rows.rows) && !arrangeMore()) {
      return EndOfRows();
    }
    const RowRange range{
        given_, static_cast<uint32_t>(std::min<size_t>(
                    given_ + shared_->context.settings().batchSize, arranged_->rows.rows))};
    given_ = range.end;
    Batch output = slice(arranged_->rows, range.begin, range.size());
    for (const std::unique_ptr<WindowFunction>& function : functions_) {
      output.columns.push_back(function->compute(range));
    }
    return output;
  }

 private:
  bool arrangeMore() {
    functions_.clear();
    arranged_.reset();
    given_ = 0;
    std::vector<Batch> pieces = shared_->buckets.take(memory_);
    if (pieces.empty()) {
      return false;
    }
    const size_t count = std::ranges::fold_left(pieces | std::views::transform(&Batch::rows),
                                                size_t{0}, std::plus());
    if (count > kMostArrangedRows) {
      throwError(ErrorKind::Resource, ErrorCode::General,
                 "A window's partition has more than {} rows", kMostArrangedRows);
    }
    memory_.resize((2 * memory_.bytes()) + (count * ArrangedRows::kBytesPerRow));
    const Batch rows = concatenate(shared_->schema, std::exchange(pieces, {}));
    arranged_ = ArrangedRows::of(rows, shared_->plan, shared_->context.cancellation());
    for (const physical::WindowCall& call : shared_->plan.calls) {
      functions_.push_back(makeWindowFunction({shared_->plan, call, *arranged_, shared_->context}));
    }
    return true;
  }

  std::shared_ptr<Windowing> shared_;
  MemoryReservation memory_;
  std::optional<ArrangedRows> arranged_;
  std::vector<std::unique_ptr<WindowFunction>> functions_;
  uint32_t given_ = 0;
};

}  // namespace

void compileNode(const physical::Window& window, const NodeSite& site) {
  const auto shared = std::make_shared<Windowing>(window, site);
  site.collect(0, factoryOf<WindowSink>(shared));
  site.produce(factoryOf<WindowSource>(shared), /*serial=*/window.partitionBy.empty());
}

}  // namespace tarn
