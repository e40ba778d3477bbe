#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "exec/join/join_index.h"
#include "exec/join/key_coder.h"
#include "exec/query_context.h"

namespace tarn {

/// Rows of a join's right input as whole columns, with an index on their keys. Once built it is
/// only read, except for the marks on matched rows, which any thread may set.
class JoinTable {
 public:
  /// About what the index adds to a row.
  static constexpr size_t kIndexBytesPerRow = 32;
  static constexpr size_t kMostRows = kNoRow - 1;

  /// The batches are flat and at full width, and `memory` covers them.
  JoinTable(const PhysicalNode& node, QueryContext& context, std::vector<Batch> batches,
            MemoryReservation memory);

  /// It is built in four steps, and the calls of one step may run in parallel: assembleColumn()
  /// for each column, prepareIndex(), encodeStretch() for each stretch, and each job of the index.
  void assembleColumn(size_t column);
  void prepareIndex();
  size_t stretchCount() const;
  void encodeStretch(size_t stretch);
  JoinIndex& index() { return *index_; }

  size_t size() const { return rows_.rows; }
  const ColumnPtr& column(ColumnId column) const { return rows_.columns[column]; }
  const KeyCoder& coder() const { return *coder_; }
  const JoinIndex& index() const { return *index_; }

  /// One of the right input's columns, at some rows.
  ColumnPtr gather(ColumnId column, Rows rows) const;

  bool isMarked(uint32_t row) const { return mark(row).load(std::memory_order_relaxed); }
  void setMark(uint32_t row) const {
    // Reading first keeps a popular row's cache line shared.
    if (!isMarked(row)) {
      mark(row).store(true, std::memory_order_relaxed);
    }
  }

 private:
  std::atomic_ref<bool> mark(uint32_t row) const { return std::atomic_ref(marks_.as<bool>()[row]); }

  const physical::Join& plan_;
  const Schema& schema_;
  QueryContext& context_;
  MemoryReservation memory_;
  std::vector<Batch> parts_;

  Batch rows_;
  std::unique_ptr<KeyCoder> coder_;
  Buffer codes_;
  std::unique_ptr<JoinIndex> index_;
  Buffer marks_;
};

/// Whether a join gives right rows by whether they matched, and so keeps marks.
bool keepsMarks(JoinKind kind);

}  // namespace tarn
