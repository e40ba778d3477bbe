#include "connector/delta/log_replay.h"

#include <unordered_map>
#include <utility>

#include "base/work_scope.h"
#include "io/http_client.h"

namespace tarn::delta {
namespace {

constexpr size_t kCommitsAtOnce = 32;
/// A checkpoint's "remove" actions only keep files from being vacuumed.
constexpr auto kCheckpointColumns =
    std::to_array<std::string_view>({"add", "metaData", "protocol", "sidecar"});

void forEachLine(std::string_view text, const std::function<void(const Json&)>& visit) {
  for (const auto part : std::views::split(text, '\n')) {
    if (const std::string_view line(part);
        line.find_first_not_of(" \r") != std::string_view::npos) {
      visit(Json::parse(line));
    }
  }
}

std::vector<std::string> textsOf(const auto& list) {
  std::vector<std::string> texts;
  for (const auto& item : list.items()) {
    texts.emplace_back(item.text());
  }
  return texts;
}

Properties propertiesOf(const auto& map) {
  Properties properties;
  for (const auto& [key, value] : map.entries()) {
    if (value) {
      properties.emplace(key, value.text());
    }
  }
  return properties;
}

size_t retainedBytesOf(const AddedFile& file) {
  constexpr size_t kBytesOfPartitionValue = 128;
  return sizeof(file) + file.path.size() + file.stats.size() +
         (file.partitionValues.size() * kBytesOfPartitionValue) +
         (file.deletionVector ? file.deletionVector->pathOrInlineDv.size() : 0);
}

/// An action is a Json from a commit, or a Record from a checkpoint.
class Replay {
 public:
  Replay(const LakeStorage& storage, const LogFiles& log)
      : storage_(storage),
        log_(log),
        memory_(storage.store()->memory(), "the log of a Delta table") {}

  void applyParquet(const FileVersion& file) {
    storage_.forEachRecord(file, kCheckpointColumns,
                           [this](const Record& action) { apply(action); });
  }

  void applyJson(const FileVersion& file, std::string_view text) {
    readingFile(file.path,
                [&] { forEachLine(text, [this](const Json& action) { apply(action); }); });
  }

  void applySidecars() {
    for (const std::string& name : std::exchange(sidecars_, {})) {
      applyParquet(log_.file(joinPath("_sidecars", name.substr(name.rfind('/') + 1))));
    }
  }

  TableState finish() && {
    if (state_.readerVersion == 0 || state_.schema.empty()) {
      throwData("its log has no {}", state_.schema.empty() ? "schema" : "protocol");
    }
    std::erase_if(state_.files, [](const AddedFile& file) { return file.path.empty(); });
    return std::move(state_);
  }

 private:
  void apply(const auto& action) {
    if (const auto added = action["add"]) {
      add(added);
    } else if (const auto removed = action["remove"]) {
      remove(keyOf(removed));
    } else if (const auto metadata = action["metaData"]) {
      state_.id = metadata["id"].textOr("");
      state_.provider = metadata["format"]["provider"].textOr("parquet");
      state_.schema = metadata["schemaString"].text();
      state_.partitionColumns = textsOf(metadata["partitionColumns"]);
      state_.configuration = propertiesOf(metadata["configuration"]);
    } else if (const auto protocol = action["protocol"]) {
      state_.readerVersion = protocol["minReaderVersion"].integer();
      state_.readerFeatures = textsOf(protocol["readerFeatures"]);
    } else if (const auto sidecar = action["sidecar"]) {
      sidecars_.push_back(unescapePercents(sidecar["path"].text()));
    }
  }

  /// One commit may remove a file with one deletion vector, and add it with another.
  static std::string keyOf(const auto& action) {
    const auto vector = action["deletionVector"];
    return fmt::format("{}\n{}{}@{}", unescapePercents(action["path"].text()),
                       vector["storageType"].textOr(""), vector["pathOrInlineDv"].textOr(""),
                       vector["offset"].integerOr(0));
  }

  void add(const auto& action) {
    AddedFile file{.path = unescapePercents(action["path"].text()),
                   .size = action["size"].integer(),
                   .modificationTime = action["modificationTime"].integerOr(0),
                   .partitionValues = propertiesOf(action["partitionValues"]),
                   .stats = std::string(action["stats"].textOr(""))};
    if (const auto vector = action["deletionVector"]) {
      file.deletionVector = {std::string(vector["storageType"].text()),
                             std::string(vector["pathOrInlineDv"].text()),
                             vector["offset"].integerOr(1), vector["sizeInBytes"].integer()};
    }
    std::string key = keyOf(action);
    remove(key);
    memory_.grow(retainedBytesOf(file) + key.size());
    positions_.emplace(std::move(key), state_.files.size());
    state_.files.push_back(std::move(file));
  }

  void remove(const std::string& key) {
    if (const auto found = positions_.find(key); found != positions_.end()) {
      const AddedFile removed = std::exchange(state_.files[found->second], {});
      memory_.shrink(retainedBytesOf(removed) - sizeof(removed) + key.size());
      positions_.erase(found);
    }
  }

  const LakeStorage& storage_;
  const LogFiles& log_;
  MemoryReservation memory_;
  /// Until the end, a file that was removed leaves one without a path.
  TableState state_;
  std::unordered_map<std::string, size_t> positions_;
  std::vector<std::string> sidecars_;
};

}  // namespace

size_t TableState::retainedBytes() const {
  return std::ranges::fold_left(files | std::views::transform(retainedBytesOf),
                                sizeof(*this) + schema.size(), std::plus());
}

TableState replay(const LakeStorage& storage, const LogFiles& log,
                  std::span<const FileVersion> files) {
  const auto isJson = [](const FileVersion& file) { return file.path.ends_with(".json"); };
  Replay replay(storage, log);
  for (const std::span batch : files | std::views::chunk(kCommitsAtOnce)) {
    throwIfWorkCancelled();
    const auto texts = fetchEach(
        batch, [&](const FileVersion& file) { return isJson(file) ? storage.readText(file) : ""; });
    for (const auto& [file, text] : std::views::zip(batch, texts)) {
      if (isJson(file)) {
        replay.applyJson(file, text);
      } else {
        replay.applyParquet(file);
      }
      replay.applySidecars();
    }
  }
  return std::move(replay).finish();
}

int64_t commitTime(const LakeStorage& storage, const FileVersion& commit) {
  return readingFile(commit.path, [&] {
    Json info;
    forEachLine(storage.readText(commit),
                [&](const Json& action) { info = info ? info : action["commitInfo"]; });
    const Json time = info["inCommitTimestamp"] ? info["inCommitTimestamp"] : info["timestamp"];
    if (!time) {
      throwData("it does not say when it was committed. Use FOR VERSION AS OF");
    }
    return time.integer();
  });
}

}  // namespace tarn::delta
