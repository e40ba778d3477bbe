// How families of functions declare themselves: each function once, with what users are told of it.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "function/aggregate_function.h"
#include "function/reference.h"
#include "function/rowwise.h"

namespace tarn::functions {

using Call = std::span<const Argument>;
using MaybeBinding = std::optional<ScalarBinding>;
/// Settles a call, or gives nothing if the function does not take such arguments.
using Binder = std::function<MaybeBinding(Call)>;

/// An aggregate function, settled for one call. AggregateSignature explains the members.
struct AggregateBinding {
  std::vector<Type> parameters;
  std::unique_ptr<const AggregateFunction> function;
  bool skipsNulls = true;
  bool ignoresRepeats = false;
};
/// Those of an aggregate's arguments.
using Types = std::span<const Type>;
using MaybeAggregate = std::optional<AggregateBinding>;
using AggregateBinder = std::function<MaybeAggregate(Types)>;

/// The fewest and the most arguments.
struct Arity {
  size_t fewest = 0;
  size_t most = SIZE_MAX;

  bool admits(size_t count) const { return count >= fewest && count <= most; }
};

/// A call of `function` with the given arguments, all of one type.
ScalarBinding bindAllAs(const Type& type, Call call, const Type& result, ScalarKernel kernel,
                        FunctionTraits traits = {});

/// The value of a literal that is not NULL, as text.
std::optional<std::string> literalText(const Argument& argument);
/// The value of a literal as a BIGINT, if it has one.
std::optional<int64_t> literalInteger(const Argument& argument);

class Registry {
 public:
  struct Entry {
    std::string_view name;
    std::string_view signature;
    Arity arity;
    /// One of these two is set.
    Binder bindScalar;
    AggregateBinder bindAggregate;
    ArgumentRange settings;
    /// See sessionArgumentsOf(). The arity and the binder count them as arguments.
    std::span<const std::string_view> sessionArguments;
  };

  static const Registry& builtins();

  /// Null if `name`, in any case, is none of them.
  const Entry* find(std::string_view name) const;
  std::span<const FunctionDescription> descriptions() const { return descriptions_; }

  /// What is added from here on belongs to this family.
  void beginFamily(std::string_view family) { family_ = family; }

  /// The text of a description must outlive the registry, as a literal does, or what keep() gives.
  void add(const FunctionDescription& description, Arity arity, const Binder& bind,
           std::span<const std::string_view> sessionArguments = {});
  void add(const FunctionDescription& description, const Overload& overload,
           std::span<const std::string_view> sessionArguments = {});
  /// Overloads that differ in their number of arguments.
  void add(const FunctionDescription& description, std::initializer_list<Overload> overloads);
  void addAggregate(const FunctionDescription& description, Arity arity,
                    const AggregateBinder& bind, ArgumentRange settings = {.end = 0});
  /// For what SQL cannot call by name.
  void addOperator(std::string_view name, Arity arity, const Binder& bind);
  /// For a function that the planner or the session computes.
  void describe(const FunctionDescription& description);

  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

 private:
  void addEntry(const FunctionDescription& description, Entry entry);

  std::map<std::string_view, Entry> entries_;
  std::vector<FunctionDescription> descriptions_;
  std::deque<std::string> texts_;
  std::string_view family_;
};

}  // namespace tarn::functions
