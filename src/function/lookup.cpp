// Finding and binding functions by name, for the folders above this one.
#include <algorithm>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/names.h"
#include "function/cast.h"
#include "function/registry.h"

namespace tarn {
namespace {

using functions::Registry;

[[noreturn]] void throwWrongArguments(std::string_view name, std::span<const Type> types) {
  const Registry::Entry* entry = Registry::builtins().find(name);
  const bool hasUsage = entry != nullptr && !entry->signature.empty();
  const std::string usage = hasUsage ? fmt::format(". It is {}{}", name, entry->signature) : "";
  throwUser(ErrorCode::WrongArguments, "'{}' does not take the arguments ({}){}", name,
            fmt::join(types | std::views::transform(&Type::toString), ", "), usage);
}

functions::AggregateBinding bindAggregate(std::string_view name, std::span<const Type> arguments) {
  check(isAggregateFunction(name), "not an aggregate function");
  const Registry::Entry& entry = *Registry::builtins().find(name);
  functions::MaybeAggregate binding =
      entry.arity.admits(arguments.size()) ? entry.bindAggregate(arguments) : std::nullopt;
  if (!binding || !std::ranges::equal(arguments, binding->parameters, canCast)) {
    throwWrongArguments(name, arguments);
  }
  return *std::move(binding);
}

}  // namespace

std::span<const FunctionDescription> describeFunctions() {
  return Registry::builtins().descriptions();
}

std::span<const std::string_view> sessionArgumentsOf(std::string_view function) {
  const Registry::Entry* entry = Registry::builtins().find(function);
  return entry == nullptr ? std::span<const std::string_view>() : entry->sessionArguments;
}

std::optional<std::string_view> findScalarFunction(std::string_view name) {
  const Registry::Entry* entry = Registry::builtins().find(name);
  return entry != nullptr && entry->bindScalar ? std::optional(entry->name) : std::nullopt;
}

std::vector<std::string> scalarFunctionNames() {
  std::vector<std::string> names;
  for (const FunctionDescription& description : describeFunctions()) {
    for (const std::string_view name : description.allNames()) {
      names.emplace_back(name);
    }
  }
  return names;
}

ScalarBinding bindScalarFunction(std::string_view name, std::span<const Argument> arguments) {
  const Registry::Entry* entry = Registry::builtins().find(name);
  if (entry != nullptr && entry->bindScalar && entry->arity.admits(arguments.size())) {
    std::optional<ScalarBinding> binding = entry->bindScalar(arguments);
    if (binding && std::ranges::equal(arguments, binding->parameters, canCast, &Argument::type)) {
      return *std::move(binding);
    }
  }
  if (entry == nullptr) {
    const std::vector<std::string> known = scalarFunctionNames();
    if (!std::ranges::contains(known, toLowerAscii(name))) {
      throwUser(ErrorCode::UnknownFunction, "Unknown function '{}'{}", name,
                didYouMean(name, known));
    }
  }
  std::vector<Type> types;
  for (const Argument& argument : arguments | std::views::drop(sessionArgumentsOf(name).size())) {
    types.push_back(argument.type);
  }
  throwWrongArguments(name, types);
}

bool isAggregateFunction(std::string_view name) {
  const Registry::Entry* entry = Registry::builtins().find(name);
  return entry != nullptr && entry->bindAggregate;
}

AggregateSignature resolveAggregate(std::string_view name, std::span<const Type> arguments) {
  functions::AggregateBinding binding = bindAggregate(name, arguments);
  const Buffer empty = Buffer::zeroed(binding.function->stateSize());
  const Value overNoRows = binding.function->finish({.first = empty.as()}, 1)->valueAt(0);
  const Registry::Entry& entry = *Registry::builtins().find(name);
  return {.name = std::string(entry.name),
          .parameters = std::move(binding.parameters),
          .result = overNoRows.type(),
          .overNoRows = overNoRows,
          .skipsNulls = binding.skipsNulls,
          .ignoresRepeats = binding.ignoresRepeats,
          .settings = entry.settings};
}

std::unique_ptr<const AggregateFunction> makeAggregate(const AggregateSignature& signature) {
  return bindAggregate(signature.name, signature.parameters).function;
}

}  // namespace tarn
