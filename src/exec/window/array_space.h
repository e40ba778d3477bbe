#pragma once

#include <optional>
#include <vector>

#include "exec/query_context.h"
#include "io/scratch_file.h"
#include "vector/buffer.h"

namespace tarn {

/// Where the arrays lie that have an element for each of a window's rows. Window functions jump
/// about in those, so for a partition that does not fit in memory they are mapped from a file, and
/// the kernel keeps at hand the parts that are in use. One thread's.
class ArraySpace {
 public:
  enum class Place : uint8_t { Memory, Disk };

  ArraySpace(QueryContext& context, Place place);

  /// Its memory is counted for as long as this object lives.
  Buffer zeroed(size_t bytes);
  /// Call it after each batch's worth of work on the arrays. It keeps what has been touched from
  /// piling up in the process's memory.
  void rest();

 private:
  MemoryReservation memory_;
  std::optional<ScratchFile> file_;
  std::vector<ScratchFile::Mapping> mappings_;
  size_t rests_ = 0;
};

}  // namespace tarn
