// Each file is listed as one split, which takes no I/O. Its scanner gets the footer, drops the row
// groups that the filters rule out, and subdivides the rest into ranges of rows. A range's scanner
// takes one row group at a time: it waits until the chunks are at hand, then reads them in windows.
// That is for local files. Remote ones have remote_scan.h.
#include "connector/filescan/file_scan.h"

#include <mutex>
#include <utility>

#include "base/serialization.h"
#include "connector/filescan/file_versions.h"
#include "connector/filescan/remote_scan.h"
#include "connector/filescan/scan_plan.h"

namespace tarn {
namespace {

struct FileSplit {
  /// A position in PinnedFiles::files.
  uint64_t file = 0;
  std::vector<ScanPart> slices;
  /// Without it, all of those.
  std::optional<RowRange> rows;
};

/// The file that a scan's scanners opened last. A file's ranges follow one another, and opening it
/// for each would take a tenth of a scan that reads little. Thread-safe.
class LatestFile {
 public:
  std::shared_ptr<const InputFile> open(const ScanPlan& plan, uint64_t file,
                                        const Settings& settings) {
    std::unique_lock lock(mutex_);
    if (auto input = file == file_ ? input_ : nullptr) {
      return input;
    }
    lock.unlock();
    auto input = plan.store->open(*plan.pinned, file, settings);
    lock.lock();
    file_ = file;
    return input_ = std::move(input);
  }

 private:
  std::mutex mutex_;
  uint64_t file_ = 0;
  std::shared_ptr<const InputFile> input_;
};

class FileScanner final : public Scanner {
 public:
  FileScanner(const ScanPlan& plan, LatestFile& latest, FileSplit split,
              const ScanEnvironment& environment)
      : plan_(plan),
        latest_(latest),
        split_(std::move(split)),
        environment_(environment),
        quota_(plan.handle) {}

  ScanStep next() override {
    if (!metadata_) {
      if (!plan_.partitionMayMatch(split_.file, environment_.filters, environment_.settings)) {
        environment_.counters.add(kFilesPruned, split_.rows ? 0 : 1);
        return ScanEnd{};
      }
      metadata_.emplace(plan_, split_.file, environment_);
    }
    if (!file_) {
      if (!metadata_->hasArrived()) {
        return ScanWait{metadata_->arrival()};
      }
      file_ = plan_.map(split_.file, metadata_->get());
    }
    if (!split_.rows) {
      std::vector<RowRange> ranges = plan_.rangesOf(*file_, split_.slices, environment_);
      if (ranges.size() > 1) {
        return subdivide(ranges);
      }
      split_.rows = ranges.empty() ? RowRange{} : ranges.front();
    }
    return scan(*split_.rows);
  }

  uint64_t unit() const override { return split_.file; }

 private:
  ScanSubdivide subdivide(std::span<const RowRange> ranges) const {
    ScanSubdivide step;
    for (const RowRange& range : ranges) {
      step.splits.push_back({serialize(FileSplit{.file = split_.file, .rows = range})});
    }
    return step;
  }

  /// `left` is what no row group has been opened for yet.
  ScanStep scan(RowRange& left) {
    if (!group_ || group_->done()) {
      group_.reset();
      if (left.begin == left.end || quota_.isMet()) {
        return ScanEnd{};
      }
      if (!input_) {
        input_ = latest_.open(plan_, split_.file, environment_.settings);
      }
      group_.emplace(*file_, left, *input_, plan_.handle.columns, environment_);
      if (std::vector<ByteRange> missing = group_->missingBytes(); !missing.empty()) {
        return ScanWait{fetchBytes(std::move(missing))};
      }
    }
    if (quota_.isMet()) {
      return ScanEnd{};
    }
    return quota_.read(*group_, environment_);
  }

  EventPtr fetchBytes(std::vector<ByteRange> ranges) {
    environment_.counters.add("chunks fetched", ranges.size());
    return environment_.io.submit([input = input_, ranges = std::move(ranges)] {
      for (const ByteRange& range : ranges) {
        input->fetch(range);
      }
    });
  }

  const ScanPlan& plan_;
  LatestFile& latest_;
  FileSplit split_;
  ScanEnvironment environment_;
  RowQuota quota_;
  std::optional<PendingMetadata> metadata_;
  std::optional<MappedFile> file_;
  std::shared_ptr<const InputFile> input_;
  std::optional<RowGroupScan> group_;
};

class FileSplits final : public SplitSource {
 public:
  explicit FileSplits(const ScanPlan& plan) : plan_(plan) {}

  std::optional<Split> next() override {
    while (next_ < plan_.pinned->files.size()) {
      if (const uint64_t file = next_++; plan_.parts.has(file)) {
        return Split{serialize(FileSplit{.file = file, .slices = plan_.parts.slicesOf(file)})};
      }
    }
    return std::nullopt;
  }

 private:
  const ScanPlan& plan_;
  uint64_t next_ = 0;
};

class FileScan final : public TableScan {
 public:
  explicit FileScan(ScanPlan plan) : plan_(std::move(plan)) {}

  ScanTraits traits() const override {
    return {.usesFilterChain = true, .hasPortableSplits = true};
  }

  std::unique_ptr<SplitSource> listSplits() override { return std::make_unique<FileSplits>(plan_); }

  std::unique_ptr<Scanner> open(const Split& split, const ScanEnvironment& environment) override {
    return std::make_unique<FileScanner>(plan_, latest_, deserialize<FileSplit>(split.state),
                                         environment);
  }

 private:
  ScanPlan plan_;
  LatestFile latest_;
};

class FileScanSource final : public ScanSource {
 public:
  explicit FileScanSource(FileStorePtr store) : store_(std::move(store)) {}

  std::unique_ptr<TableScan> scan(const TableHandle& handle) const override {
    return open(handle, {});
  }

  std::optional<ScanDivision> divide(const TableHandle& handle,
                                     const SharedFolders& shared) const override {
    return divideFiles(deserialize<PinnedFiles>(handle.table.state), shared, Slicing::ByRows);
  }

  std::unique_ptr<TableScan> scanParts(const TableHandle& handle,
                                       std::span<const ScanPart> parts) const override {
    return open(handle, FileParts(parts));
  }

  bool hasUnitVersions(const TableHandle& /*handle*/) const override { return true; }

  std::vector<UnitVersion> unitVersions(const TableHandle& handle,
                                        std::optional<std::span<const ScanPart>> parts,
                                        const Settings& settings) const override {
    return fileVersionsOf(planOf(handle, parts ? FileParts(*parts) : FileParts()), settings);
  }

 private:
  ScanPlan planOf(const TableHandle& handle, FileParts parts) const {
    return {.store = store_,
            .handle = handle,
            .pinned = std::make_shared<PinnedFiles>(deserialize<PinnedFiles>(handle.table.state)),
            .parts = std::move(parts)};
  }

  std::unique_ptr<TableScan> open(const TableHandle& handle, FileParts parts) const {
    ScanPlan plan = planOf(handle, std::move(parts));
    return plan.pinned->isRemote() ? makeRemoteScan(std::move(plan))
                                   : std::make_unique<FileScan>(std::move(plan));
  }

  FileStorePtr store_;
};

}  // namespace

std::shared_ptr<const ScanSource> makeFileScanSource(FileStorePtr store) {
  return std::make_shared<FileScanSource>(std::move(store));
}

}  // namespace tarn
