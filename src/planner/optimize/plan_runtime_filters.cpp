// A join's right input runs to its end before anything in its left input starts, so its keys can
// filter any scan there. The join will drop the rows whose key is not among them; a filter may go
// wherever dropping a row changes only those doomed rows.
//
// That holds through filters and projections, through an aggregate or a window on its keys, into
// the arms of a union, and across the keys of lower joins. It ends at limits and at shared
// subplans.
#include <algorithm>
#include <set>

#include "planner/optimize/rules.h"
#include "planner/properties.h"

namespace tarn::planner {
namespace {

/// A filter that is expected to keep more than this share of the rows is not worth building.
constexpr double kMaxKeptShare = 0.9;

/// A filter on its way down.
struct Descent {
  RuntimeFilterId filter = 0;
  /// A row is doomed if any of these fails the filter.
  ColumnSet columns;
  /// Something between here and the join can fail, so doomed rows may be dropped but not added.
  bool passedFallible = false;
};

bool dropsUnmatchedLeft(JoinKind kind) {
  return kind == JoinKind::Inner || kind == JoinKind::Right || kind == JoinKind::LeftSemi ||
         kind == JoinKind::RightSemi || kind == JoinKind::RightAnti;
}

bool dropsUnmatchedRight(JoinKind kind) {
  return kind != JoinKind::Right && kind != JoinKind::Full && kind != JoinKind::RightAnti;
}

/// Whether a row of the node's output comes from one row of that input, with its values.
bool keepsValuesOf(const LogicalNode& node, size_t input) {
  if (const auto* join = node.as<logical::Join>()) {
    return !(input == 0 ? padsLeft(join->kind) : padsRight(join->kind));
  }
  const auto* sort = node.as<logical::Sort>();
  return node.as<logical::Limit>() == nullptr && node.as<logical::UnionAll>() == nullptr &&
         node.as<logical::Window>() == nullptr && (sort == nullptr || !sort->limit);
}

/// Adds the columns that inner joins and renamings within `plan` have made equal to `columns`.
void addEqualColumns(const LogicalPlan& plan, ColumnSet& columns) {
  const auto equate = [&](ColumnId first, ColumnId second) {
    if (columns.contains(first) || columns.contains(second)) {
      columns |= ColumnSet{first, second};
    }
  };
  if (const auto* join = plan->as<logical::Join>(); join && join->kind == JoinKind::Inner) {
    for (const physical::JoinKey& key : join->keys) {
      equate(key.left, key.right);
    }
  } else if (const auto* project = plan->as<logical::Project>()) {
    for (const auto& [column, expr] : project->assignments) {
      if (expr->is(ExprKind::Column)) {
        equate(column, expr->column);
      }
    }
  }
  for (size_t i = 0; i < plan->inputs.size(); ++i) {
    if (keepsValuesOf(*plan, i) && plan->inputs[i]->output.intersects(columns)) {
      addEqualColumns(plan->inputs[i], columns);
    }
  }
}

/// Adds the keys that match only keys in `columns`, on a side whose unmatched rows do not count.
void addMatchingKeys(const logical::Join& join, Descent& descent) {
  // Without its matches, a row is padded, marked FALSE or let through an anti join.
  const bool mayAddRows = join.kind != JoinKind::Inner && join.kind != JoinKind::LeftSemi &&
                          join.kind != JoinKind::RightSemi;
  if (join.nullAware || (mayAddRows && descent.passedFallible)) {
    return;
  }
  const ColumnSet before = descent.columns;
  for (const physical::JoinKey& key : join.keys) {
    if (before.contains(key.left) && dropsUnmatchedRight(join.kind)) {
      descent.columns.insert(key.right);
    }
    if (before.contains(key.right) && dropsUnmatchedLeft(join.kind)) {
      descent.columns.insert(key.left);
    }
  }
}

/// The columns by which the filter goes on into each of a node's inputs.
std::vector<ColumnSet> columnsBelow(const LogicalPlan& plan, Descent descent) {
  std::vector<ColumnSet> below(plan->inputs.size());
  if (const auto* all = plan->as<logical::UnionAll>()) {
    for (size_t i = 0; i < all->columns.size(); ++i) {
      for (size_t arm = 0; descent.columns.contains(all->columns[i]) && arm < below.size(); ++arm) {
        below[arm].insert(all->sources[arm][i]);
      }
    }
    return below;
  }
  if (const auto* window = plan->as<logical::Window>()) {
    return {descent.columns & ColumnSet(window->definition.partitionBy)};
  }
  addEqualColumns(plan, descent.columns);
  ColumnSet kept;
  for (size_t i = 0; i < below.size(); ++i) {
    if (keepsValuesOf(*plan, i)) {
      kept |= descent.columns & plan->inputs[i]->output;
    }
  }
  descent.columns = kept;
  if (const auto* join = plan->as<logical::Join>()) {
    addMatchingKeys(*join, descent);
  }
  for (size_t i = 0; i < below.size(); ++i) {
    below[i] = descent.columns & plan->inputs[i]->output;
  }
  return below;
}

class FilterPlanner {
 public:
  FilterPlanner(Estimator& estimator, RuntimeFilterId& nextId)
      : estimator_(estimator), nextId_(nextId) {}

