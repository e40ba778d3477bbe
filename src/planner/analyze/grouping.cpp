// Several grouping sets make one aggregate. Each row is given to it once for every set, with that
// set's number as one more key, and with NULL for the keys that the set lacks.
#include "planner/analyze/grouping.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "base/error.h"
#include "planner/aggregate_calls.h"
#include "planner/building.h"

namespace tarn::planner {
namespace {

void requireFewSets(bool areFew) {
  if (!areFew) {
    throwError(ErrorKind::Resource, ErrorCode::General, "GROUP BY has more than {} grouping sets",
               kMaxGroupingSets);
  }
}

std::vector<KeyPositions> subsetsOf(const KeyPositions& keys) {
  requireFewSets(std::cmp_less(keys.size(), std::bit_width(kMaxGroupingSets)));
  std::vector<KeyPositions> sets(size_t{1} << keys.size());
  for (size_t set = 0; set < sets.size(); ++set) {
    for (size_t key = 0; key < keys.size(); ++key) {
      if ((set >> key) % 2 == 0) {
        sets[set].push_back(keys[key]);
      }
    }
  }
  return sets;
}

/// `next` is the position of the item's first key, and moves past its last.
std::vector<KeyPositions> setsOf(const ast::Grouping& item, size_t& next) {
  std::vector<KeyPositions> sets;
  for (const std::vector<ast::ExprPtr>& list : item.lists) {
    sets.push_back(std::ranges::to<std::vector>(std::views::iota(next, next + list.size())));
    next += list.size();
  }
  while (item.kind == ast::GroupingKind::Rollup && !sets.back().empty()) {
    requireFewSets(sets.size() < kMaxGroupingSets);
    sets.push_back({sets.back().begin(), sets.back().end() - 1});
  }
  return item.kind == ast::GroupingKind::Cube ? subsetsOf(sets.front()) : sets;
}

ExprPtr setNumber(size_t set) {
  return makeLiteral(Value::integer(TypeKind::SmallInt, set));
}

class GroupingBuilder {
 public:
  GroupingBuilder(LogicalPlan input, Grouping grouping, Workspace& workspace)
      : plan_(std::move(input)), grouping_(std::move(grouping)), workspace_(workspace) {}

  LogicalPlan build() && {
    const bool hasSets = grouping_.sets.size() > 1;
    const bool hasTotals = hasSets && std::ranges::any_of(grouping_.sets, &ColumnSet::empty);
    for (const ColumnSet& set : grouping_.sets) {
      keys_ |= set;
    }
    if (hasSets) {
      copyRowsForSets();
    }
    if (hasTotals) {
      results_ = deferValuesOverNoRows(grouping_.calls, workspace_);
    }
    for (OrderedCall& ordered : grouping_.orderedCalls) {
      results_.append_range(deferValuesOverNoRows({&ordered.call, 1}, workspace_));
      grouping_.calls.push_back(computeInOrder(ordered));
    }
    plan_ = makeNode(logical::Aggregate{.keys = keys_, .calls = grouping_.calls}, {plan_});
    if (hasTotals) {
      addMissingTotals();
    }
    for (const GroupingCall& call : grouping_.groupingCalls) {
      results_.emplace_back(call.column, missingKeyBits(call.keys));
    }
    return makeProject(plan_, std::move(results_));
  }

 private:
  /// The copies take over the ids of the keys, while the calls go on reading the originals.
  void copyRowsForSets() {
    Renaming originals;
    for (const ColumnId key : keys_) {
      originals.emplace(key, workspace_.addColumnLike(key));
    }
    readOriginals(originals);
    logical::Expand expand{.columns = keys_.list()};
    for (const ColumnSet& set : grouping_.sets) {
      std::vector<ExprPtr> values;
      for (const ColumnId key : keys_) {
        values.push_back(set.contains(key) ? workspace_.read(originals.at(key))
                                           : makeLiteral(Value::null(workspace_.column(key).type)));
      }
      values.push_back(setNumber(expand.projections.size()));
      expand.projections.push_back(std::move(values));
    }
    set_ = workspace_.read(workspace_.addColumn("grouping_set", set_->type));
    expand.columns.push_back(set_->column);
    keys_.insert(set_->column);
    plan_ = makeNode(std::move(expand), {renamed(plan_, originals)});
  }

  void readOriginals(const Renaming& originals) {
    const auto renameArguments = [&](logical::AggregateCall& call) {
      for (ExprPtr& argument : call.arguments) {
        argument = renamed(argument, originals);
      }
    };
    std::ranges::for_each(grouping_.calls, renameArguments);
    for (auto& [call, order] : grouping_.orderedCalls) {
      renameArguments(call);
      for (OrderKey& key : order) {
        key.expr = renamed(key.expr, originals);
      }
    }
  }

