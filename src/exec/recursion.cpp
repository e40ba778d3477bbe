// A recursive WITH query. Operators run once, so each round compiles the second input anew. A round
// is parallel, and its rows go on downstream before the next one starts.
#include <mutex>
#include <utility>

#include "exec/aggregate/grouper.h"
#include "exec/plan_compiler.h"
#include "exec/row_store.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

constexpr std::string_view kPurpose = "a recursive query";

/// The rows of all rounds so far. Thread-safe.
class SeenRows {
 public:
  SeenRows(const Schema& schema, MemoryBudget& memory)
      : layout_(std::ranges::to<std::vector>(schema | std::views::transform(&Field::type)), {}),
        grouper_(layout_, memory, /*useDictionaries=*/false),
        arenaMemory_(memory, kPurpose) {}

  /// Gives those of the rows that are new, each once.
  Batch add(const Batch& batch) {
    const std::scoped_lock lock(mutex_);
    // Groups are numbered in the order in which they appear.
    size_t next = grouper_.table().size();
    const uint32_t* groups = grouper_.group(batch, arena_);
    arenaMemory_.resize(arena_.allocatedBytes());
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < batch.rows; ++row) {
      if (groups[row] == next) {
        rows.push_back(row);
        ++next;
      }
    }
    return take(batch, rows);
  }

 private:
  std::mutex mutex_;
  GroupLayout layout_;
  Grouper grouper_;
  StringArena arena_;
  MemoryReservation arenaMemory_;
};

class RoundSink final : public Sink {
 public:
  /// `seen` is null if rows may repeat.
  RoundSink(std::shared_ptr<RowStore> round, std::shared_ptr<SeenRows> seen)
      : round_(std::move(round)), seen_(std::move(seen)) {}

  EventPtr consume(const Batch& input) override {
    if (const Batch rows = seen_ ? seen_->add(input) : input; rows.rows > 0) {
      round_->add(rows);
    }
    return nullptr;
  }

 private:
  std::shared_ptr<RowStore> round_;
  std::shared_ptr<SeenRows> seen_;
};

class RoundSource final : public Source {
 public:
  /// It sets `wanted` if it is read to its end, which it is not once a LIMIT has enough.
  RoundSource(std::shared_ptr<const RowStore> round, bool* wanted)
      : round_(std::move(round)), wanted_(wanted) {}

  SourceStep next() override {
    *wanted_ = given_ == round_->batchCount();
    return *wanted_ ? EndOfRows() : SourceStep(round_->batch(given_++));
  }

 private:
  std::shared_ptr<const RowStore> round_;
  bool* wanted_;
  size_t given_ = 0;
};

class Rounds {
 public:
  Rounds(const physical::Recursion& plan, const NodeSite& site)
      : sharedId_(plan.sharedId),
        node_(site.node),
        downstream_(site.downstream),
        compiler_(site.compiler.forSubplan()),
        seen_(plan.distinct ? std::make_shared<SeenRows>(node_.schema, site.context().memory())
                            : nullptr) {
    downstream_.serial = true;
  }

  /// Where the rows of a new round go.
  Factory<Sink> openRound() {
    round_ = std::make_shared<RowStore>(compiler_.context(), node_.id, kPurpose);
    return factoryOf<RoundSink>(round_, seen_);
  }

  Tasks nextTasks() {
    Tasks tasks = stages_.next();
    if (tasks.empty() && round_->rows() > 0 && std::exchange(moreWanted_, false)) {
      planRound();
      tasks = stages_.next();
    }
    return tasks;
  }

 private:
  void planRound() {
    const uint64_t limit = compiler_.context().settings().cteMaxRecursionDepth;
    if (depth_++ > limit) {
      throwError(ErrorKind::Resource, ErrorCode::General,
                 "A recursive query still finds rows after {} rounds. Give it a condition that "
                 "ends it, or raise cte_max_recursion_depth",
                 limit);
    }
    PlanCompiler compiler = compiler_.forSubplan();
    compiler.addPipeline({node_.id, factoryOf<RoundSource>(round_, &moreWanted_)}, downstream_);
    compiler.sharedRows(sharedId_) = round_;
    compiler.compile(*node_.inputs[1], {.sink = {node_.id, openRound()}});
    stages_ = StageQueue(std::move(compiler).finish());
  }

  uint32_t sharedId_;
  const PhysicalNode& node_;
  Downstream downstream_;
  PlanCompiler compiler_;
  std::shared_ptr<SeenRows> seen_;
  /// The rows of the round that is running, or that ran last.
  std::shared_ptr<RowStore> round_;
  StageQueue stages_;
  uint64_t depth_ = 0;
  bool moreWanted_ = true;
};

}  // namespace

void compileNode(const physical::Recursion& recursion, const NodeSite& site) {
  const auto rounds = std::make_shared<Rounds>(recursion, site);
  site.collect(0, rounds->openRound());
  site.compiler.addStage({.start = [rounds] { return rounds->nextTasks(); }, .repeats = true});
}

}  // namespace tarn
