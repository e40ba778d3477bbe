// Two kinds of log block, each read as a file of its own. The third holds a Parquet file.
//
//   rows      version (32) | a count (32) | for each row, its size (32) and its Avro datum
//   deletes   version (32) | a size (32) | an Avro array of a key, a partition and an
//             ordering value
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "format/file_format.h"

namespace tarn::hudi {

inline constexpr std::string_view kRowsFormat = "hudi rows";
inline constexpr std::string_view kDeletesFormat = "hudi deletes";
/// The columns of the latter. The second is NULL for a delete that goes by its commit's time.
inline constexpr std::string_view kDeletedKey = "key";
inline constexpr std::string_view kDeletedOrdering = "ordering";

std::vector<std::shared_ptr<const FileFormat>> makeBlockFormats();

}  // namespace tarn::hudi
