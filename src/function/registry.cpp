#include "function/registry.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/names.h"
#include "function/cast.h"

namespace tarn {
namespace {

const FunctionRegistry::Entry* findEntry(std::string_view name, const FunctionRegistry& registry) {
  const auto found = registry.entries().find(toLowerAscii(name));
  return found == registry.entries().end() ? nullptr : &found->second;
}

const FunctionRegistry& builtins() {
  static const FunctionRegistry kRegistry = [] {
    FunctionRegistry registry;
    registerArithmetic(registry);
    registerComparisons(registry);
    registerDateFunctions(registry);
    registerLike(registry);
    registerLogic(registry);
    registerMathFunctions(registry);
    registerStringFunctions(registry);
    return registry;
  }();
  return kRegistry;
}

}  // namespace

void FunctionRegistry::add(std::initializer_list<std::string_view> names, size_t fewestArguments,
                           size_t mostArguments, const Binder& bind) {
  for (const std::string_view name : names) {
    entries_[std::string(name)] = {.name = std::string(*names.begin()),
                                   .fewestArguments = fewestArguments,
                                   .mostArguments = mostArguments,
                                   .bind = bind};
  }
}

void FunctionRegistry::add(std::initializer_list<std::string_view> names,
                           const ScalarBinding& binding) {
  add(names, binding.parameters.size(), binding.parameters.size(),
      [binding](std::span<const Argument>) { return binding; });
}

std::optional<std::string_view> findScalarFunction(std::string_view name) {
  const auto* entry = findEntry(name, builtins());
  return entry == nullptr ? std::nullopt : std::optional<std::string_view>(entry->name);
}

std::vector<std::string> scalarFunctionNames() {
  std::vector<std::string> names;
  for (const auto& [name, entry] : builtins().entries()) {
    if (name.front() >= 'a' && name.front() <= 'z') {
      names.push_back(name);
    }
  }
  return names;
}

ScalarBinding bindScalarFunction(std::string_view name, std::span<const Argument> arguments) {
  const auto* entry = findEntry(name, builtins());
  if (entry == nullptr) {
    throwUser(ErrorCode::UnknownFunction, "Unknown function '{}'{}", name,
              didYouMean(name, scalarFunctionNames()));
  }
  if (arguments.size() >= entry->fewestArguments && arguments.size() <= entry->mostArguments) {
    std::optional<ScalarBinding> binding = entry->bind(arguments);
    if (binding && std::ranges::equal(arguments, binding->parameters, canCast, &Argument::type)) {
      return *std::move(binding);
    }
  }
  std::vector<std::string> types;
  for (const Argument& argument : arguments) {
    types.push_back(argument.type.toString());
  }
  throwUser(ErrorCode::WrongArguments, "'{}' does not take the arguments ({})", name,
            fmt::join(types, ", "));
}

}  // namespace tarn
