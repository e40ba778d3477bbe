#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "exec/join/join_index.h"
#include "exec/join/key_coder.h"
#include "exec/plan_compiler.h"
#include "exec/row_store.h"

namespace tarn {

/// A join's right input as whole columns, with an index on its keys. Once built it is only read,
/// except for the marks on matched rows, which any thread may set.
class JoinTable {
 public:
  JoinTable(const PhysicalNode& node, QueryContext& context);

  /// Adds the stages that run the right input, build the table and publish its runtime filters.
  static void addBuildStages(const std::shared_ptr<JoinTable>& table, const NodeSite& site);

  size_t size() const { return rows_.rows; }
  const KeyCoder& coder() const { return *coder_; }
  const JoinIndex& index() const { return *index_; }
  /// Whether the first key is NULL in some row; known for a NULL-aware join.
  bool hasNullKey() const { return hasNullKey_; }

  /// One of the right input's columns, at some rows.
  ColumnPtr gather(ColumnId column, Rows rows) const;

  /// Whether the join gives right rows by whether they matched, and so keeps marks.
  bool keepsMarks() const;
  bool isMarked(uint32_t row) const { return mark(row).load(std::memory_order_relaxed); }
  void setMark(uint32_t row) const {
    // Reading first keeps a popular row's cache line shared.
    if (!isMarked(row)) {
      mark(row).store(true, std::memory_order_relaxed);
    }
  }

 private:
  std::atomic_ref<bool> mark(uint32_t row) const { return std::atomic_ref(marks_.as<bool>()[row]); }

  /// Each returns how many jobs follow.
  size_t beginAssembly();
  size_t beginIndex();
  void assembleColumn(size_t column);
  void prepareIndex();
  void publishFilter(size_t filter);

  struct PlannedFilter {
    ColumnId key;
    std::shared_ptr<RuntimeFilterSlot> slot;
    MemoryReservation memory;
  };

  const physical::Join& plan_;
  const Schema& schema_;
  QueryContext& context_;
  std::shared_ptr<RowStore> collected_;
  MemoryReservation memory_;
  std::vector<PlannedFilter> filters_;

  Batch rows_;
  std::unique_ptr<KeyCoder> coder_;
  std::unique_ptr<JoinIndex> index_;
  bool hasNullKey_ = false;
  Buffer marks_;
};

}  // namespace tarn
