#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "exec/query_context.h"
#include "io/scratch_file.h"
#include "vector/column.h"

namespace tarn {

/// Where one batch lies in a spill file.
struct SpilledBatch {
  ByteRange bytes;
  size_t rows = 0;
};

using SpilledBatches = std::vector<SpilledBatch>;

/// The batches that one plan node has no room for. The file is made by the first write, and goes
/// with this object. Thread-safe.
///
/// Workers do the I/O themselves. It goes through the kernel's cache, so they wait only when the
/// disk is what holds the query back.
class SpillFile {
 public:
  SpillFile(QueryContext& context, uint32_t node) : context_(context), node_(node) {}

  /// It throws once the query is cancelled, so that a long spill ends soon.
  SpilledBatch write(const Batch& batch);
  /// Flat and at full width.
  Batch read(const SpilledBatch& spilled) const;

 private:
  QueryContext& context_;
  uint32_t node_;
  std::once_flag created_;
  std::optional<ScratchFile> file_;
};

}  // namespace tarn
