// One SELECT, from WHERE to ORDER BY.
#include <algorithm>
#include <charconv>
#include <map>

#include <fmt/ranges.h>

#include "access/authorizer.h"
#include "base/error.h"
#include "planner/analyze/analyzer.h"
#include "planner/analyze/expression_binder.h"

namespace tarn::planner {
namespace {

class SelectAnalyzer {
 public:
  SelectAnalyzer(NamedRows source, const Environment& environment)
      : columns_(std::move(source.columns)),
        block_(std::move(source.plan), environment.workspace, columns_),
        environment_(environment) {}

  NamedRows analyze(const ast::Select& select, std::span<const ast::OrderItem> orderBy) {
    if (select.where) {
      block_.filter(binder({.name = "where clause"}).bindCondition(*select.where));
    }
    for (const ast::SelectItem& item : select.items) {
      std::visit([&](const auto& node) { addSelected(node); }, item);
    }
    const std::vector<ExprPtr> groupKeys = bindGroupBy(select.groupBy);
    const ExprPtr having = bindTest(select.having, {.name = "having clause"}, groupKeys);
    const ExprPtr qualify =
        bindTest(select.qualify, {.name = "qualify clause", .allowsWindows = true}, groupKeys);
    const std::vector<ExprPtr> sortKeys = bindOrderBy(orderBy);

    if (!select.groupBy.empty() || block_.hasAggregates()) {
      block_.group(groupKeys, groupingSetsOf(select.groupBy));
    }
    block_.filter(having);
    block_.computeWindows();
    block_.filter(qualify);
    std::vector<NamedColumn> result = computeResult(select.distinct);
    const std::vector<ColumnId> sortColumns = block_.compute(sortKeys);
    return {.plan = sorted(orderBy, sortColumns), .columns = std::move(result)};
  }

 private:
  ExpressionBinder binder(Clause clause) {
    return {std::move(clause), columns_, block_, environment_};
  }

  ExprPtr bindSelected(const ast::Expr& expr) {
    return block_.computeOnce(
        binder({.name = "field list", .allowsAggregates = true, .allowsWindows = true}).bind(expr));
  }

  void addSelected(const ast::SelectExpr& item) {
    const auto* column = std::get_if<ast::ColumnRef>(&item.expr->node);
    selected_.emplace_back(item.alias.value_or(column == nullptr ? item.text : column->name.back()),
                           bindSelected(*item.expr));
  }

  void addSelected(const ast::Star& star) {
    std::vector<NamedColumn> columns = columns_;
    std::erase_if(columns, [&](const NamedColumn& column) { return !column.isIn(star.qualifier); });
    if (columns.empty() && star.qualifier.empty()) {
      throwUser(ErrorCode::General, "SELECT * needs a table with columns in its FROM clause");
    }
    if (columns.empty()) {
      throwUser(ErrorCode::UnknownTable, "Unknown table '{}' in 'field list'",
                fmt::join(star.qualifier, "."));
    }
    for (NamedColumn& column : columns) {
      column.needsQualifier = false;
    }
    // Null for a column that is left out.
    std::map<const NamedColumn*, ExprPtr> changed;
    const Scope scope{.columns = columns};
    for (const ast::Name& name : star.except) {
      changed.emplace(&scope.resolve(name, "except list"), nullptr);
    }
    for (const ast::SelectExpr& item : star.replace) {
      const std::string name = item.alias.value_or("");
      if (!changed.emplace(&scope.resolve({name}, "replace list"), bindSelected(*item.expr))
               .second) {
        throwUser(ErrorCode::DuplicateColumn, "EXCEPT and REPLACE name '{}' more than once", name);
      }
    }
    const size_t before = selected_.size();
    for (const NamedColumn& column : columns) {
      const auto found = changed.find(&column);
      if (found == changed.end()) {
        selected_.emplace_back(column.name, readColumn(column, environment_.workspace));
      } else if (found->second) {
        selected_.emplace_back(column.name, found->second);
      }
    }
    if (selected_.size() == before) {
      throwUser(ErrorCode::General, "EXCEPT leaves no column to select");
    }
  }

  /// A key of GROUP BY or ORDER BY, where an integer is the position of a selected column.
  ExprPtr bindKey(const ast::Expr& key, const Clause& clause) {
    const auto* literal = std::get_if<ast::Literal>(&key.node);
    if (literal == nullptr || literal->kind != ast::LiteralKind::Integer) {
      return binder(clause).bind(key);
    }
    size_t position = 0;
    std::from_chars(std::to_address(literal->text.begin()), std::to_address(literal->text.end()),
                    position);
    if (position == 0 || position > selected_.size()) {
      throwUser(ErrorCode::UnknownColumn, "Unknown column '{}' in '{}'", literal->text,
                clause.name);
    }
    return binder(clause).useSelected(selected_[position - 1].expr);
  }

