// What a source implements so that a plan can write to its tables.
#pragma once

#include <memory>
#include <string>

#include "base/memory_budget.h"
#include "vector/column.h"

namespace tarn {

/// All that any node needs to take part in one write. A plain, serializable value.
struct WriteHandle {
  /// The name under which its TableSink is registered.
  std::string sink;
  /// The sink's own serialized description of the write.
  std::string state;
};

/// One worker's part of a write. It only encodes: nothing is visible before the write's commit.
/// Used by one thread at a time.
class TableWriter {
 public:
  virtual ~TableWriter() = default;

  /// Throws a user error for a row that the table refuses.
  virtual void write(const Batch& batch) = 0;
  /// Makes what was written durable, and returns a message for the commit.
  virtual std::string finish() = 0;
};

/// Thread-safe.
class TableSink {
 public:
  virtual ~TableSink() = default;

  /// Does no I/O.
  virtual std::unique_ptr<TableWriter> open(const WriteHandle& handle,
                                            MemoryBudget& memory) const = 0;
};

}  // namespace tarn
