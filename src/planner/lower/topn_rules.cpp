#include "planner/lower/topn_rules.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

namespace tarn::planner {
namespace {

/// Fetching a row may take a page of each column, so it pays only for a few rows of many.
constexpr uint64_t kMostFetchedRows = 1000;
constexpr double kFewestRowsPerFetched = 100;
constexpr size_t kFewestFetchedColumns = 2;

PhysicalPlan share(PhysicalNode node) {
  return std::make_shared<PhysicalNode>(std::move(node));
}

/// The column of a node's first input that one of its own repeats, if dropping an input row only
/// drops the output rows that come from it.
std::optional<ColumnId> streamedFrom(const PhysicalNode& node, ColumnId column) {
  if (const auto* filter = node.as<physical::Filter>()) {
    return filter->output[column];
  }
  if (const auto* project = node.as<physical::Project>()) {
    const Expr& expr = *project->expressions[column];
    return expr.is(ExprKind::Column) ? std::optional(expr.column) : std::nullopt;
  }
  constexpr std::array kStreamingKinds{JoinKind::Inner, JoinKind::Left, JoinKind::LeftSemi,
                                       JoinKind::LeftAnti, JoinKind::Mark};
  const auto* join = node.as<physical::Join>();
  if (join != nullptr && std::ranges::contains(kStreamingKinds, join->kind) &&
      join->output[column] < node.inputs[0]->schema.size()) {
    return join->output[column];
  }
  return std::nullopt;
}

/// The same plan with a filter on the scan that gives `column`, or null if no scan does.
PhysicalPlan withFilter(PhysicalNode node, ColumnId column, RuntimeFilterId filter) {
  if (auto* scan = std::get_if<physical::Scan>(&node.operation)) {
    scan->runtimeFilters.push_back({filter, scan->handle.columns[scan->output[column]]});
    return share(std::move(node));
  }
  const std::optional<ColumnId> source = streamedFrom(node, column);
  if (!source) {
    return nullptr;
  }
  node.inputs[0] = withFilter(*node.inputs[0], *source, filter);
  return node.inputs[0] ? share(std::move(node)) : nullptr;
}

class Rewriter {
 public:
  Rewriter(const PhysicalNode& root, const Settings& settings)
      : settings_(settings), nextNode_(highestId(root) + 1) {
    noteFilters(root);
  }

  PhysicalPlan rewrite(const PhysicalPlan& plan) {
    std::vector<PhysicalPlan> inputs = plan->inputs;
    for (PhysicalPlan& input : inputs) {
      input = rewrite(input);
    }
    const auto* sort = plan->as<physical::Sort>();
    const bool isTopN = sort != nullptr && sort->limit && !sort->keys.empty();
    if (!isTopN && inputs == plan->inputs) {
      return plan;
    }
    PhysicalNode node = *plan;
    node.inputs = std::move(inputs);
    if (isTopN) {
      fetchesLate(node) ? fetchLate(node) : addFilter(node);
    }
    return share(std::move(node));
  }

 private:
  void noteFilters(const PhysicalNode& node) {
    if (const auto* join = node.as<physical::Join>()) {
      for (const physical::JoinKey& key : join->keys) {
        nextFilter_ = std::max(nextFilter_, key.runtimeFilter ? *key.runtimeFilter + 1 : 0);
      }
    }
    for (const PhysicalPlan& input : node.inputs) {
      noteFilters(*input);
    }
  }

  void addFilter(PhysicalNode& node) {
    auto& sort = std::get<physical::Sort>(node.operation);
    const ColumnId key = sort.keys.front().column;
    if (!settings_.enableTopnFilter || node.schema[key].type.isNested()) {
      return;
    }
    if (PhysicalPlan filtered = withFilter(*node.inputs[0], key, nextFilter_)) {
      node.inputs[0] = std::move(filtered);
      sort.runtimeFilter = nextFilter_++;
    }
  }

  bool fetchesLate(const PhysicalNode& node) const {
    const auto& sort = std::get<physical::Sort>(node.operation);
    const PhysicalNode& input = *node.inputs[0];
    const auto* scan = input.as<physical::Scan>();
    return settings_.enableLateMaterialization && settings_.enableRuntimeFilter &&
           scan != nullptr && scan->handle.table.hasRowIds && !scan->residual &&
           scan->output.size() >= sort.keys.size() + kFewestFetchedColumns &&
           *sort.limit <= kMostFetchedRows &&
           input.estimatedRows >= static_cast<double>(*sort.limit) * kFewestRowsPerFetched;
  }

  /// A scan of some of another's output, then of the row's id.
  PhysicalNode scanWithIds(const PhysicalNode& original, std::span<const ColumnId> output) {
    const auto& from = std::get<physical::Scan>(original.operation);
    physical::Scan scan{.handle = from.handle, .runtimeFilters = from.runtimeFilters};
    TableHandle& handle = scan.handle;
    handle.rowIdColumn = handle.table.schema.size();
    handle.table.schema.push_back({"$row", TypeKind::BigInt});
    handle.columns.clear();
    for (const ColumnId column : output) {
      handle.columns.push_back(from.handle.columns[from.output[column]]);
    }
    handle.columns.push_back(*handle.rowIdColumn);

    PhysicalNode node{.id = nextNode_++, .estimatedRows = original.estimatedRows};
    for (const ColumnId column : handle.columns) {
      scan.output.push_back(node.schema.size());
      node.schema.push_back(handle.table.schema[column]);
    }
    node.operation = std::move(scan);
    return node;
  }

  void fetchLate(PhysicalNode& node) {
    const PhysicalNode& original = *node.inputs[0];
    physical::Sort narrow = std::get<physical::Sort>(node.operation);
    std::vector<ColumnId> keys;
    for (SortKey& key : narrow.keys) {
      keys.push_back(std::exchange(key.column, keys.size()));
    }
    const PhysicalPlan keyScan = share(scanWithIds(original, keys));
    PhysicalNode winners{.id = nextNode_++,
                         .operation = narrow,
                         .inputs = {keyScan},
                         .schema = keyScan->schema,
                         .estimatedRows = node.estimatedRows};
    addFilter(winners);

    const auto all = std::views::iota(ColumnId{0}, static_cast<ColumnId>(original.schema.size())) |
                     std::ranges::to<std::vector>();
    const RuntimeFilterId filter = nextFilter_++;
    PhysicalNode fetch = scanWithIds(original, all);
    auto& scan = std::get<physical::Scan>(fetch.operation);
    scan.handle.predicates.clear();
    scan.runtimeFilters = {{filter, *scan.handle.rowIdColumn}};
    fetch.estimatedRows = node.estimatedRows;

    const physical::JoinKey byId{.left = static_cast<ColumnId>(all.size()),
                                 .right = static_cast<ColumnId>(keys.size()),
                                 .runtimeFilter = filter};
    node.inputs[0] = share(
        {.id = nextNode_++,
         .operation = physical::Join{.kind = JoinKind::LeftSemi, .keys = {byId}, .output = all},
         .inputs = {share(std::move(fetch)), share(std::move(winners))},
         .schema = original.schema,
         .estimatedRows = node.estimatedRows});
  }

  const Settings& settings_;
  uint32_t nextNode_;
  RuntimeFilterId nextFilter_ = 0;
};

}  // namespace

PhysicalPlan speedUpTopN(const PhysicalPlan& plan, const Settings& settings) {
  return Rewriter(*plan, settings).rewrite(plan);
}

}  // namespace tarn::planner
