// How families of scalar functions declare themselves.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "function/kernel.h"
#include "function/scalar_function.h"

namespace tarn {

/// Settles a call, or gives nothing if the function does not take such arguments.
using Binder = std::function<std::optional<ScalarBinding>(std::span<const Argument>)>;

class FunctionRegistry {
 public:
  struct Entry {
    std::string name;
    size_t fewestArguments = 0;
    size_t mostArguments = 0;
    Binder bind;
  };

  /// `names` are in lower case, the main one first.
  void add(std::initializer_list<std::string_view> names, size_t fewestArguments,
           size_t mostArguments, const Binder& bind);
  /// For a function with one signature.
  void add(std::initializer_list<std::string_view> names, const ScalarBinding& binding);

  /// Declares a function of fixed types, written for one row as mapRows() takes it.
  template <typename Out, typename... In, typename Function>
  void addRowwise(std::initializer_list<std::string_view> names, std::vector<Type> parameters,
                  const Type& result, Function function) {
    add(names, {.parameters = std::move(parameters),
                .result = result,
                .kernel = rowwise<Out, In...>(result, function)});
  }

  template <typename Out, typename... In, typename Function>
  static ScalarKernel rowwise(const Type& result, Function function) {
    return [=](Arguments arguments, size_t rows) {
      return mapRows<Out, In...>(result, arguments, rows, function);
    };
  }

  const std::map<std::string, Entry, std::less<>>& entries() const { return entries_; }

 private:
  std::map<std::string, Entry, std::less<>> entries_;
};

void registerArithmetic(FunctionRegistry& registry);
void registerComparisons(FunctionRegistry& registry);
void registerDateFunctions(FunctionRegistry& registry);
void registerLike(FunctionRegistry& registry);
void registerLogic(FunctionRegistry& registry);
void registerMathFunctions(FunctionRegistry& registry);
void registerStringFunctions(FunctionRegistry& registry);

}  // namespace tarn
