#include "connector/filescan/path_partitions.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/error.h"
#include "base/names.h"
#include "base/serialization.h"
#include "connector/filescan/declared_readers.h"
#include "function/cast.h"
#include "io/http_client.h"

namespace tarn {
namespace {

constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

/// Calls `visit(key, value)` for each `key=value` folder of a path, outermost first.
void forEachPair(std::string_view path, auto visit) {
  for (const auto part : std::views::split(path.substr(0, path.rfind('/') + 1), '/')) {
    const std::string_view name(part);
    const size_t equals = name.find('=');
    if (equals != 0 && equals != std::string_view::npos) {
      const std::string_view value = name.substr(equals + 1);
      visit(unescapePercents(name.substr(0, equals)), value == kNullPartition
                                                          ? Value::null(TypeKind::String)
                                                          : Value::string(unescapePercents(value)));
    }
  }
}

/// The values as `type`, if each of them then prints as it was written.
std::optional<std::vector<Value>> convertExactly(std::span<const Value> texts, const Type& type) {
  std::vector<Value> values;
  for (size_t i = 0; i < texts.size(); ++i) {
    values.push_back(i > 0 && texts[i] == texts[i - 1] ? values.back() : castValue(texts[i], type));
    if (!texts[i].isNull() &&
        (values.back().isNull() || values.back().toString() != texts[i].asBytes())) {
      return std::nullopt;
    }
  }
  return values;
}

void inferType(Field& column, std::vector<Value>& values) {
  if (std::ranges::all_of(values, &Value::isNull)) {
    return;
  }
  for (const TypeKind kind : {TypeKind::BigInt, TypeKind::Date}) {
    if (std::optional<std::vector<Value>> converted = convertExactly(values, kind)) {
      column.type = kind;
      values = *std::move(converted);
      return;
    }
  }
}

}  // namespace

std::string escapeForPath(std::string_view text) {
  constexpr std::string_view kEscaped = "\"#%'*/:=?\\{[]^\x7f";
  std::string escaped;
  for (const char byte : text) {
    const bool isControl = byte >= 0 && byte < ' ';
    escaped += isControl || kEscaped.contains(byte) ? fmt::format("%{:02X}", static_cast<int>(byte))
                                                    : std::string(1, byte);
  }
  return escaped;
}

void extendPartitionName(std::string& name, std::string_view key, const Value& value) {
  name += fmt::format("{}{}=", name.empty() ? "" : "/", escapeForPath(key));
  if (value.isNull()) {
    name += kNullPartition;
  } else if (value.type().is(TypeKind::Binary)) {
    for (const uint8_t byte : value.asBytes()) {
      name += fmt::format("%{:02X}", byte);
    }
  } else {
    name += escapeForPath(value.toString());
  }
}

ColumnBounds boundsOfAny(std::span<const Value> values) {
  ColumnBounds bounds{.mayHaveNulls = false, .mayHaveValues = false};
  for (const Value& value : values) {
    if (value.isNull()) {
      bounds.mayHaveNulls = true;
    } else {
      bounds.mayHaveValues = true;
      bounds.min = std::min(bounds.min.value_or(value), value);
      bounds.max = std::max(bounds.max.value_or(value), value);
    }
  }
  return bounds;
}

PathPartitions PathPartitions::only(std::span<const size_t> files) const {
  PathPartitions chosen{.columns = columns};
  for (const std::vector<Value>& all : values) {
    chosen.values.push_back(itemsAt(all, files));
  }
  for (const auto& [column, all] : valuesOfStored) {
    chosen.valuesOfStored.emplace(column, itemsAt(all, files));
  }
  return chosen;
}

GroupMember PathPartitions::describe(size_t file, const FileVersion& version,
                                     const Schema& stored) const {
  std::vector<std::pair<std::string_view, Value>> keys;
  for (const auto& [column, all] : std::views::zip(columns, values)) {
    keys.emplace_back(column.name, all[file]);
  }
  for (const auto& [column, all] : valuesOfStored) {
    keys.emplace_back(stored[column].name, all[file]);
  }
  const std::string path = toLowerAscii(version.path);
  std::ranges::stable_sort(keys, {}, [&](const auto& key) {
    return path.rfind(fmt::format("/{}=", toLowerAscii(key.first)));
  });
  GroupMember member{.version = serialize(version) + serialize(keys)};
  for (const auto& [key, value] : keys) {
    extendPartitionName(member.partition, key, value);
  }
  return member;
}

void PathPartitions::yieldTo(const Schema& stored) {
  for (size_t column = 0; column < stored.size(); ++column) {
    const auto found = std::ranges::find(columns, toLowerAscii(stored[column].name),
                                         [](const Field& own) { return toLowerAscii(own.name); });
    if (found != columns.end()) {
      const auto own = values.begin() + (found - columns.begin());
      valuesOfStored.emplace(column, std::move(*own));
      values.erase(own);
      columns.erase(found);
    }
  }
}

Value PathPartitions::standInFor(size_t column, const Field& field, size_t file) const {
  const auto found = valuesOfStored.find(column);
  if (found == valuesOfStored.end() || found->second[file].isNull()) {
    return Value::null(field.type);
  }
  const Value text = Value::string(found->second[file].toString());
  Value value = canCast(text.type(), field.type) ? castValue(text, field.type) : Value();
  if (value.isNull()) {
    throwData("The folder '{}={}' holds no {}, which is that column's type in other files",
              field.name, text.asBytes(), field.type.toString());
  }
  return value;
}

bool PathPartitions::mayMatch(size_t file, ColumnId first, FilterChain& filters) const {
  const std::span<const ColumnId> tested = filters.columns();
  std::vector<ColumnBounds> known(tested.empty() ? 0 : tested.back() + 1);
  auto own = tested | std::views::filter([&](ColumnId column) {
               return column >= first && column - first < columns.size();
             });
  for (const ColumnId column : own) {
    known[column] = boundsOfConstant(values[column - first][file]);
  }
  // Bounds judge only comparisons. As a dictionary, the value also goes through functions.
  return filters.enter(known) && std::ranges::all_of(own, [&](ColumnId column) {
           return filters.mayMatchDictionary(
               column, Column::constant(values[column - first][file], 1)->base());
         });
}

PathPartitions detectPartitions(std::span<const FileVersion> files, std::string_view root) {
  if (!files.front().path.starts_with(root)) {
    root = root.substr(0, root.rfind('/', root.find_first_of("*?[{")) + 1);
  }
  PathPartitions found;
  std::map<std::string, size_t> positions;
  for (size_t file = 0; file < files.size(); ++file) {
    const std::string_view path = files[file].path;
    forEachPair(path.substr(std::min(root.size(), path.size())), [&](std::string key, Value value) {
      const auto [position, isNew] = positions.emplace(toLowerAscii(key), positions.size());
      if (isNew) {
        found.columns.push_back({.name = std::move(key), .type = TypeKind::String});
        found.values.emplace_back(files.size(), Value::null(TypeKind::String));
      }
      found.values[position->second][file] = std::move(value);
    });
  }
  for (size_t column = 0; column < found.columns.size(); ++column) {
    inferType(found.columns[column], found.values[column]);
  }
  return found;
}

PathPartitions namedPartitions(std::span<const FileVersion> files,
                               std::span<const std::string> keys) {
  PathPartitions found;
  for (const std::string& key : keys) {
    const std::string folded = toLowerAscii(key);
    if (std::ranges::count(keys, folded, toLowerAscii) > 1) {
      throwUser(ErrorCode::DuplicateColumn, "path_partition_keys names '{}' twice", key);
    }
    found.columns.push_back({.name = key, .type = TypeKind::String});
    std::vector<Value>& values = found.values.emplace_back();
    for (const FileVersion& file : files) {
      std::optional<Value> innermost;
      forEachPair(file.path, [&](std::string_view name, Value value) {
        if (toLowerAscii(name) == folded) {
          innermost = std::move(value);
        }
      });
      if (!innermost) {
        throwUser(ErrorCode::WrongArguments,
                  "path_partition_keys names '{}', but '{}' lies in no folder '{}=...'", key,
                  file.path, key);
      }
      values.push_back(*std::move(innermost));
    }
  }
  return found;
}

}  // namespace tarn