  /// Every key that is written, in that order.
  std::vector<ExprPtr> bindGroupBy(std::span<const ast::Grouping> groupBy) {
    const Clause clause{.name = "group statement",
                        .aliases = selected_,
                        .prefersColumn = [](ColumnId) { return true; }};
    std::vector<ExprPtr> keys;
    for (const ast::Grouping& item : groupBy) {
      for (const ast::ExprPtr& written : std::views::join(item.lists)) {
        const ExprPtr key = bindKey(*written, clause);
        requireComparable(key, "GROUP BY", environment_.workspace);
        const bool mayBeLeftOut = item.kind != ast::GroupingKind::Key;
        keys.push_back(mayBeLeftOut && ColumnSet::of(key).empty() ? constantAsColumn(key) : key);
      }
    }
    return keys;
  }

  /// A selected constant is NULL in the grouping sets that leave it out.
  ExprPtr constantAsColumn(const ExprPtr& constant) {
    ExprPtr column = block_.addExpression(constant);
    for (SelectedColumn& selected : selected_) {
      selected.expr = selected.expr == constant ? column : selected.expr;
    }
    return column;
  }

  /// HAVING or QUALIFY, which may be null. A column wins over an alias, unless grouping hides it.
  ExprPtr bindTest(const ast::ExprPtr& test, Clause clause, const std::vector<ExprPtr>& groupKeys) {
    const bool isGrouped = !groupKeys.empty() || block_.hasAggregates();
    clause.allowsAggregates = true;
    clause.aliases = selected_;
    clause.prefersColumn = [&](ColumnId column) {
      return (!isGrouped && !followsMysql(column)) ||
             std::ranges::any_of(groupKeys, [&](const ExprPtr& key) {
               return key->is(ExprKind::Column) && key->column == column;
             });
    };
    return test ? binder(std::move(clause)).bindCondition(*test) : nullptr;
  }

  /// Drivers write their queries of information_schema for MySQL, where the alias always wins.
  bool followsMysql(ColumnId id) const {
    return std::ranges::any_of(columns_, [&](const NamedColumn& column) {
      return column.id == id && column.table.size() == 3 && isInformationSchema(column.table[1]);
    });
  }

  std::vector<ExprPtr> bindOrderBy(std::span<const ast::OrderItem> orderBy) {
    const Clause clause{.name = "order clause",
                        .allowsAggregates = true,
                        .allowsWindows = true,
                        .aliases = selected_};
    std::vector<ExprPtr> keys;
    for (const ast::OrderItem& item : orderBy) {
      keys.push_back(bindKey(*item.expr, clause));
      requireComparable(keys.back(), "ORDER BY", environment_.workspace);
    }
    return keys;
  }

  std::vector<NamedColumn> computeResult(bool distinct) {
    const std::vector<ColumnId> ids = block_.compute(
        std::ranges::to<std::vector>(selected_ | std::views::transform(&SelectedColumn::expr)));
    std::vector<NamedColumn> result;
    for (size_t i = 0; i < ids.size(); ++i) {
      result.push_back({.name = selected_[i].label, .id = ids[i]});
      if (!selected_[i].expr->is(ExprKind::Column)) {
        environment_.workspace.nameColumn(ids[i], selected_[i].label);
      }
      if (distinct) {
        requireComparable(selected_[i].expr, "DISTINCT", environment_.workspace);
      }
    }
    if (distinct) {
      block_.distinct(ids);
    }
    return result;
  }

  LogicalPlan sorted(std::span<const ast::OrderItem> orderBy,
                     const std::vector<ColumnId>& columns) const {
    logical::Sort sort;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (!std::ranges::contains(sort.keys, columns[i], &SortKey::column)) {
        sort.keys.emplace_back(columns[i], orderBy[i].descending, orderBy[i].nullsFirst);
      }
    }
    return sort.keys.empty() ? block_.plan() : makeNode(std::move(sort), {block_.plan()});
  }

  std::vector<NamedColumn> columns_;
  QueryBlock block_;
  const Environment& environment_;
  std::vector<SelectedColumn> selected_;
};

}  // namespace

NamedRows analyzeSelect(const ast::Select& select, std::span<const ast::OrderItem> orderBy,
                        NamedRows source, const Environment& environment) {
  return SelectAnalyzer(std::move(source), environment).analyze(select, orderBy);
}

}  // namespace tarn::planner
