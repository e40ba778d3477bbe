// Physical plans as text. Below a join comes the input that probes, then the one that builds.
#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "expr/expression_text.h"
#include "expr/traversal.h"
#include "planner/explain/node_text.h"
#include "planner/explain/plan_outline.h"
#include "planner/explain/plan_text.h"

namespace tarn::planner {
namespace {

/// Larger estimates are shown with an exponent.
constexpr double kMaxPlainRows = 1e15;

ColumnNames namesIn(const Schema& schema) {
  return [&schema](ColumnId position) { return schema[position].name; };
}

/// Names the columns of a node's inputs, side by side.
ColumnNames inputNames(const PhysicalNode& node) {
  return [&node](ColumnId position) {
    const Schema& first = node.inputs.front()->schema;
    return position < first.size() ? first[position].name
                                   : node.inputs.back()->schema[position - first.size()].name;
  };
}

std::string inPhase(std::string_view name, physical::Phase phase) {
  constexpr std::array kPhases{"", "Partial", "Final"};
  return fmt::format("{}{}", kPhases[std::to_underlying(phase)], name);
}

NodeText describe(const physical::Scan& scan, const PhysicalNode& /*node*/) {
  const TableHandle& handle = scan.handle;
  const ColumnNames inTable = namesIn(handle.table.schema);
  const ColumnNames inHandle = [&](ColumnId position) { return inTable(handle.columns[position]); };
  NodeText text{.title = "Scan " + handle.table.name};
  text.add("columns", columnTexts(handle.columns, inTable));
  text.add("reads", handle.table.pruning);
  text.add("pushed", expressionTexts(handle.predicates, inTable));
  text.add("residual", expressionTexts(conjunctsOf(scan.residual), inHandle));
  text.add("runtime filters", runtimeFilterTexts(scan.runtimeFilters, inTable));
  if (handle.limit) {
    text.add("limit", {std::to_string(*handle.limit)});
  }
  if (!handle.request.empty()) {
    text.add("remote", {handle.request});
  }
  return text;
}

NodeText describe(const physical::Values& /*values*/, const PhysicalNode& /*node*/) {
  return {.title = "Values"};
}

NodeText describe(const physical::Filter& filter, const PhysicalNode& node) {
  return {.title = "Filter " + expressionText(*filter.predicate, inputNames(node))};
}

NodeText describe(const physical::Project& project, const PhysicalNode& node) {
  std::vector<std::string> texts = expressionTexts(project.expressions, inputNames(node));
  for (size_t i = 0; i < texts.size(); ++i) {
    if (texts[i] != node.schema[i].name) {
      texts[i] += " AS " + node.schema[i].name;
    }
  }
  return {.title = fmt::format("Project {}", fmt::join(texts, ", "))};
}

NodeText describe(const physical::Expand& expand, const PhysicalNode& node) {
  NodeText text{.title = "Expand"};
  for (const std::vector<ExprPtr>& projection : expand.projections) {
    text.add("as", expressionTexts(projection, inputNames(node)));
  }
  return text;
}

NodeText describe(const physical::Join& join, const PhysicalNode& node) {
  NodeText text = joinText(join.kind, join.nullAware, join.keys, namesIn(node.inputs[0]->schema),
                           namesIn(node.inputs[1]->schema));
  constexpr std::array kStrategies{"", "broadcast", "shuffle", "bucket shuffle", "colocate"};
  if (join.strategy != JoinStrategy::Any) {
    text.add("strategy", {kStrategies[std::to_underlying(join.strategy)]});
  }
  text.add("residual", expressionTexts(conjunctsOf(join.residual), inputNames(node)));
  text.add("mark test", expressionTexts({&join.markTest, 1}, inputNames(node)));
  return text;
}

NodeText describe(const physical::Aggregate& aggregate, const PhysicalNode& node) {
  NodeText text{.title = inPhase("Aggregate", aggregate.phase)};
  if (!aggregate.keys.empty()) {
    text.title +=
        fmt::format(" by {}", fmt::join(columnTexts(aggregate.keys, inputNames(node)), ", "));
  }
  std::vector<std::string> calls;
  for (const auto& [function, arguments, parameters] : aggregate.calls) {
    calls.push_back(fmt::format("{}({}{})", function, arguments.empty() ? "*" : "",
                                fmt::join(columnTexts(arguments, inputNames(node)), ", ")));
  }
  text.add("calls", calls);
  return text;
}

NodeText describe(const physical::Window& window, const PhysicalNode& node) {
  return windowText(window, inputNames(node));
}

NodeText describe(const physical::Unnest& unnest, const PhysicalNode& node) {
  return unnestText(unnest.collections, unnest.outer, inputNames(node));
}

NodeText describe(const physical::Recursion& recursion, const PhysicalNode& /*node*/) {
  return recursionText(recursion);
}

NodeText describe(const physical::Sort& sort, const PhysicalNode& node) {
  NodeText text = sortText(sort, inputNames(node));
  if (sort.runtimeFilter) {
    text.title += fmt::format(" -> RF{}", *sort.runtimeFilter);
  }
  return text;
}

NodeText describe(const physical::Limit& limit, const PhysicalNode& /*node*/) {
  return limitText(limit);
}

NodeText describe(const physical::UnionAll& /*all*/, const PhysicalNode& /*node*/) {
  return {.title = "UnionAll"};
}

NodeText describe(const physical::Share& share, const PhysicalNode& /*node*/) {
  return {.title = fmt::format("Share {}", share.sharedId)};
}

NodeText describe(const physical::SharedScan& scan, const PhysicalNode& /*node*/) {
  return {.title = fmt::format("SharedScan {}", scan.sharedId)};
}

NodeText describe(const physical::TableWrite& /*write*/, const PhysicalNode& /*node*/) {
  return {.title = "TableWrite"};
}

NodeText describe(const physical::Export& out, const PhysicalNode& /*node*/) {
  return {.title = fmt::format("{} {} to '{}'", inPhase("Export", out.phase), out.target.format,
                               out.target.path)};
}

std::string routingText(const physical::Routing& routing, const PhysicalNode& node) {
  return fmt::format("{} of {}", routing.bucketOwners.empty() ? "hash" : "bucket",
                     fmt::join(columnTexts(routing.keys, inputNames(node)), ", "));
}

NodeText describe(const physical::Exchange& exchange, const PhysicalNode& node) {
  constexpr std::array kKinds{"gather", "merge", "broadcast", "by ", "scatter"};
  NodeText text{.title = fmt::format("Exchange {}", kKinds[std::to_underlying(exchange.kind)])};
  if (exchange.kind == physical::Exchange::Kind::Partition) {
    text.title += routingText(exchange.routing, node);
  }
  return text;
}

NodeText describe(const physical::OwnRows& own, const PhysicalNode& node) {
  return {.title = "OwnRows by " + routingText(own.routing, node)};
}

NodeText textOf(const PhysicalNode& node) {
  return std::visit([&](const auto& operation) { return describe(operation, node); },
                    node.operation);
}

void addOutline(const PhysicalNode& node, uint32_t depth, PlanOutline& outline) {
  auto [title, details] = textOf(node);
  outline.push_back({.id = node.id,
                     .depth = depth,
                     .title = std::move(title),
                     .details = std::move(details),
                     .estimatedRows = node.estimatedRows});
  for (const PhysicalPlan& input : node.inputs) {
    addOutline(*input, depth + 1, outline);
  }
}

std::string estimateText(double rows) {
  return rows < kMaxPlainRows ? formatCounterValue(std::llround(rows), CounterUnit::Count)
                              : fmt::format("{:.1e}", rows);
}

void addMeasures(const PhysicalNode& node, const QueryProfile* profile, NodeText& text) {
  const std::string estimate = estimateText(node.estimatedRows);
  if (profile == nullptr || !profile->nodes.contains(node.id)) {
    text.title +=
        fmt::format("  (estimated {}{})", estimate, profile == nullptr ? "" : ", not run");
    return;
  }
  const NodeProfile& measured = profile->nodes.at(node.id);
  text.title += fmt::format("  (estimated {}, actual {}, {})", estimate,
                            formatCounterValue(measured.rows, CounterUnit::Count),
                            formatCounterValue(measured.nanoseconds, CounterUnit::Nanoseconds));
  std::vector<std::string> counters;
  for (const auto& [name, unit, value] : measured.counters.entries) {
    counters.push_back(fmt::format("{} {}", name, formatCounterValue(value, unit)));
  }
  text.add("counters", counters);
}

class PlanWriter {
 public:
  explicit PlanWriter(const QueryProfile* profile) : profile_(profile) {}