  /// An empty set has its row even if there is no input.
  void addMissingTotals() {
    const ExprPtr total = workspace_.read(workspace_.addColumnLike(set_->column));
    logical::Values totals{.columns = {total->column}};
    for (size_t set = 0; set < grouping_.sets.size(); ++set) {
      if (grouping_.sets[set].empty()) {
        totals.rows.push_back({setNumber(set)});
      }
    }
    plan_ = makeJoin(JoinKind::Full, plan_, makeNode(std::move(totals)),
                     {makeCall(op::kEqual, {set_, total})});
    set_ = makeCoalesce({set_, total});
  }

  ExprPtr missingKeyBits(const std::vector<ExprPtr>& keys) const {
    ExprPtr bits;
    for (size_t i = 0; i < keys.size(); ++i) {
      if (!keys[i]->is(ExprKind::Column) || !keys_.contains(keys[i]->column)) {
        throwUser(ErrorCode::UngroupedColumn,
                  "GROUPING takes keys of GROUP BY, and '{}' is not one", workspace_.text(keys[i]));
      }
      std::vector<ExprPtr> lacking;
      for (size_t set = 0; set < grouping_.sets.size(); ++set) {
        if (!grouping_.sets[set].contains(keys[i]->column)) {
          lacking.push_back(setNumber(set));
        }
      }
      const Value weight = Value::bigInt(int64_t{1} << (keys.size() - 1 - i));
      const ExprPtr bit = makeCase({makeIn(set_, std::move(lacking)), makeLiteral(weight)},
                                   makeLiteral(Value::bigInt(0)));
      bits = bits ? makeCall(op::kBitOr, {bits, bit}) : bit;
    }
    return bits;
  }

  /// A window over each group computes the call, and leaves its value on the group's first row.
  /// Returns the call that picks it up from there.
  logical::AggregateCall computeInOrder(const OrderedCall& ordered) {
    const auto& [call, order] = ordered;
    Projection projection(plan_, workspace_);
    physical::Window window{.partitionBy = keys_.list()};
    for (const OrderKey& key : order) {
      window.orderBy.emplace_back(projection.add(key.expr), key.descending, key.nullsFirst);
    }
    std::vector<ColumnId> arguments;
    for (const ExprPtr& argument : call.arguments) {
      arguments.push_back(projection.add(argument));
    }
    plan_ = std::move(projection).finish();
    if (call.distinct) {
      const ColumnId number = workspace_.addColumn("row_number", TypeKind::BigInt);
      const ExprPtr once = whereFirst(number, arguments.front());
      plan_ = makeRowNumbers(plan_, keys_ | ColumnSet(arguments), window.orderBy, number);
      arguments.front() = workspace_.addColumnLike(arguments.front());
      plan_ = makeProject(plan_, {{arguments.front(), once}});
    }
    window.calls = {{.function = "row_number"},
                    {.function = call.function,
                     .arguments = std::move(arguments),
                     .end = {.kind = physical::FrameBound::Kind::OncePerPartition}}};
    const ColumnId number = workspace_.addColumn("row_number", TypeKind::BigInt);
    const ColumnId value = workspace_.addColumnLike(call.column);
    plan_ = makeNode(logical::Window{std::move(window), {number, value}}, {plan_});
    return {
        .column = call.column, .function = "any_value", .arguments = {whereFirst(number, value)}};
  }

  ExprPtr whereFirst(ColumnId rowNumber, ColumnId value) const {
    const ExprPtr isFirst =
        makeCall(op::kEqual, {workspace_.read(rowNumber), makeLiteral(Value::bigInt(1))});
    return makeCase({isFirst, workspace_.read(value)}, nullptr);
  }

  LogicalPlan plan_;
  Grouping grouping_;
  Workspace& workspace_;
  ColumnSet keys_;
  /// The number of a row's set.
  ExprPtr set_ = setNumber(0);
  /// What is computed above the aggregate.
  std::vector<logical::Assignment> results_;
};

}  // namespace

std::vector<KeyPositions> groupingSetsOf(std::span<const ast::Grouping> items) {
  std::vector<KeyPositions> sets(1);
  size_t next = 0;
  for (const ast::Grouping& item : items) {
    const std::vector<KeyPositions> own = setsOf(item, next);
    requireFewSets(sets.size() * own.size() <= kMaxGroupingSets);
    std::vector<KeyPositions> product;
    for (const KeyPositions& before : sets) {
      for (const KeyPositions& added : own) {
        product.emplace_back(before).append_range(added);
      }
    }
    sets = std::move(product);
  }
  return sets;
}

LogicalPlan makeGrouping(LogicalPlan input, Grouping grouping, Workspace& workspace) {
  return GroupingBuilder(std::move(input), std::move(grouping), workspace).build();
}

}  // namespace tarn::planner
