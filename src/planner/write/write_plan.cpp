#include "planner/write/write_plan.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "catalog/forwarding_resolver.h"
#include "expr/constant_folding.h"
#include "expr/zoned_text.h"
#include "sql/parser.h"
#include "sql/printer.h"

namespace tarn {
namespace {

PhysicalPlan above(const PhysicalPlan& input, physical::Operator operation, Schema schema) {
  return std::make_shared<PhysicalNode>(PhysicalNode{.id = highestId(*input) + 1,
                                                     .operation = std::move(operation),
                                                     .inputs = {input},
                                                     .schema = std::move(schema),
                                                     .estimatedRows = input->estimatedRows});
}

PhysicalPlan valuesNode(physical::Values values, Schema schema) {
  const auto rows = static_cast<double>(values.rows.size());
  return std::make_shared<PhysicalNode>(PhysicalNode{
      .operation = std::move(values), .schema = std::move(schema), .estimatedRows = rows});
}

/// A table's writers know no time zone, so text that names one must reach a DATETIME as local time.
/// It stays text, so that they can still refuse what is no time at all.
ExprPtr forColumn(const ExprPtr& value, const ColumnDefinition& column, const Settings& settings) {
  if (!column.type.is(TypeKind::DateTime) || !value->type.is(TypeKind::String)) {
    return value;
  }
  const ExprPtr local = withCastsInZone(makeCast(value, column.type), settings.timeZone);
  return makeCoalesce({makeCast(local, TypeKind::String), value});
}

Value admitted(const ast::Expr& written, const ColumnDefinition& column,
               const PlanningContext& context) {
  const ExprPtr value =
      forColumn(makeLiteral(evaluateStandalone(written, context)), column, context.settings);
  return column.admit(Column::constant(evaluateConstant(value), 1))->valueAt(0);
}

/// `values` gives each of the table's columns from `input`. Any after those pass as they are.
PhysicalPlan forTable(const PhysicalPlan& input, std::vector<ExprPtr> values,
                      std::span<const ColumnDefinition> columns, const Settings& settings) {
  for (const auto& [value, column] : std::views::zip(values, columns)) {
    column.requireConvertible(value->type);
    value = forColumn(value, column, settings);
  }
  Schema schema;
  for (const ExprPtr& value : values) {
    schema.push_back({.type = value->type});
  }
  return above(input, physical::Project{std::move(values)}, std::move(schema));
}

/// For each of a table's columns, its place among those that a statement names.
class ColumnList {
 public:
  /// All the columns, in order.
  explicit ColumnList(const TableDefinition& table) : size_(table.columns.size()) {
    places_.append_range(std::views::iota(size_t{0}, size_));
  }

  ColumnList(const TableDefinition& table, std::span<const std::string> names)
      : size_(names.size()), places_(table.columns.size()) {
    for (size_t place = 0; place < names.size(); ++place) {
      if (std::exchange(places_[table.positionOf(names[place])], place)) {
        throwUser(ErrorCode::ColumnNamedTwice, "Column '{}' is given twice", names[place]);
      }
    }
  }

  std::optional<size_t> placeOf(size_t column) const { return places_[column]; }

  void requireValues(size_t values) const {
    if (values != size_) {
      throwUser(ErrorCode::ValueCountMismatch,
                "Column count doesn't match value count: {} columns and {} values", size_, values);
    }
  }

 private:
  size_t size_;
  std::vector<std::optional<size_t>> places_;
};

/// Each value goes straight to its column's type. A type that the rows had in common could lose
/// digits on the way.
PhysicalPlan planValues(const ast::Insert& insert, const TableDefinition& table,
                        const ColumnList& list, const PlanningContext& context) {
  std::vector<ExprPtr> defaults(table.columns.size());
  const auto bindValue = [&](const std::vector<ast::ExprPtr>& row, size_t column) {
    const std::optional<size_t> place = row.empty() ? std::nullopt : list.placeOf(column);
    if (place && row[*place]) {
      return makeLiteral(admitted(*row[*place], table.columns[column], context));
    }
    if (!defaults[column]) {
      defaults[column] = makeLiteral(defaultOf(table.columns[column], context));
    }
    return defaults[column];
  };
  physical::Values values;
  for (const std::vector<ast::ExprPtr>& row : insert.rows) {
    std::vector<ExprPtr>& bound = values.rows.emplace_back();
    try {
      // VALUES () is a row of defaults.
      if (!row.empty() || insert.columns) {
        list.requireValues(row.size());
      }
      for (size_t column = 0; column < table.columns.size(); ++column) {
        bound.push_back(bindValue(row, column));
      }
    } catch (const Error& error) {
      throw insert.rows.size() == 1 ? error
                                    : error.within(fmt::format("Row {}", values.rows.size()));
    }
  }
  return valuesNode(std::move(values), table.schema());
}

/// Gives the changed table with its row ids where the statement's own FROM asks for it, which is
/// before any subquery does. So a star in one of those does not see them.
class RowIdResolver final : public ForwardingResolver {
 public:
  RowIdResolver(TablePtr withRowIds, TableResolver& next)
      : ForwardingResolver(next), withRowIds_(std::move(withRowIds)) {}

