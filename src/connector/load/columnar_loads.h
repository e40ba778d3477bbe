// Loading Parquet and ORC, and what Arrow has in common with them.
#pragma once

#include <memory>
#include <span>

#include "connector/filescan/file_store.h"
#include "connector/load/waiting_scans.h"

namespace tarn {

/// What errors call a stream's file.
inline constexpr std::string_view kSpooledName = "the body";

/// Takes all of the stream into a temporary file of that name.
std::shared_ptr<const FileSystem> spool(const ByteStream& stream, LoadReport& report);

/// Of each wanted field. By name alone, also for a column whose type is that of a bare NULL.
std::vector<std::optional<size_t>> positionsIn(Schema stored, std::span<const LoadField> wanted);

/// Of `wanted`, it has the fields that the files have, by name, and then those of the partitions.
std::unique_ptr<LoadReader> openColumnarFiles(const FileStorePtr& store, PinnedFiles files,
                                              std::span<const LoadField> wanted,
                                              WaitingScans& scans, LoadReport& report,
                                              const Settings& settings);

/// A footer comes last, so this spools the stream.
std::unique_ptr<LoadReader> openColumnarStream(const FileStore& store, const ByteStream& stream,
                                               std::string_view format,
                                               std::span<const LoadField> wanted,
                                               WaitingScans& scans, const LoadContext& context);

}  // namespace tarn
