#include "connector/hive/hive_commit.h"

#include <set>
#include <utility>

#include "base/work_scope.h"
#include "connector/lakewrite/small_files.h"

namespace tarn::hive {
namespace {

/// Hive answers count(*) from these while they are marked as accurate. Returns whether it had any.
bool dropStatistics(api::Parameters& parameters) {
  constexpr std::array<std::string_view, 5> kKeys = {"COLUMN_STATS_ACCURATE", "numRows",
                                                     "rawDataSize", "numFiles", "totalSize"};
  return std::erase_if(parameters, [&](const auto& entry) {
           return std::ranges::contains(kKeys, entry.first) ||
                  entry.first.starts_with("spark.sql.statistics.");
         }) > 0;
}

std::vector<std::string> namesSpelling(const Spellings& spellings, const std::string& usual) {
  const auto found = spellings.find(usual);
  return found == spellings.end() ? std::vector<std::string>() : found->second;
}

class Commit {
 public:
  /// `table` is as it is under the lock.
  Commit(const SourcePtr& source, const Drafts& drafts, WriteKind kind, api::Table table)
      : source_(source),
        drafts_(drafts),
        kind_(kind),
        table_(std::move(table)),
        storage_(drafts.table().storage()) {}

  /// False for a conflict.
  bool prepare() {
    if (table_.partitionKeys.empty()) {
      return replace(drafts_.targets().at("").folder);
    }
    const Spellings now = spellingsOf(TableFolders(source_, table_, {}));
    std::vector<std::string> touched;
    for (const std::string& name : std::views::keys(drafts_.targets())) {
      touched.append_range(namesSpelling(now, name));
      if (kind_ == WriteKind::Rewrite &&
          namesSpelling(now, name) != namesSpelling(drafts_.spellings(), name)) {
        return false;
      }
    }
    std::map<std::string, api::Partition> existing = fetch(touched);
    for (const auto& [name, target] : drafts_.targets()) {
      std::vector<api::Partition> equals;
      for (const std::string& spelling : namesSpelling(now, name)) {
        equals.push_back(std::move(existing[partitionName(table_, valuesIn(spelling))]));
      }
      if (equals.empty()) {
        equals = {added_.emplace_back(drafts_.newPartition(target.values))};
      }
      if (equals.front().values.empty() || drafts_.folderOf(equals.front()) != target.folder ||
          !std::ranges::all_of(equals,
                               [this](api::Partition& partition) { return change(partition); })) {
        return false;
      }
    }
    return true;
  }

  void apply() {
    if (dropStatistics(table_.parameters)) {
      source_->metastore.alterTable(table_);
    }
    source_->metastore.alterPartitions(table_, altered_);
    throwIfWorkCancelled();
    Cancellation never;
    const WorkScope scope(never);
    const std::unique_lock turn(source_->listingTurn(table_));
    publish();
    try {
      for (const std::string& path : replaced_) {
        storage_.reach(path)->remove(path);
      }
    } catch (const Error& error) {
      throw error.within("its new rows are written, but some of the old ones remain");
    }
  }

 private:
  /// By the names that Tarn would give their values as they are spelt.
  std::map<std::string, api::Partition> fetch(std::span<const std::string> names) const {
    std::map<std::string, api::Partition> byName;
    for (api::Partition& partition : source_->metastore.partitions(table_, names)) {
      const std::string name = partitionName(table_, partition.values);
      byName[name] = std::move(partition);
    }
    return byName;
  }

  /// These two give false for a conflict. A partition has no values if it has just been dropped.
  bool change(api::Partition& partition) {
    if (dropStatistics(partition.parameters)) {
      altered_.push_back(partition);
    }
    return !partition.values.empty() && replace(pathOf(partition.layout.location));
  }

  bool replace(const std::string& folder) {
    if (kind_ == WriteKind::Append) {
      return true;
    }
    const auto files = listDataFiles(storage_, folder, source_->options.readsSubfolders)
                           .value_or(std::vector<FileVersion>());
    replaced_.insert_range(files | std::views::transform(&FileVersion::path));
    const DataFolderPtr seen =
        kind_ == WriteKind::Rewrite ? drafts_.table().listed(folder) : nullptr;
    return !seen ||
           std::ranges::equal(files, seen->files, {}, &FileVersion::tag, &FileVersion::tag);
  }

  void publish() const {
    size_t tried = 0;
    try {
      for (const PartitionFile& draft : drafts_.files()) {
        ++tried;
        draft.file->publish();
      }
      addPartitions();
      source_->partitions.forget(table_.database, table_.name);
    } catch (const Error&) {
      for (const PartitionFile& draft : drafts_.files().first(tried)) {
        cleanUp([&] { storage_.reach(draft.path)->remove(draft.path); });
      }
      throw;
    }
  }

  /// A metastore's database may ignore case, or blanks at the end, and so skip one as a repetition.
  void addPartitions() const {
    if (added_.empty()) {
      return;
    }
    source_->metastore.addPartitions(table_, added_);
    std::vector<std::string> names;
    for (const api::Partition& partition : added_) {
      names.push_back(partitionName(table_, partition.values));
    }
    for (const auto registered = fetch(names); const std::string& name : names) {
      if (!registered.contains(name)) {
        throwUser(ErrorCode::WrongValue,
                  "its metastore takes the partition '{}' for another, so nothing was written",
                  name);
      }
    }
  }

  const SourcePtr& source_;
  const Drafts& drafts_;
  WriteKind kind_;
  api::Table table_;
  const LakeStorage& storage_;
  std::vector<api::Partition> added_;
  /// Those that lose their statistics.
  std::vector<api::Partition> altered_;
  std::set<std::string> replaced_;
};

}  // namespace

bool commitDrafts(const SourcePtr& source, const Drafts& drafts, WriteKind kind) {
  const api::Table& before = drafts.table().table();
  const std::shared_ptr<void> lock = source->metastore.lock(before);
  std::optional<api::Table> table = source->metastore.table(before.database, before.name);
  if (!table || table->layout != before.layout || table->partitionKeys != before.partitionKeys) {
    return false;
  }
  source->partitions.forget(before.database, before.name);
  Commit commit(source, drafts, kind, *std::move(table));
  if (!commit.prepare()) {
    return false;
  }
  commit.apply();
  return true;
}

}  // namespace tarn::hive
