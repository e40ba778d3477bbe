#include "connector/internal/warehouse_claim.h"

#include <algorithm>
#include <chrono>

#include "base/error.h"
#include "connector/internal/warehouse_folders.h"
#include "io/hdfs/hdfs_url.h"
#include "io/local_file_system.h"
#include "io/warehouse.h"
#include "meta/node_store.h"
#include "meta/table_store.h"

namespace tarn {
namespace {

/// A node that has been silent for this long is taken to have stopped.
constexpr std::chrono::microseconds kSilenceOfStoppedNode = std::chrono::seconds(10);

std::shared_ptr<const FileSystem> warehouseAt(const std::string& uri, const Storage& storage) {
  if (!isRemotePath(uri)) {
    return makeWarehouseFolder(makeLocalFileSystem({}), uri);
  }
  if (!uri.starts_with("s3://") && !isHdfsPath(uri)) {
    throwUser(ErrorCode::NotSupported,
              "A warehouse is a local folder, s3://bucket/prefix or a folder in HDFS, not '{}'",
              uri);
  }
  return makeWarehouseFolder(storage.reach(uri, {}, {}), uri);
}

/// Returns whether it has a marker, and throws if that is another store's.
bool checkMarker(const FileSystem& warehouse, MetadataStore& store) {
  const std::string identity = store.identity();
  const std::optional<FileStatus> marker = warehouse.status(kWarehouseMarker);
  if (marker && warehouse.open(marker->version)->readText(0, identity.size()) != identity) {
    throwUser(ErrorCode::General, "The warehouse '{}' belongs to another data directory or cluster",
              warehouse.absolute(""));
  }
  return marker.has_value();
}

/// A node that starts at the same time may be making the marker, or have made it just now.
bool holdsOtherFiles(const FileSystem& warehouse) {
  const std::vector<FolderEntry> entries = entriesOf(warehouse, "");
  return !entries.empty() && std::ranges::none_of(entries, [](const FolderEntry& entry) {
    return entry.name.contains(kWarehouseMarker);
  });
}

void mark(const FileSystem& warehouse, MetadataStore& store) {
  const std::string identity = store.identity();
  const std::unique_ptr<OutputFile> file = warehouse.create(kWarehouseMarker);
  file->append(std::as_bytes(std::span(identity)));
  file->close();
  try {
    file->publish();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::FileExists || !checkMarker(warehouse, store)) {
      throw;
    }
  }
}

/// Makes it the store's, in place of the one that is `named`.
void claim(const FileSystem& warehouse, std::string_view named, MetadataStore& store) {
  const std::string uri = warehouse.absolute("");
  const bool wasMarked = checkMarker(warehouse, store);
  const std::optional<std::string> path = store.tables().anyPath();
  if (path && !warehouse.status(*path)) {
    throwUser(
        ErrorCode::General,
        "The warehouse '{}' lacks the tables' files, such as '{}'. Copy the old one to it first",
        uri, *path);
  }
  if (!wasMarked) {
    if (!path && holdsOtherFiles(warehouse)) {
      throwUser(ErrorCode::General, "'{}' is not empty, so it cannot become a warehouse", uri);
    }
    mark(warehouse, store);
  }
  if (!store.changeWarehouse(named, uri)) {
    throwUser(ErrorCode::General,
              "Another node has just made '{}' the warehouse, so '{}' cannot be", store.warehouse(),
              uri);
  }
}

/// A new store would give those tables' ids to others, and delete their files when it drops these.
void refuseLostMetadata(const FileSystem& warehouse, MetadataStore& store) {
  if (store.isBlank() && !tablesIn(warehouse, "").empty()) {
    throwUser(ErrorCode::General,
              "'{}' holds tables' files, but the metadata.sqlite beside it is missing or empty. "
              "Restore that from a backup or, to start anew, move the folder away",
              warehouse.absolute(""));
  }
}

bool isAnyRunning(NodeStore& nodes) {
  return std::ranges::any_of(nodes.nodes(), [](const NodeRecord& node) {
    return node.silentFor < kSilenceOfStoppedNode.count();
  });
}

}  // namespace

std::shared_ptr<const FileSystem> openWarehouse(const std::optional<std::string>& wanted,
                                                const std::filesystem::path& usual,
                                                const Storage& storage, MetadataStore& store) {
  const std::string named = store.warehouse();
  const std::string present = named.empty() ? usual.string() : named;
  auto warehouse = warehouseAt(wanted.value_or(present), storage);
  if (wanted && warehouse->absolute("") != warehouseAt(present, storage)->absolute("")) {
    claim(*warehouse, named, store);
  } else if (named.empty()) {
    refuseLostMetadata(*warehouse, store);
  } else if (!isRemotePath(named)) {
    // A remote one is not asked, so that Tarn starts at once, and while that is out of reach.
    checkMarker(*warehouse, store);
  }
  store.holdWarehouse();
  return warehouse;
}

std::shared_ptr<const FileSystem> openSharedWarehouse(const std::optional<std::string>& wanted,
                                                      const Storage& storage,
                                                      MetadataStore& store) {
  const std::string named = store.warehouse();
  if (wanted.value_or(named).empty()) {
    throwUser(ErrorCode::WrongArguments,
              "This cluster has no warehouse yet. Give --warehouse a folder that all nodes share, "
              "or s3://bucket/prefix");
  }
  auto warehouse = warehouseAt(wanted.value_or(named), storage);
  if (named.empty()) {
    claim(*warehouse, named, store);
  } else if (warehouse->absolute("") != warehouseAt(named, storage)->absolute("")) {
    if (isAnyRunning(*store.nodes())) {
      throwUser(ErrorCode::WrongArguments,
                "The cluster's warehouse is '{}'. To move it to '{}', first stop all nodes", named,
                *wanted);
    }
    claim(*warehouse, named, store);
  } else if (!checkMarker(*warehouse, store)) {
    throwUser(ErrorCode::General,
              "The cluster's warehouse '{}' has no file '{}' here. Every node must see the same "
              "files at that place",
              named, kWarehouseMarker);
  }
  return warehouse;
}

}  // namespace tarn
