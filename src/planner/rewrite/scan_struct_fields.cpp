// Makes `s.a.b` a column of the scan that gives `s`. It is then filtered, pruned and estimated like
// any other, and `s` itself is not read unless something else needs it.
#include <map>
#include <ranges>

#include "expr/traversal.h"
#include "function/struct_fields.h"
#include "planner/building.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {
namespace {

/// A column of the query or of a table, and the steps from it to a field.
using Path = std::pair<ColumnId, std::vector<uint32_t>>;

/// Nothing unless the expression is a column, or a field of one.
std::optional<Path> pathOf(const Expr& expr) {
  if (expr.is(ExprKind::Column)) {
    return Path(expr.column, {});
  }
  if (!expr.isCall("struct_element") || !expr.children[1]->is(ExprKind::Literal)) {
    return std::nullopt;
  }
  std::optional<Path> path = pathOf(*expr.children[0]);
  const std::optional<size_t> step = fieldPosition(expr.children[0]->type, expr.children[1]->value);
  if (!path || !step) {
    return std::nullopt;
  }
  path->second.push_back(*step);
  return path;
}

/// Applies `replace` as substitute() does, to the operator's longest paths to fields.
LogicalPlan replaceFields(const LogicalPlan& node, const auto& replace) {
  return mapExpressions(node, [&](const ExprPtr& root) {
    return substitute(root, [&](const ExprPtr& expr) -> ExprPtr {
      const std::optional<Path> path = pathOf(*expr);
      return path && !path->second.empty() ? replace(*path, expr) : nullptr;
    });
  });
}

class FieldScanner {
 public:
  explicit FieldScanner(Workspace& workspace) : workspace_(workspace) {}

  /// Notes the fields that a node reads. Its inputs have been seen.
  void collect(const LogicalPlan& node) {
    if (const auto* scan = node->as<logical::Scan>()) {
      for (const auto& [column, source] : scan->columns) {
        if (workspace_.column(column).type.is(TypeKind::Struct)) {
          structs_.emplace(column, std::pair(scan->table, source));
        }
      }
    } else if (!structs_.empty()) {
      replaceFields(node, [&](const Path& path, const ExprPtr& expr) {
        if (const auto found = structs_.find(path.first); found != structs_.end()) {
          const auto [table, source] = found->second;
          tables_[table].positions.try_emplace({source, path.second});
        }
        return expr;
      });
    }
  }

  /// All scans of one table get the same fields, so that equal subplans stay equal.
  bool extendTables() {
    for (auto& [number, extension] : tables_) {
      const Table& table = workspace_.table(number);
      std::vector<FieldPath> fields;
      for (auto& [path, position] : extension.positions) {
        position = table.reference().schema.size() + fields.size();
        fields.push_back({path.first, path.second});
      }
      if (const TablePtr extended = table.withFields(fields)) {
        extension.table = workspace_.addTable(extended);
        workspace_.setCollected(*extension.table, workspace_.collected(number));
      }
    }
    std::erase_if(tables_, [](const auto& entry) { return !entry.second.table; });
    return !tables_.empty();
  }

  LogicalPlan rewrite(const LogicalPlan& node) {
    if (const auto* scan = node->as<logical::Scan>()) {
      return tables_.contains(scan->table) ? makeNode(withFields(*scan)) : node;
    }
    return replaceFields(node, [&](const Path& path, const ExprPtr& expr) {
      const auto found = columns_.find(path);
      // A STRUCT that is a key of an aggregate gets past it, but its fields do not.
      const bool arrives =
          found != columns_.end() && std::ranges::any_of(node->inputs, [&](const auto& input) {
            return input->output.contains(found->second);
          });
      return arrives ? workspace_.read(found->second) : expr;
    });
  }

 private:
  struct Extension {
    std::optional<uint32_t> table;
    /// Of each field, in the extended table.
    std::map<Path, ColumnId> positions;
  };

  logical::Scan withFields(const logical::Scan& original) {
    const Extension& extension = tables_.at(original.table);
    const Schema& schema = workspace_.table(*extension.table).reference().schema;
    logical::Scan scan = original;
    scan.table = *extension.table;
    for (const auto& [column, source] : original.columns) {
      for (auto field = extension.positions.lower_bound({source, {}});
           field != extension.positions.end() && field->first.first == source; ++field) {
        const auto& [name, type] = schema[field->second];
        scan.columns.push_back({workspace_.addColumn(name, type), field->second});
        columns_.emplace(Path(column, field->first.second), scan.columns.back().column);
      }
    }
    return scan;
  }

  Workspace& workspace_;
  /// The table and the position of each STRUCT that a scan gives.
  std::map<ColumnId, std::pair<uint32_t, ColumnId>> structs_;
  std::map<uint32_t, Extension> tables_;
  std::map<Path, ColumnId> columns_;
};

}  // namespace

LogicalPlan scanStructFields(const LogicalPlan& plan, Workspace& workspace) {
  FieldScanner scanner(workspace);
  rewriteBottomUp(plan, [&](const LogicalPlan& node) {
    scanner.collect(node);
    return node;
  });
  return scanner.extendTables()
             ? rewriteBottomUp(plan, std::bind_front(&FieldScanner::rewrite, &scanner))
             : plan;
}

}  // namespace tarn::planner
