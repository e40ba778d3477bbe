#include "sql/keywords.h"

#include <algorithm>

namespace tarn {
namespace {

/// Few words are reserved, since files name their columns freely. Some begin syntax that Tarn
/// lacks: were they taken for an alias, a query would run without the clause that was meant.
// clang-format off
constexpr auto kReservedWords = std::to_array<std::string_view>({
    "ALL", "AND", "ANTI", "AS", "ASC", "ASOF", "BETWEEN", "BY", "CASE", "COLLATE", "CROSS", "DESC",
    "DISTINCT", "DIV", "ELSE", "EXCEPT", "EXISTS", "FALSE", "FOR", "FROM", "FULL", "GROUP",
    "HAVING", "IN", "INNER", "INTERSECT", "INTERVAL", "INTO", "IS", "JOIN", "LATERAL", "LEFT",
    "LIKE", "LIMIT", "MINUS", "MOD", "NATURAL", "NOT", "NULL", "ON", "OR", "ORDER", "OUTER", "OVER",
    "PARTITION", "QUALIFY", "REGEXP", "RIGHT", "RLIKE", "SELECT", "SEMI", "TABLESAMPLE", "THEN",
    "TRUE", "UNION", "USING", "VALUES", "WHEN", "WHERE", "WINDOW", "WITH", "XOR"});
// clang-format on
static_assert(std::ranges::is_sorted(kReservedWords));

constexpr auto kReservedFunctions =
    std::to_array<std::string_view>({"LEFT", "LIKE", "MOD", "REGEXP", "RIGHT"});

constexpr auto kBareFunctions = std::to_array<std::string_view>(
    {"CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER", "LOCALTIME",
     "LOCALTIMESTAMP", "SESSION_USER"});

struct ForeignFeature {
  std::string_view key;
  std::string_view feature;
};

constexpr auto kForeignFeatures = std::to_array<ForeignFeature>({
    {"::", "the :: operator; use CAST"},
    {"FETCH", "FETCH FIRST; use LIMIT"},
    {"ILIKE", "ILIKE; use lower() with LIKE"},
    {"OFFSET", "OFFSET other than as in LIMIT 10 OFFSET 5"},
    {"SIMILAR", "SIMILAR TO; use REGEXP"},
    {"STRAIGHT_JOIN", "STRAIGHT_JOIN; use the hint ORDERED"},
});

}  // namespace

std::optional<std::string_view> foreignFeature(std::string_view key) {
  const auto* found = std::ranges::find(kForeignFeatures, key, &ForeignFeature::key);
  return found == kForeignFeatures.end() ? std::nullopt : std::optional(found->feature);
}

bool isReservedWord(std::string_view word) {
  return std::ranges::binary_search(kReservedWords, word);
}

bool isReservedFunction(std::string_view word) {
  return std::ranges::contains(kReservedFunctions, word);
}

bool isBareFunction(std::string_view word) {
  return std::ranges::contains(kBareFunctions, word);
}

}  // namespace tarn
