// From a query's syntax tree to the plan that runs it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancellation.h"
#include "base/settings.h"
#include "catalog/table_resolver.h"
#include "plan/physical_plan.h"
#include "plan/profile.h"
#include "sql/ast.h"

namespace tarn {

class Authorizer;
class StatisticsSource;
class ViewOffers;

/// The values that a query takes from its session. They become literals in the plan.
class SessionValues {
 public:
  virtual ~SessionValues() = default;

  /// @@name. Throws a user error if there is no such variable.
  virtual Value systemVariable(std::string_view name, bool global) const = 0;
  /// @name, which is NULL until it is set. The name is in lower case.
  virtual Value userVariable(std::string_view name) const = 0;
  /// A function without arguments, such as database() or version(); nothing if `name`, which is in
  /// lower case, is not one.
  virtual std::optional<Value> function(std::string_view name) const = 0;
};

/// All that planning one statement may look at.
struct PlanningContext {
  const Authorizer& access;
  const Settings& settings;
  const SessionValues& session;
  TableResolver& tables;
  const Cancellation& cancellation;
  /// What ANALYZE has collected; may be null.
  StatisticsSource* statistics = nullptr;
  /// The materialized views that a query may use; may be null.
  ViewOffers* views = nullptr;

  PlanningContext with(TableResolver& other) const {
    return {access, settings, session, other, cancellation, statistics, views};
  }
  PlanningContext with(const Authorizer& other) const {
    return {other, settings, session, tables, cancellation, statistics, views};
  }
};

/// The root's schema has the result's labels and types.
PhysicalPlan planQuery(const ast::Query& query, const PlanningContext& context);

enum class PlanStage : uint8_t { Analyzed, Rewritten, Optimized };

/// The logical plan after one stage, as lines of text.
std::vector<std::string> explainQuery(const ast::Query& query, PlanStage stage,
                                      const PlanningContext& context);

std::vector<std::string> explainPlan(const PhysicalPlan& plan);
/// A plan that has run, with each node's estimated and actual rows, time and counters.
std::vector<std::string> explainProfile(const PhysicalPlan& plan, const QueryProfile& profile);

/// The value of an expression that reads no table, as on the right of SET.
Value evaluateStandalone(const ast::Expr& expr, const PlanningContext& context);

}  // namespace tarn
