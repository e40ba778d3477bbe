#include "connector/es/search.h"

#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "connector/es/pushdown.h"
#include "function/time_zone.h"

namespace tarn::es {
namespace {

/// Doris finds more doc values than this no quicker than `_source`.
constexpr size_t kMostColumnsFromDocValues = 25;
/// The server's default limit.
constexpr size_t kMostDocValues = 100;
/// Documents may be large, and a page of them is held whole.
constexpr uint64_t kLargestSourcePage = 1024;

bool needsSource(const FieldMapping& field) {
  return field.hasStandIns || (field.origin == Origin::Source && !field.hasDocValues);
}

std::string fieldRequest(const FieldMapping& field) {
  return field.date
             ? fmt::format(R"({{"field":{},"format":"{}"}})", jsonString(field.name), kDateFormat)
             : jsonString(field.name);
}

std::string member(std::string_view key, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format(R"(,"{}":[{}])", key, fmt::join(items, ","));
}

std::string sortOf(std::span<const SortKey> order, const Layout& layout) {
  std::vector<std::string> keys;
  for (const SortKey& key : order) {
    keys.push_back(fmt::format(
        R"({{{}:{{"order":"{}","missing":"{}"}}}})", jsonString(layout.fields[key.column].name),
        key.descending ? "desc" : "asc", key.nullsFirst ? "_first" : "_last"));
  }
  // The order in which documents are stored is the quickest.
  return member("sort", keys.empty() ? std::vector<std::string>{R"("_doc")"} : keys);
}

}  // namespace

bool isSortable(const FieldMapping& field, std::string_view timeZone) {
  if (!field.hasDocValues || !field.terms || !field.terms->isComplete()) {
    return false;
  }
  // A missing number sorts as its type's least or greatest value, and so ties with that.
  if (!field.date) {
    return field.type.is(TypeKind::String);
  }
  const bool isFixedZone = timeZone.find_first_of("+-") == 0 || LocalClock(timeZone).isUtc();
  return !field.date->hasNanos && (!field.date->isInstant || isFixedZone);
}

Search::Search(const TableHandle& handle, const Layout& layout, const Switches& switches,
               const Settings& settings, std::span<const ExprPtr> filters,
               const std::string& aliasFilter) {
  // Not Query::allOf(), which may give up, as the planner relies on each exact one being applied.
  std::vector<std::string> conditions;
  if (!aliasFilter.empty()) {
    conditions.push_back(aliasFilter);
  }
  for (const std::span<const ExprPtr> predicates : {std::span(handle.predicates), filters}) {
    for (const ExprPtr& predicate : predicates) {
      const Query query = translate(*predicate, {layout, settings.timeZone, switches.pushesLike});
      isFutile_ |= query.findsNone();
      if (!query.findsAll()) {
        conditions.push_back(query.json());
      }
    }
  }
  body_ = fmt::format(R"({{"query":{{"bool":{{"filter":[{}]}}}})", fmt::join(conditions, ","));
  if (handle.columns.empty() && settings.enableAggregatePushdown) {
    body_ += R"(,"size":0,"track_total_hits":true})";
    return;
  }
  body_ += planColumns(handle, layout, switches.readsDocValues);
  const uint64_t largestPage = std::min(settings.batchSize, layout.largestPage);
  body_ += planPages(handle.limit,
                     readsSource_ ? std::min(largestPage, kLargestSourcePage) : largestPage);
  body_ += sortOf(handle.order, layout) + '}';
}

std::string Search::planColumns(const TableHandle& handle, const Layout& layout,
                                bool prefersDocValues) {
  prefersDocValues &= handle.columns.size() <= kMostColumnsFromDocValues;
  for (const ColumnId column : handle.columns) {
    const FieldMapping& field = layout.fields[column];
    columns_.push_back({.field = field, .type = handle.table.schema[column].type});
    readsSource_ |= needsSource(field) || (field.origin == Origin::Source && !prefersDocValues);
  }
  std::vector<std::string> docValues;
  std::vector<std::string> parsed;
  bool readsId = false;
  for (auto& [field, type, section] : columns_) {
    if (field.origin == Origin::Id) {
      section = Section::Id;
      readsId = true;
    } else if (field.origin == Origin::Source && readsSource_) {
      section = Section::Source;
    } else if (field.origin != Origin::Constant) {
      section = Section::Fields;
      const bool isParsed = field.origin == Origin::Server &&
                            (!field.hasDocValues || docValues.size() == kMostDocValues);
      (isParsed ? parsed : docValues).push_back(fieldRequest(field));
    }
  }
  // All of `_source` or none: to leave fields out, the server would parse it and write it again,
  // which respells numbers, so that the keyword 1.50 would come back as 1.5.
  const bool readsStored = readsSource_ || readsId || !parsed.empty();
  return (readsStored ? fmt::format(R"(,"_source":{})", readsSource_)
                      : R"(,"stored_fields":"_none_")") +
         member("docvalue_fields", docValues) + member("fields", parsed);
}

std::string Search::planPages(std::optional<uint64_t> limit, uint64_t largestPage) {
  if (limit && *limit <= largestPage) {
    kind_ = SearchKind::OnePage;
    return fmt::format(R"(,"size":{},"track_total_hits":false)", *limit);
  }
  kind_ = SearchKind::Scroll;
  return fmt::format(R"(,"size":{},"track_total_hits":true)", largestPage);
}

}  // namespace tarn::es
