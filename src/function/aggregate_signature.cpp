#include "function/aggregate_signature.h"

#include <algorithm>
#include <array>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/names.h"
#include "function/coercion.h"
#include "function/decimal_arithmetic.h"

namespace tarn {
namespace {

struct Spelling {
  std::string_view name;
  std::string_view mainName;
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {"any", "any_value"},
    {"any_value", "any_value"},
    {"avg", "avg"},
    {"count", "count"},
    {"max", "max"},
    {"min", "min"},
    {"stddev", "stddev"},
    {"stddev_pop", "stddev"},
    {"stddev_samp", "stddev_samp"},
    {"sum", "sum"},
    {"var_pop", "variance"},
    {"var_samp", "var_samp"},
    {"variance", "variance"},
    {"variance_pop", "variance"},
    {"variance_samp", "var_samp"},
});

Type sumType(const Type& type) {
  if (type.is(TypeKind::Decimal)) {
    return Type::decimal(Type::kMaxPrecision, type.scale());
  }
  return type.isFloating() ? TypeKind::Double : std::max(type.kind(), TypeKind::BigInt);
}

std::optional<AggregateSignature> resolveUnary(const std::string& name, const Type& type) {
  const std::optional<Type> number = numericType(type);
  if (!number) {
    return std::nullopt;
  }
  if (name == "min" || name == "max" || name == "any_value") {
    return AggregateSignature{name, {type}, type, {}, true, true};
  }
  if (type.isTemporal()) {
    return std::nullopt;
  }
  if (name == "sum") {
    return AggregateSignature{name, {*number}, sumType(*number), {}};
  }
  if (name == "avg") {
    const bool exact = type.is(TypeKind::Decimal);
    return AggregateSignature{
        name, {*number}, exact ? decimalAverageType(type) : TypeKind::Double, {}};
  }
  return AggregateSignature{name, {TypeKind::Double}, TypeKind::Double, {}};
}

}  // namespace

bool isAggregateFunction(std::string_view name) {
  return std::ranges::contains(kSpellings, toLowerAscii(name), &Spelling::name);
}

std::vector<std::string> aggregateFunctionNames() {
  std::vector<std::string> names;
  names.reserve(kSpellings.size());
  for (const Spelling& spelling : kSpellings) {
    names.emplace_back(spelling.name);
  }
  return names;
}

AggregateSignature resolveAggregate(std::string_view name, std::span<const Type> arguments) {
  const auto* spelling = std::ranges::find(kSpellings, toLowerAscii(name), &Spelling::name);
  check(spelling != kSpellings.end(), "not an aggregate function");
  const std::string mainName(spelling->mainName);
  if (mainName == "count") {
    return {mainName, {arguments.begin(), arguments.end()}, TypeKind::BigInt, Value::bigInt(0)};
  }
  if (auto signature =
          arguments.size() == 1 ? resolveUnary(mainName, arguments[0]) : std::nullopt) {
    signature->overNoRows = Value::null(signature->result);
    return *std::move(signature);
  }
  throwUser(ErrorCode::WrongArguments, "'{}' does not take the arguments ({})", name,
            fmt::join(arguments | std::views::transform(&Type::toString), ", "));
}

}  // namespace tarn
