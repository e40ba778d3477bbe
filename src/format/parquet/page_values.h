// From a page's bytes to its values: what the readers of flat and of nested columns share.
#pragma once

#include <string_view>

#include "format/parquet/encoding/value_decoder.h"
#include "format/parquet/schema.h"
#include "io/file_system.h"

namespace tarn::parquet {

/// For any encoding but the dictionary's.
ValueDecoderPtr decodeValues(const EncodedValues& page, PageEncoding encoding, PhysicalType type);

[[noreturn]] void refuseEncoding(PageEncoding encoding, std::string_view use);

/// Throws `error` again, and names the column and the file in it if it is a data error.
[[noreturn]] void throwWithin(const Error& error, const InputFile& file,
                              const ColumnLayout& column);

}  // namespace tarn::parquet
