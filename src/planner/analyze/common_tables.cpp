// The tables of a WITH clause. Each starts out as a shared subplan, unless it is correlated.
#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "planner/analyze/analyzer.h"
#include "planner/building.h"
#include "planner/properties.h"

namespace tarn::planner {
namespace {

/// The type of a recursive column settles after one or two widenings, if it ever does.
constexpr int kMaxWidenings = 3;
/// Correlated tables that each read the one before twice would double the plan at every step.
constexpr size_t kMaxRepeatedSteps = 200;

/// `SELECT 1 UNION ALL SELECT n + 1` would outgrow each type in turn, so this goes to the widest.
Type widened(const Type& type) {
  if (type.is(TypeKind::Decimal)) {
    return Type::decimal(Type::kMaxPrecision, type.scale());
  }
  return type.isInteger() ? std::max(type.kind(), TypeKind::BigInt) : type;
}

/// A table of WITH RECURSIVE whose query is a union. Any arm but the first may read the table.
class RecursionAnalyzer {
 public:
  RecursionAnalyzer(const ast::CommonTable& table, const ast::SetOperation& body, CommonTable& self,
                    const Environment& environment)
      : table_(table),
        body_(body),
        self_(self),
        environment_(environment),
        workspace_(environment.workspace) {}

  NamedRows analyze() && {
    starts_.push_back(analyzeQuery(*body_.arms.front(), environment_));
    self_.rows.columns = starts_.front().columns;
    applyColumnAliases(table_.columnAliases, table_.name, self_.rows.columns);
    declareRound(typesOf(starts_.front()));
    std::vector<ast::QueryPtr> recursiveArms;
    for (const ast::QueryPtr& arm : std::span(body_.arms).subspan(1)) {
      if (addArm(*arm)) {
        recursiveArms.push_back(arm);
      }
    }
    if (recursiveArms.empty()) {
      return combineRows(body_.op, std::move(starts_), workspace_);
    }
    for (int widenings = 0; widenRound(); ++widenings) {
      requireSettled(widenings < kMaxWidenings);
      steps_.clear();
      for (const ast::QueryPtr& arm : recursiveArms) {
        addArm(*arm);
      }
    }
    return makeRecursion();
  }

 private:
  void requireSettled(bool isSettled) const {
    if (!isSettled) {
      throwUser(ErrorCode::WrongArguments,
                "A column of '{}' needs a wider type in every round; CAST it in both arms",
                table_.name);
    }
  }

  std::vector<Type> typesOf(const NamedRows& rows) const {
    std::vector<Type> types;
    for (const NamedColumn& column : rows.columns) {
      types.push_back(workspace_.column(column.id).type);
    }
    return types;
  }

  void declareRound(const std::vector<Type>& types) {
    logical::PreviousRound round{.sharedId = sharedId_};
    for (NamedColumn& column : self_.rows.columns) {
      column.id = workspace_.addColumn(column.name, types[round.columns.size()]);
      round.columns.push_back(column.id);
    }
    self_.rows.plan = makeNode(std::move(round));
  }

  /// Returns whether the arm reads the table.
  bool addArm(const ast::Query& arm) {
    self_.uses = 0;
    NamedRows rows = analyzeQuery(arm, environment_);
    if (self_.uses > 1) {
      throwUser(ErrorCode::NotSupported, "An arm of the recursive table '{}' may read it only once",
                table_.name);
    }
    (self_.uses == 0 ? starts_ : steps_).push_back(std::move(rows));
    return self_.uses == 1;
  }

  /// Returns whether the types of the round had to change, for the values of all arms to fit.
  bool widenRound() {
    std::vector<NamedRows> arms = starts_;
    arms.append_range(steps_);
    const std::vector<Type> before = typesOf(self_.rows);
    arms.push_back(self_.rows);
    std::vector<Type> types = typesOf(combineRows(body_.op, std::move(arms), workspace_));
    if (types == before) {
      return false;
    }
    for (size_t i = 0; i < types.size(); ++i) {
      types[i] = types[i] == before[i] ? types[i] : widened(types[i]);
    }
    declareRound(types);
    return true;
  }

