#pragma once

#include <memory>

#include "format/file_format.h"

namespace tarn::orc {

/// As FileFormat::openWriter().
std::unique_ptr<FormatWriter> makeWriter(OutputFile& file, const WriteOptions& options,
                                         MemoryBudget& memory);

}  // namespace tarn::orc
