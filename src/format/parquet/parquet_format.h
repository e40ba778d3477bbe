// Apache Parquet: read by Tarn's own decoders, and written through libparquet.
#pragma once

#include <memory>

#include "format/file_format.h"

namespace tarn::parquet {

std::shared_ptr<const FileFormat> makeFormat();

}  // namespace tarn::parquet
