// Aggregation in two phases. Each worker aggregates into a table of its own, and whenever that
// outgrows the cache, hands its groups over by partition. Then each partition is merged by one
// worker. Few groups never leave the first table, and many never cost a random access to main
// memory.
#include <algorithm>
#include <utility>

#include "exec/aggregate/grouper.h"
#include "exec/aggregate/partial_groups.h"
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
        partials(layout, context.memory()) {}

  const physical::Aggregate& plan;
  QueryContext& context;
  GroupLayout layout;
  PartialGroups partials;
};

class AggregateSink final : public Sink {
 public:
  explicit AggregateSink(std::shared_ptr<Aggregation> shared)
      : shared_(std::move(shared)),
        grouper_(shared_->layout, shared_->context.memory(),
                 shared_->context.settings().enableDictionaryExecution),
        arenaMemory_(shared_->context.memory(), "an aggregation") {
    if (shared_->plan.keys.empty()) {
      // The one group exists even without rows.
      grouper_.group({.rows = 1}, arena_);
    }
  }

  EventPtr consume(const Batch& input) override {
    const physical::Aggregate& plan = shared_->plan;
    const GroupLayout& layout = shared_->layout;
    if (grouper_.table().size() + input.rows > kMostLocalGroups) {
      shared_->partials.add(grouper_.table());
      grouper_.clear();
    }
    const uint32_t* groups =
        plan.keys.empty() ? nullptr : grouper_.group(pick(input, plan.keys), arena_);
    for (size_t call = 0; call < plan.calls.size(); ++call) {
      layout.function(call).update(layout.states(grouper_.table().rows(), call), groups,
                                   pick(input, plan.calls[call].arguments), arena_);
    }
    arenaMemory_.resize(arena_.allocatedBytes());
    return nullptr;
  }

  void finish() override {
    shared_->partials.add(grouper_.table());
    shared_->partials.keep(std::move(arena_), std::move(arenaMemory_));
  }

 private:
  std::shared_ptr<Aggregation> shared_;
  Grouper grouper_;
  StringArena arena_;
  MemoryReservation arenaMemory_;
};

class AggregateSource final : public Source {
 public:
  explicit AggregateSource(std::shared_ptr<Aggregation> shared)
      : shared_(std::move(shared)), table_(shared_->layout, shared_->context.memory()) {}

  SourceStep next() override {
    const GroupLayout& layout = shared_->layout;
    if (given_ == table_.size()) {
      const std::vector<KeyRows> partials = shared_->partials.claim();
      if (partials.empty()) {
        return EndOfRows();
      }
      merge(partials);
    }
    const size_t count =
        std::min<size_t>(table_.size() - given_, shared_->context.settings().batchSize);
    return layout.finish(
        table_.rows() + (std::exchange(given_, given_ + count) * layout.rowWords()), count);
  }

 private:
  void merge(std::span<const KeyRows> partials) {
    const GroupLayout& layout = shared_->layout;
    table_.clear();
    arena_ = {};
    given_ = 0;
    for (const KeyRows& rows : partials) {
      groups_.resize(rows.count);
      table_.findOrAdd(rows, groups_.data(), nullptr);
      for (size_t call = 0; call < layout.callCount(); ++call) {
        layout.function(call).merge(layout.states(table_.rows(), call), groups_,
                                    layout.states(rows.first, call), arena_);
      }
    }
  }

  std::shared_ptr<Aggregation> shared_;
  GroupTable table_;
  StringArena arena_;
  std::vector<uint32_t> groups_;
  size_t given_ = 0;
};

}  // namespace

void compileNode(const physical::Aggregate& aggregate, const NodeSite& site) {
  const auto shared = std::make_shared<Aggregation>(aggregate, site);
  site.collect(0, factoryOf<AggregateSink>(shared));
  site.produce(factoryOf<AggregateSource>(shared), /*serial=*/aggregate.keys.empty());
}

}  // namespace tarn
