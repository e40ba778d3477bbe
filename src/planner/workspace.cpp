#include "planner/workspace.h"

#include <algorithm>

#include "base/error.h"
#include "expr/expression_text.h"

namespace tarn::planner {
namespace {

/// Names are made from the names of other columns, and would double at each level of a query.
constexpr size_t kMaxDerivedNameLength = 60;
/// Room for a union of 1000 tables of 1000 columns.
constexpr size_t kMaxColumns = 2'000'000;

void collectShared(const LogicalPlan& plan, const Workspace& workspace,
                   std::vector<uint32_t>& found) {
  const auto* scan = plan->as<logical::SharedScan>();
  if (scan != nullptr && !std::ranges::contains(found, scan->sharedId)) {
    collectShared(workspace.shared(scan->sharedId), workspace, found);
    found.push_back(scan->sharedId);
  }
  for (const LogicalPlan& input : plan->inputs) {
    collectShared(input, workspace, found);
  }
}

}  // namespace

ColumnId Workspace::addColumn(std::string name, Type type) {
  throwIfCancelled();
  if (columns_.size() == kMaxColumns) {
    throwError(ErrorKind::Resource, ErrorCode::Syntax,
               "The query is too complex: the limit is {} columns in all its steps", kMaxColumns);
  }
  columns_.emplace_back(std::move(name), std::move(type));
  return columns_.size() - 1;
}

ColumnId Workspace::addColumnFor(const ExprPtr& expr) {
  std::string name = text(expr);
  if (name.size() > kMaxDerivedNameLength) {
    name = fmt::format("${}", columns_.size());
  }
  return addColumn(std::move(name), expr->type);
}

ColumnId Workspace::addColumnLike(ColumnId column) {
  return addColumn(columns_[column].name, columns_[column].type);
}

std::string Workspace::text(const ExprPtr& expr) const {
  return expressionText(*expr, [&](ColumnId column) { return columns_[column].name; });
}

uint32_t Workspace::addTable(const TablePtr& table) {
  const size_t number = std::ranges::find(tables_, table) - tables_.begin();
  if (number == tables_.size()) {
    tables_.push_back(table);
  }
  return number;
}

const ColumnStatistics& Workspace::statistics(uint32_t table, ColumnId position) {
  auto found = statistics_.find({table, position});
  if (found == statistics_.end()) {
    found = statistics_.try_emplace({table, position}, tables_[table]->statistics(position)).first;
  }
  return found->second;
}

uint32_t Workspace::addShared(LogicalPlan plan) {
  check(plan->free.empty(), "a correlated subplan cannot be shared");
  shared_.push_back(std::move(plan));
  return shared_.size() - 1;
}

uint32_t Workspace::reserveSharedId() {
  shared_.emplace_back();
  return shared_.size() - 1;
}

std::vector<uint32_t> Workspace::sharedBelow(const LogicalPlan& root) const {
  std::vector<uint32_t> found;
  collectShared(root, *this, found);
  return found;
}

}  // namespace tarn::planner