  LogicalPlan plan(const LogicalPlan& plan, const std::vector<Descent>& descents) {
    if (const auto* scan = plan->as<logical::Scan>()) {
      return attach(*scan, descents);
    }
    const bool isFallible = !descents.empty() && operatorTraits(*plan).canFail;
    std::vector<std::vector<Descent>> below(plan->inputs.size());
    for (Descent descent : descents) {
      descent.passedFallible = descent.passedFallible || isFallible;
      const std::vector<ColumnSet> columns = columnsBelow(plan, descent);
      for (size_t i = 0; i < below.size(); ++i) {
        if (!columns[i].empty()) {
          below[i].emplace_back(descent.filter, columns[i], descent.passedFallible);
        }
      }
    }
    if (const auto* join = plan->as<logical::Join>()) {
      return planJoin(*join, plan, std::move(below[0]), below[1]);
    }
    size_t next = 0;
    return mapInputs(plan,
                     [&](const LogicalPlan& input) { return this->plan(input, below[next++]); });
  }

 private:
  LogicalPlan attach(logical::Scan scan, const std::vector<Descent>& descents) {
    for (const Descent& descent : descents) {
      scan.runtimeFilters.emplace_back(descent.filter, *descent.columns.begin());
      used_.insert(descent.filter);
    }
    return makeNode(std::move(scan));
  }

  LogicalPlan planJoin(logical::Join join, const LogicalPlan& plan, std::vector<Descent> intoLeft,
                       const std::vector<Descent>& intoRight) {
    const LogicalPlan right = this->plan(plan->right(), intoRight);
    for (physical::JoinKey& key : join.keys) {
      // A filter from above that thins the build side by this key reaches the probe side itself.
      const bool isThinned = std::ranges::any_of(
          intoRight, [&](const Descent& descent) { return !descent.columns.contains(key.right); });
      if (dropsUnmatchedLeft(join.kind) && !key.nullsEqual && (isThinned || rejects(key, plan))) {
        key.runtimeFilter = nextId_;
        intoLeft.push_back({.filter = nextId_++, .columns = {key.left}});
      }
    }
    const LogicalPlan left = this->plan(plan->left(), intoLeft);
    for (physical::JoinKey& key : join.keys) {
      if (key.runtimeFilter && !used_.contains(*key.runtimeFilter)) {
        key.runtimeFilter.reset();
      }
    }
    return makeNode(std::move(join), {left, right});
  }

  bool rejects(const physical::JoinKey& key, const LogicalPlan& join) {
    const ColumnGuess probe = estimator_.column(join->left(), key.left);
    const ColumnGuess build = estimator_.column(join->right(), key.right);
    return build.distinct < kMaxKeptShare * std::max(probe.domain, build.domain);
  }

  Estimator& estimator_;
  RuntimeFilterId& nextId_;
  std::set<RuntimeFilterId> used_;
};

}  // namespace

LogicalPlan planRuntimeFilters(const LogicalPlan& plan, Estimator& estimator,
                               RuntimeFilterId& nextId) {
  return FilterPlanner(estimator, nextId).plan(plan, {});
}

}  // namespace tarn::planner
