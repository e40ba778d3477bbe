#include "connector/paimon/manifests.h"

#include <tuple>

#include "base/work_scope.h"

namespace tarn::paimon {
namespace {

constexpr int64_t kAddedKind = 0;

BucketId bucketOf(const Record& entry) {
  return {entry["_PARTITION"].text(), entry["_BUCKET"].integer()};
}

/// A compaction may move a file to another level under the same name.
using FileKey = std::tuple<BucketId, std::string_view, int64_t>;

struct Added {
  size_t turn = 0;
  DataFile file;
};

void attachVectors(const RecordFile& index, std::map<FileKey, Added>& live) {
  for (const Record& entry : index.rows()) {
    if (entry["_KIND"].integer() != kAddedKind ||
        entry["_INDEX_TYPE"].text() != "DELETION_VECTORS") {
      continue;
    }
    for (const Record& range : entry["_DELETIONS_VECTORS_RANGES"].items()) {
      const BucketId bucket = bucketOf(entry);
      const std::string_view name = range["f0"].text();
      const auto found = live.lower_bound({bucket, name, INT64_MIN});
      if (found != live.end() && std::get<0>(found->first) == bucket &&
          std::get<1>(found->first) == name) {
        found->second.file.vectorFile = entry;
        found->second.file.vectorOffset = range["f1"].integer();
      }
    }
  }
}

}  // namespace

LiveFiles LiveFiles::read(const LakeStorage& storage, const std::string& table,
                          std::span<const std::string> lists, std::string_view indexManifest) {
  const auto pathOf = [&](std::string_view name) {
    return joinPath(joinPath(table, "manifest"), name);
  };
  std::vector<FileVersion> files;
  for (const std::string& name : lists) {
    for (const auto list = storage.readRecords(storage.file(pathOf(name)));
         const Record& row : list->rows()) {
      files.push_back(
          storage.unchanging(pathOf(row["_FILE_NAME"].text()), row["_FILE_SIZE"].integer(), ""));
    }
  }
  LiveFiles result{.manifests = fetchEach(
                       files, [&](const FileVersion& file) { return storage.readRecords(file); })};

  std::map<FileKey, Added> live;
  size_t turn = 0;
  for (const auto& manifest : result.manifests) {
    throwIfWorkCancelled();
    for (const Record& entry : manifest->rows()) {
      const DataFile file{.meta = entry["_FILE"]};
      const FileKey key{bucketOf(entry), file.name(), file.level()};
      if (entry["_KIND"].integer() == kAddedKind) {
        live[key] = {turn++, file};
      } else {
        live.erase(key);
      }
    }
  }
  if (!indexManifest.empty()) {
    result.manifests.push_back(storage.readRecords(storage.file(pathOf(indexManifest))));
    attachVectors(*result.manifests.back(), live);
  }

  auto ordered = std::ranges::to<std::vector<std::pair<FileKey, Added>>>(live);
  std::ranges::sort(ordered, {}, [](const auto& entry) { return entry.second.turn; });
  for (const auto& [key, added] : ordered) {
    result.buckets[std::get<BucketId>(key)].push_back(added.file);
  }
  return result;
}

size_t LiveFiles::retainedBytes() const {
  size_t bytes = sizeof(*this);
  for (const auto& [bucket, files] : buckets) {
    bytes += sizeof(bucket) + sizeof(files) + (files.size() * sizeof(DataFile));
  }
  for (const auto& manifest : manifests) {
    bytes += manifest->retainedBytes();
  }
  return bytes;
}

}  // namespace tarn::paimon
