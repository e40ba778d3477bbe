// A join whose right input does not fit in memory.
//
// Both inputs are spilled by the hash of their keys, and each worker joins one partition at a time.
// A partition that still does not fit is divided again. One that hashing cannot divide, as when one
// key dominates, is loaded a part at a time, and all its left rows are streamed past each part.
#pragma once

#include <atomic>
#include <generator>
#include <memory>
#include <mutex>

#include "exec/join/probe.h"
#include "exec/spill/partitioned_rows.h"

namespace tarn {

/// Thread-safe. It must outlive the operators that it makes.
class SpilledJoin {
 public:
  SpilledJoin(const PhysicalNode& node, QueryContext& context);

  void addRight(const Batch& batch) { inputs_.right.add(batch); }
  /// Takes left rows, and gives nothing.
  std::unique_ptr<Transform> makeLeftCollector();
  /// Once both inputs have ended, one worker's share of the join's rows.
  std::unique_ptr<Source> makeSource(RightFacts facts);

 private:
  struct Inputs {
    Inputs(SpilledJoin& join, int level);

    PartitionedRows left;
    PartitionedRows right;
  };

  /// These yield after each batch's worth of work, with an empty batch if need be.
  std::generator<Batch> joinAll(RightFacts facts);
  std::generator<Batch> divide(const SpilledRows& left, const SpilledRows& right, int level,
                               RightFacts facts);
  std::generator<Batch> joinInParts(const SpilledRows& left, const SpilledRows& right,
                                    RightFacts facts);

  bool hasRoom(size_t bytes, size_t rows) const;
  /// Builds a table of as many batches as there is room for, and takes them off `batches`.
  std::shared_ptr<const JoinTable> load(std::span<const SpilledBatch>& batches);

  const PhysicalNode& node_;
  const physical::Join& plan_;
  QueryContext& context_;
  SpillFile file_;
  Inputs inputs_;
  std::atomic<size_t> nextPartition_ = 0;
};

}  // namespace tarn
