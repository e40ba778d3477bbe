// From Tarn's types to Parquet's. Every field is optional, except the keys of a MAP.
#pragma once

#include <memory>

#include <parquet/schema.h>

#include "format/file_format.h"

namespace tarn::parquet {

/// Throws a user error for a column that cannot be written.
std::shared_ptr<::parquet::schema::GroupNode> schemaToWrite(const WriteOptions& options);

}  // namespace tarn::parquet
