// Grouping sets start out as one aggregate over a copy of each row for every set. If one set has
// the keys of all others, as in ROLLUP and CUBE, only that one needs the rows. Each other set can
// combine the groups of its smallest superset, and a union puts the sets together again.
#include <algorithm>
#include <ranges>

#include "planner/aggregate_calls.h"
#include "planner/optimize/rules.h"
#include "planner/predicates.h"

namespace tarn::planner {
namespace {

/// Each set becomes a pipeline of its own.
constexpr size_t kMostSets = 64;
/// Keeping a group for the coarser sets, relative to grouping a row.
constexpr double kCostOfSharing = 0.5;
/// Estimates are rough, so the copies must cost this many times as much.
constexpr double kRequiredCascadeGain = 1.25;

struct GroupingSet {
  /// The aggregate's keys in this set: columns of the Expand's input, and literals.
  std::vector<ExprPtr> keys;
  ColumnSet columns;
  double groups = 0;
  /// The position of the set that it is computed from. The first set has none.
  size_t source = 0;
};

/// Whether some key is a different literal in each set, so that no two sets share a group.
bool areNumbered(const std::vector<GroupingSet>& sets) {
  return std::ranges::any_of(std::views::iota(size_t{0}, sets[0].keys.size()), [&](size_t key) {
    ExprMap<bool> numbers;
    return std::ranges::all_of(sets, [&](const GroupingSet& set) {
      const ExprPtr& number = set.keys[key];
      return number->is(ExprKind::Literal) && number->type.isInteger() &&
             numbers.emplace(number, true).second;
    });
  });
}

class Cascade {
 public:
  Cascade(const logical::Aggregate& aggregate, const LogicalPlan& expand, Workspace& workspace)
      : aggregate_(aggregate),
        expand_(std::get<logical::Expand>(expand->operation)),
        input_(expand->input()),
        workspace_(workspace) {}

  /// Returns whether a cascade is possible, and pays.
  bool arrange(Estimator& estimator) {
    const auto fits = [&](const logical::AggregateCall& call) {
      return hasCombinableResults(call) &&
             std::ranges::all_of(call.arguments, [&](const ExprPtr& argument) {
               return argument->traits.deterministic &&
                      input_->output.containsAll(ColumnSet::of(argument));
             });
    };
    return expand_.projections.size() >= 2 && expand_.projections.size() <= kMostSets &&
           std::ranges::all_of(aggregate_.calls, fits) && findSets() && areNumbered(sets_) &&
           chooseSources(estimator) && pays(estimator.rows(input_));
  }

  LogicalPlan build() {
    logical::UnionAll all{.columns = aggregate_.keys.list()};
    all.columns.append_range(aggregate_.calls |
                             std::views::transform(&logical::AggregateCall::column));
    std::vector<LogicalPlan> arms;
    std::vector<Groups> done;
    for (const GroupingSet& set : sets_) {
      Groups groups = done.empty() ? groupRows(set) : regroup(set, read(done[set.source]));
      const auto isSource = [&](const GroupingSet& other) { return other.source == done.size(); };
      if (std::ranges::any_of(sets_ | std::views::drop(1), isSource)) {
        groups.plan = sharePlan(groups.plan, workspace_);
      }
      Projection arm(groups.plan, workspace_);
      std::vector<ColumnId>& sources = all.sources.emplace_back();
      for (const ExprPtr& key : set.keys) {
        sources.push_back(arm.add(renamed(key, groups.keys)));
      }
      sources.append_range(groups.results);
      arms.push_back(std::move(arm).finish());
      done.push_back(std::move(groups));
    }
    return makeNode(std::move(all), std::move(arms));
  }

 private:
  struct Groups {
    LogicalPlan plan;
    /// From the columns of the Expand's input to those of `plan`.
    Renaming keys;
    std::vector<ColumnId> results;
  };

