// Aggregation in two phases. Each worker aggregates into a table of its own, and whenever that is
// full, hands its groups over to its partitions, which go to disk when memory is short. Then each
// partition is merged by one worker. Few groups never leave the first table, and many never cost a
// random access to main memory.
//
// In a cluster, the Partial phase gives states, and the Final phase takes them in place of rows.
// Groups that are unlikely to meet their keys again on this node leave it at once, unmerged.
// Any phase may also take states from the partition cache.
#include <algorithm>
#include <deque>
#include <utility>

#include "exec/aggregate/cached_input.h"
#include "exec/aggregate/grouper.h"
#include "exec/aggregate/partial_groups.h"
#include "exec/aggregate/table_policy.h"
#include "exec/generator_source.h"
#include "exec/plan_compiler.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

constexpr std::string_view kPurpose = "an aggregation";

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
    const std::vector<Type> arguments =
        plan.phase == physical::Phase::Final ? call.parameters : typesOf(call.arguments);
    signatures.push_back(resolveAggregate(call.function, arguments));
    check(signatures.back().parameters == arguments, "an aggregate's arguments were not cast");
  }
  return {typesOf(plan.keys), signatures};
}

/// The plan by which an aggregation takes its own serialized groups.
physical::Aggregate mergingOf(const physical::Aggregate& plan) {
  physical::Aggregate merging{.keys = sequence(0, plan.keys.size()),
                              .phase = physical::Phase::Final};
  for (ColumnId state = plan.keys.size(); const physical::AggregateCall& call : plan.calls) {
    merging.calls.push_back({.function = call.function, .arguments = {state++}});
  }
  return merging;
}

struct Grouping {
  Grouping(const physical::Aggregate& aggregate, const NodeSite& site)
      : plan(aggregate),
        context(site.context()),
        inputRows(site.node.inputs[0]->estimatedRows / std::max(1U, context.seat().backends)),
        layout(layoutOf(plan, site.node.inputs[0]->schema)),
        partials(layout, context, site.node.id) {}

  const physical::Aggregate& plan;
  QueryContext& context;
  double inputRows;
  GroupLayout layout;
  PartialGroups partials;
};

/// The results of some groups or, in the Partial phase, their states. `owners` is as
/// GroupLayout::finish() takes it.
std::generator<Batch> batchesOf(KeyRows groups, const Grouping& aggregation,
                                StringOwners owners = {}) {
  const size_t batchRows = aggregation.context.settings().batchSize;
  for (size_t given = 0; given < groups.count; given += batchRows) {
    const KeyRows rows = groups.slice(given, batchRows);
    co_yield aggregation.plan.phase == physical::Phase::Partial
        ? aggregation.layout.serialize(rows.first, rows.count, owners)
        : aggregation.layout.finish(rows.first, rows.count, owners);
  }
}

class AggregateSink final : public Sink {
 public:
  /// `intake` says what the batches hold: it is the aggregation's own plan, or mergingOf() that.
  AggregateSink(std::shared_ptr<Grouping> shared, physical::Aggregate intake)
      : shared_(std::move(shared)),
        intake_(std::move(intake)),
        context_(shared_->context),
        grouper_(shared_->layout, context_.memory(), context_.settings().enableDictionaryExecution),
        keyMemory_(context_.memory(), kPurpose),
        groups_(shared_->layout, context_.memory()),
        policy_(context_.bufferBytes() / GroupTable::bytesPerGroup(shared_->layout),
                shared_->inputRows / static_cast<double>(context_.parallelism()),
                context_.settings().enableAdaptiveAggregation) {
    if (shared_->plan.keys.empty()) {
      // The one group exists even without rows.
      grouper_.group({.rows = 1}, keyStrings_);
    }
  }

  /// What the Partial phase gives early.
  std::deque<Batch>& leaving() { return leaving_; }

  EventPtr consume(const Batch& input) override {
    const physical::Aggregate& plan = intake_;
    const GroupLayout& layout = shared_->layout;
    const uint32_t* groups = nullptr;
    if (!plan.keys.empty()) {
      const Batch keys = pick(input, plan.keys);
      groups = policy_.bypasses() ? grouper_.keepApart(keys) : grouper_.group(keys, keyStrings_);
    }
    grouper_.accumulate(plan, input, groups, groups_.states());
    keyMemory_.resize(keyStrings_.allocatedBytes());
    const size_t kept = groups_.account() + keyMemory_.bytes();
    if (plan.keys.empty()) {
      return nullptr;
    }
    const bool leaves = plan.phase == physical::Phase::Partial && policy_.expectsNewKeys();
    const bool isFull = policy_.isFullAfter(input.rows, grouper_.table().size());
    if (!context_.hasRoom(kept * context_.parallelism(), keyMemory_.bytes())) {
      handOver();
      shared_->partials.spill(std::exchange(groups_, {layout, context_.memory()}));
    } else if (isFull && leaves) {
      leaving_.append_range(batchesOf(grouper_.table().keys(), *shared_));
      clear();
    } else if (isFull) {
      handOver();
    }
    return nullptr;
  }

  void finish() override {
    handOver();
    shared_->partials.keep(std::move(groups_));
  }

 private:
  void handOver() {
    groups_.add(grouper_.table().keys());
    clear();
  }

  void clear() {
    grouper_.clear();
    keyStrings_ = {};
    keyMemory_.resize(0);
  }

