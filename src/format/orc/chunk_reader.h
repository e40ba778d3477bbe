#pragma once

#include <memory>

#include "format/file_format.h"
#include "format/orc/layout.h"

namespace tarn::orc {

/// Does no I/O. The arguments outlive the reader.
std::unique_ptr<ChunkReader> makeChunkReader(const FileLayout& file, const Stripe& stripe,
                                             const ColumnLayout& column,
                                             const ReadContext& context);

}  // namespace tarn::orc
