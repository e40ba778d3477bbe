#include "planner/views/view_declaration.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "access/authorizer.h"
#include "base/names.h"
#include "catalog/internal_catalog.h"
#include "catalog/rows_table.h"
#include "planner/securable.h"
#include "planner/views/freshness.h"
#include "planner/views/join_block.h"
#include "planner/write/declarations.h"
#include "planner/write/table_rules.h"

namespace tarn {
namespace planner {
namespace {

/// For each function of a synchronous view, how an AGGREGATE KEY table combines its results.
constexpr auto kCombiningAggregates =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"sum", "SUM"},
                                                                  {"count", "SUM"},
                                                                  {"min", "MIN"},
                                                                  {"max", "MAX"},
                                                                  {"bitmap_agg", "BITMAP_UNION"},
                                                                  {"bitmap_union", "BITMAP_UNION"},
                                                                  {"hll_union", "HLL_UNION"}});

[[noreturn]] void refuseSynchronous(std::string_view rule) {
  throwUser(ErrorCode::NotSupported,
            "A synchronous materialized view {}. For any other, add a clause such as REFRESH AUTO "
            "ON COMMIT",
            rule);
}

TableName baseOf(const ast::Query& query, const PlanningContext& context) {
  const auto* select = std::get_if<ast::Select>(&query.body);
  const auto* named = select != nullptr && select->from && query.with.empty()
                          ? std::get_if<ast::NamedTable>(&select->from->node)
                          : nullptr;
  if (named == nullptr || named->asOf || !named->partitions.empty()) {
    refuseSynchronous("reads one whole table");
  }
  TableName name = context.tables.qualify(named->name);
  const auto table = std::dynamic_pointer_cast<const InternalTable>(context.tables.table(name));
  if (!table || table->definition()->options.view || table->definition()->options.materialization) {
    refuseSynchronous("reads one of Tarn's own tables, and no view");
  }
  return name;
}

/// The only leaf of a plan's block; null if it has no such thing.
LogicalPlan onlyLeaf(const std::optional<JoinBlock>& block) {
  return block && block->leaves().size() == 1 ? block->leaves().front() : nullptr;
}

bool isScan(const LogicalPlan& plan) {
  return plan && plan->as<logical::Scan>() != nullptr;
}

std::string aggregateOf(const logical::AggregateCall& call) {
  for (const auto& [function, aggregate] : kCombiningAggregates) {
    if (function == call.function && !call.distinct) {
      return std::string(aggregate);
    }
  }
  refuseSynchronous("has only SUM, COUNT, MIN, MAX, BITMAP_UNION and HLL_UNION, without DISTINCT");
}

class ViewDesigner {
 public:
  ViewDesigner(const ViewQuery& query, const Workspace& workspace, TableDefinition& table)
      : query_(query), workspace_(workspace), table_(table) {}

  /// New rows of the base can then simply be added: an AGGREGATE KEY merges them with their groups.
  void designSynchronous() {
    const std::optional<JoinBlock> top = JoinBlock::of(query_.query().root);
    const LogicalPlan leaf = onlyLeaf(top);
    const auto* grouping = leaf ? leaf->as<logical::Aggregate>() : nullptr;
    const bool groups = grouping != nullptr && top->conjuncts().empty() &&
                        isScan(onlyLeaf(JoinBlock::of(leaf->input())));
    if (query_.isVolatile() || query_.namedTables() > 1 || !(groups || isScan(leaf))) {
      refuseSynchronous(
          "has no HAVING, LIMIT, window, subquery or grouping sets, and reads neither the clock "
          "nor random numbers");
    }
    if (groups) {
      addAggregateKey(*top, *grouping);
    } else {
      addKey(KeyKind::Duplicate, query_.order().empty() ? std::vector<size_t>{0} : query_.order());
    }
  }

  void designAsynchronous(const std::string& partitionColumn) {
    const std::optional<size_t> column =
        partitionColumn.empty() ? findPartitionColumn() : table_.positionOf(partitionColumn);
    if (column && !query_.slicingBy(*column)) {
      throwUser(ErrorCode::NotSupported,
                "The view cannot be refreshed in parts by '{}'. That takes a column of a table "
                "that it reads once, or the date_trunc() of one, which is not a float, is grouped "
                "by, and comes through no LIMIT, UNION or outer side of a join",
                partitionColumn);
    }
    if (column) {
      table_.options.materialization->partitionColumn = table_.columns[*column].name;
    }
    if (table_.findKey(KeyKind::Duplicate) == nullptr) {
      addKey(KeyKind::Duplicate,
             column && query_.order().empty() ? std::vector{*column} : query_.order());
    }
  }

