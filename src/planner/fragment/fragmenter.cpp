// It works from the leaves up. Each operator learns where its inputs' rows lie, moves them if it
// must, and says where its own lie. The root's are gathered.
#include "planner/fragment/fragmenter.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/random_name.h"
#include "function/aggregate_function.h"
#include "planner/fragment/locality.h"
#include "planner/fragment/place_join.h"
#include "planner/fragment/scan_shares.h"
#include "planner/properties.h"
#include "vector/reshape.h"

namespace tarn {
namespace planner {
namespace {

using physical::Phase;

/// Over all its operators. A plan with fewer takes about as long as starting fragments does.
constexpr double kMostSmallRows = 1e7;
/// With more groups for each row, dropping repeats before an exchange does not pay.
constexpr double kMostGroupsPerRow = 0.5;
/// Fewer rows are written where they are, as each backend would make files of its own.
constexpr double kFewestScatteredRows = 1e6;

double rowsHandledBy(const PhysicalNode& node) {
  const auto* scan = node.as<physical::Scan>();
  double rows = scan != nullptr && scan->handle.limit
                    ? std::min(node.estimatedRows, static_cast<double>(*scan->handle.limit))
                    : node.estimatedRows;
  for (const PhysicalPlan& input : node.inputs) {
    rows += rowsHandledBy(*input);
  }
  return rows;
}

std::vector<std::optional<ColumnId>> columnsRepeatedBy(std::span<const ExprPtr> expressions) {
  std::vector<std::optional<ColumnId>> sources;
  for (const ExprPtr& expr : expressions) {
    sources.push_back(expr->is(ExprKind::Column) ? std::optional(expr->column) : std::nullopt);
  }
  return sources;
}

/// Whether it only drops repeated rows, and is expected to find few. A Partial phase would then
/// add work and save nothing. Of computed keys too little is known.
bool dropsFewRows(const physical::Aggregate& aggregate, const PhysicalNode& node) {
  const PhysicalNode& input = *node.inputs[0];
  return aggregate.calls.empty() && !aggregate.keys.empty() &&
         input.as<physical::Project>() == nullptr &&
         node.estimatedRows > kMostGroupsPerRow * input.estimatedRows;
}

class Fragmenter {
 public:
  Fragmenter(const PhysicalNode& root, const ScanShares& scans, const FragmentContext& context)
      : context_(context), scans_(scans), builder_(root, context) {}

  PhysicalPlan cut(const PhysicalPlan& root) {
    return scans_.assign(builder_.gather(place(root)).plan, builder_);
  }

 private:
  Placed place(const PhysicalPlan& plan) {
    return std::visit([&](const auto& operation) { return place(operation, plan); },
                      plan->operation);
  }

  static Placed on(const PhysicalPlan& node, const Placed& input, Distribution rows) {
    return {FragmentBuilder::withInputs(*node, {input.plan}), std::move(rows)};
  }

  /// For an operator that gives its input's columns first.
  static Placed on(const PhysicalPlan& node, const Placed& input) {
    return on(node, input, input.rows);
  }

  /// A load asks for one worker if the order of its rows counts, and an export to get one file.
  bool mayReorder() const { return context_.settings.parallelPipelineTaskNum != 1; }

  Placed leaf(const Placed& rows) {
    return context_.choices.enableForceExchange && mayReorder() && !rows.rows.isSpread()
               ? builder_.scatter(rows)
               : rows;
  }

  Placed place(const physical::Scan& /*scan*/, const PhysicalPlan& node) {
    return leaf({node, scans_.distributionOf(*node)});
  }

  Placed place(const physical::Values& values, const PhysicalPlan& node) {
    return values.rows.size() > 1 ? leaf({.plan = node}) : Placed{.plan = node};
  }

  Placed place(const physical::Filter& filter, const PhysicalPlan& node) {
    const Placed input = place(node->inputs[0]);
    return on(node, input, input.rows.through(filter.output));
  }

  Placed place(const physical::Project& project, const PhysicalPlan& node) {
    const Placed input = place(node->inputs[0]);
    return on(node, input, input.rows.through(columnsRepeatedBy(project.expressions)));
  }

  Placed place(const physical::Expand& expand, const PhysicalPlan& node) {
    const Placed input = place(node->inputs[0]);
    std::vector<std::optional<ColumnId>> sources = columnsRepeatedBy(expand.projections.front());
    for (const std::vector<ExprPtr>& projection : expand.projections) {
      for (auto&& [source, own] : std::views::zip(sources, columnsRepeatedBy(projection))) {
        source = source == own ? source : std::nullopt;
      }
    }
    return on(node, input, input.rows.through(sources));
  }