  NamedRows makeRecursion() {
    logical::Recursion recursion{
        .definition = {.sharedId = sharedId_, .distinct = body_.op == ast::SetOp::UnionDistinct}};
    std::vector<LogicalPlan> inputs;
    for (std::vector<NamedRows>* arms : {&starts_, &steps_}) {
      const NamedRows rows =
          arms->size() == 1 ? arms->front() : combineRows(ast::SetOp::UnionAll, *arms, workspace_);
      Projection projection(rows.plan, workspace_);
      std::vector<ColumnId>& sources = recursion.rows.sources.emplace_back();
      for (const Type& type : typesOf(self_.rows)) {
        const ExprPtr value = workspace_.read(rows.columns[sources.size()].id);
        // At 38 digits, the common type of two decimals gives up decimal places.
        requireSettled(!type.is(TypeKind::Decimal) || value->type.scale() <= type.scale());
        sources.push_back(projection.add(makeCast(value, type)));
      }
      inputs.push_back(std::move(projection).finish());
    }
    NamedRows result = self_.rows;
    for (NamedColumn& column : result.columns) {
      column.id = recursion.rows.columns.emplace_back(workspace_.addColumnLike(column.id));
    }
    result.plan = makeNode(std::move(recursion), std::move(inputs));
    if (!result.plan->free.empty()) {
      throwUser(ErrorCode::NotSupported,
                "Tarn does not support a recursive table, '{}', that reads an enclosing query",
                table_.name);
    }
    return result;
  }

  const ast::CommonTable& table_;
  const ast::SetOperation& body_;
  CommonTable& self_;
  const Environment& environment_;
  Workspace& workspace_;
  uint32_t sharedId_ = workspace_.reserveSharedId();
  /// The arms that do not read the table, and those that do.
  std::vector<NamedRows> starts_;
  std::vector<NamedRows> steps_;
};

NamedRows analyzeRecursive(const ast::CommonTable& table, Environment environment) {
  CommonTable self{.name = table.name, .previous = environment.commonTables};
  environment.commonTables = &self;
  const ast::Query& query = *table.query;
  const auto* body = std::get_if<ast::SetOperation>(&query.body);
  const bool isPlainUnion =
      body != nullptr && query.with.empty() && query.orderBy.empty() && !query.limit &&
      (body->op == ast::SetOp::UnionAll || body->op == ast::SetOp::UnionDistinct);
  return isPlainUnion ? RecursionAnalyzer(table, *body, self, environment).analyze()
                      : analyzeQuery(query, environment);
}

/// A correlated table is computed anew for each use.
void requireFitToRepeat(const CommonTable& table) {
  const bool isSmall = countNodes(table.rows.plan) <= kMaxRepeatedSteps;
  if (!isSmall || !isRepeatable(table.rows.plan)) {
    throwUser(ErrorCode::NotSupported,
              "Tarn does not support a second use of '{}', which reads an enclosing query and {}",
              table.name,
              isSmall ? "might give other rows each time"
                      : fmt::format("has over {} steps", kMaxRepeatedSteps));
  }
}

}  // namespace

NamedRows analyzeCommonTable(const ast::CommonTable& table, bool recursive,
                             const Environment& environment) {
  NamedRows rows =
      recursive ? analyzeRecursive(table, environment) : analyzeQuery(*table.query, environment);
  applyColumnAliases(table.columnAliases, table.name, rows.columns);
  if (rows.plan->free.empty()) {
    const auto ids = rows.columns | std::views::transform(&NamedColumn::id);
    rows.plan =
        sharePlan(rows.plan, ColumnSet(std::ranges::to<std::vector>(ids)), environment.workspace);
  }
  return rows;
}

std::optional<NamedRows> readCommonTable(const std::string& name, const Environment& environment) {
  const CommonTable* table = environment.commonTables;
  while (table != nullptr && table->name != name) {
    table = table->previous;
  }
  if (table == nullptr) {
    return std::nullopt;
  }
  if (!table->rows.plan) {
    throwUser(
        ErrorCode::NotSupported,
        "The recursive table '{}' may read itself only after the first arm of a UNION that has "
        "no WITH, ORDER BY or LIMIT",
        name);
  }
  if (++table->uses > 1 && !table->rows.plan->free.empty()) {
    requireFitToRepeat(*table);
  }
  Renaming renaming;
  NamedRows rows = table->rows;
  rows.plan = copyPlan(rows.plan, renaming, environment.workspace);
  for (NamedColumn& column : rows.columns) {
    column.id = renaming.at(column.id);
    column.table = {name};
  }
  return rows;
}

}  // namespace tarn::planner
