// Reading chosen rows of an ARRAY, MAP or STRUCT column.
#pragma once

#include <memory>

#include "format/file_format.h"
#include "format/parquet/schema.h"
#include "format/parquet/wire.h"

namespace tarn::parquet {

/// Does no I/O. The layout and the row group must outlive the reader.
std::unique_ptr<ChunkReader> makeNestedReader(const ColumnLayout& column, const RowGroup& group,
                                              const ReadContext& context);

}  // namespace tarn::parquet