  std::vector<std::string> finish() && { return std::move(lines_); }

  void write(const PhysicalNode& node, size_t depth) {
    NodeText text = textOf(node);
    addMeasures(node, profile_, text);
    text.write(depth, lines_);
    for (const PhysicalPlan& input : node.inputs) {
      const std::optional<Site> site =
          input == node.inputs.front() ? fragmentBelow(node) : std::nullopt;
      site ? writeFragment(*input, *site, depth + 1) : write(*input, depth + 1);
    }
  }

  void writeFragment(const PhysicalNode& root, Site site, size_t depth) {
    NodeText{.title = fmt::format("Fragment {} on the {}", fragments_++,
                                  site == Site::Frontend ? "frontend" : "backends")}
        .write(depth, lines_);
    write(root, depth + 1);
  }

 private:
  const QueryProfile* profile_;
  std::vector<std::string> lines_;
  size_t fragments_ = 0;
};

std::string backendText(const BackendProfile& backend) {
  return fmt::format("Backend {}: scanned {} rows, busy {}, peak memory {}", backend.address,
                     formatCounterValue(backend.scannedRows, CounterUnit::Count),
                     formatCounterValue(backend.nanoseconds, CounterUnit::Nanoseconds),
                     formatCounterValue(backend.peakReservedBytes, CounterUnit::Bytes));
}

}  // namespace

std::vector<std::string> physicalPlanText(const PhysicalPlan& plan, const QueryProfile* profile) {
  PlanWriter writer(profile);
  hasOperator<physical::Exchange>(*plan) ? writer.writeFragment(*plan, Site::Frontend, 0)
                                         : writer.write(*plan, 0);
  std::vector<std::string> lines = std::move(writer).finish();
  if (profile != nullptr) {
    lines.append_range(profile->backends | std::views::transform(backendText));
    lines.push_back(
        fmt::format("Total {}, peak memory {}",
                    formatCounterValue(profile->wallNanoseconds, CounterUnit::Nanoseconds),
                    formatCounterValue(profile->peakReservedBytes, CounterUnit::Bytes)));
  }
  return lines;
}

}  // namespace tarn::planner

tarn::PlanOutline tarn::outlineOf(const PhysicalNode& plan) {
  PlanOutline outline;
  planner::addOutline(plan, 0, outline);
  return outline;
}
