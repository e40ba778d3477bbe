#include "connector/lakescan/row_combination.h"

#include "connector/lakescan/key_table.h"
#include "vector/dispatch.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

/// One column at the groups' rows, in their order. `sorted` are those rows in the inputs' order,
/// and `places` says where each is among them.
ColumnPtr gather(const LakeAccess& access, const LakeLayout& layout, const MergeOnRead& merge,
                 uint32_t column, std::span<const InputRow> sorted, Rows places) {
  MemoryReservation memory(access.store.memory(), "the rows of a merge on read");
  std::vector<ColumnPtr> parts;
  while (!sorted.empty()) {
    const uint32_t input = sorted.front().input;
    const LakeSource& source = merge.inputs[input];
    readSource(access, source, layout.mappings[source.mapping], {&column, 1},
               [&](const Batch& batch, uint64_t firstRow) {
                 const InputRow end{input, static_cast<uint32_t>(firstRow + batch.rows)};
                 std::vector<uint32_t> rows;
                 for (; !sorted.empty() && sorted.front() < end; sorted = sorted.subspan(1)) {
                   rows.push_back(sorted.front().row - firstRow);
                 }
                 parts.push_back(detach(take(batch.columns.front(), rows)));
                 memory.grow(parts.back()->retainedBytes());
               });
  }
  return take(concatenate(layout.schema[column].type, parts), places);
}

/// The folds that choose one of a group's values.
ColumnPtr choose(const ColumnPtr& values, Fold fold, const RowGroups& groups) {
  const bool compares = fold == Fold::Min || fold == Fold::Max;
  const OrderedRows order({.columns = {values}, .rows = values->size()},
                          sequence(0, compares ? 1 : 0));
  const auto replaces = [&](uint32_t chosen, uint32_t row) {
    if (fold == Fold::First || fold == Fold::Last) {
      return fold == Fold::Last;
    }
    return !values->isNull(row) && (values->isNull(chosen) || fold == Fold::LastNotNull ||
                                    (fold == Fold::Min && order[row] < order[chosen]) ||
                                    (fold == Fold::Max && order[row] > order[chosen]));
  };
  std::vector<uint32_t> chosen(groups.starts.begin(), groups.starts.end() - 1);
  for (size_t group = 0; group < groups.size(); ++group) {
    for (uint32_t row = groups.starts[group] + 1; row < groups.starts[group + 1]; ++row) {
      chosen[group] = replaces(chosen[group], row) ? row : chosen[group];
    }
  }
  return take(values, chosen);
}

template <typename T>
T checkedSum(T sum, T value, const Type& type) {
  if constexpr (std::is_floating_point_v<T>) {
    return sum + value;
  } else {
    const bool overflows = __builtin_add_overflow(sum, value, &sum);
    const Int128 limit = type.is(TypeKind::Decimal) ? kPowersOfTen[type.precision()] : kInt128Max;
    if (overflows || sum >= limit || sum <= -limit) {
      throwData("The sum of a key's rows is out of range for {}", type.toString());
    }
    return sum;
  }
}

template <typename T>
Buffer sumsOf(const Column& values, const RowGroups& groups) {
  const Buffer sums = Buffer::zeroed<T>(groups.size());
  for (size_t group = 0; group < groups.size(); ++group) {
    T& sum = sums.as<T>()[group];
    for (uint32_t row = groups.starts[group]; row < groups.starts[group + 1]; ++row) {
      sum = values.isNull(row) ? sum : checkedSum(sum, values.values<T>()[row], values.type());
    }
  }
  return sums;
}

ColumnPtr sum(const ColumnPtr& values, const RowGroups& groups) {
  Buffer sums;
  if (values->type().isFloating()) {
    sums = values->type().is(TypeKind::Float) ? sumsOf<float>(*values, groups)
                                              : sumsOf<double>(*values, groups);
  } else {
    dispatchInteger(values->physical(), [&]<typename T> { sums = sumsOf<T>(*values, groups); });
  }
  return Column::flat(values->type(), groups.size(), sums,
                      choose(values, Fold::LastNotNull, groups)->validity());
}

}  // namespace

Batch combineRows(const LakeAccess& access, const LakeLayout& layout, const MergeOnRead& merge,
                  const RowGroups& groups) {
  std::vector<InputRow> sorted = groups.rows;
  std::ranges::sort(sorted);
  std::vector<uint32_t> places;
  for (const InputRow row : groups.rows) {
    places.push_back(std::ranges::lower_bound(sorted, row) - sorted.begin());
  }
  MemoryReservation memory(access.store.memory(), "the rows of a merge on read");
  Batch combined{.rows = groups.size()};
  for (uint32_t column = 0; column < merge.folds.size(); ++column) {
    if (groups.size() == 0 || layout.schema[column].type.is(TypeKind::Unsupported)) {
      combined.columns.push_back(Column::constant(Value(), groups.size()));
      continue;
    }
    const ColumnPtr values = gather(access, layout, merge, column, sorted, places);
    const Fold fold = merge.folds[column];
    combined.columns.push_back(
        detach(fold == Fold::Sum ? sum(values, groups) : choose(values, fold, groups)));
    memory.grow(combined.columns.back()->retainedBytes());
  }
  return combined;
}

}  // namespace tarn
