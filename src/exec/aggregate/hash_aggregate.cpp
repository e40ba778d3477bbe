// Aggregation in two phases. Each worker aggregates into a table of its own, and whenever that
// outgrows the cache, hands its groups over by partition. Then each partition is merged by one
// worker. Few groups never leave the first table, and many never cost a random access to main
// memory.
#include <algorithm>
#include <utility>

#include "exec/aggregate/grouper.h"
#include "exec/aggregate/partial_groups.h"
#include "exec/generator_source.h"
#include "exec/plan_compiler.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

/// A worker's table is handed over before it passes this many groups.
constexpr size_t kMostLocalGroups = size_t{1} << 17;

GroupLayout layoutOf(const physical::Aggregate& plan, const Schema& input) {
  const auto typesOf = [&](std::span<const ColumnId> columns) {
    std::vector<Type> types;
    for (const ColumnId column : columns) {
      types.push_back(input[column].type);
    }
    return types;
  };
  std::vector<AggregateSignature> signatures;
  signatures.reserve(plan.calls.size());
  for (const physical::AggregateCall& call : plan.calls) {
    const std::vector<Type> arguments = typesOf(call.arguments);
    signatures.push_back(resolveAggregate(call.function, arguments));
    check(signatures.back().parameters == arguments, "an aggregate's arguments were not cast");
  }
  return {typesOf(plan.keys), signatures};
}

struct Aggregation {
  Aggregation(const physical::Aggregate& aggregate, const NodeSite& site)
      : plan(aggregate),
        context(site.context()),
        layout(layoutOf(plan, site.node.inputs[0]->schema)),
        partials(layout, context, site.node.id) {}

  const physical::Aggregate& plan;
  QueryContext& context;
  GroupLayout layout;
  PartialGroups partials;
};

class AggregateSink final : public Sink {
 public:
  explicit AggregateSink(std::shared_ptr<Aggregation> shared)
      : shared_(std::move(shared)),
        context_(shared_->context),
        grouper_(shared_->layout, context_.memory(), context_.settings().enableDictionaryExecution),
        arena_(context_.memory()),
        mostGroups_(std::clamp(
            std::bit_floor(context_.bufferBytes() / GroupTable::bytesPerGroup(shared_->layout)),
            context_.settings().batchSize, kMostLocalGroups)) {
    if (shared_->plan.keys.empty()) {
      // The one group exists even without rows.
      grouper_.group({.rows = 1}, arena_.strings);
    }
  }

  EventPtr consume(const Batch& input) override {
    const physical::Aggregate& plan = shared_->plan;
    const GroupLayout& layout = shared_->layout;
    const uint32_t* groups = nullptr;
    if (!plan.keys.empty()) {
      if (grouper_.table().size() + input.rows > mostGroups_ ||
          !context_.hasRoom(arena_.memory.bytes() * context_.parallelism(), 0)) {
        handOver();
      }
      groups = grouper_.group(pick(input, plan.keys), arena_.strings);
    }
    for (size_t call = 0; call < plan.calls.size(); ++call) {
      layout.function(call).update(layout.states(grouper_.table().rows(), call), groups,
                                   pick(input, plan.calls[call].arguments), arena_.strings);
    }
    arena_.account();
    return nullptr;
  }

  void finish() override { handOver(); }

 private:
  void handOver() {
    shared_->partials.add(grouper_.table().keys(),
                          std::exchange(arena_, GroupArena(context_.memory())));
    grouper_.clear();
  }

  std::shared_ptr<Aggregation> shared_;
  QueryContext& context_;
  Grouper grouper_;
  GroupArena arena_;
  size_t mostGroups_;
};

/// Merges one share of the partial groups after another.
class Merger {
 public:
  explicit Merger(const Aggregation& aggregation)
      : layout_(aggregation.layout),
        keys_(sequence(0, aggregation.plan.keys.size())),
        memory_(aggregation.context.memory()),
        grouper_(layout_, memory_, /*useDictionaries=*/false),
        arena_(memory_) {}

  const GroupTable& table() const { return grouper_.table(); }

  void clear() {
    grouper_.clear();
    arena_ = GroupArena(memory_);
  }

  void merge(const KeyRows& rows) {
    groups_.resize(rows.count);
    grouper_.table().findOrAdd(rows, groups_.data(), nullptr);
    for (size_t call = 0; call < layout_.callCount(); ++call) {
      layout_.function(call).merge(layout_.states(table().rows(), call), groups_,
                                   layout_.states(rows.first, call), arena_.strings);
    }
    arena_.account();
  }

  void mergeSerialized(const Batch& batch) {
    const Rows groups(grouper_.group(pick(batch, keys_), arena_.strings), batch.rows);
    for (size_t call = 0; call < layout_.callCount(); ++call) {
      layout_.function(call).mergeSerialized(layout_.states(table().rows(), call), groups,
                                             batch.columns[keys_.size() + call], arena_.strings);
    }
    arena_.account();
  }

 private:
  const GroupLayout& layout_;
  std::vector<ColumnId> keys_;
  MemoryBudget& memory_;
  Grouper grouper_;
  GroupArena arena_;
  std::vector<uint32_t> groups_;
};

std::generator<Batch> finishedGroups(std::shared_ptr<Aggregation> shared) {
  const GroupLayout& layout = shared->layout;
  const size_t batchRows = shared->context.settings().batchSize;
  Merger merger(*shared);
  while (const std::optional<PartialGroups::Share> share = shared->partials.claim()) {
    merger.clear();
    for (const KeyRows& rows : share->inMemory) {
      merger.merge(rows);
    }
    for (const SpilledBatch& batch : share->spilled) {
      merger.mergeSerialized(shared->partials.file().read(batch));
      co_yield Batch();
    }
    const GroupTable& table = merger.table();
    for (size_t given = 0; given < table.size(); given += batchRows) {
      co_yield layout.finish(table.rows() + (given * layout.rowWords()),
                             std::min(batchRows, table.size() - given));
    }
  }
}

}  // namespace

void compileNode(const physical::Aggregate& aggregate, const NodeSite& site) {
  const auto shared = std::make_shared<Aggregation>(aggregate, site);
  site.collect(0, factoryOf<AggregateSink>(shared));
  site.produce([shared] { return std::make_unique<GeneratorSource>(finishedGroups(shared)); },
               /*serial=*/aggregate.keys.empty());
}

}  // namespace tarn
