#include "connector/iceberg/write/snapshot_commit.h"

#include <random>
#include <set>
#include <utility>

#include "base/names.h"
#include "base/random_name.h"
#include "base/serialization.h"
#include "base/work_scope.h"
#include "connector/iceberg/stored_values.h"
#include "connector/iceberg/write/new_metadata.h"
#include "connector/iceberg/write/written_spec.h"
#include "connector/lake/json_tree.h"
#include "connector/lake/lake_fields.h"
#include "connector/lake/lake_table.h"
#include "connector/lakewrite/small_files.h"

namespace tarn::iceberg {
namespace {

using namespace std::chrono_literals;

constexpr int kMostAttempts = 100;
/// Each loss adds up to this to the pause, so that writers who collide drift apart.
constexpr std::chrono::duration<double> kPauseStep = 10ms;
constexpr int64_t kNoSnapshot = -1;
/// These two are Iceberg's, where a table does not say.
constexpr int64_t kManifestBytes = 8 << 20;
constexpr int64_t kManifestsToMerge = 100;

int64_t currentId(const Metadata& table) {
  return table.currentSnapshot()["snapshot-id"].idOr(kNoSnapshot);
}

bool onlyAppendedSince(const Metadata& head, int64_t since) {
  Json snapshot = head.currentSnapshot();
  for (size_t left = head.snapshots().size(); left > 0; --left) {
    if (snapshot["summary"]["operation"].textOr("") != "append") {
      return false;
    }
    const int64_t parent = snapshot["parent-snapshot-id"].idOr(kNoSnapshot);
    if (parent == since) {
      return true;
    }
    snapshot = head.findSnapshot(parent);
  }
  return false;
}

/// Every commit adds a manifest, which every query reads. So once there are many small ones like
/// `own`, this moves them out of `manifests`, in groups that are each to become one.
std::vector<std::vector<Manifest>> takeMergeable(const Metadata& table, const ListedManifest& own,
                                                 std::vector<Manifest>& manifests) {
  const int64_t target =
      wholeNumber(table.property("commit.manifest.target-size-bytes")).value_or(kManifestBytes);
  const int64_t many =
      wholeNumber(table.property("commit.manifest.min-count-to-merge")).value_or(kManifestsToMerge);
  const auto stays = [&](const Manifest& manifest) {
    return manifest.specId != own.specId || manifest.holdsDeletes != own.holdsDeletes ||
           manifest.size > target / 2;
  };
  std::vector<std::vector<Manifest>> groups;
  if (equalsIgnoreCase(table.property("commit.manifest-merge.enabled"), "false") ||
      std::ranges::count_if(manifests, std::not_fn(stays)) < many) {
    return groups;
  }
  const auto small = std::ranges::stable_partition(manifests, stays);
  for (int64_t room = 0; Manifest& manifest : small) {
    if (groups.empty() || manifest.size > room) {
      groups.emplace_back();
      room = target;
    }
    room -= std::max<int64_t>(0, manifest.size.value_or(0));
    groups.back().push_back(std::move(manifest));
  }
  manifests.erase(small.begin(), small.end());
  return groups;
}

/// What a snapshot's summary counts.
struct Tally {
  int64_t dataFiles = 0;
  int64_t records = 0;
  int64_t deleteFiles = 0;
  int64_t positionDeletes = 0;
  int64_t equalityDeletes = 0;
  int64_t bytes = 0;

  void add(const ListedFile& file) {
    ++(file.content == Content::Data ? dataFiles : deleteFiles);
    (file.content == Content::Data              ? records
     : file.content == Content::PositionDeletes ? positionDeletes
                                                : equalityDeletes) += file.rows;
    bytes += file.bytes;
  }
};

/// A total that the parent lacks stays unknown.
void addCounts(const Tally& added, const Tally& removed, const Json& parent, Properties& summary) {
  struct Count {
    std::string_view name;
    std::string_view removal;
    int64_t Tally::* member;
  };
  for (const auto& [name, removal, member] :
       {Count{"data-files", "deleted", &Tally::dataFiles},
        Count{"records", "deleted", &Tally::records},
        Count{"delete-files", "removed", &Tally::deleteFiles},
        Count{"position-deletes", "removed", &Tally::positionDeletes},
        Count{"equality-deletes", "removed", &Tally::equalityDeletes},
        Count{"files-size", "removed", &Tally::bytes}}) {
    if (added.*member > 0) {
      summary[fmt::format("added-{}", name)] = std::to_string(added.*member);
    }
    if (removed.*member > 0) {
      summary[fmt::format("{}-{}", removal, name)] = std::to_string(removed.*member);
    }
    const std::string total = fmt::format("total-{}", name);
    if (const auto before = parent ? wholeNumber(parent["summary"][total].textOr("")) : 0) {
      summary[total] = fmt::to_string(Int128{*before} + added.*member - removed.*member);
    }
  }
}

class Committer {
  using enum CommitOutcome::Kind;

