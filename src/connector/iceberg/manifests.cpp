#include "connector/iceberg/manifests.h"

#include "base/work_scope.h"
#include "connector/lake/lake_fields.h"

namespace tarn::iceberg {
namespace {

constexpr size_t kManifestsAtOnce = 32;

/// Java's writer long had other names for the counts than the specification has.
Manifest manifestIn(const Record& row) {
  Manifest manifest{.path = std::string(row["manifest_path"].text()),
                    .size = row["manifest_length"].integer(),
                    .specId = row["partition_spec_id"].integer(),
                    .holdsDeletes = row["content"].integerOr(0) != 0,
                    .sequence = row["sequence_number"].integerOr(0),
                    .snapshotId = row["added_snapshot_id"].integerOr(0),
                    .summaries = row["partitions"].items(),
                    .row = row};
  const int64_t added =
      row["added_files_count"].integerOr(row["added_data_files_count"].integerOr(-1));
  const int64_t existing =
      row["existing_files_count"].integerOr(row["existing_data_files_count"].integerOr(-1));
  if (added >= 0 && existing >= 0) {
    manifest.files = static_cast<uint64_t>(added) + existing;
  }
  manifest.rows = static_cast<double>(row["added_rows_count"].integerOr(0)) +
                  static_cast<double>(row["existing_rows_count"].integerOr(0));
  return manifest;
}

int64_t specIdOf(const Manifest& manifest, const RecordFile& records) {
  const auto own = records.header.find("partition-spec-id");
  return manifest.specId.value_or(
      own == records.header.end() ? 0 : wholeNumber(own->second).value_or(0));
}

void visitEntries(const Metadata& table, const Manifest& manifest, const RecordFile& records,
                  const std::function<void(const Entry&)>& visit) {
  const int64_t specId = specIdOf(manifest, records);
  const PartitionSpec spec = table.spec(specId);
  for (const Record& row : records.rows()) {
    const int64_t status = row["status"].integer();
    if (status == std::to_underlying(Status::Deleted)) {
      continue;
    }
    const Record file = row["data_file"];
    const int64_t content = file["content"].integerOr(0);
    if (content < 0 || content > std::to_underlying(Content::EqualityDeletes) ||
        (content != 0) != manifest.holdsDeletes) {
      throwData("it lists a file of content {}, which does not belong there", content);
    }
    const int64_t sequence = row["sequence_number"].integerOr(manifest.sequence);
    const bool isNew = status == std::to_underlying(Status::Added);
    visit({.file = file,
           .content = static_cast<Content>(content),
           .sequence = sequence,
           .fileSequence =
               row["file_sequence_number"].integerOr(isNew ? manifest.sequence : sequence),
           .snapshotId = row["snapshot_id"].integerOr(manifest.snapshotId),
           .isNew = isNew,
           .specId = specId,
           .spec = spec,
           .partition = spec.partitionOf(file)});
  }
}

}  // namespace

ManifestList ManifestList::of(const Metadata& table, const Json& snapshot) {
  ManifestList list;
  if (!snapshot || snapshot["manifests"]) {
    for (const Json& path : snapshot["manifests"].items()) {
      list.manifests.push_back({.path = std::string(path.text())});
    }
    return list;
  }
  const FileVersion file = table.file(snapshot["manifest-list"].text());
  list.records = table.storage().readRecords(file);
  readingFile(file.path, [&] {
    list.manifests.assign_range(list.records->rows() | std::views::transform(manifestIn));
  });
  return list;
}

void forEachEntry(const Metadata& table, std::span<const Manifest> manifests,
                  const std::function<void(const Entry&)>& visit) {
  for (const auto batch : manifests | std::views::chunk(kManifestsAtOnce)) {
    throwIfWorkCancelled();
    std::vector<FileVersion> files;
    for (const Manifest& manifest : batch) {
      files.push_back(table.file(manifest.path, manifest.size));
    }
    const auto records = fetchEach(
        files, [&](const FileVersion& file) { return table.storage().readRecords(file); });
    for (size_t i = 0; i < files.size(); ++i) {
      readingFile(files[i].path, [&] { visitEntries(table, batch[i], *records[i], visit); });
    }
  }
}

}  // namespace tarn::iceberg