  std::shared_ptr<Grouping> shared_;
  physical::Aggregate intake_;
  QueryContext& context_;
  Grouper grouper_;
  StringArena keyStrings_;
  MemoryReservation keyMemory_;
  WorkerGroups groups_;
  TablePolicy policy_;
  std::deque<Batch> leaving_;
};

/// One worker's sink in a Partial phase. It serves one pipeline after another.
struct PartialLane {
  explicit PartialLane(const std::shared_ptr<Grouping>& shared) : sink(shared, shared->plan) {}

  AggregateSink sink;
  bool isTaken = false;
};

/// Makes such a sink a step of its input's pipeline.
class EarlyGroups final : public Transform {
 public:
  explicit EarlyGroups(PartialLane& lane) : lane_(lane) { lane_.isTaken = true; }
  EarlyGroups(const EarlyGroups&) = delete;
  EarlyGroups& operator=(const EarlyGroups&) = delete;
  ~EarlyGroups() override { lane_.isTaken = false; }

  void push(Batch input) override { lane_.sink.consume(input); }

  std::optional<Batch> pull() override {
    std::deque<Batch>& leaving = lane_.sink.leaving();
    if (leaving.empty()) {
      return std::nullopt;
    }
    Batch batch = std::move(leaving.front());
    leaving.pop_front();
    return batch;
  }

 private:
  PartialLane& lane_;
};

void feedPartial(const std::shared_ptr<Grouping>& shared, const NodeSite& site) {
  const auto lanes = std::make_shared<std::deque<PartialLane>>();
  site.stream(0, [shared, lanes] {
    const auto idle = std::ranges::find(*lanes, false, &PartialLane::isTaken);
    return std::make_unique<EarlyGroups>(idle == lanes->end() ? lanes->emplace_back(shared)
                                                              : *idle);
  });
  site.runJobs([lanes] { return lanes->size(); },
               [lanes](size_t lane) { (*lanes)[lane].sink.finish(); });
}

/// Merges one share of the partial groups after another.
class Merger {
 public:
  explicit Merger(const Grouping& aggregation)
      : layout_(aggregation.layout),
        grouper_(layout_, aggregation.context.memory(), /*useDictionaries=*/false),
        arenaMemory_(aggregation.context.memory(), kPurpose) {}

  const GroupTable& table() const { return grouper_.table(); }

  void clear() {
    grouper_.clear();
    arena_ = {};
  }

  void merge(const KeyRows& rows) {
    groups_.resize(rows.count);
    grouper_.table().findOrAdd(rows, groups_.data(), nullptr);
    for (size_t call = 0; call < layout_.callCount(); ++call) {
      layout_.function(call).merge(layout_.states(table().rows(), call), groups_,
                                   layout_.states(rows.first, call), arena_);
    }
    arenaMemory_.resize(arena_.allocatedBytes());
  }

  void mergeSerialized(const Batch& batch) {
    grouper_.mergeSerialized(batch, arena_);
    arenaMemory_.resize(arena_.allocatedBytes());
  }

 private:
  const GroupLayout& layout_;
  Grouper grouper_;
  StringArena arena_;
  MemoryReservation arenaMemory_;
  std::vector<uint32_t> groups_;
};

/// What keeps a share's keys alive, if its batches should point into that. It spares many groups a
/// copy that a filter or a TopN would throw away. But a batch that waits holds all of it outside
/// the budget, so null if it is large, or if the groups are too few to matter.
StringOwners keyOwnersOf(const PartialGroups::Share& share, size_t groups,
                         const Grouping& aggregation) {
  size_t bytes = 0;
  for (const GroupPartition& partition : share.inMemory) {
    bytes += partition.strings.allocatedBytes();
  }
  if (!share.spilled.empty() || groups <= aggregation.context.settings().batchSize ||
      bytes > aggregation.context.bufferBytes()) {
    return nullptr;
  }
  std::vector<Buffer> blocks;
  for (const GroupPartition& partition : share.inMemory) {
    if (const StringOwners owners = partition.strings.owners()) {
      blocks.append_range(*owners);
    }
  }
  return ownStrings(std::move(blocks));
}

std::generator<Batch> finishedGroups(std::shared_ptr<Grouping> shared) {
  Merger merger(*shared);
  while (const std::optional<PartialGroups::Share> share = shared->partials.claim()) {
    merger.clear();
    for (const SpilledBatch& batch : share->spilled) {
      merger.mergeSerialized(shared->partials.file().read(batch));
      co_yield Batch();
    }
    for (const GroupPartition& partition : share->inMemory) {
      for (const KeyRows& chunk : partition.chunks) {
        merger.merge(chunk);
      }
    }
    const KeyRows groups = merger.table().keys();
    co_yield std::ranges::elements_of(
        batchesOf(groups, *shared, keyOwnersOf(*share, groups.count, *shared)));
  }
}

}  // namespace

void compileNode(const physical::Aggregate& aggregate, const NodeSite& site) {
  const auto shared = std::make_shared<Grouping>(aggregate, site);
  const std::optional<Factory<Source>> cached = cacheInput(site, {shared, &shared->layout});
  if (aggregate.phase == physical::Phase::Partial) {
    feedPartial(shared, site);
  } else {
    site.feed(0, factoryOf<AggregateSink>(shared, aggregate));
  }
  if (cached) {
    site.compiler.addPipeline(
        {.make = *cached},
        {.sink = {site.node.id, factoryOf<AggregateSink>(shared, mergingOf(aggregate))}});
  }
  site.produce([shared] { return std::make_unique<GeneratorSource>(finishedGroups(shared)); },
               /*serial=*/aggregate.keys.empty());
}

}  // namespace tarn