  bool findSets() {
    for (const std::vector<ExprPtr>& projection : expand_.projections) {
      GroupingSet& set = sets_.emplace_back();
      for (const ColumnId key : aggregate_.keys) {
        const size_t position = std::ranges::find(expand_.columns, key) - expand_.columns.begin();
        if (position == projection.size() || !(projection[position]->is(ExprKind::Column) ||
                                               projection[position]->is(ExprKind::Literal))) {
          return false;
        }
        set.keys.push_back(projection[position]);
        set.columns |= ColumnSet::of(projection[position]);
      }
    }
    return true;
  }

  bool chooseSources(Estimator& estimator) {
    std::ranges::stable_sort(sets_, std::greater(),
                             [](const GroupingSet& set) { return set.columns.size(); });
    for (size_t position = 0; position < sets_.size(); ++position) {
      GroupingSet& set = sets_[position];
      if (!sets_.front().columns.containsAll(set.columns)) {
        return false;
      }
      set.groups = estimator.groups(input_, set.columns);
      for (size_t finer = 0; finer < position; ++finer) {
        if (sets_[finer].columns.containsAll(set.columns) &&
            sets_[finer].groups <= sets_[set.source].groups) {
          set.source = finer;
        }
      }
    }
    return !sets_.front().columns.empty();
  }

  /// The copies may be made of the rows, or of the finest groups as in push_aggregates.cpp.
  bool pays(double rows) const {
    const auto count = static_cast<double>(sets_.size());
    double cascade = rows;
    for (const GroupingSet& set : sets_ | std::views::drop(1)) {
      cascade += sets_[set.source].groups * (1 + kCostOfSharing);
    }
    return cascade * kRequiredCascadeGain <
           std::min(rows * count, rows + (sets_.front().groups * count));
  }

  Groups groupRows(const GroupingSet& set) {
    logical::Aggregate finest{.keys = set.columns, .calls = aggregate_.calls};
    Groups groups;
    for (logical::AggregateCall& call : finest.calls) {
      call.column = groups.results.emplace_back(workspace_.addColumnLike(call.column));
    }
    groups.plan = makeNode(std::move(finest), {input_});
    return groups;
  }

  /// Another reader of shared groups.
  Groups read(const Groups& shared) {
    Renaming copies;
    Groups groups{.plan = copyPlan(shared.plan, copies, workspace_)};
    for (const ColumnId column : sets_.front().columns) {
      groups.keys.emplace(column, renamed(renamed(column, shared.keys), copies));
    }
    for (const ColumnId result : shared.results) {
      groups.results.push_back(copies.at(result));
    }
    return groups;
  }

  Groups regroup(const GroupingSet& set, Groups groups) {
    logical::Aggregate coarser;
    for (const ColumnId column : set.columns) {
      coarser.keys.insert(groups.keys.at(column));
    }
    // Without a key there would be a group even for no rows.
    Projection projection(groups.plan, workspace_);
    if (coarser.keys.empty()) {
      coarser.keys.insert(projection.add(makeLiteral(Value::boolean(true))));
    }
    for (auto [call, result] : std::views::zip(aggregate_.calls, groups.results)) {
      result = coarser.calls.emplace_back(combineResults(call, workspace_.read(result), workspace_))
                   .column;
    }
    groups.plan = makeNode(std::move(coarser), {std::move(projection).finish()});
    return groups;
  }

  const logical::Aggregate& aggregate_;
  const logical::Expand& expand_;
  const LogicalPlan& input_;
  Workspace& workspace_;
  /// Each comes after its source.
  std::vector<GroupingSet> sets_;
};

}  // namespace

LogicalPlan cascadeGroupingSets(const LogicalPlan& plan, Workspace& workspace,
                                Estimator& estimator) {
  return rewriteBottomUp(plan, [&](const LogicalPlan& node) {
    const auto* aggregate = node->as<logical::Aggregate>();
    if (aggregate == nullptr || node->input()->as<logical::Expand>() == nullptr) {
      return node;
    }
    Cascade cascade(*aggregate, node->input(), workspace);
    return cascade.arrange(estimator) ? cascade.build() : node;
  });
}

}  // namespace tarn::planner
