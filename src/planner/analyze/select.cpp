// One SELECT, from WHERE to ORDER BY.
#include <algorithm>
#include <charconv>

#include <fmt/ranges.h>

#include "base/error.h"
#include "planner/analyze/analyzer.h"
#include "planner/analyze/expression_binder.h"

namespace tarn::planner {
namespace {

class SelectAnalyzer {
 public:
  SelectAnalyzer(NamedRows source, const Environment& environment)
      : columns_(std::move(source.columns)),
        block_(std::move(source.plan), environment.workspace),
        environment_(environment) {}

  NamedRows analyze(const ast::Select& select, std::span<const ast::OrderItem> orderBy) {
    if (select.where) {
      block_.filter(binder({.name = "where clause"}).bindCondition(*select.where));
    }
    for (const ast::SelectItem& item : select.items) {
      std::visit([&](const auto& node) { addSelected(node); }, item);
    }
    const std::vector<ExprPtr> groupKeys = bindGroupBy(select.groupBy);
    const ExprPtr having = select.having ? bindHaving(*select.having, groupKeys) : nullptr;
    const std::vector<ExprPtr> sortKeys = bindOrderBy(orderBy);

    if (!groupKeys.empty() || block_.hasAggregates()) {
      block_.group(groupKeys);
    }
    block_.filter(having);
    std::vector<NamedColumn> result = computeResult(select.distinct);
    const std::vector<ColumnId> sortColumns = block_.compute(sortKeys);
    return {.plan = sorted(orderBy, sortColumns), .columns = std::move(result)};
  }

 private:
  ExpressionBinder binder(Clause clause) {
    return {std::move(clause), columns_, block_, environment_};
  }

  void addSelected(const ast::SelectExpr& item) {
    const auto* column = std::get_if<ast::ColumnRef>(&item.expr->node);
    const ExprPtr expr = binder({.name = "field list", .allowsAggregates = true}).bind(*item.expr);
    selected_.emplace_back(item.alias.value_or(column == nullptr ? item.text : column->name.back()),
                           block_.computeOnce(expr));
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
    std::vector<const NamedColumn*> excepted;
    excepted.reserve(star.except.size());
    for (const ast::Name& name : star.except) {
      excepted.push_back(&Scope{.columns = columns}.resolve(name, "except list"));
    }
    const size_t before = selected_.size();
    for (const NamedColumn& column : columns) {
      if (!std::ranges::contains(excepted, &column)) {
        selected_.emplace_back(column.name, readColumn(column, environment_.workspace));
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

  void requireKey(const ExprPtr& key, std::string_view clause) const {
    requireComparable({environment_.workspace.text(key), key->type}, clause);
  }

  std::vector<ExprPtr> bindGroupBy(std::span<const ast::ExprPtr> groupBy) {
    const Clause clause{.name = "group statement",
                        .aliases = selected_,
                        .prefersColumn = [](ColumnId) { return true; }};
    std::vector<ExprPtr> keys;
    for (const ast::ExprPtr& key : groupBy) {
      requireKey(keys.emplace_back(bindKey(*key, clause)), "GROUP BY");
    }
    return keys;
  }

  /// A column wins over an alias, unless grouping hides it.
  ExprPtr bindHaving(const ast::Expr& having, const std::vector<ExprPtr>& groupKeys) {
    const bool isGrouped = !groupKeys.empty() || block_.hasAggregates();
    const auto isVisible = [&](ColumnId column) {
      return !isGrouped || std::ranges::any_of(groupKeys, [&](const ExprPtr& key) {
        return key->is(ExprKind::Column) && key->column == column;
      });
    };
    return binder({.name = "having clause",
                   .allowsAggregates = true,
                   .aliases = selected_,
                   .prefersColumn = isVisible})
        .bindCondition(having);
  }

  std::vector<ExprPtr> bindOrderBy(std::span<const ast::OrderItem> orderBy) {
    const Clause clause{.name = "order clause", .allowsAggregates = true, .aliases = selected_};
    std::vector<ExprPtr> keys;
    for (const ast::OrderItem& item : orderBy) {
      requireKey(keys.emplace_back(bindKey(*item.expr, clause)), "ORDER BY");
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
        requireComparable({selected_[i].label, selected_[i].expr->type}, "DISTINCT");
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
