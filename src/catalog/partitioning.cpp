#include "catalog/partitioning.h"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/names.h"
#include "catalog/row_keys.h"
#include "expr/bounds.h"
#include "expr/constant_folding.h"
#include "function/decimal.h"

namespace tarn {
namespace {

constexpr size_t kLongestAutomaticName = 200;

std::string valueText(const std::optional<Value>& value) {
  if (!value || value->isNull()) {
    return value ? "NULL" : "MAXVALUE";
  }
  std::string quoted = "'";
  for (const char letter : value->toString()) {
    quoted.append(letter == '\'' || letter == '\\' ? "\\" : "").push_back(letter);
  }
  return quoted + '\'';
}

[[noreturn]] void throwTooMany() {
  throwUser(ErrorCode::NotSupported, "A table may have at most {} partitions", kMostPartitions);
}

[[noreturn]] void throwOverlap(const Partition& one, const Partition& other, const TableKey& key) {
  throwUser(ErrorCode::WrongArguments, "Partition '{}' {} overlaps partition '{}' {}", one.name,
            valuesText(one, key), other.name, valuesText(other, key));
}

void settleRanges(std::vector<Partition>& partitions, const TableKey& key) {
  std::multimap<std::string, Partition> byLower;
  for (Partition& partition : partitions) {
    std::string lower = sortKeyOf(partition.tuples[0]);
    if (lower >= sortKeyOf(partition.tuples[1])) {
      throwUser(ErrorCode::WrongArguments, "Partition '{}' {} holds no value", partition.name,
                valuesText(partition, key));
    }
    byLower.emplace(std::move(lower), std::move(partition));
  }
  partitions.clear();
  for (auto& [lower, partition] : byLower) {
    if (!partitions.empty() && lower < sortKeyOf(partitions.back().tuples[1])) {
      throwOverlap(partition, partitions.back(), key);
    }
    partitions.push_back(std::move(partition));
  }
}

void checkLists(std::span<const Partition> partitions, const TableKey& key) {
  std::map<std::string, const Partition*> owners;
  for (const Partition& partition : partitions) {
    const auto claim = [&](std::string item) {
      if (const auto [owner, isNew] = owners.emplace(std::move(item), &partition); !isNew) {
        throwOverlap(partition, *owner->second, key);
      }
    };
    std::ranges::for_each(partition.tuples, claim, sortKeyOf);
    if (partition.tuples.empty()) {
      claim("");
    }
  }
}

/// Of a range's first column. Its types are all held as integers.
ColumnBounds rangeBounds(const Partition& partition) {
  const std::optional<Value>& lower = partition.tuples[0][0];
  const PartitionTuple& upper = partition.tuples[1];
  if (!lower) {
    // It begins at MAXVALUE, and only a later column of its bounds differs.
    return {.mayHaveNulls = false, .mayHaveValues = false};
  }
  ColumnBounds bounds{.mayHaveNulls = lower->isNull()};
  if (!lower->isNull()) {
    bounds.min = lower;
  }
  if (upper[0] && !upper[0]->isNull()) {
    // Unless a later column of the bound lets some in, rows end just before its first value.
    const bool isExcluded = std::ranges::all_of(
        upper | std::views::drop(1), [](const auto& value) { return value && value->isNull(); });
    const Type& type = upper[0]->type();
    const Int128 end = upper[0]->asInteger();
    if (isExcluded && end == ExactRange(type).least) {
      bounds.mayHaveValues = false;
    } else {
      bounds.max = Value::integer(type, end - (isExcluded ? 1 : 0));
    }
  }
  return bounds;
}

/// As Doris names it: letters and digits, other bytes in hexadecimal, and then the length.
std::string listName(const PartitionTuple& tuple) {
  std::string name = "p";
  for (const std::optional<Value>& value : tuple) {
    const std::string text = value->isNull() ? "X" : value->toString();
    for (const unsigned char byte : text) {
      name += std::isalnum(byte) != 0 ? std::string(1, static_cast<char>(byte))
                                      : fmt::format("{:02x}", byte);
    }
    name += value->isNull() ? "" : std::to_string(text.size());
  }
  return name.substr(0, kLongestAutomaticName);
}

std::string rangeName(const Value& lower) {
  std::string digits = lower.toString();
  std::erase_if(digits, [](unsigned char letter) { return std::isdigit(letter) == 0; });
  digits.resize(std::string_view("yyyymmddhhmmss").size(), '0');
  return "p" + digits;
}

}  // namespace

std::string sortKeyOf(const PartitionTuple& tuple) {
  std::string key;
  for (const std::optional<Value>& value : tuple) {
    key += value ? RowKeys::of(*value) : std::string(1, RowKeys::kAboveAll);
  }
  return key;
}

std::string tupleText(const PartitionTuple& tuple) {
  return fmt::format("({})", fmt::join(tuple | std::views::transform(valueText), ", "));
}

std::string valuesText(const Partition& partition, const TableKey& key) {
  return fmt::format("{}{})", key.kind == KeyKind::RangePartition ? '[' : '(',
                     fmt::join(partition.tuples | std::views::transform(tupleText), ", "));
}

std::optional<Value> advanceBy(const Value& time, int64_t count, std::string_view unit) {
  const bool isQuarter = unit == "quarter";
  const ExprPtr later =
      makeCall(fmt::format("{}s_add", isQuarter ? "month" : unit),
               {makeLiteral(time), makeLiteral(Value::bigInt(count * (isQuarter ? 3 : 1)))});
  try {
    const Value value = evaluateConstant(makeCast(later, time.type()));
    return value.isNull() ? std::nullopt : std::optional(value);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void settlePartitions(TableDefinition& table) {
  const TableKey* key = table.partitionKey();
  if (table.partitions.size() > kMostPartitions) {
    throwTooMany();
  }
  for (std::set<std::string> names; const Partition& partition : table.partitions) {
    if (!names.insert(partition.name).second) {
      throwUser(ErrorCode::WrongArguments, "Duplicate partition name '{}'", partition.name);
    }
  }
  if (key != nullptr && key->kind == KeyKind::RangePartition) {
    settleRanges(table.partitions, *key);
  } else if (key != nullptr) {
    checkLists(table.partitions, *key);
  }
}

bool mayHoldMatch(const TableDefinition& table, const Partition& partition,
                  std::span<const ExprPtr> predicates) {
  const TableKey& key = *table.partitionKey();
  const std::vector<uint32_t> columns = table.positionsOf(key);
  // Predicates may also read the columns that a scan adds.
  std::vector<ColumnBounds> bounds(table.columns.size() + 2);
  const auto passes = [&] {
    return std::ranges::all_of(predicates,
                               [&](const ExprPtr& test) { return mayMatch(*test, bounds); });
  };
  if (key.kind == KeyKind::RangePartition) {
    bounds[columns.front()] = rangeBounds(partition);
    return passes();
  }
  return partition.tuples.empty() ||
         std::ranges::any_of(partition.tuples, [&](const PartitionTuple& item) {
           for (const auto& [column, value] : std::views::zip(columns, item)) {
             bounds[column] = value->isNull() ? ColumnBounds{.mayHaveValues = false}
                                              : ColumnBounds{value, value, false};
           }
           return passes();
         });
}

PartitionRouter::PartitionRouter(const TableDefinition& table, std::span<const std::string> names)
    : key_(*table.partitionKey()),
      columns_(table.positionsOf(key_)),
      isNamed_(names.empty() ? 0 : table.partitions.size()) {
  for (const Partition& partition : table.partitions) {
    add(partition);
  }
  for (const std::string& name : names) {
    isNamed_[table.partitionNamed(name)] = true;
  }
}

void PartitionRouter::add(Partition partition) {
  const auto position = static_cast<uint32_t>(partitions_.size());
  if (key_.kind == KeyKind::RangePartition) {
    entries_.emplace(sortKeyOf(partition.tuples[0]),
                     Entry{position, sortKeyOf(partition.tuples[1])});
  } else if (partition.tuples.empty()) {
    fallback_ = position;
  } else {
    for (const PartitionTuple& item : partition.tuples) {
      entries_.emplace(sortKeyOf(item), Entry{.partition = position});
    }
  }
  partitions_.push_back(std::move(partition));
}

uint32_t PartitionRouter::find(std::string_view key) const {
  const auto after = entries_.upper_bound(key);
  if (after == entries_.begin()) {
    return fallback_;
  }
  const auto& [lower, entry] = *std::prev(after);
  return key == lower || key < entry.upper ? entry.partition : fallback_;
}

uint32_t PartitionRouter::addAutomatic(PartitionTuple tuple) {
  if (partitions_.size() == kMostPartitions) {
    throwTooMany();
  }
  if (key_.kind == KeyKind::ListPartition) {
    add({.name = listName(tuple), .tuples = {tuple}});
    return partitions_.size() - 1;
  }
  const Value lower = evaluateConstant(makeCast(
      makeCall("date_trunc", {makeLiteral(*tuple[0]), makeLiteral(Value::string(key_.method))}),
      tuple[0]->type()));
  if (lower.isNull()) {
    return kNone;
  }
  Partition range{.name = rangeName(lower),
                  .tuples = {{lower}, {advanceBy(lower, 1, key_.method)}}};
  const auto next = entries_.lower_bound(sortKeyOf(range.tuples[1]));
  if (next != entries_.begin() && std::prev(next)->second.upper > sortKeyOf(range.tuples[0])) {
    throwOverlap(range, partitions_[std::prev(next)->second.partition], key_);
  }
  add(std::move(range));
  return partitions_.size() - 1;
}

std::vector<uint32_t> PartitionRouter::route(const Batch& batch) {
  const RowKeys keys(batch, columns_);
  std::vector<uint32_t> routes(batch.rows);
  for (size_t row = 0; row < batch.rows; ++row) {
    if (row > 0 && keys[row] == keys[row - 1]) {
      routes[row] = routes[row - 1];
      continue;
    }
    uint32_t found = find(keys[row]);
    if (!isNamed_.empty()) {
      found = found != kNone && isNamed_[found] ? found : kNone;
    } else if (found == kNone && !key_.method.empty()) {
      found = addAutomatic(tupleAt(batch, row));
    }
    routes[row] = found;
  }
  return routes;
}

PartitionTuple PartitionRouter::tupleAt(const Batch& batch, size_t row) const {
  PartitionTuple tuple;
  for (const uint32_t column : columns_) {
    tuple.emplace_back(batch.columns[column]->valueAt(row));
  }
  return tuple;
}

std::string PartitionRouter::complaint(const Batch& batch, size_t row) const {
  return fmt::format("{} holds the value {} of ({})",
                     isNamed_.empty() ? "No partition" : "None of the named partitions",
                     tupleText(tupleAt(batch, row)), fmt::join(key_.columns, ", "));
}

}  // namespace tarn
