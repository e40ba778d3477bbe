// Reading one row group through a scan's filters, whatever the file's format.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "catalog/scan_source.h"
#include "connector/filescan/file_store.h"
#include "connector/filescan/index_pruning.h"
#include "connector/filescan/row_ranges.h"

namespace tarn {

inline constexpr std::string_view kRowGroupsPruned = "row groups pruned";

/// A file as a part of a table.
struct MappedFile {
  /// A row's id is its file's position in the table, then this many bits of its own in the file.
  static constexpr int kRowBits = 42;
  static constexpr uint64_t kMostFilesWithRowIds = uint64_t{1} << (63 - kRowBits);

  /// The table's.
  const Schema* schema = nullptr;
  /// As matchColumns() gives them.
  std::vector<std::optional<size_t>> positions;
  FileMetadataPtr metadata;
  PageCache* pageCache = nullptr;
  std::optional<ColumnId> rowIdColumn;
  uint64_t position = 0;

  int64_t firstRowId(size_t rowGroup) const {
    return static_cast<int64_t>((position << kRowBits) + metadata->rowGroupStarts()[rowGroup]);
  }
};

/// Those of a row group, as FilterChain::enter() takes them.
std::vector<ColumnBounds> boundsOf(const MappedFile& file, size_t rowGroup,
                                   const FilterChain& filters, const Settings& settings);
/// Tells the filters a row group's bounds. Returns false if none of its rows can pass.
bool enterRowGroup(const MappedFile& file, size_t rowGroup, const ScanEnvironment& environment);

/// A column's reader is made when the filters first ask for it, so a chunk that no surviving row
/// needs is never touched. The arguments must outlive it.
class RowGroupScan final : private ColumnLoader {
 public:
  /// Takes the rows that lie in one row group off the front of `rows`. Does no I/O.
  RowGroupScan(const MappedFile& file, RowRange& rows, const InputFile& input,
               std::span<const ColumnId> output, const ScanEnvironment& environment);

  /// What should be fetched before the first read().
  std::vector<ByteRange> missingBytes() const;

  bool done() const { return isRead() && given_ == passed_.rows; }
  /// The next rows that pass the filters, if there are any nearby. It gives at most `mostRows`.
  Batch read(uint64_t mostRows);

 private:
  bool isRead() const { return next_ == end_; }
  Batch readWindow(uint64_t batchRows);
  ColumnPtr load(const ColumnRequest& request) override;
  /// Null for a column that the file lacks.
  ChunkReader* readerOf(ColumnId column);
  /// Those that the filters or the output need.
  std::vector<ChunkId> chunks() const;
  /// Of a column that a filter tests. Empty unless its index may skip rows.
  std::vector<ByteRange> indexExtents(ColumnId column) const;
  /// Drops the row group if its indexes or dictionaries allow that.
  void begin();
  bool dictionariesMayMatch();
  void openIndexes();
  /// Moves on to the next rows that the indexes leave.
  void skipStretches();
  void prune(std::string_view counter);

  const MappedFile& file_;
  std::span<const ColumnId> output_;
  FilterChain& filters_;
  ReadContext context_;
  size_t rowGroup_;
  /// Rows are counted from the start of the row group.
  uint64_t first_;
  uint64_t next_;
  uint64_t end_;
  uint64_t windowRows_;
  std::optional<IndexPruning> pruning_;
  /// The filters have been told the bounds of the rows up to here.
  uint64_t stretchEnd_;
  /// Those of a window that make more than one batch, and how many of them have been given.
  Batch passed_;
  size_t given_ = 0;
  /// By column id.
  std::vector<std::unique_ptr<ChunkReader>> readers_;
};

}  // namespace tarn
