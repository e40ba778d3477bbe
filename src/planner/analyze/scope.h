// Finding columns by name. Column names ignore case; the names of tables and above do not. An
// alias in the wrong case is taken for the one that was meant, if the name finds nothing else.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/expression.h"
#include "sql/ast.h"

namespace tarn::planner {

struct NamedColumn {
  std::string name;
  ColumnId id = 0;
  /// The table's alias, or its name in three parts, or nothing.
  ast::Name table;
  /// Only `table.name` and `table.*` find it, because USING has merged it with another.
  bool needsQualifier = false;
  /// If not empty, the user may not read it, and this says so.
  std::string denial;

  /// `qualifier` may leave out the table's outer parts, or be empty.
  bool isIn(std::span<const std::string> qualifier) const;
};

/// The columns of one FROM clause, and through `outer` those of the queries around it.
struct Scope {
  std::span<const NamedColumn> columns;
  const Scope* outer = nullptr;

  /// The different columns of this scope alone that `name` could mean.
  std::vector<const NamedColumn*> matches(const ast::Name& name) const;

  /// The match in the innermost scope that has one; null if none has. Errors name `clause`.
  const NamedColumn* find(const ast::Name& name, std::string_view clause) const;
  /// The same for a column that must exist.
  const NamedColumn& resolve(const ast::Name& name, std::string_view clause) const;
  /// The error may suggest a column or one of `aliases`.
  [[noreturn]] void throwUnknown(const ast::Name& name, std::string_view clause,
                                 std::vector<std::string> aliases) const;

 private:
  const NamedColumn* findAsSpelled(const ast::Name& name, std::string_view clause) const;
};

}  // namespace tarn::planner
