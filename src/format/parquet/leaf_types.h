// From Parquet's primitive types, and their annotations, to Tarn's.
#pragma once

#include "format/parquet/schema.h"
#include "format/parquet/wire.h"

namespace tarn::parquet {

/// A DECIMAL of this many digits and no fraction is the narrowest that holds every LARGEINT.
inline constexpr int kLargeIntDigits = 39;

/// `element` has a physical type, and is the file's `leaf`th that does. It leaves the levels unset.
ColumnLayout mapLeaf(const Footer& footer, const SchemaElement& element, size_t leaf);

}  // namespace tarn::parquet
