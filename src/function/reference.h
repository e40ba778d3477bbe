// What users are told about each function. SHOW FUNCTIONS and docs/functions.md come from here.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace tarn {

struct FunctionDescription {
  /// In lower case, with spaces between them. The main one comes first.
  std::string_view names;
  /// What follows the name: "(text, count) -> STRING". Square brackets mark what is optional.
  std::string_view signature;
  /// One line.
  std::string_view summary;
  /// What follows SELECT in a query that gives one value, and the text of that value.
  std::string_view example;
  std::string_view result;
  /// As in "Strings". The registry fills it in.
  std::string_view family = {};

  std::string_view mainName() const { return names.substr(0, names.find(' ')); }
  std::vector<std::string_view> allNames() const;
};

/// Every function that SQL can call by name, family by family.
std::span<const FunctionDescription> describeFunctions();

/// The values that a call of this scalar function needs from its session, to be passed as literals
/// before its own arguments. They are named as session functions are: "$time_zone" is a STRING, and
/// "$instant" is the statement's start, as BIGINT microseconds since 1970.
std::span<const std::string_view> sessionArgumentsOf(std::string_view function);

}  // namespace tarn
