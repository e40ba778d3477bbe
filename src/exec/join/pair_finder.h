#pragma once

#include <optional>
#include <span>
#include <vector>

#include "exec/join/join_table.h"
#include "exec/row_filter.h"

namespace tarn {

/// Rows of the left batch, each beside a row of the table.
struct Pairs {
  Rows left;
  Rows right;
  /// `left` is every row of the batch, once and in order.
  bool wholeBatch = false;
};

/// Finds the matching pairs of one left batch after another, at most a batch of them at a time. One
/// thread's.
///
/// It walks all the batch's chains abreast, one link in each round. The reads of a round do not
/// depend on each other, so their cache misses overlap, and a semi join can drop a row at its first
/// match.
class PairFinder {
 public:
  PairFinder(const PhysicalNode& node, const JoinTable& table, const Settings& settings);

  void start(Batch left);
  const Batch& left() const { return left_; }

  /// Whether all rows in a chain match, so that takeChains() says all there is to say.
  bool chainsAreMatches() const { return !condition_; }
  /// The left rows whose chains are not exhausted, each beside its next link. None are left then.
  Pairs takeChains();
  /// Gives up the chains of the left rows for which `isDone` holds.
  template <typename IsDone>
  void abandon(IsDone isDone) {
    advance([&](uint32_t row, uint32_t link) { return isDone(row) ? kNoRow : link; });
  }

  /// Valid until the next call. There may be no pairs although more follow; nothing is the end.
  std::optional<Pairs> next();

  /// A column of the join's input at some pairs.
  ColumnPtr gather(ColumnId column, const Pairs& pairs) const;
  /// The join's input at some pairs, with only the given columns set.
  Batch gatherSparse(std::span<const ColumnId> columns, const Pairs& pairs) const;

 private:
  /// Moves each chain to `nextLink(row, link)`, and drops those that end.
  template <typename NextLink>
  void advance(NextLink nextLink) {
    uint32_t* rows = chainRows_.data();
    uint32_t* links = chainLinks_.data();
    size_t kept = 0;
    for (size_t i = 0, count = chainCount_; i < count; ++i) {
      const uint32_t link = nextLink(rows[i], links[i]);
      rows[kept] = rows[i];
      links[kept] = link;
      kept += link != kNoRow ? 1 : 0;
    }
    chainCount_ = kept;
  }

  Pairs candidates();

  const JoinTable& table_;
  size_t leftWidth_;
  size_t width_;
  size_t batchSize_;
  std::vector<ColumnId> keys_;
  /// For each column, itself or a left key that equals it in every pair. That is far cheaper to
  /// gather, as its rows are in order.
  std::vector<ColumnId> standIns_;
  /// What a candidate pair must still pass: equality of hashed keys, and the residual.
  std::optional<RowFilter> condition_;
  std::vector<ColumnId> conditionColumns_;

  Batch left_;
  std::vector<uint64_t> codes_;
  std::vector<uint32_t> chainRows_;
  std::vector<uint32_t> chainLinks_;
  size_t chainCount_ = 0;
  std::vector<uint32_t> pairLeft_;
  std::vector<uint32_t> pairRight_;
};

}  // namespace tarn