 private:
  void addAggregateKey(const JoinBlock& top, const logical::Aggregate& grouping) {
    std::vector<size_t> keys;
    ColumnSet missing = grouping.keys;
    for (const auto& [position, column] : std::views::enumerate(query_.query().columns)) {
      const ExprPtr value = top.inlined(workspace_.read(column));
      const auto call =
          std::ranges::find(grouping.calls, value->column, &logical::AggregateCall::column);
      if (!value->is(ExprKind::Column)) {
        refuseSynchronous("selects only what it groups by, and bare aggregate functions");
      }
      if (call != grouping.calls.end()) {
        table_.columns[position].aggregate = aggregateOf(*call);
      } else {
        keys.push_back(position);
        missing = missing - ColumnSet{value->column};
      }
    }
    const auto cannotBeKey = [&](size_t key) {
      return table_.columns[key].type.isFloating() || table_.columns[key].type.isNested();
    };
    if (keys.empty() || !missing.empty() || std::ranges::any_of(keys, cannotBeKey)) {
      refuseSynchronous(
          "has a GROUP BY without floats or nested types, and selects all that it groups by");
    }
    std::ranges::stable_sort(keys, {}, [&](size_t key) {
      return std::ranges::find(query_.order(), key) - query_.order().begin();
    });
    addKey(KeyKind::Aggregate, keys);
  }

  /// Of as many of the columns as can be sorted by.
  void addKey(KeyKind kind, const std::vector<size_t>& columns) {
    TableKey key{.kind = kind};
    for (const size_t position : columns) {
      const ColumnDefinition& column = table_.columns[position];
      if (kind == KeyKind::Duplicate && (!column.type.isComparable() || column.type.isNested())) {
        break;
      }
      key.columns.push_back(column.name);
    }
    if (!key.columns.empty()) {
      table_.options.keys.push_back(std::move(key));
    }
  }

  /// One that comes from the column by which one of Tarn's own tables is partitioned.
  std::optional<size_t> findPartitionColumn() const {
    for (size_t column = 0; column < table_.columns.size(); ++column) {
      const std::optional<Slicing> slicing = query_.slicingBy(column);
      const TableDefinition* source =
          slicing ? workspace_.table(slicing->table).definition() : nullptr;
      if (source != nullptr && source->partitionKey() != nullptr &&
          source->positionsOf(*source->partitionKey()).front() == slicing->position) {
        return column;
      }
    }
    return std::nullopt;
  }

  const ViewQuery& query_;
  const Workspace& workspace_;
  TableDefinition& table_;
};

}  // namespace
}  // namespace planner

DeclaredView defineMaterializedView(const ast::CreateMaterializedView& statement,
                                    const TableName& name, const CurrentDatabase& current,
                                    const PlanningContext& context) {
  const ast::CreateView& plain = statement.view;
  DeclaredView view{.table = defineTable({.columns = plain.columns,
                                          .keys = statement.keys,
                                          .comment = plain.comment,
                                          .properties = statement.properties},
                                         planQuery(*plain.query, context)->schema, context)};
  Materialization& materialization = view.table.options.materialization.emplace(
      ViewSource{plain.text, plain.mode.toString(), current.catalog, current.database, true,
                 context.access.record().grantee.id},
      context.settings.timeZone);
  planner::Workspace workspace(context.settings, context.cancellation);
  const planner::ViewQuery query(name, view.table, nullptr, context, workspace);
  materialization.sources = query.sources();
  planner::ViewDesigner designer(query, workspace, view.table);
  if (statement.isSynchronous) {
    view.base = planner::baseOf(*plain.query, context);
    context.access.require(Privilege::Alter, securable(view.base));
    // Writes to its table must not come to depend on its author's rights.
    materialization.query.definer = kRootAccount;
    materialization.base =
        dynamic_cast<const InternalTable&>(*context.tables.table(view.base)).id();
    designer.designSynchronous();
  } else {
    designer.designAsynchronous(statement.partitionColumn);
  }
  checkDefinition(view.table);
  view.unknowable = planner::whyUnknowable(query, query.versions(), workspace);
  return view;
}

std::string whyUnknowable(const TableName& name, const TableDefinition& view,
                          const PlanningContext& context) {
  planner::Workspace workspace(context.settings, context.cancellation);
  const planner::ViewQuery query(name, view, nullptr, context, workspace);
  return planner::whyUnknowable(query, query.versions(), workspace);
}

void requireViewFits(const TableName& name, const TableDefinition& view, const Schema& columns,
                     const PlanningContext& context) {
  planner::Workspace workspace(context.settings, context.cancellation);
  const planner::ViewQuery query(name, view, makeRowsTable("", columns, {}), context, workspace);
}

}  // namespace tarn
