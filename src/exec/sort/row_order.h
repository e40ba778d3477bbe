// The order that a list of sort keys puts on rows.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "plan/physical_plan.h"

namespace tarn {

struct SortedRun;

/// Immutable. Rows are compared by a 64-bit prefix of their first key, which nearly always decides
/// and needs no look at the columns, and only on a tie key by key.
class RowOrder {
 public:
  RowOrder(std::span<const SortKey> keys, const Schema& schema);

  /// A predicate on the first key, as column 0, that every row which precedes this one passes. The
  /// batch is flat.
  ExprPtr rivalsOf(const Batch& batch, uint32_t row) const;

  /// For each row a number such that a lower number means an earlier row.
  std::vector<uint64_t> prefixes(const Batch& batch) const { return prefixes(batch, 0); }

  /// Writes the rows that may precede the only row of `bound`, and returns how many.
  size_t selectPreceding(const Batch& batch, const SortedRun& bound, uint32_t* selected) const;

  /// Both batches are flat and at full width.
  bool precedes(const Batch& left, uint32_t leftRow, const Batch& right, uint32_t rightRow) const;

 private:
  struct Key {
    SortKey plan;
    std::weak_ordering (*compare)(const Column&, uint32_t, const Column&, uint32_t);
  };

  std::vector<uint64_t> prefixes(const Batch& batch, size_t position) const;

  std::vector<Key> keys_;
};

/// Rows in order, with their prefixes.
struct SortedRun {
  Batch rows;
  std::vector<uint64_t> prefixes;

  /// The first `limit` rows of a batch that is flat and at full width.
  static SortedRun of(const Batch& batch, const RowOrder& order, uint64_t limit);
};

}  // namespace tarn