  TablePtr table(const TableName& name) override {
    return withRowIds_ ? std::exchange(withRowIds_, nullptr) : ForwardingResolver::table(name);
  }

 private:
  TablePtr withRowIds_;
};

PhysicalPlan planWithRowIds(ast::Select select, TablePtr withRowIds,
                            const PlanningContext& context) {
  RowIdResolver tables(std::move(withRowIds), context.tables);
  try {
    return planQuery({.body = std::move(select)}, context.with(tables));
  } catch (const Error& error) {
    // Only an aggregate in SET can leave the row ids ungrouped, and the user knows nothing of them.
    if (error.code() == ErrorCode::UngroupedColumn &&
        std::string_view(error.what()).contains(kRowIdColumn)) {
      throwUser(ErrorCode::MisplacedAggregate, "Invalid use of an aggregate function in SET");
    }
    throw;
  }
}

ast::SelectExpr selecting(ast::ExprPtr expr) {
  return {.expr = std::move(expr)};
}

ast::SelectExpr selectingColumn(std::string_view name) {
  return selecting(std::make_shared<const ast::Expr>(ast::ColumnRef{{std::string(name)}}));
}

ast::ExprPtr defaultExpression(const ColumnDefinition& column) {
  if (column.defaultSql.empty() && !column.nullable) {
    throwUser(ErrorCode::NoDefault,
              "Column '{}' is NOT NULL and has no default, so it needs a value", column.name);
  }
  return parseExpression(column.defaultSql.empty() ? "NULL" : column.defaultSql);
}

std::vector<ast::SelectItem> updatedColumns(const ast::ChangeRows& change,
                                            const TableDefinition& table) {
  // As in MySQL and Doris, the last of a column's assignments counts.
  std::vector<const ast::ExprPtr*> assigned(table.columns.size());
  const TableKey* key = table.mergeKey();
  for (const auto& [column, value] : change.assignments) {
    if (column.size() > 1 &&
        column[0] != (change.alias.empty() ? change.table.back() : change.alias)) {
      throwUser(ErrorCode::UnknownColumn, "Unknown column '{}'", toSql(column));
    }
    const size_t position = table.positionOf(column.back());
    if (key != nullptr && std::ranges::contains(key->columns, table.columns[position].name)) {
      throwUser(ErrorCode::NotSupported, "UPDATE cannot change '{}', which is in the table's key",
                column.back());
    }
    assigned[position] = &value;
  }
  std::vector<ast::SelectItem> items;
  for (const auto& [column, value] : std::views::zip(table.columns, assigned)) {
    items.emplace_back(value == nullptr ? selectingColumn(column.name)
                                        : selecting(*value ? *value : defaultExpression(column)));
  }
  return items;
}

}  // namespace

Value defaultOf(const ColumnDefinition& column, const PlanningContext& context) {
  return admitted(*defaultExpression(column), column, context);
}

PhysicalPlan planInsertedRows(const ast::Insert& insert, const TableDefinition& table,
                              const PlanningContext& context) {
  const ColumnList list = insert.columns ? ColumnList(table, *insert.columns) : ColumnList(table);
  if (!insert.query) {
    return planValues(insert, table, list, context);
  }
  const PhysicalPlan query = planQuery(*insert.query, context);
  list.requireValues(query->schema.size());
  std::vector<ExprPtr> values;
  for (const ColumnDefinition& column : table.columns) {
    const std::optional<size_t> place = list.placeOf(values.size());
    values.push_back(place ? makeColumn(*place, query->schema[*place].type)
                           : makeLiteral(defaultOf(column, context)));
  }
  return forTable(query, std::move(values), table.columns, context.settings);
}

PhysicalPlan joinValues(std::span<const PhysicalPlan> parts) {
  physical::Values all;
  for (const PhysicalPlan& part : parts) {
    all.rows.append_range(std::get<physical::Values>(part->operation).rows);
  }
  return valuesNode(std::move(all), parts.front()->schema);
}

PhysicalPlan planChangedRows(const ast::ChangeRows& change, const TableDefinition& table,
                             TablePtr withRowIds, const PlanningContext& context) {
  ast::Select select{.from = std::make_shared<const ast::TableRef>(ast::TableRef{
                         .node = ast::NamedTable{.name = change.table}, .alias = change.alias}),
                     .where = change.where};
  if (!change.assignments.empty()) {
    select.items = updatedColumns(change, table);
  }
  select.items.emplace_back(selectingColumn(kRowIdColumn));
  PhysicalPlan plan = planWithRowIds(std::move(select), std::move(withRowIds), context);
  if (change.assignments.empty()) {
    return plan;
  }
  std::vector<ExprPtr> values;
  for (const Field& field : plan->schema) {
    values.push_back(makeColumn(values.size(), field.type));
  }
  return forTable(plan, std::move(values), table.columns, context.settings);
}

PhysicalPlan planWriters(const PhysicalPlan& rows, const WriteHandle& handle) {
  return above(rows, physical::TableWrite{handle}, {{"message", TypeKind::Binary}});
}

}  // namespace tarn
