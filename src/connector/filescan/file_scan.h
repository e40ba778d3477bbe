// The scan of any table of files.
#pragma once

#include <memory>

#include "catalog/scan_source.h"
#include "connector/filescan/file_store.h"

namespace tarn {

/// Scans tables whose state is a PinnedFiles. It applies every predicate exactly.
std::shared_ptr<const ScanSource> makeFileScanSource(FileStorePtr store);

}  // namespace tarn
