#include "planner/write/column_declarations.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/names.h"
#include "planner/analyze/types.h"
#include "planner/write/write_plan.h"
#include "sql/printer.h"

namespace tarn {
namespace {

/// Doris's limits.
constexpr uint32_t kLongestChar = 255;
constexpr uint32_t kLongestVarchar = 65'533;

constexpr auto kDefaultFunctions = std::to_array<std::string_view>(
    {"current_timestamp", "now", "current_date", "pi", "e", "bitmap_empty"});

void setType(ColumnDefinition& column, const ast::TypeName& name) {
  column.type = planner::resolveType(name);
  if (column.type != storable(column.type)) {
    throwUser(ErrorCode::NotSupported, "As in Doris, a table cannot hold a TIME, as '{}' would",
              column.name);
  }
  column.isChar = name.name == "char" || name.name == "character";
  if (!column.isChar && name.name != "varchar") {
    return;
  }
  const uint32_t longest = column.isChar ? kLongestChar : kLongestVarchar;
  column.mostBytes = !name.parameters.empty() ? name.parameters[0] : column.isChar ? 1 : longest;
  if (column.mostBytes < 1 || column.mostBytes > longest) {
    throwUser(ErrorCode::OutOfRange,
              "Column '{}' can be a {} of 1 to {} bytes. For longer text, use STRING", column.name,
              toUpperAscii(name.name), longest);
  }
}

void setDefault(ColumnDefinition& column, const ast::Expr& value, const PlanningContext& context) {
  const auto isLiteral = [](const ast::Expr& expr) {
    return std::holds_alternative<ast::Literal>(expr.node);
  };
  const auto* call = std::get_if<ast::Call>(&value.node);
  try {
    if (!isLiteral(value) &&
        (call == nullptr || !std::ranges::contains(kDefaultFunctions, call->name) ||
         !std::ranges::all_of(call->arguments, [&](const auto& it) { return isLiteral(*it); }))) {
      throwUser(ErrorCode::InvalidDefault, "it must be a literal or one of {}",
                toUpperAscii(fmt::to_string(fmt::join(kDefaultFunctions, ", "))));
    }
    column.defaultSql = toSql(value);
    if (defaultOf(column, context).isNull()) {
      column.defaultSql.clear();
    }
  } catch (const Error& error) {
    throwUser(ErrorCode::InvalidDefault, "Invalid default value for '{}': {}", column.name,
              error.what());
  }
}

}  // namespace

Type storable(const Type& type) {
  Schema children;
  for (const Field& child : type.children()) {
    children.push_back({child.name, storable(child.type)});
  }
  switch (type.kind()) {
    case TypeKind::Null:
      return TypeKind::TinyInt;
    case TypeKind::Time:
      return TypeKind::String;
    case TypeKind::Array:
      return Type::array(children[0].type);
    case TypeKind::Map:
      return Type::map(children[0].type, children[1].type);
    case TypeKind::Struct:
      return Type::structOf(std::move(children));
    default:
      return type;
  }
}

ColumnDefinition defineColumn(const ast::ColumnDeclaration& column,
                              const std::optional<Type>& queried, const PlanningContext& context) {
  ColumnDefinition defined{.name = column.name,
                           .type = queried.value_or(Type()),
                           .nullable = column.nullable,
                           .aggregate = column.aggregate,
                           .comment = column.comment};
  if (column.type) {
    setType(defined, *column.type);
  } else if (!queried) {
    throwUser(ErrorCode::Syntax, "Column '{}' needs a type", column.name);
  }
  if (column.defaultValue) {
    setDefault(defined, *column.defaultValue, context);
  }
  return defined;
}

}  // namespace tarn
