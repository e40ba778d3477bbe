// INTO OUTFILE, whatever the format: naming files, starting new ones, and publishing all or none.
#pragma once

#include <memory>

#include "catalog/file_sink.h"
#include "format/file_format.h"
#include "io/file_system.h"

namespace tarn {

std::shared_ptr<const FileSink> makeFileSink(std::shared_ptr<const FileSystem> fileSystem,
                                             std::shared_ptr<const FileFormat> format);

}  // namespace tarn
