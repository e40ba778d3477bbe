// Apache ORC: read by Tarn's own decoders, and written through liborc.
#pragma once

#include <memory>

#include "format/file_format.h"

namespace tarn::orc {

std::shared_ptr<const FileFormat> makeFormat();

}  // namespace tarn::orc
