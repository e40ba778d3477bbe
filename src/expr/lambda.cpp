#include "expr/lambda.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "expr/traversal.h"

namespace tarn {
namespace {

constexpr auto kFunctions = std::to_array<std::string_view>(
    {"array_count", "array_exists", "array_filter", "array_first", "array_first_index",
     "array_last", "array_last_index", "array_map", "array_match_all", "array_match_any",
     "array_sortby"});

/// Each largest part of the body that needs no parameter becomes a child, computed once a row.
ExprPtr closeOver(std::span<const ColumnId> parameters, const ExprPtr& body,
                  std::vector<ExprPtr> children, std::string_view function) {
  const ExprPtr closed = substitute(body, [&](const ExprPtr& node) -> ExprPtr {
    const std::vector<ColumnId> columns = columnsOf(*node);
    if (const auto used = std::ranges::find_first_of(parameters, columns);
        used != parameters.end()) {
      return node->is(ExprKind::Column) ? makeColumn(used - parameters.begin(), node->type)
                                        : nullptr;
    }
    if (columns.empty() || node->traits.canFail || !node->traits.deterministic) {
      return nullptr;
    }
    children.push_back(node);
    return makeColumn(children.size() - 1, node->type);
  });
  return makeLambda(std::move(children), parameters.size(), closed, function);
}

}  // namespace

bool takesLambda(std::string_view function) {
  return std::ranges::contains(kFunctions, function);
}

Type lambdaParameterType(const Expr& array) {
  if (!array.type.is(TypeKind::Array) && !array.type.is(TypeKind::Null)) {
    throwUser(ErrorCode::WrongArguments, "A lambda ranges over arrays, not over {}",
              array.type.toString());
  }
  return array.type.is(TypeKind::Null) ? array.type : array.type.children().front().type;
}

ExprPtr makeLambdaCall(std::string_view function, std::span<const ColumnId> parameters,
                       const ExprPtr& body, std::vector<ExprPtr> arrays) {
  if (!takesLambda(function)) {
    throwUser(ErrorCode::WrongArguments, "'{}' does not take a lambda", function);
  }
  if (arrays.empty() || arrays.size() != parameters.size()) {
    throwUser(ErrorCode::WrongArguments, "The lambda of '{}' has {} parameters, for {} arrays",
              function, parameters.size(), arrays.size());
  }
  for (ExprPtr& array : arrays) {
    array = makeCast(array, Type::array(lambdaParameterType(*array)));
  }
  const bool isTest = function != "array_map" && function != "array_sortby";
  const auto lambda = [&](std::string_view overFirstArray) {
    return closeOver(parameters, isTest ? makeCast(body, TypeKind::Boolean) : body,
                     std::move(arrays), overFirstArray);
  };
  if (function == "array_map" || function == "array_exists") {
    return lambda("");
  }
  if (function == "array_filter" || function == "array_sortby") {
    return lambda(function);
  }
  if (function == "array_first" || function == "array_last") {
    const ExprPtr position = makeLiteral(Value::bigInt(function == "array_first" ? 1 : -1));
    return makeCall("element_at", {lambda("array_filter"), position});
  }
  return makeCall(function, {lambda("")});
}

}  // namespace tarn