  Placed place(const physical::Unnest& unnest, const PhysicalPlan& node) {
    const Placed input = place(node->inputs[0]);
    return on(node, input, input.rows.through(unnest.output));
  }

  Placed place(const physical::Join& /*join*/, const PhysicalPlan& node) {
    Placed left = place(node->inputs[0]);
    return placeJoin(*node, std::move(left), place(node->inputs[1]), groupings_[node.get()],
                     builder_);
  }

  Placed place(const physical::Aggregate& aggregate, const PhysicalPlan& node) {
    noteGrouping(*node->inputs[0], {.keys = aggregate.keys, .aggregate = node.get()});
    Placed input = place(node->inputs[0]);
    if (dropsFewRows(aggregate, *node)) {
      input = builder_.together(input, aggregate.keys);
    } else if (!builder_.isTogether(input, aggregate.keys)) {
      return inPhases(aggregate, *node, input);
    }
    return on(node, input, input.rows.through(aggregate.keys));
  }

  /// For the join that gives `rows`, with or without a Project in between.
  void noteGrouping(const PhysicalNode& rows, GroupingAbove grouping) {
    const auto* project = rows.as<physical::Project>();
    if (project == nullptr) {
      groupings_[&rows] = std::move(grouping);
      return;
    }
    const auto sources = columnsRepeatedBy(project->expressions);
    for (const ColumnId key : std::exchange(grouping.keys, {})) {
      if (const std::optional<ColumnId> source = sources[key]) {
        grouping.keys.push_back(*source);
      }
    }
    noteGrouping(*rows.inputs[0], std::move(grouping));
  }

  Placed inPhases(const physical::Aggregate& aggregate, const PhysicalNode& node,
                  const Placed& input) {
    PhysicalNode partial = node;
    partial.inputs = {input.plan};
    partial.estimatedRows =
        std::min(input.plan->estimatedRows, node.estimatedRows * builder_.backends());
    std::get<physical::Aggregate>(partial.operation).phase = Phase::Partial;
    physical::Aggregate final{.keys = sequence(0, aggregate.keys.size()), .phase = Phase::Final};
    for (const physical::AggregateCall& call : aggregate.calls) {
      const auto state = static_cast<ColumnId>(final.keys.size() + final.calls.size());
      final.calls.push_back({.function = call.function, .arguments = {state}});
      std::vector<Type>& parameters = final.calls.back().parameters;
      for (const ColumnId argument : call.arguments) {
        parameters.push_back(input.plan->schema[argument].type);
      }
      partial.schema[state].type =
          makeAggregate(resolveAggregate(call.function, parameters))->serializedType();
    }
    const Placed states = builder_.together(
        {builder_.renumbered(std::move(partial)), Distribution::anyBackend()}, final.keys);
    PhysicalNode whole = node;
    whole.operation = std::move(final);
    return {FragmentBuilder::withInputs(std::move(whole), {states.plan}), states.rows};
  }

  Placed place(const physical::Window& window, const PhysicalPlan& node) {
    return on(node, builder_.together(place(node->inputs[0]), window.partitionBy));
  }

  Placed place(const physical::Sort& sort, const PhysicalPlan& node) {
    Placed sorted = on(node, place(node->inputs[0]));
    if (!sorted.rows.isSpread()) {
      return sorted;
    }
    const Placed merged = builder_.merge(sorted, sort.keys);
    return sort.limit
               ? Placed{.plan = builder_.above(merged.plan, physical::Limit{.count = sort.limit})}
               : merged;
  }

  Placed place(const physical::Limit& limit, const PhysicalPlan& node) {
    Placed input = place(node->inputs[0]);
    if (const std::optional<uint64_t> rows = rowsRead(limit); rows && input.rows.isSpread()) {
      input.plan = builder_.above(input.plan, physical::Limit{.count = rows});
    }
    return on(node, builder_.gather(input));
  }

