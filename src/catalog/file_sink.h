// What a file format implements so that INTO OUTFILE can write it.
#pragma once

#include <memory>
#include <string>

#include "base/memory_budget.h"
#include "base/properties.h"
#include "vector/column.h"

namespace tarn {

/// A plain, serializable value.
struct ExportTarget {
  /// In lower case; the name under which its FileSink is registered.
  std::string format;
  /// As the user wrote it: the start of each file's path.
  std::string path;
  Properties properties;
  Schema schema;
};

struct ExportSummary {
  uint64_t files = 0;
  uint64_t rows = 0;
  uint64_t bytes = 0;
  std::string url;
};

/// Writes one export, with rows in the order given. Used by one thread at a time. If it is
/// destroyed before finish(), it removes what it wrote.
class FileWriter {
 public:
  virtual ~FileWriter() = default;

  virtual void write(const Batch& batch) = 0;
  virtual ExportSummary finish() = 0;
};

/// Thread-safe.
class FileSink {
 public:
  virtual ~FileSink() = default;

  /// Throws a user error for a path, property or column that it cannot take.
  virtual std::unique_ptr<FileWriter> open(const ExportTarget& target,
                                           MemoryBudget& memory) const = 0;
};

}  // namespace tarn
