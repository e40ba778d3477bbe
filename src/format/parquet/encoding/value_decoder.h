// What every encoding offers: the values of one page, at chosen positions.
#pragma once

#include <cstdint>
#include <memory>

#include "base/memory_budget.h"
#include "vector/column.h"

namespace tarn::parquet {

/// Ascending positions within a page; never none.
///
/// They are the caller's own row numbers plus a constant, modulo 2^32. So no list is rewritten when
/// a window starts before a page or within one.
struct Selection {
  uint32_t base = 0;
  Rows offsets;

  size_t size() const { return offsets.size(); }
  uint32_t operator[](size_t i) const { return base + offsets[i]; }
  uint32_t first() const { return base + offsets.front(); }
  uint32_t last() const { return base + offsets.back(); }
  /// How many positions there are from the first to the last.
  size_t extent() const { return size_t{offsets.back()} - offsets.front() + 1; }
  bool isContiguous() const { return extent() == size(); }
};

/// Values in their physical type, ColumnLayout::width bytes each and aligned for it.
struct StoredValues {
  Buffer values;
  StringOwners strings;
};

/// The part of a page that holds its values.
struct EncodedValues {
  Buffer bytes;
  /// How many the page should hold. NULLs are not among them.
  uint32_t count = 0;
  /// ColumnLayout::width.
  uint32_t width = 0;
  /// A decoder that expands the page grows this before it allocates.
  MemoryReservation& memory;

  Buffer allocate(size_t size) const {
    memory.grow(size);
    return Buffer::allocate(size);
  }
};

/// Making one and using it both throw a data error for corrupt bytes.
class ValueDecoder {
 public:
  virtual ~ValueDecoder() = default;

  /// The positions are below the page's count, and past those of earlier calls. Values in between
  /// are skipped as cheaply as the encoding allows.
  virtual StoredValues read(const Selection& positions) = 0;
};

using ValueDecoderPtr = std::unique_ptr<ValueDecoder>;

}  // namespace tarn::parquet