  Placed place(const physical::UnionAll& /*all*/, const PhysicalPlan& node) {
    std::vector<Placed> arms;
    for (const PhysicalPlan& input : node->inputs) {
      arms.push_back(place(input));
    }
    const bool isSpread = std::ranges::any_of(arms, &Distribution::isSpread, &Placed::rows);
    std::vector<PhysicalPlan> inputs;
    for (const Placed& arm : arms) {
      inputs.push_back(arm.rows.isSpread() == isSpread ? arm.plan : builder_.scatter(arm).plan);
    }
    return {FragmentBuilder::withInputs(*node, std::move(inputs)),
            isSpread ? Distribution::anyBackend() : Distribution()};
  }

  Placed place(const physical::Share& share, const PhysicalPlan& node) {
    const Placed shared = place(node->inputs[0]);
    sharedRows_[share.sharedId] = shared.rows;
    const Placed readers = place(node->inputs[1]);
    PhysicalNode result = *node;
    result.operation = physical::Share{.sharedId = share.sharedId, .site = shared.rows.site};
    return {FragmentBuilder::withInputs(std::move(result), {shared.plan, readers.plan}),
            readers.rows};
  }

  Placed place(const physical::SharedScan& scan, const PhysicalPlan& node) {
    return {node, sharedRows_.at(scan.sharedId).through(scan.output)};
  }

  Placed place(physical::Export output, const PhysicalPlan& node) {
    const Placed input = place(node->inputs[0]);
    if (!input.rows.isSpread() || !mayReorder() ||
        !context_.extensions.fileSink->takesParts(output.target, context_.settings,
                                                  context_.shared)) {
      return on(node, builder_.gather(input), {});
    }
    output.target.name = randomName();
    const PhysicalPlan drafts =
        builder_.renumbered({.operation = physical::Export{output.target, Phase::Partial},
                             .inputs = {input.plan},
                             .schema = {{"message", TypeKind::Binary}},
                             .estimatedRows = static_cast<double>(builder_.backends())});
    PhysicalNode publishing = *node;
    publishing.operation = physical::Export{output.target, Phase::Final};
    return {
        .plan = FragmentBuilder::withInputs(
            std::move(publishing), {builder_.gather({drafts, Distribution::anyBackend()}).plan})};
  }

  Placed place(const physical::TableWrite& write, const PhysicalPlan& node) {
    const PhysicalPlan& rows = node->inputs[0];
    // The order of VALUES says which row of a key is the last.
    if (!hasOperator<physical::Scan>(*rows)) {
      return {.plan = node};
    }
    Placed input = place(rows);
    if (!context_.extensions.tableSinks.at(write.handle.sink)->writesAnywhere()) {
      input = builder_.gather(input);
    } else if (!input.rows.isSpread() && scattersForWriting(*rows)) {
      input = builder_.scatter(input);
    }
    return on(node, input, {.site = input.rows.site});
  }

  bool scattersForWriting(const PhysicalNode& rows) const {
    return mayReorder() && !hasOperator<physical::Sort>(rows) &&
           rows.estimatedRows >= kFewestScatteredRows;
  }

  /// Recursion, Exchange and OwnRows.
  [[noreturn]] static Placed place(const auto& /*operation*/, const PhysicalPlan& /*node*/) {
    throwInternal("a plan cannot be cut into fragments");
  }

  const FragmentContext& context_;
  const ScanShares& scans_;
  FragmentBuilder builder_;
  std::map<uint32_t, Distribution> sharedRows_;
  std::map<const PhysicalNode*, GroupingAbove> groupings_;
};

}  // namespace
}  // namespace planner

PhysicalPlan cutIntoFragments(const PhysicalPlan& plan, const FragmentContext& context) {
  if (planner::needsOneNode(*plan)) {
    return plan;
  }
  const planner::ScanShares scans(*plan, context);
  const bool isSmall = scans.bytes() < context.choices.smallQueryBytes &&
                       planner::rowsHandledBy(*plan) < planner::kMostSmallRows;
  const bool writesMany = plan->as<physical::TableWrite>() != nullptr &&
                          plan->inputs[0]->estimatedRows >= planner::kFewestScatteredRows;
  if (!context.choices.enableForceExchange && !writesMany && (isSmall || !scans.hasAny())) {
    return plan;
  }
  if (context.backends.empty()) {
    throwError(ErrorKind::External, ErrorCode::General,
               "No backend can run the query. SHOW BACKENDS says what became of them");
  }
  const PhysicalPlan cut = planner::Fragmenter(*plan, scans, context).cut(plan);
  return hasOperator<physical::Exchange>(*cut) && !planner::isTooDeep(*cut) ? cut : plan;
}

}  // namespace tarn
