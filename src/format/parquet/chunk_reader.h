// Reading chosen rows of one column chunk.
#pragma once

#include <memory>

#include "format/file_format.h"
#include "format/parquet/schema.h"
#include "format/parquet/wire.h"

namespace tarn::parquet {

/// Does no I/O. The chunk lies within the file; it and the layout must outlive the reader.
std::unique_ptr<ChunkReader> makeChunkReader(const ColumnLayout& column, const ColumnChunk& chunk,
                                             const ReadContext& context);

}  // namespace tarn::parquet
