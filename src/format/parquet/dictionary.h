#pragma once

#include <memory>

#include "format/parquet/conversion.h"
#include "format/parquet/page_reader.h"

namespace tarn::parquet {

/// A chunk's dictionary. An entry that its type cannot hold, such as an infinite date, fails only
/// the rows that use it.
class Dictionary {
 public:
  /// A data error unless `pages` has come across a dictionary page. The converter outlives this.
  Dictionary(PageReader& pages, ValueConverter& converter, MemoryReservation& memory);

  size_t size() const { return size_; }
  /// Null unless every entry can be converted.
  const ColumnPtr& entries() const { return entries_; }
  /// The values at `count` indices, which are below size().
  ColumnPtr lookUp(Buffer indices, size_t count) const;

 private:
  ValueConverter& converter_;
  size_t size_ = 0;
  ColumnPtr entries_;
  /// Only without `entries_`.
  std::shared_ptr<const StoredValues> stored_;
};

}  // namespace tarn::parquet
