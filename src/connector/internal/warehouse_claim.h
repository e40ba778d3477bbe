// Tying a warehouse to its metadata store. Clean-up deletes what the store does not know, so two
// stores must never share one.
#pragma once

#include <memory>
#include <string>

#include "io/storage.h"
#include "meta/metadata_store.h"

namespace tarn {

/// The warehouse that the store names, or `usual` if it names none. If `wanted` is another, the
/// store names that from now on: it must be empty, or hold a copy of the store's files. It throws
/// if the files there are plainly another store's, or a lost one's.
std::shared_ptr<const FileSystem> openWarehouse(const std::optional<std::string>& wanted,
                                                const std::filesystem::path& usual,
                                                const Storage& storage, MetadataStore& store);

/// The same for a node of a cluster, which has no usual one. It can change only while no other node
/// runs.
std::shared_ptr<const FileSystem> openSharedWarehouse(const std::optional<std::string>& wanted,
                                                      const Storage& storage, MetadataStore& store);

}  // namespace tarn
