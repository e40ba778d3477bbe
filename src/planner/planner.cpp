// The stages of planning, and the order of the rules in each.
#include "planner/planner.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "expr/constant_folding.h"
#include "expr/zoned_text.h"
#include "planner/analyze/analyzer.h"
#include "planner/analyze/expression_binder.h"
#include "planner/explain/plan_text.h"
#include "planner/lower/lowering.h"
#include "planner/lower/topn_rules.h"
#include "planner/optimize/rules.h"
#include "planner/rewrite/rules.h"
#include "planner/stages.h"
#include "planner/views/use_views.h"

namespace tarn {
namespace planner {
namespace {

bool hasJoin(const LogicalPlan& plan) {
  return plan->as<logical::Join>() != nullptr || std::ranges::any_of(plan->inputs, hasJoin);
}

/// Takes one query through the stages.
class Planner {
 public:
  /// The arguments must outlive it.
  Planner(LogicalQuery& query, const PlanningContext& context, Workspace& workspace)
      : context_(context), workspace_(workspace), query_(query) {}

  /// The other steps expect this to have been done.
  void normalize() {
    prune();
    query_.root = inlineShared(query_.root, workspace_);
    apply(applyTimeZone);
    applyIf(workspace_.settings().enableConstantFolding, foldExpressions);
    prune();
    apply(decorrelate);
    query_.root = inlineShared(query_.root, workspace_);
  }

  std::vector<std::string> explain(PlanStage stage) {
    rewrite();
    if (stage >= PlanStage::Optimized) {
      Estimator estimator = makeEstimator();
      optimize(estimator);
    }
    return logicalPlanText(query_, workspace_);
  }

  PhysicalPlan plan() {
    rewrite();
    Estimator estimator = makeEstimator();
    optimize(estimator);
    return speedUpTopN(lower(query_, workspace_, estimator), workspace_.settings());
  }

 private:
  void rewrite() {
    const Settings& settings = workspace_.settings();
    if (context_.views != nullptr && settings.enableMaterializedViewRewrite) {
      useMaterializedViews(query_, context_, workspace_);
    }
    applyIf(settings.enablePruneNestedColumn, scanStructFields);
    apply(simplifyNullHandling);
    if (settings.enablePredicatePushdown) {
      apply(pushPredicates);
      filterShared(query_.root, workspace_);
      apply(inferPredicates);
    }
    applyIf(settings.enableConstantFolding, foldExpressions);
    apply(pushLimits);
    applyIf(settings.enableAggregatePushdown, deriveGroupKeys);
    apply(mergeAggregateCalls);
    prune();
    apply(expandDistinctCalls);
  }

  void optimize(Estimator& estimator) {
    const Settings& settings = workspace_.settings();
    applyIf(settings.enableMetadataAggregates, answerFromMetadata);
    applyIf(settings.enableAggregatePushdown, aggregateInSource);
    applyIf(settings.enableJoinReorder, orderJoins, estimator);
    query_.root = copyBulkySubplans(query_.root, workspace_, estimator);
    applyIf(settings.enableAggregatePushdown && settings.enableSharedSubplans, cascadeGroupingSets,
            estimator);
    applyIf(settings.enableAggregatePushdown, pushAggregates, estimator);
    applyIf(settings.enableSharedSubplans, shareEqualSubplans, estimator);
    apply(extractJoinKeys);
    prune();
    RuntimeFilterId nextFilter = 0;
    applyIf(settings.enableRuntimeFilter, [&](const LogicalPlan& plan, Workspace&) {
      return planRuntimeFilters(plan, estimator, nextFilter);
    });
  }

  Estimator makeEstimator() {
    const auto joins = [&](uint32_t sharedId) { return hasJoin(workspace_.shared(sharedId)); };
    return {workspace_, hasJoin(query_.root) ||
                            std::ranges::any_of(workspace_.sharedBelow(query_.root), joins)};
  }

  void prune() { query_.root = pruneColumns(query_.root, ColumnSet(query_.columns), workspace_); }

  /// Applies a rule to the query and to every shared subplan, also to those that the rule makes.
  void apply(const auto& rule, auto&... arguments) {
    workspace_.throwIfCancelled();
    query_.root = rule(query_.root, workspace_, arguments...);
    std::set<uint32_t> done;
    for (bool more = true; more;) {
      more = false;
      for (const uint32_t sharedId : workspace_.sharedBelow(query_.root)) {
        if (done.insert(sharedId).second) {
          workspace_.replaceShared(sharedId,
                                   rule(workspace_.shared(sharedId), workspace_, arguments...));
          more = true;
        }
      }
    }
  }

  void applyIf(bool enabled, const auto& rule, auto&... arguments) {
    if (enabled) {
      apply(rule, arguments...);
    }
  }

  const PlanningContext& context_;
  Workspace& workspace_;
  LogicalQuery& query_;
};

}  // namespace

void normalize(LogicalQuery& query, const PlanningContext& context, Workspace& workspace) {
  Planner(query, context, workspace).normalize();
}

PhysicalPlan planNormalized(LogicalQuery query, const PlanningContext& context,
                            Workspace& workspace) {
  return Planner(query, context, workspace).plan();
}

}  // namespace planner

PhysicalPlan planQuery(const ast::Query& query, const PlanningContext& context) {
  planner::Workspace workspace(context.settings, context.cancellation);
  planner::LogicalQuery analyzed =
      planner::analyzeStatement(query, {.context = context, .workspace = workspace});
  planner::normalize(analyzed, context, workspace);
  return planner::planNormalized(std::move(analyzed), context, workspace);
}

std::vector<std::string> explainQuery(const ast::Query& query, PlanStage stage,
                                      const PlanningContext& context) {
  planner::Workspace workspace(context.settings, context.cancellation);
  planner::LogicalQuery analyzed =
      planner::analyzeStatement(query, {.context = context, .workspace = workspace});
  if (stage == PlanStage::Analyzed) {
    return planner::logicalPlanText(analyzed, workspace);
  }
  planner::normalize(analyzed, context, workspace);
  return planner::Planner(analyzed, context, workspace).explain(stage);
}

std::vector<std::string> explainPlan(const PhysicalPlan& plan) {
  return planner::physicalPlanText(plan, nullptr);
}

std::vector<std::string> explainProfile(const PhysicalPlan& plan, const QueryProfile& profile) {
  return planner::physicalPlanText(plan, &profile);
}

Value evaluateStandalone(const ast::Expr& expr, const PlanningContext& context) {
  planner::Workspace workspace(context.settings, context.cancellation);
  const planner::Environment environment{.context = context, .workspace = workspace};
  planner::QueryBlock block(planner::makeSingleRow(), workspace);
  const ExprPtr bound =
      planner::ExpressionBinder({.name = "field list"}, {}, block, environment).bind(expr);
  if (block.hasPending()) {
    throwUser(ErrorCode::NotSupported, "A subquery is not supported outside a query");
  }
  return evaluateConstant(withCastsInZone(bound, context.settings.timeZone));
}

}  // namespace tarn
