// One worker's part of a write to an internal table: checking rows, and putting them in files.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "catalog/internal_catalog.h"
#include "connector/filescan/file_store.h"

namespace tarn {

inline constexpr std::string_view kInternalSink = "internal";

/// Serialized, it is a WriteHandle's state.
struct WritePlan {
  int64_t table = 0;
  int64_t write = 0;
  WriteKind kind = WriteKind::Append;
  TableDefinition definition;
};

/// Serialized, it is a writer's message.
struct WriterReport {
  uint64_t rows = 0;
  std::vector<WarehouseFile> files;
  /// The rows that were updated or deleted, by the position of their file.
  std::map<uint32_t, std::vector<uint32_t>> deleted;
};

std::shared_ptr<const TableSink> makeInternalSink(FileStorePtr files);

}  // namespace tarn
