#include "function/registry.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "function/cast.h"

namespace tarn {

std::vector<std::string_view> FunctionDescription::allNames() const {
  std::vector<std::string_view> all;
  for (const auto name : std::views::split(names, ' ')) {
    all.emplace_back(name);
  }
  return all;
}

namespace functions {

ScalarBinding bindAllAs(const Type& type, Call call, const Type& result, ScalarKernel kernel,
                        FunctionTraits traits) {
  return {.parameters = std::vector(call.size(), type),
          .result = result,
          .traits = traits,
          .kernel = std::move(kernel)};
}

std::optional<std::string> literalText(const Argument& argument) {
  const std::optional<Value>& value = argument.constant;
  return value && !value->isNull() ? std::optional(value->toString()) : std::nullopt;
}

std::optional<int64_t> literalInteger(const Argument& argument) {
  if (!argument.constant || !canCast(argument.type, TypeKind::BigInt)) {
    return std::nullopt;
  }
  const Value value = castValue(*argument.constant, TypeKind::BigInt);
  return value.isNull() ? std::nullopt : std::optional<int64_t>(value.asInteger());
}

const Registry::Entry* Registry::find(std::string_view name) const {
  const auto found = entries_.find(toLowerAscii(name));
  return found == entries_.end() ? nullptr : &found->second;
}

void Registry::add(const FunctionDescription& description, Arity arity, const Binder& bind,
                   std::span<const std::string_view> sessionArguments) {
  addEntry(description, {.arity = arity, .bindScalar = bind, .sessionArguments = sessionArguments});
}

void Registry::add(const FunctionDescription& description, const Overload& overload,
                   std::span<const std::string_view> sessionArguments) {
  add(
      description, {overload.fewestArguments(), overload.mostArguments()},
      [overload](Call call) { return overload.bind(call.size()); }, sessionArguments);
}

void Registry::add(const FunctionDescription& description,
                   std::initializer_list<Overload> overloads) {
  add(description, Arity(), [all = std::vector(overloads)](Call call) -> MaybeBinding {
    const auto found = std::ranges::find(all, call.size(), &Overload::mostArguments);
    return found == all.end() ? MaybeBinding() : found->bind();
  });
}

void Registry::addAggregate(const FunctionDescription& description, Arity arity,
                            const AggregateBinder& bind, ArgumentRange settings) {
  addEntry(description, {.arity = arity, .bindAggregate = bind, .settings = settings});
}

void Registry::addOperator(std::string_view name, Arity arity, const Binder& bind) {
  entries_[name] = {.name = name, .arity = arity, .bindScalar = bind};
}

void Registry::describe(const FunctionDescription& description) {
  descriptions_.emplace_back(description).family = family_;
}

void Registry::addEntry(const FunctionDescription& description, Entry entry) {
  describe(description);
  entry.name = description.mainName();
  entry.signature = description.signature;
  for (const std::string_view name : description.allNames()) {
    check(entries_.emplace(name, entry).second, "a function is declared once");
  }
}

}  // namespace functions
}  // namespace tarn
