// What logical and physical plans have in common as text.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/physical_plan.h"

namespace tarn::planner {

using ColumnNames = std::function<std::string(ColumnId)>;

/// A node's own lines.
struct NodeText {
  std::string title;
  std::vector<std::string> details;

  /// Adds "label: a, b", unless there are no items.
  void add(std::string_view label, const std::vector<std::string>& items);
  /// Appends the lines, indented for a node this deep in its tree.
  void write(size_t depth, std::vector<std::string>& lines) const;
};

std::vector<std::string> columnTexts(std::span<const ColumnId> columns, const ColumnNames& names);
/// Leaves out null pointers.
std::vector<std::string> expressionTexts(std::span<const ExprPtr> expressions,
                                         const ColumnNames& names);

/// The kind and the keys. `left` and `right` name the key columns of the two inputs.
NodeText joinText(JoinKind kind, bool nullAware, std::span<const physical::JoinKey> keys,
                  const ColumnNames& left, const ColumnNames& right);
std::vector<std::string> runtimeFilterTexts(std::span<const physical::RuntimeFilterUse> filters,
                                            const ColumnNames& names);
NodeText sortText(const physical::Sort& sort, const ColumnNames& names);
NodeText windowText(const physical::Window& window, const ColumnNames& names);
NodeText unnestText(std::span<const ColumnId> collections, bool outer, const ColumnNames& names);
NodeText recursionText(const physical::Recursion& recursion);
NodeText limitText(const physical::Limit& limit);

}  // namespace tarn::planner
