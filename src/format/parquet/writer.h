// Writing Parquet, through libparquet.
#pragma once

#include <memory>

#include "format/file_format.h"

namespace tarn::parquet {

/// As FileFormat::openWriter().
std::unique_ptr<FormatWriter> makeWriter(OutputFile& file, const WriteOptions& options,
                                         MemoryBudget& memory);

}  // namespace tarn::parquet
