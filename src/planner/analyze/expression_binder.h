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
  bool allowsWindows = false;
  /// The clause can name these by their labels.
  std::span<const SelectedColumn> aliases;
  /// Whether a column wins over an alias of its name; never, if null. In an aggregate or a window
  /// it does.
  std::function<bool(ColumnId)> prefersColumn;
};

/// Throws if Tarn cannot read the column's type.
ExprPtr readColumn(const NamedColumn& column, const Workspace& workspace);

/// The function behind an operator.
std::string_view functionOf(ast::BinaryOp binary);

/// Whether the function, named in lower case, can only be called with OVER.
bool isWindowFunction(std::string_view name);

ExprPtr negatedIf(bool negated, ExprPtr expr);

/// Binds the expressions of one clause. All its arguments must outlive it.
class ExpressionBinder {
 public:
  /// Aggregates, window functions and subqueries go to `block`.
  ExpressionBinder(Clause clause, std::span<const NamedColumn> columns, QueryBlock& block,
                   const Environment& environment)
      : clause_(std::move(clause)),
        scope_{.columns = columns, .outer = environment.outer},
        block_(block),
        environment_(environment) {}

  ExprPtr bind(const ast::Expr& expr);
  std::vector<ExprPtr> bindAll(std::span<const ast::ExprPtr> expressions);
  /// As a BOOLEAN.
  ExprPtr bindCondition(const ast::Expr& expr);
  /// Gives `expr`, which an alias or an ordinal stands for, if this clause may use it.
  ExprPtr useSelected(const ExprPtr& expr) const;

 private:
  // expression_binder.cpp: names and operators.
  static ExprPtr bind(const ast::Literal& literal);
  ExprPtr bind(const ast::ColumnRef& column);
  ExprPtr bind(const ast::SystemVariable& variable) const;
  ExprPtr bind(const ast::UserVariable& variable) const;
  ExprPtr bind(const ast::Unary& unary);
  ExprPtr bind(const ast::Binary& binary);
  ExprPtr bind(const ast::Logical& logical);
  ExprPtr bind(const ast::Is& is);
  ExprPtr bind(const ast::Between& between);
  ExprPtr bind(const ast::Like& like);
  ExprPtr bind(const ast::InList& in);
  ExprPtr bind(const ast::Case& expr);
  ExprPtr bind(const ast::Cast& cast);
  static ExprPtr bind(const ast::Interval& interval);
  /// For an operand that the bound tree will hold several times.
  ExprPtr bindRepeated(const ast::Expr& expr);
  ExprPtr bindDateShift(const ExprPtr& date, const ast::Expr& amount, bool subtracts);
  ExprPtr findColumn(const ast::Name& name) const;
  ExprPtr findAlias(const std::string& name) const;

  // bind_call.cpp
  ExprPtr bind(const ast::Call& call);
  static ExprPtr bind(const ast::Lambda& lambda);
  ExprPtr bindScalarCall(const ast::Call& call);
  ExprPtr bindLambdaCall(const ast::Call& call, const ast::Lambda& lambda);
  ExprPtr bindAggregate(const ast::Call& call);
  ExprPtr bindGroupingCall(const ast::Call& call);
  std::vector<OrderKey> bindOrder(std::span<const ast::OrderItem> items);
  /// Gives the call to the innermost query that supplies one of its `inputs`.
  ExprPtr placeAggregate(OrderedCall aggregate, const ColumnSet& inputs);
  void requireAggregatesAllowed() const;
  /// `what` is computed once for a row, so it cannot read the parameters of a lambda.
  void requireNoParameters(const ExprPtr& expr, std::string_view what) const;

  // bind_window.cpp
  ExprPtr bindWindowCall(const ast::Call& call);
  physical::FrameBound bindBound(const ast::FrameBound& bound, bool countsRows, WindowUse& use);
  ExprPtr bindShift(const ast::Call& call, std::vector<ExprPtr> arguments, WindowUse use);
  void requireWindowsAllowed() const;

  // bind_subquery.cpp
  ExprPtr bind(const ast::InSubquery& in);
  ExprPtr bind(const ast::Quantified& test);
  ExprPtr bind(const ast::Exists& exists);
  ExprPtr bind(const ast::ScalarSubquery& subquery);
  /// `operand comparison ANY (query)`
  ExprPtr bindAny(const ast::Expr& operand, std::string_view comparison, const ast::Query& query);
  NamedRows analyzeSubquery(const ast::Query& query);
  NamedRows analyzeOneColumn(const ast::Query& query);

  Clause clause_;
  Scope scope_;
  QueryBlock& block_;
  const Environment& environment_;
  bool inAggregate_ = false;
  bool inWindow_ = false;
  /// Of the lambdas around the expression at hand, the innermost last.
  std::vector<NamedColumn> parameters_;
};

}  // namespace tarn::planner
