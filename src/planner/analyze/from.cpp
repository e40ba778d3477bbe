// The FROM clause: tables, and the joins between them.
#include <algorithm>

#include "access/authorizer.h"
#include "base/error.h"
#include "base/overloaded.h"
#include "catalog/statistics/collected_statistics.h"
#include "catalog/table_definition.h"
#include "expr/constant_folding.h"
#include "expr/traversal.h"
#include "expr/zoned_text.h"
#include "function/time_zone.h"
#include "planner/analyze/analyzer.h"
#include "planner/analyze/expression_binder.h"
#include "planner/analyze/limits.h"

namespace tarn::planner {
namespace {

void qualify(NamedRows& rows, const ast::Name& table) {
  for (NamedColumn& column : rows.columns) {
    column.table = table;
  }
}

TimeTravel timeTravelOf(const ast::AsOf& asOf, const Settings& settings) {
  using enum ast::AsOf::Kind;
  if (asOf.kind == Version) {
    return {.version = std::min<uint64_t>(asOf.version, INT64_MAX)};
  }
  if (asOf.kind != Time) {
    const ReferenceKind kind = asOf.kind == Branch ? ReferenceKind::Branch
                               : asOf.kind == Tag  ? ReferenceKind::Tag
                                                   : ReferenceKind::Any;
    return {.reference = VersionReference{asOf.text, kind}};
  }
  const Type type = Type::dateTime(Type::kMaxDateTimeScale);
  const Value local = evaluateConstant(
      withCastsInZone(makeCast(makeLiteral(Value::string(asOf.text)), type), settings.timeZone));
  if (local.isNull()) {
    throwUser(ErrorCode::WrongValue, "FOR TIME AS OF takes a date and time, not '{}'", asOf.text);
  }
  return {.instant =
              LocalClock(settings.timeZone).toInstant(static_cast<int64_t>(local.asInteger()))};
}

TablePtr requirePart(TablePtr part, std::string_view table, std::string_view lacking) {
  if (!part) {
    throwUser(ErrorCode::NotSupported, "'{}' has no {}", table, lacking);
  }
  return part;
}

/// The version that the query asks for. Null stands for what is no table.
TablePtr versionOf(TablePtr table, std::string_view name, const std::optional<ast::AsOf>& asOf,
                   const Settings& settings) {
  if (!asOf) {
    return table;
  }
  if (asOf->kind == ast::AsOf::Kind::Changes) {
    return requirePart(table ? table->changes(asOf->range) : nullptr, name,
                       "changes for @incr to read");
  }
  return requirePart(table ? table->asOf(timeTravelOf(*asOf, settings)) : nullptr, name,
                     "earlier versions");
}

/// The same with its partitions.
TablePtr partOf(TablePtr table, const ast::NamedTable& named, const Settings& settings) {
  table = versionOf(std::move(table), named.name.back(), named.asOf, settings);
  if (named.partitions.empty()) {
    return table;
  }
  return requirePart(table ? table->inPartitions(named.partitions) : nullptr, named.name.back(),
                     "partitions to name");
}

void attachStatistics(const TableName& name, const TablePtr& table,
                      const Environment& environment) {
  const PlanningContext& context = environment.context;
  Workspace& workspace = environment.workspace;
  const uint32_t number = workspace.addTable(table);
  if (context.statistics != nullptr && context.settings.enableStats &&
      !workspace.collected(number)) {
    workspace.setCollected(number, context.statistics->collectedOf(name, table));
  }
}

NamedRows analyzeNamedTable(const ast::NamedTable& named, const Environment& environment) {
  const Settings& settings = environment.context.settings;
  if (named.name.size() == 1) {
    if (std::optional<NamedRows> common = readCommonTable(named.name.front(), environment)) {
      partOf(nullptr, named, settings);
      return *std::move(common);
    }
  }
  TableResolver& tables = environment.context.tables;
  const TableName qualified = tables.qualify(named.name);
  requireSight(qualified, environment);
  const TablePtr whole = tables.table(qualified);
  const TableDefinition* definition = whole->definition();
  const bool isView = definition != nullptr && definition->options.view;
  const TablePtr table = partOf(isView ? nullptr : whole, named, settings);
  NamedRows rows = isView ? analyzeView(qualified, *definition, environment)
                          : scanOf(table, environment.workspace);
  if (table == whole) {
    attachStatistics(qualified, table, environment);
  }
  qualify(rows, {qualified.catalog, qualified.database, qualified.table});
  return withinLimits(std::move(rows), qualified, *whole, environment);
}

/// The logical plan has no right joins: `swapped` says that the inputs change places instead.
struct JoinShape {
  JoinKind kind = JoinKind::Inner;
  bool swapped = false;
  /// A hint keeps the join in place, with the table on its right as the one that builds.
  ast::JoinHint hint = ast::JoinHint::None;

