// Finding, checking and keeping a Parquet file's footer.
//
//   "PAR1" | row groups | footer | the footer's size (4 bytes) | "PAR1"
//
// A file whose footer is encrypted has "PARE" in both places.
#pragma once

#include <memory>

#include "format/file_format.h"

namespace tarn::parquet {

inline constexpr std::string_view kMagic = "PAR1";

/// As FileFormat::readMetadata().
std::shared_ptr<const FileMetadata> readMetadata(const InputFile& file, MemoryBudget& memory);

}  // namespace tarn::parquet