 public:
  Committer(const TableHome& home, MetadataPtr base, const SnapshotChange& change)
      : home_(home),
        base_(std::move(base)),
        change_(change),
        id_(static_cast<int64_t>(std::stoull(randomName(), nullptr, 16) >> 1) | 1) {
    for (const ListedFile& file : change.data) {
      replaced_.insert(serialize(file.partition));
    }
  }

  Committer(const Committer&) = delete;
  Committer& operator=(const Committer&) = delete;
  ~Committer() { removeFrom(0); }

  CommitOutcome run() {
    listNewFiles(base_->defaultSpecId(), change_.data);
    for (const auto& [specId, files] : change_.deletes) {
      listNewFiles(specId, files);
    }
    const size_t reused = written_.size();
    MetadataPtr head = base_;
    for (int attempt = 1; head && canFollow(*head); ++attempt) {
      requireSoundHistory(*head);
      CommitOutcome outcome = settle(home_.commit(*head, describeSnapshot(*head)));
      if (outcome.kind == Refused) {
        throw Error(*outcome.cause);
      }
      if (outcome.kind != Conflict) {
        written_.clear();
        return outcome;
      }
      removeFrom(reused);
      if (attempt == kMostAttempts) {
        throwUser(ErrorCode::WriteConflict,
                  "Other writers changed it first, {} times over, so nothing was written", attempt);
      }
      std::random_device entropy;
      pauseFor(kPauseStep * attempt * std::uniform_real_distribution(0.0, 1.0)(entropy));
      head = home_.load();
    }
    return {.kind = Conflict};
  }

 private:
  bool overwrites() const {
    return change_.kind == WriteKind::Overwrite || change_.kind == WriteKind::Rewrite;
  }

  bool canFollow(const Metadata& head) const {
    const auto isSame = [&](std::string_view key) {
      return head.document()[key].dump() == base_->document()[key].dump();
    };
    if (!std::ranges::all_of(std::array{"table-uuid", "format-version", "default-spec-id"},
                             isSame)) {
      return false;
    }
    return change_.kind == WriteKind::Append || change_.kind == WriteKind::Overwrite ||
           currentId(head) == currentId(*base_) ||
           (change_.kind != WriteKind::Rewrite && onlyAppendedSince(head, currentId(*base_)));
  }

  /// Something on the way may have sent the request twice, so even a conflict or a refusal may
  /// follow a success.
  CommitOutcome settle(CommitOutcome outcome) const {
    try {
      const MetadataPtr head = outcome.kind == Done ? nullptr : home_.load();
      return head && head->findSnapshot(id_) ? CommitOutcome() : outcome;
    } catch (const Error& error) {
      return {.kind = Unknown, .cause = outcome.cause.value_or(error)};
    }
  }

  /// Returns its path as it is listed, and its size. Some stores take only names like Java's.
  std::pair<std::string, int64_t> write(std::string_view name,
                                        const std::function<void(OutputFile&)>& fill) {
    std::string path = joinPath(base_->metadataFolder(), name);
    const std::string place = base_->locate(path);
    const uint64_t size = writeFile(base_->storage(), place, fill);
    written_.push_back(place);
    return {std::move(path), size};
  }

  void removeFrom(size_t first) noexcept {
    cleanUp([&] {
      for (const std::string& path : written_ | std::views::drop(first)) {
        base_->storage().reach(path)->remove(path);
      }
    });
    written_.resize(first);
  }

  ListedManifest writeManifest(const ManifestShape& shape,
                               const std::function<void(ManifestWriter&)>& fill) {
    ListedManifest listed;
    auto [path, size] = write(randomUuid() + "-m0.avro", [&](OutputFile& file) {
      ManifestWriter writer(file, shape);
      fill(writer);
      listed = writer.finish();
    });
    listed.path = std::move(path);
    listed.bytes = size;
    listed.snapshotId = id_;
    return listed;
  }

  void listNewFiles(int64_t specId, std::span<const ListedFile> files) {
    if (files.empty()) {
      return;
    }
    const bool holdsDeletes = files.front().content != Content::Data;
    own_.push_back(
        writeManifest(shapeOfManifest(*base_, specId, holdsDeletes), [&](ManifestWriter& writer) {
          for (const ListedFile& file : files) {
            writer.add(file, {.snapshotId = id_});
            added_.add(file);
          }
        }));
  }

