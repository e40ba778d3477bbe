// The metadata store of a cluster.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "meta/metadata_store.h"

namespace tarn {

/// `url` is libpq's. The store is created or migrated as need be, also by nodes that start at once.
/// It throws, and changes nothing, if a later release of Tarn wrote it. `keys` are those of
/// secret_box.h.
std::unique_ptr<MetadataStore> openPostgresStore(const std::string& url,
                                                 const std::vector<Secret>& keys);

/// Copies a stopped node's metadata into a PostgreSQL database that has none, all or nothing. The
/// data directory then refuses to open, so that two stores never share one warehouse. Returns what
/// to tell the user.
std::string moveToPostgres(const std::filesystem::path& dataDirectory, const std::string& url,
                           std::vector<Secret> keys);

}  // namespace tarn
