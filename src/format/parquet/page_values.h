// From a page's bytes to its values: what the readers of flat and of nested columns share.
#pragma once

#include <optional>
#include <string_view>

#include "format/parquet/conversion.h"
#include "format/parquet/page_reader.h"

namespace tarn::parquet {

/// For any encoding but the dictionary's.
ValueDecoderPtr decodeValues(const EncodedValues& page, PageEncoding encoding, PhysicalType type);

/// The entries, converted. `page` is the chunk's dictionary page, if `pages` has come across one.
ColumnPtr readDictionary(PageReader& pages, const std::optional<Page>& page,
                         ValueConverter& converter, MemoryReservation& memory);

[[noreturn]] void refuseEncoding(PageEncoding encoding, std::string_view use);

/// Throws `error` again, and names the column and the file in it if it is a data error.
[[noreturn]] void throwWithin(const Error& error, const InputFile& file,
                              const ColumnLayout& column);

}  // namespace tarn::parquet
