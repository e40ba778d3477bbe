// Sorts by one key at a time, each within the runs of rows that tie on all those before it. Every
// step sorts plain 64-bit prefixes with SIMD, and the runs that remain after the partition keys and
// after the sort keys are the partitions and the peers.
//
// Partitions need only be together, so the first key is their hash. After that a partition key,
// however long, is compared just once for each row.
#include "exec/window/arranged_rows.h"

#include <algorithm>

#include <hwy/contrib/sort/vqsort.h>

#include "base/work_scope.h"
#include "exec/sort/row_order.h"
#include "vector/dispatch.h"
#include "vector/hash.h"
#include "vector/ordered_bytes.h"
#include "vector/ordering.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

/// Below this many rows, setting up a vectorized sort costs more than it saves.
constexpr size_t kFewestVectorizedRows = 16;

template <typename T>
bool allTie(const Column& column, Rows rows) {
  const bool isNull = column.isNull(rows.front());
  const T& first = column.values<T>()[rows.front()];
  return std::ranges::all_of(rows.subspan(1), [&](uint32_t row) {
    return column.isNull(row) == isNull && (isNull || sqlEqual(column.values<T>()[row], first));
  });
}

/// One key's step.
class RunSplitter {
 public:
  RunSplitter(ColumnPtr column, const SortKey& key, std::span<uint32_t> order)
      : key_{.columns = {column}, .rows = column->size()},
        rowOrder_(std::array{SortKey{0, key.descending, key.nullsFirst}},
                  {{.type = column->type()}}),
        allTie_(dispatchScalar(column->physical(), []<typename T> { return &allTie<T>; })),
        prefixDecides_(widthOf(column->physical()) <= sizeof(uint64_t) && !column->mayHaveNulls()),
        order_(order) {}

  /// Sorts each run, and gives the starts of the runs that still tie.
  std::vector<uint32_t> split(std::span<const uint32_t> starts) && {
    for (size_t run = 0; run + 1 < starts.size(); ++run) {
      const RowSpan range{starts[run], starts[run + 1]};
      if (ties(range)) {
        starts_.push_back(range.begin);
      } else {
        splitByPrefix(range);
      }
    }
    starts_.push_back(starts.back());
    return std::move(starts_);
  }

 private:
  std::span<uint32_t> rowsOf(RowSpan range) const {
    return order_.subspan(range.begin, range.size());
  }

  bool ties(RowSpan range) const {
    return range.size() == 1 || allTie_(*key_.columns.front(), rowsOf(range));
  }

  void splitByPrefix(RowSpan range) {
    if (prefixes_.empty()) {
      prefixes_ = rowOrder_.prefixes(key_);
    }
    const std::span<uint32_t> rows = rowsOf(range);
    entries_.resize(rows.size());
    std::ranges::transform(rows, entries_.begin(), [&](uint32_t row) {
      return hwy::K64V64{.value = row, .key = prefixes_[row]};
    });
    if (rows.size() < kFewestVectorizedRows) {
      std::ranges::sort(entries_, {}, [](const hwy::K64V64& entry) { return entry.key; });
    } else {
      hwy::VQSort(entries_.data(), entries_.size(), hwy::SortAscending());
    }
    for (uint32_t first = 0, i = 0; i < rows.size(); ++i) {
      rows[i] = entries_[i].value;
      if (i + 1 == rows.size() || entries_[i + 1].key != entries_[i].key) {
        splitByValue({range.begin + std::exchange(first, i + 1), range.begin + i + 1});
      }
    }
  }

  /// The rows have equal prefixes.
  void splitByValue(RowSpan range) {
    starts_.push_back(range.begin);
    if (prefixDecides_ || ties(range)) {
      return;
    }
    const auto precedes = [&](uint32_t left, uint32_t right) {
      if (++comparisons_ % kStretchRows == 0) {
        throwIfWorkCancelled();
      }
      return rowOrder_.precedes(key_, left, key_, right);
    };
    std::ranges::sort(rowsOf(range), precedes);
    for (uint32_t i = range.begin + 1; i < range.end; ++i) {
      if (precedes(order_[i - 1], order_[i])) {
        starts_.push_back(i);
      }
    }
  }

  Batch key_;
  RowOrder rowOrder_;
  bool (*allTie_)(const Column&, Rows);
  bool prefixDecides_;
  std::span<uint32_t> order_;
  /// Computed only if some run needs them.
  std::vector<uint64_t> prefixes_;
  std::vector<hwy::K64V64> entries_;
  std::vector<uint32_t> starts_;
  size_t comparisons_ = 0;
};

Runs runsFrom(std::span<const uint32_t> starts, ArraySpace& space) {
  Runs runs(starts.back(), space);
  for (const auto [begin, end] : std::views::pairwise(starts)) {
    runs.add(end - begin, true);
  }
  return runs;
}

}  // namespace

void Runs::add(uint32_t rows, bool startsRun) {
  auto* starts = starts_.as<uint32_t>();
  const uint32_t first = starts[count_];
  count_ += startsRun ? 1 : 0;
  starts[count_] = first + rows;
  std::fill_n(numbers_.as<uint32_t>() + first, rows, count_ - 1);
}

ColumnPtr hashPartitions(const Batch& rows, const physical::Window& window) {
  const Buffer hashes = Buffer::zeroed<uint64_t>(rows.rows);
  for (const ColumnId key : window.partitionBy) {
    combineColumnHash(rows.columns[key], hashes.as<uint64_t>());
  }
  return Column::flat(TypeKind::BigInt, rows.rows, hashes);
}

ArrangedRows ArrangedRows::of(const Batch& rows, const physical::Window& window,
                              ArraySpace& space) {
  std::vector<uint32_t> order = sequence(0, rows.rows);
  std::vector<uint32_t> starts = {0, static_cast<uint32_t>(rows.rows)};
  const auto sortBy = [&](const ColumnPtr& column, const SortKey& key) {
    throwIfWorkCancelled();
    starts = RunSplitter(asScalar(column), key, order).split(starts);
  };
  if (!window.partitionBy.empty()) {
    sortBy(hashPartitions(rows, window), {});
  }
  for (const ColumnId key : window.partitionBy) {
    sortBy(rows.columns[key], {});
  }
  Runs partitions = runsFrom(starts, space);
  for (const SortKey& key : window.orderBy) {
    sortBy(rows.columns[key.column], key);
  }
  return {.rows = std::ranges::is_sorted(order) ? rows : take(rows, order),
          .partitions = std::move(partitions),
          .peers = runsFrom(starts, space)};
}

}  // namespace tarn
