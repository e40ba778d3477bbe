#include "exec/join/spilled_join.h"

#include <utility>

#include "exec/generator_source.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

using std::ranges::elements_of;

class Collector final : public MappingTransform {
 public:
  explicit Collector(PartitionedRows& rows) : rows_(rows) {}

 private:
  Batch apply(const Batch& input) override {
    rows_.add(input);
    return {};
  }

  PartitionedRows& rows_;
};

std::vector<ColumnId> keysOf(const physical::Join& plan, ColumnId physical::JoinKey::* side) {
  return plan.keys | std::views::transform(side) | std::ranges::to<std::vector>();
}

}  // namespace

SpilledJoin::Inputs::Inputs(SpilledJoin& join, int level)
    : left(join.context_, join.file_, join.node_.inputs[0]->schema,
           keysOf(join.plan_, &physical::JoinKey::left), level),
      right(join.context_, join.file_, join.node_.inputs[1]->schema,
            keysOf(join.plan_, &physical::JoinKey::right), level) {}

SpilledJoin::SpilledJoin(const PhysicalNode& node, QueryContext& context)
    : node_(node),
      plan_(std::get<physical::Join>(node.operation)),
      context_(context),
      file_(context, node.id),
      inputs_(*this, 0) {}

// Operators are made by one thread, before any of their stage runs.

std::unique_ptr<Transform> SpilledJoin::makeLeftCollector() {
  inputs_.right.flush();
  return std::make_unique<Collector>(inputs_.left);
}

std::unique_ptr<Source> SpilledJoin::makeSource(RightFacts facts) {
  inputs_.right.flush();
  inputs_.left.flush();
  return std::make_unique<GeneratorSource>(joinAll(facts));
}

std::generator<Batch> SpilledJoin::joinAll(RightFacts facts) {
  for (size_t next = 0; (next = nextPartition_++) < PartitionedRows::kPartitions;) {
    co_yield elements_of(divide(inputs_.left[next], inputs_.right[next], 1, facts));
  }
}

std::generator<Batch> SpilledJoin::divide(const SpilledRows& left, const SpilledRows& right,
                                          int level, RightFacts facts) {
  if (plan_.keys.empty() || level == PartitionedRows::kLevels || right.batches.size() <= 1 ||
      hasRoom(right.bytes, right.rows)) {
    co_yield elements_of(joinInParts(left, right, facts));
    co_return;
  }
  Inputs parts(*this, level);
  for (const auto& [from, to] : {std::pair(&right, &parts.right), std::pair(&left, &parts.left)}) {
    for (const SpilledBatch& batch : from->batches) {
      to->add(file_.read(batch));
      co_yield Batch();
    }
    to->flush();
  }
  for (size_t part = 0; part < PartitionedRows::kPartitions; ++part) {
    // A part that took most of the rows has a key that no hash divides.
    const bool isDivisible = parts.right[part].rows <= right.rows / 2;
    co_yield elements_of(divide(parts.left[part], parts.right[part],
                                isDivisible ? level + 1 : PartitionedRows::kLevels, facts));
  }
}

std::generator<Batch> SpilledJoin::joinInParts(const SpilledRows& left, const SpilledRows& right,
                                               RightFacts facts) {
  if (left.rows == 0 && (right.rows == 0 || !keepsMarks(plan_.kind))) {
    co_return;
  }
  MemoryReservation memory(context_.memory(), "a spilled join");
  std::vector<Verdict> verdicts;
  std::span<const SpilledBatch> unloaded = right.batches;
  do {
    const JoinSite site{
        .node = node_, .settings = context_.settings(), .table = load(unloaded), .right = facts};
    if (!unloaded.empty()) {
      memory.resize(left.rows * sizeof(Verdict));
      verdicts.resize(left.rows);
    }
    const std::unique_ptr<Probe> probe = Probe::make(site);
    for (size_t i = 0, first = 0; i < left.batches.size() && !probe->isSatisfied(); ++i) {
      const size_t rows = left.batches[i].rows;
      if (verdicts.empty()) {
        probe->push(file_.read(left.batches[i]));
      } else {
        probe->pushPart(file_.read(left.batches[i]), {&verdicts[first], rows}, unloaded.empty());
      }
      first += rows;
      while (std::optional<Batch> output = probe->pull()) {
        co_yield *std::move(output);
      }
      co_yield Batch();
    }
    if (keepsMarks(plan_.kind)) {
      const auto marked = makeMarkedRowSource(site, std::make_shared<std::atomic<size_t>>());
      for (SourceStep step; std::holds_alternative<Batch>(step = marked->next());) {
        co_yield std::get<Batch>(std::move(step));
      }
    }
  } while (!unloaded.empty());
}

bool SpilledJoin::hasRoom(size_t bytes, size_t rows) const {
  // Every worker loads a table, and a string's view is larger than its size on disk.
  const size_t each = (2 * bytes) + (rows * JoinTable::kIndexBytesPerRow);
  return rows <= JoinTable::kMostRows && context_.hasRoom(0, each * context_.parallelism());
}

std::shared_ptr<const JoinTable> SpilledJoin::load(std::span<const SpilledBatch>& batches) {
  size_t count = 0;
  for (size_t bytes = 0, rows = 0; count < batches.size(); ++count) {
    bytes += batches[count].bytes.size;
    rows += batches[count].rows;
    if (count > 0 && !hasRoom(bytes, rows)) {
      break;
    }
  }
  MemoryReservation memory(context_.memory(), "a spilled join");
  std::vector<Batch> loaded;
  for (const SpilledBatch& batch : batches.first(count)) {
    // Detached, so that its strings do not keep its other columns' bytes alive.
    loaded.push_back(detach(file_.read(batch)));
    memory.grow(loaded.back().retainedBytes());
  }
  batches = batches.subspan(count);

  const auto table =
      std::make_shared<JoinTable>(node_, context_, std::move(loaded), std::move(memory));
  for (size_t column = 0; column < node_.inputs[1]->schema.size(); ++column) {
    table->assembleColumn(column);
  }
  table->prepareIndex();
  for (size_t stretch = 0; stretch < table->stretchCount(); ++stretch) {
    context_.cancellation().throwIfCancelled();
    table->encodeStretch(stretch);
  }
  for (size_t job = 0; job < table->index().jobCount(); ++job) {
    context_.cancellation().throwIfCancelled();
    table->index().runJob(job);
  }
  return table;
}

}  // namespace tarn