  bool keepsOneInput() const { return kind == JoinKind::LeftSemi || kind == JoinKind::LeftAnti; }

  LogicalPlan join(LogicalPlan first, LogicalPlan second, std::vector<ExprPtr> conditions) const {
    logical::Join operation{.kind = kind, .conditions = std::move(conditions)};
    if (hint != ast::JoinHint::None) {
      operation.buildSide = swapped ? logical::BuildSide::Left : logical::BuildSide::Right;
      operation.strategy =
          hint == ast::JoinHint::Shuffle ? JoinStrategy::Shuffle : JoinStrategy::Broadcast;
    }
    return makeNode(std::move(operation), {std::move(first), std::move(second)});
  }
};

JoinShape shapeOf(ast::JoinType type) {
  using enum ast::JoinType;
  const bool swapped = type == Right || type == RightSemi || type == RightAnti;
  switch (type) {
    case Left:
    case Right:
      return {.kind = JoinKind::Left, .swapped = swapped};
    case LeftSemi:
    case RightSemi:
      return {.kind = JoinKind::LeftSemi, .swapped = swapped};
    case LeftAnti:
    case RightAnti:
      return {.kind = JoinKind::LeftAnti, .swapped = swapped};
    case Full:
      return {.kind = JoinKind::Full};
    default:
      return {.kind = JoinKind::Inner};
  }
}

void requireDistinctTables(const NamedRows& left, const NamedRows& right) {
  const ast::Name* checked = nullptr;
  for (const NamedColumn& column : right.columns) {
    if (column.table.empty() || (checked != nullptr && *checked == column.table)) {
      continue;
    }
    checked = &column.table;
    if (std::ranges::contains(left.columns, column.table, &NamedColumn::table)) {
      throwUser(ErrorCode::DuplicateAlias, "Not unique table/alias: '{}'", column.table.back());
    }
  }
}

LogicalPlan joinOn(JoinShape shape, LogicalPlan left, LogicalPlan right, const ast::Expr& on,
                   std::span<const NamedColumn> columns, const Environment& environment) {
  const bool isInner = shape.kind == JoinKind::Inner;
  QueryBlock block(isInner ? shape.join(left, right, {}) : makeJoin(JoinKind::Inner, left, right),
                   environment.workspace);
  ExprPtr condition =
      ExpressionBinder({.name = "on clause"}, columns, block, environment).bindCondition(on);
  if (block.hasPending() && isInner) {
    block.filter(condition);
    return block.plan();
  }
  // Each subquery is joined to the input that it reads. If it reads both it goes to the right one,
  // which makes this a dependent join.
  for (const ColumnId column : columnsOf(*condition)) {
    const ExprPtr read = environment.workspace.read(column);
    LogicalPlan& input = block.inputsOf(read).intersects(right->output) ? right : left;
    block.replacePlan(input);
    block.prepare(read);
    input = block.plan();
  }
  if (shape.kind == JoinKind::Full && left->output.intersects(right->free)) {
    throwUser(ErrorCode::NotSupported,
              "A subquery in the ON clause of a FULL JOIN that reads both sides is not supported");
  }
  return shape.join(std::move(left), std::move(right), conjunctsOf(condition));
}

/// Each USING column becomes one, in the place of the left one.
NamedRows joinUsing(JoinShape shape, NamedRows left, NamedRows right,
                    std::span<const std::string> names, const Environment& environment) {
  Workspace& workspace = environment.workspace;
  const auto find = [](NamedRows& rows, const std::string& name) {
    const NamedColumn& column = Scope{.columns = rows.columns}.resolve({name}, "from clause");
    return rows.columns.begin() + (&column - rows.columns.data());
  };
  std::vector<ExprPtr> conditions;
  std::vector<logical::Assignment> merges;
  for (const std::string& name : names) {
    const auto inLeft = find(left, name);
    const auto inRight = find(right, name);
    const std::vector<ExprPtr> operands = {readColumn(*inLeft, workspace),
                                           readColumn(*inRight, workspace)};
    conditions.push_back(makeCall(op::kEqual, operands));
    if (shape.keepsOneInput()) {
      continue;
    }
    NamedColumn merged{.name = inLeft->name, .id = shape.swapped ? inRight->id : inLeft->id};
    if (shape.kind == JoinKind::Full) {
      const ExprPtr either = makeCoalesce(operands);
      merged.id = merges.emplace_back(workspace.addColumn(name, either->type), either).column;
    }
    inLeft->needsQualifier = true;
    inRight->needsQualifier = true;
    left.columns.insert(inLeft, std::move(merged));
  }
  NamedRows& first = shape.swapped ? right : left;
  const NamedRows& second = shape.swapped ? left : right;
  const LogicalPlan plan =
      makeProject(shape.join(first.plan, second.plan, std::move(conditions)), std::move(merges));
  if (shape.keepsOneInput()) {
    return {.plan = plan, .columns = std::move(first.columns)};
  }
  left.columns.append_range(right.columns);
  return {.plan = plan, .columns = std::move(left.columns)};
}

NamedRows analyzeJoin(const ast::Join& join, const Environment& environment) {
  NamedRows left = analyzeFrom(*join.left, environment);
  NamedRows right = analyzeFrom(*join.right, environment);
  requireDistinctTables(left, right);
  JoinShape shape = shapeOf(join.type);
  shape.hint = join.hint;
  if (!join.usingColumns.empty()) {
    return joinUsing(shape, std::move(left), std::move(right), join.usingColumns, environment);
  }
  std::vector<NamedColumn> columns = left.columns;
  columns.append_range(right.columns);
  if (shape.swapped) {
    std::swap(left, right);
  }
  const LogicalPlan plan =
      join.condition ? joinOn(shape, left.plan, right.plan, *join.condition, columns, environment)
                     : shape.join(left.plan, right.plan, {});
  return {.plan = plan, .columns = std::move(shape.keepsOneInput() ? left.columns : columns)};
}

}  // namespace

NamedRows scanOf(const TablePtr& table, Workspace& workspace) {
  logical::Scan scan{.table = workspace.addTable(table)};
  std::vector<NamedColumn> columns;
  for (const auto& [name, type] : table->reference().schema) {
    columns.push_back({.name = name, .id = workspace.addColumn(name, type)});
    scan.columns.emplace_back(columns.back().id, scan.columns.size());
  }
  return {.plan = makeNode(std::move(scan)), .columns = std::move(columns)};
}

NamedRows analyzeFrom(const ast::TableRef& table, const Environment& environment) {
  TableResolver& tables = environment.context.tables;
  NamedRows rows = std::visit(
      Overloaded{
          [&](const ast::NamedTable& named) { return analyzeNamedTable(named, environment); },
          [&](const ast::PathTable& path) {
            environment.context.access.require(Privilege::File);
            return scanOf(versionOf(tables.path(path.path), path.path, path.asOf,
                                    environment.context.settings),
                          environment.workspace);
          },
          [&](const ast::FunctionTable& function) {
            tables.checkFunction(function.name);
            environment.context.access.requireFunction(function.name);
            return scanOf(tables.function(function.name, function.arguments),
                          environment.workspace);
          },
          [&](const ast::DerivedTable& derived) {
            return analyzeQuery(*derived.query, environment);
          },
          [&](const ast::Join& join) { return analyzeJoin(join, environment); },
          [&](const ast::LateralView& view) { return analyzeLateralView(view, environment); },
      },
      table.node);
  if (!table.alias.empty()) {
    qualify(rows, {table.alias});
  }
  applyColumnAliases(table.columnAliases, table.alias, rows.columns);
  return rows;
}

}  // namespace tarn::planner
