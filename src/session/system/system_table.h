// How a table of information_schema is declared: what its rows tell of, and how each column is had
// from that. Only the columns that a query uses are computed, so only they cost any I/O.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "expr/expression.h"
#include "session/system/information_schema.h"

namespace tarn::information {

/// The part of a catalog that one scan asks for. Its arguments must outlive it.
class Selection {
 public:
  /// Whether a predicate on a system table of these columns reads only the names of databases and
  /// tables, and so can be decided before they are opened.
  static bool takes(const Expr& predicate, const Schema& schema);

  /// It takes all of `predicates`.
  Selection(const std::string& catalog, const Schema& schema, std::span<const ExprPtr> predicates,
            StatementContext& context)
      : catalog_(catalog), schema_(schema), predicates_(predicates), context_(context) {}

  const std::string& catalog() const { return catalog_; }
  StatementContext& context() const { return context_; }

  /// Those that the user sees, and that the predicates leave.
  std::vector<std::string> databases() const;
  std::vector<SeenTable> tablesIn(const std::string& database) const;

 private:
  const std::string& catalog_;
  const Schema& schema_;
  std::span<const ExprPtr> predicates_;
  StatementContext& context_;
};

using RowList = std::vector<std::vector<Value>>;

struct SystemTable {
  /// In lower case.
  std::string_view name;
  Schema schema;
  /// Each row has a value for every column, and only those of `columns` mean anything.
  std::function<RowList(const Selection&, std::span<const ColumnId> columns)> list;
};

/// What a catalog holds, and what the server is doing.
std::vector<SystemTable> catalogTables();
std::vector<SystemTable> serverTables();

// Declaring one

template <typename Subject>
using Visitor = std::function<void(const Subject&)>;

/// One column of a table whose rows each tell of a Subject.
template <typename Subject>
struct Attribute {
  Field field;
  /// Empty if it is always NULL.
  std::function<Value(const Subject&)> get;
};

/// The ways to make one. A getter is a function of the subject, or one of its members.
template <typename Subject>
struct Attributes {
  template <typename Getter>
  static Attribute<Subject> text(const char* name, Getter getter) {
    return {{name, TypeKind::String}, [getter](const Subject& subject) {
              std::optional<std::string> value(std::invoke(getter, subject));
              return value ? Value::string(*std::move(value)) : Value::null(TypeKind::String);
            }};
  }

  template <typename Getter>
  static Attribute<Subject> number(const char* name, Getter getter) {
    return {{name, TypeKind::BigInt}, [getter](const Subject& subject) {
              const std::optional<int64_t> value(std::invoke(getter, subject));
              return value ? Value::bigInt(*value) : Value::null(TypeKind::BigInt);
            }};
  }

  static Attribute<Subject> always(const char* name, std::string_view value) {
    return text(name, [value](const Subject& /*subject*/) { return std::string(value); });
  }

  static Attribute<Subject> absent(const char* name, TypeKind type = TypeKind::String) {
    return {{name, type}, nullptr};
  }
};

/// `visit` gives each row's subject to its visitor, which keeps no reference to it.
template <typename Subject>
SystemTable declare(std::string_view name, void (*visit)(const Selection&, const Visitor<Subject>&),
                    std::vector<Attribute<Subject>> attributes) {
  SystemTable table{.name = name};
  for (const Attribute<Subject>& attribute : attributes) {
    table.schema.push_back(attribute.field);
  }
  table.list = [visit, attributes = std::move(attributes)](const Selection& selection,
                                                           std::span<const ColumnId> columns) {
    RowList rows;
    visit(selection, [&](const Subject& subject) {
      std::vector<Value>& row = rows.emplace_back(attributes.size());
      for (const ColumnId column : columns) {
        const auto& [field, get] = attributes[column];
        row[column] = get ? get(subject) : Value::null(field.type);
      }
    });
    return rows;
  };
  return table;
}

}  // namespace tarn::information
