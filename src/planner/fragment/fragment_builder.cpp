#include "planner/fragment/fragment_builder.h"

#include <utility>

#include "planner/fragment/assignment.h"
#include "vector/hash.h"

namespace tarn::planner {
namespace {

using Kind = physical::Exchange::Kind;

}  // namespace

FragmentBuilder::FragmentBuilder(const PhysicalNode& root, const FragmentContext& context)
    : context_(context), nextId_(highestId(root) + 1) {}

PhysicalPlan FragmentBuilder::withInputs(PhysicalNode node, std::vector<PhysicalPlan> inputs) {
  node.inputs = std::move(inputs);
  return std::make_shared<PhysicalNode>(std::move(node));
}

PhysicalPlan FragmentBuilder::renumbered(PhysicalNode node) {
  node.id = nextId_++;
  return std::make_shared<PhysicalNode>(std::move(node));
}

PhysicalPlan FragmentBuilder::above(const PhysicalPlan& input, physical::Operator operation) {
  const auto* exchange = std::get_if<physical::Exchange>(&operation);
  const uint32_t copies = exchange != nullptr && exchange->kind == Kind::Broadcast ? backends() : 1;
  return renumbered({.operation = std::move(operation),
                     .inputs = {input},
                     .schema = input->schema,
                     .estimatedRows = input->estimatedRows * copies});
}

PhysicalPlan FragmentBuilder::exchange(const Placed& input, physical::Exchange how) {
  how.from = input.rows.site;
  return above(input.plan, std::move(how));
}

Placed FragmentBuilder::gather(const Placed& input) {
  return input.rows.isSpread() ? Placed{.plan = exchange(input, {.kind = Kind::Gather})} : input;
}

Placed FragmentBuilder::merge(const Placed& input, std::vector<SortKey> order) {
  return order.empty()
             ? gather(input)
             : Placed{.plan = exchange(input, {.kind = Kind::Merge, .order = std::move(order)})};
}

Placed FragmentBuilder::broadcast(const Placed& input) {
  return {exchange(input, {.kind = Kind::Broadcast}), Distribution::anyBackend()};
}

Placed FragmentBuilder::scatter(const Placed& input) {
  return {exchange(input, {.kind = Kind::Scatter}), Distribution::anyBackend()};
}

Placed FragmentBuilder::partition(const Placed& input, std::vector<ColumnId> columns,
                                  const std::optional<BucketGroup>& buckets) {
  Distribution rows = Distribution::byHashOf(columns);
  rows.buckets = buckets;
  physical::Routing routing{.keys = std::move(columns)};
  if (buckets) {
    routing.bucketOwners = ownersOf(*buckets);
  }
  return {exchange(input, {.kind = Kind::Partition, .routing = std::move(routing)}), rows};
}

bool FragmentBuilder::isTogether(const Placed& input, const std::vector<ColumnId>& columns) {
  if (!input.rows.isSpread() || backends() == 1) {
    return true;
  }
  if (!input.rows.keepsTogether(columns) || !isBalanced(input.rows)) {
    return false;
  }
  relyOn(input.rows);
  return true;
}

Placed FragmentBuilder::together(const Placed& input, const std::vector<ColumnId>& columns) {
  if (isTogether(input, columns)) {
    return input;
  }
  return columns.empty() ? gather(input) : partition(input, columns);
}

bool FragmentBuilder::isBalanced(const Distribution& rows) const {
  return !rows.buckets || rows.buckets->count >= backends();
}

std::vector<uint32_t> FragmentBuilder::ownersOf(const BucketGroup& buckets) const {
  std::vector<WorkItem> items;
  for (uint32_t bucket = 0; bucket < buckets.count; ++bucket) {
    items.push_back({.identity = hashCombine(hashBytes(buckets.name), bucket)});
  }
  return assignToBackends(items, context_.backends);
}

}  // namespace tarn::planner
