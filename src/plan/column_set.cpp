#include "plan/column_set.h"

#include <algorithm>
#include <iterator>

#include "base/serialization.h"
#include "expr/traversal.h"

namespace tarn {

ColumnSet::ColumnSet(std::vector<ColumnId> columns) : columns_(std::move(columns)) {
  std::ranges::sort(columns_);
  columns_.erase(std::ranges::unique(columns_).begin(), columns_.end());
}

ColumnSet ColumnSet::of(const ExprPtr& expr) {
  ColumnSet result;
  result.columns_ = columnsOf(*expr);
  return result;
}

bool ColumnSet::contains(ColumnId column) const {
  return std::ranges::binary_search(columns_, column);
}

bool ColumnSet::containsAll(const ColumnSet& other) const {
  return std::ranges::all_of(other, [&](ColumnId column) { return contains(column); });
}

bool ColumnSet::intersects(const ColumnSet& other) const {
  return std::ranges::any_of(other, [&](ColumnId column) { return contains(column); });
}

void ColumnSet::insert(ColumnId column) {
  const auto place = std::ranges::lower_bound(columns_, column);
  if (place == columns_.end() || *place != column) {
    columns_.insert(place, column);
  }
}

ColumnSet ColumnSet::operator|(const ColumnSet& other) const {
  ColumnSet result;
  result.columns_.reserve(size() + other.size());
  std::ranges::set_union(columns_, other.columns_, std::back_inserter(result.columns_));
  return result;
}

ColumnSet ColumnSet::operator&(const ColumnSet& other) const {
  ColumnSet result;
  std::ranges::set_intersection(columns_, other.columns_, std::back_inserter(result.columns_));
  return result;
}

ColumnSet ColumnSet::operator-(const ColumnSet& other) const {
  ColumnSet result;
  std::ranges::set_difference(columns_, other.columns_, std::back_inserter(result.columns_));
  return result;
}

void ColumnSet::encode(Encoder& encoder) const {
  encoder.write(columns_);
}

ColumnSet ColumnSet::decode(Decoder& decoder) {
  return ColumnSet(decoder.read<std::vector<ColumnId>>());
}

}  // namespace tarn
