#include "expr/expression.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "function/cast.h"
#include "function/coercion.h"
#include "function/comparison.h"
#include "vector/hash.h"

namespace tarn {
namespace {

uint64_t literalHash(const Value& value) {
  if (value.isNull() || value.type().isNested() || value.type().isFloating()) {
    return 0;
  }
  return value.type().isBytes() ? hashBytes(value.asBytes())
                                : static_cast<uint64_t>(value.asInteger());
}

/// Completes a node whose `traits` are so far its own.
ExprPtr finish(Expr expr) {
  expr.hash = hashCombine(hashBytes(expr.function), std::to_underlying(expr.kind));
  expr.hash = hashCombine(hashCombine(expr.hash, expr.column), literalHash(expr.value));
  for (const Value& item : expr.list) {
    expr.hash = hashCombine(expr.hash, literalHash(item));
  }
  if (expr.body) {
    expr.hash = hashCombine(expr.hash, expr.body->hash);
  }
  for (const ExprPtr& child : expr.children) {
    expr.hash = hashCombine(std::rotl(expr.hash, 1), child->hash);
    expr.traits.canFail |= child->traits.canFail;
    expr.traits.deterministic &= child->traits.deterministic;
    expr.traits.propagatesNull &= child->traits.propagatesNull;
  }
  return std::make_shared<const Expr>(std::move(expr));
}

Argument describe(const ExprPtr& expr) {
  return {.type = expr->type,
          .constant = expr->is(ExprKind::Literal) ? std::optional(expr->value) : std::nullopt};
}

ExprPtr makeBoundCall(std::string_view name, std::vector<ExprPtr> arguments) {
  const auto described = std::ranges::to<std::vector>(arguments | std::views::transform(describe));
  const ScalarBinding binding = bindScalarFunction(name, described);
  for (size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = makeCast(arguments[i], binding.parameters[i]);
  }
  return finish({.kind = ExprKind::Call,
                 .type = binding.result,
                 .children = std::move(arguments),
                 .function = std::string(findScalarFunction(name).value_or(name)),
                 .traits = binding.traits});
}

ExprPtr makeComparison(std::string_view name, const ExprPtr& left, const ExprPtr& right) {
  const auto [leftType, rightType] = comparisonOperands(describe(left), describe(right));
  std::vector<ExprPtr> operands = {makeCast(left, leftType), makeCast(right, rightType)};
  if (leftType == rightType) {
    return makeBoundCall(name, std::move(operands));
  }
  const ExprPtr sign = makeBoundCall("$compare", std::move(operands));
  ExprPtr test = makeBoundCall(name, {sign, makeLiteral(Value::integer(sign->type, 0))});
  if (name != op::kNullSafeEqual) {
    return test;
  }
  return makeOr({test, makeAnd({makeCall(op::kIsNull, {left}), makeCall(op::kIsNull, {right})})});
}

ExprPtr makeConnective(ExprKind kind, std::vector<ExprPtr> operands) {
  std::vector<ExprPtr> flat;
  for (ExprPtr& operand : operands) {
    if (operand->is(kind)) {
      flat.append_range(operand->children);
    } else {
      flat.push_back(makeCast(std::move(operand), TypeKind::Boolean));
    }
  }
  if (flat.size() <= 1) {
    return flat.empty() ? makeLiteral(Value::boolean(kind == ExprKind::And)) : flat.front();
  }
  return finish({.kind = kind,
                 .type = TypeKind::Boolean,
                 .children = std::move(flat),
                 .traits = {.propagatesNull = false}});
}

/// Makes a CASE or COALESCE, casting the children for which `isResult` holds to their common type.
template <typename IsResult>
ExprPtr makeChoice(ExprKind kind, std::vector<ExprPtr> children, IsResult isResult) {
  Type type;
  for (size_t i = 0; i < children.size(); ++i) {
    const std::optional<Type> common = isResult(i) ? commonType(type, children[i]->type) : type;
    if (!common) {
      throwUser(ErrorCode::WrongArguments, "The results {} and {} have no common type",
                type.toString(), children[i]->type.toString());
    }
    type = *common;
  }
  for (size_t i = 0; i < children.size(); ++i) {
    children[i] = makeCast(children[i], isResult(i) ? type : TypeKind::Boolean);
  }
  return finish({.kind = kind,
                 .type = type,
                 .children = std::move(children),
                 .traits = {.propagatesNull = false}});
}

/// The functions that skip some of their arguments. Null for any other name.
ExprPtr tryMakeConditional(const std::string& name, const std::vector<ExprPtr>& arguments) {
  const auto require = [&](bool rightCount) {
    if (!rightCount) {
      throwUser(ErrorCode::WrongArguments, "'{}' does not take {} arguments", name,
                arguments.size());
    }
  };
  if (name == "if") {
    require(arguments.size() == 3);
    return makeCase({arguments[0], arguments[1]}, arguments[2]);
  }
  if (name == "nullif") {
    require(arguments.size() == 2);
    return makeCase({makeCall(op::kEqual, arguments), makeLiteral({})}, arguments[0]);
  }
  if (name == "coalesce" || name == "ifnull" || name == "nvl") {
    require(name == "coalesce" ? !arguments.empty() : arguments.size() == 2);
    return makeCoalesce(arguments);
  }
  return nullptr;
}

/// Equality that also tells -0 from 0, which print differently.
bool sameLiteral(const Value& left, const Value& right) {
  if (left.isNull() || right.isNull() || left.type() != right.type()) {
    return left == right;
  }
  if (left.type().isNested()) {
    return std::ranges::equal(left.asNested(), right.asNested(), sameLiteral);
  }
  return left == right && (!left.type().isFloating() ||
                           std::signbit(left.asFloating()) == std::signbit(right.asFloating()));
}

}  // namespace

ExprPtr makeColumn(ColumnId column, Type type) {
  return finish({.kind = ExprKind::Column, .type = std::move(type), .column = column});
}

ExprPtr makeLiteral(Value value) {
  return finish({.kind = ExprKind::Literal, .type = value.type(), .value = std::move(value)});
}

ExprPtr makeCall(std::string_view name, std::vector<ExprPtr> arguments) {
  constexpr std::array kComparisons = {op::kEqual,        op::kNotEqual, op::kLess,
                                       op::kLessOrEqual,  op::kGreater,  op::kGreaterOrEqual,
                                       op::kNullSafeEqual};
  if (arguments.size() == 2 && std::ranges::contains(kComparisons, name)) {
    return makeComparison(name, arguments[0], arguments[1]);
  }
  ExprPtr conditional = tryMakeConditional(toLowerAscii(name), arguments);
  return conditional ? conditional : makeBoundCall(name, std::move(arguments));
}

ExprPtr makeCast(ExprPtr input, const Type& type) {
  if (input->type == type) {
    return input;
  }
  if (!canCast(input->type, type)) {
    throwUser(ErrorCode::WrongArguments, "Cannot cast {} to {}", input->type.toString(),
              type.toString());
  }
  if (input->is(ExprKind::Literal) && !needsTimeZone(input->value, type)) {
    return makeLiteral(castValue(input->value, type));
  }
  return finish({.kind = ExprKind::Cast, .type = type, .children = {std::move(input)}});
}

ExprPtr makeAnd(std::vector<ExprPtr> operands) {
  return makeConnective(ExprKind::And, std::move(operands));
}

ExprPtr makeOr(std::vector<ExprPtr> operands) {
  return makeConnective(ExprKind::Or, std::move(operands));
}

ExprPtr makeCase(std::vector<ExprPtr> branches, ExprPtr otherwise) {
  const size_t last = branches.size();
  branches.push_back(otherwise ? std::move(otherwise) : makeLiteral({}));
  return makeChoice(ExprKind::Case, std::move(branches),
                    [last](size_t i) { return i % 2 == 1 || i == last; });
}

ExprPtr makeCoalesce(std::vector<ExprPtr> operands) {
  return operands.size() == 1
             ? operands.front()
             : makeChoice(ExprKind::Coalesce, std::move(operands), [](size_t) { return true; });
}

ExprPtr makeIn(ExprPtr needle, std::vector<ExprPtr> items) {
  // One list for each type at which the needle is compared, so that IN means just what = does.
  std::vector<std::vector<Value>> lists;
  std::vector<ExprPtr> alternatives;
  const Argument described = describe(needle);
  for (ExprPtr& item : items) {
    const auto [needleType, itemType] = comparisonOperands(described, describe(item));
    if (!item->is(ExprKind::Literal) || needleType != itemType ||
        needsTimeZone(item->value, itemType)) {
      alternatives.push_back(makeComparison(op::kEqual, needle, item));
      continue;
    }
    const auto list =
        std::ranges::find(lists, itemType, [](auto& values) { return values[0].type(); });
    (list == lists.end() ? lists.emplace_back() : *list)
        .push_back(castValue(item->value, itemType));
  }
  for (std::vector<Value>& list : lists) {
    ExprPtr input = makeCast(needle, list[0].type());
    alternatives.push_back(list.size() == 1
                               ? makeBoundCall(op::kEqual, {input, makeLiteral(list[0])})
                               : finish({.kind = ExprKind::In,
                                         .type = TypeKind::Boolean,
                                         .children = {std::move(input)},
                                         .list = std::move(list)}));
  }
  return makeOr(std::move(alternatives));
}

ExprPtr makeLambda(std::vector<ExprPtr> children, size_t arrayCount, ExprPtr body,
                   std::string_view function) {
  Expr lambda{.kind = ExprKind::Lambda,
              .children = std::move(children),
              .column = static_cast<ColumnId>(arrayCount),
              .function = std::string(function),
              .body = std::move(body)};
  const ExprPtr result = lambdaResult(lambda);
  lambda.type = result->type;
  // Arrays of different lengths are an error.
  lambda.traits = {.canFail = arrayCount > 1 || lambda.body->traits.canFail,
                   .deterministic = lambda.body->traits.deterministic,
                   .propagatesNull = false};
  return finish(std::move(lambda));
}

ExprPtr lambdaResult(const Expr& lambda) {
  const ExprPtr mapped = makeColumn(1, Type::array(lambda.body->type));
  return lambda.function.empty()
             ? mapped
             : makeCall(lambda.function, {makeColumn(0, lambda.children.front()->type), mapped});
}

ExprPtr withChildren(const Expr& expr, std::vector<ExprPtr> children) {
  if (expr.is(ExprKind::Lambda)) {
    return makeLambda(std::move(children), expr.column, expr.body, expr.function);
  }
  if (expr.is(ExprKind::And) || expr.is(ExprKind::Or)) {
    return makeConnective(expr.kind, std::move(children));
  }
  Expr copy = expr;
  copy.children = std::move(children);
  copy.traits = {.propagatesNull = !expr.is(ExprKind::Case) && !expr.is(ExprKind::Coalesce)};
  if (expr.is(ExprKind::Call)) {
    copy.traits = bindCall(expr).traits;
  }
  return finish(std::move(copy));
}

ScalarBinding bindCall(const Expr& call) {
  const auto keepsTypes = [&](const ScalarBinding& binding) {
    return binding.result == call.type &&
           std::ranges::equal(binding.parameters, call.children, {}, {}, &Expr::type);
  };
  auto arguments = std::ranges::to<std::vector>(call.children | std::views::transform(describe));
  ScalarBinding binding = bindScalarFunction(call.function, arguments);
  // An argument that a rewrite made a literal, as in round(x, 1 + 1), must not change the types.
  for (size_t i = arguments.size(); i > 0 && !keepsTypes(binding); --i) {
    arguments[i - 1].constant.reset();
    binding = bindScalarFunction(call.function, arguments);
  }
  check(keepsTypes(binding), "a call's arguments have changed their types");
  return binding;
}

bool sameExpr(const Expr& left, const Expr& right) {
  if (&left == &right) {
    return true;
  }
  return left.hash == right.hash && left.kind == right.kind && left.type == right.type &&
         left.column == right.column && left.function == right.function &&
         sameLiteral(left.value, right.value) && left.list == right.list &&
         (left.body == nullptr || sameExpr(*left.body, *right.body)) &&
         std::ranges::equal(left.children, right.children, ExprEqual());
}

}  // namespace tarn
