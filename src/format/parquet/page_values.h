// From a page's bytes to its values: what the readers of flat and of nested columns share.
#pragma once

#include <string_view>

#include "format/parquet/encoding/value_decoder.h"
#include "format/parquet/schema.h"

namespace tarn::parquet {

/// For any encoding but the dictionary's.
ValueDecoderPtr decodeValues(const EncodedValues& page, PageEncoding encoding, PhysicalType type);

[[noreturn]] void refuseEncoding(PageEncoding encoding, std::string_view use);

}  // namespace tarn::parquet