  bool replaces(const Entry& entry) const {
    if (!overwrites() || replacesAll_) {
      return overwrites();
    }
    if (entry.specId == base_->defaultSpecId()) {
      return replaced_.contains(serialize(partitionValues(entry.partition, partition_)));
    }
    if (entry.content == Content::Data) {
      refuseFeature("files of an earlier partition spec, and overwriting partitions beside those");
    }
    return false;
  }

  /// The manifest as the new snapshot has it. Nothing if it had no live file.
  std::optional<ListedManifest> carry(const Metadata& head, const Manifest& manifest,
                                      Tally& removed) {
    std::optional<ListedManifest> listed = ListedManifest::of(manifest);
    if (listed && !overwrites()) {
      return manifest.files == 0 ? std::nullopt : listed;
    }
    std::optional<int64_t> specId;
    bool changes = !listed;
    forEachEntry(head, {&manifest, 1}, [&](const Entry& entry) {
      specId = entry.specId;
      changes |= replaces(entry);
    });
    if (!specId || !changes) {
      return specId ? listed : std::nullopt;
    }
    return rewrite(head, shapeOfManifest(head, *specId, manifest.holdsDeletes), {&manifest, 1},
                   removed);
  }

  ListedManifest rewrite(const Metadata& head, const ManifestShape& shape,
                         std::span<const Manifest> manifests, Tally& removed) {
    return writeManifest(shape, [&](ManifestWriter& writer) {
      forEachEntry(head, manifests, [&](const Entry& entry) {
        const ListedFile file = ListedFile::of(entry, shape.partition);
        const bool goes = replaces(entry);
        writer.add(file, {.status = goes ? Status::Deleted : Status::Existing,
                          .snapshotId = goes ? id_ : entry.snapshotId,
                          .sequence = entry.sequence,
                          .fileSequence = entry.fileSequence});
        if (goes) {
          removed.add(file);
        }
      });
    });
  }

  /// The manifests of the new snapshot.
  std::vector<ListedManifest> listManifests(const Metadata& head, Tally& removed) {
    std::vector<ListedManifest> listed = own_;
    ManifestList before = ManifestList::of(head, head.currentSnapshot());
    for (const ListedManifest& own : own_) {
      for (const std::vector<Manifest>& group : takeMergeable(head, own, before.manifests)) {
        listed.push_back(
            rewrite(head, shapeOfManifest(head, own.specId, own.holdsDeletes), group, removed));
      }
    }
    for (const Manifest& manifest : before.manifests) {
      if (std::optional<ListedManifest> carried = carry(head, manifest, removed)) {
        listed.push_back(*std::move(carried));
      }
    }
    return listed;
  }

  std::string describeSnapshot(const Metadata& head) {
    const Json parent = head.currentSnapshot();
    Tally removed;
    const std::vector<ListedManifest> manifests = listManifests(head, removed);
    const int64_t sequence = head.document()["last-sequence-number"].integer() + 1;
    const auto [list, size] =
        write(fmt::format("snap-{}-1-{}.avro", id_, randomUuid()),
              [&](OutputFile& file) { writeManifestList(file, id_, sequence, manifests); });
    Properties summary = {{"operation", change_.kind == WriteKind::Append   ? "append"
                                        : change_.kind == WriteKind::Delete ? "delete"
                                                                            : "overwrite"},
                          {"engine-name", "tarn"}};
    addCounts(added_, removed, parent, summary);
    JsonTree snapshot = {
        {"snapshot-id", id_},
        {"sequence-number", sequence},
        {"timestamp-ms", std::max(nowInMillis(), head.document()["last-updated-ms"].integer())},
        {"schema-id", head.document()["current-schema-id"].integer()},
        {"manifest-list", list},
        {"summary", summary}};
    if (parent) {
      snapshot["parent-snapshot-id"] = currentId(head);
    }
    return jsonText(snapshot);
  }

  const TableHome& home_;
  const MetadataPtr base_;
  const SnapshotChange& change_;
  const int64_t id_;
  const bool replacesAll_ = base_->spec(base_->defaultSpecId()).isUnpartitioned();
  const std::vector<LakeField> partition_ =
      overwrites() ? shapeOfManifest(*base_, base_->defaultSpecId(), false).partition
                   : std::vector<LakeField>();
  /// The partitions that get rows, serialized.
  std::set<std::string> replaced_;
  std::vector<ListedManifest> own_;
  Tally added_;
  /// Those that no snapshot has.
  std::vector<std::string> written_;
};

}  // namespace

CommitOutcome commitChange(const TableHome& home, MetadataPtr base, const SnapshotChange& change) {
  return Committer(home, std::move(base), change).run();
}

}  // namespace tarn::iceberg
