// From the syntax of an expression to a bound one. The type rules are those of expr/expression.h.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "planner/analyze/analyzer.h"
#include "planner/analyze/query_block.h"

namespace tarn::planner {

/// One column of a SELECT's result.
struct SelectedColumn {
  std::string label;
  ExprPtr expr;
};

/// What names and aggregates mean in one clause.
struct Clause {
  /// As MySQL's errors call it, such as "where clause".
  std::string_view name;
  bool allowsAggregates = false;
  /// The clause can name these by their labels.
  std::span<const SelectedColumn> aliases;
  /// Whether a column wins over an alias of its name; never, if null. In an aggregate it does.
  std::function<bool(ColumnId)> prefersColumn;
};

/// Throws if Tarn cannot read the column's type.
ExprPtr readColumn(const NamedColumn& column, const Workspace& workspace);

/// Binds the expressions of one clause. All its arguments must outlive it.
class ExpressionBinder {
 public:
  /// Aggregates and subqueries go to `block`.
  ExpressionBinder(Clause clause, std::span<const NamedColumn> columns, QueryBlock& block,
                   const Environment& environment)
      : clause_(std::move(clause)),
        scope_{.columns = columns, .outer = environment.outer},
        block_(block),
        environment_(environment) {}

  ExprPtr bind(const ast::Expr& expr);
  /// As a BOOLEAN.
  ExprPtr bindCondition(const ast::Expr& expr);
  /// Gives `expr`, which an alias or an ordinal stands for, if this clause may use it.
  ExprPtr useSelected(const ExprPtr& expr) const;

 private:
  static ExprPtr bind(const ast::Literal& literal);
  ExprPtr bind(const ast::ColumnRef& column);
  ExprPtr bind(const ast::SystemVariable& variable) const;
  ExprPtr bind(const ast::Unary& unary);
  ExprPtr bind(const ast::Binary& binary);
  ExprPtr bind(const ast::Logical& logical);
  ExprPtr bind(const ast::Is& is);
  ExprPtr bind(const ast::Between& between);
  ExprPtr bind(const ast::Like& like);
  ExprPtr bind(const ast::InList& in);
  ExprPtr bind(const ast::InSubquery& in);
  ExprPtr bind(const ast::Exists& exists);
  ExprPtr bind(const ast::ScalarSubquery& subquery);
  ExprPtr bind(const ast::Case& expr);
  ExprPtr bind(const ast::Cast& cast);
  static ExprPtr bind(const ast::Interval& interval);
  ExprPtr bind(const ast::Call& call);

  std::vector<ExprPtr> bindAll(std::span<const ast::ExprPtr> expressions);
  ExprPtr bindAggregate(const ast::Call& call);
  ExprPtr bindDateShift(const ast::Expr& date, const ast::Expr& amount, bool subtracts);
  ExprPtr findAlias(const std::string& name) const;
  NamedRows analyzeSubquery(const ast::Query& query) const;
  NamedRows analyzeOneColumn(const ast::Query& query) const;
  [[noreturn]] void throwMisplacedAggregate() const;

  Clause clause_;
  Scope scope_;
  QueryBlock& block_;
  const Environment& environment_;
  bool inAggregate_ = false;
};

}  // namespace tarn::planner
