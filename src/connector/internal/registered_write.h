// A write to an internal table: it registers, has its writers make files, and is published.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "catalog/internal_catalog.h"
#include "connector/internal/data_writer.h"
#include "connector/internal/warehouse.h"

namespace tarn {

class RegisteredWrite final : public PendingWrite {
 public:
  /// Null if the label is taken. `record` names the table and the write's conditions. An Update or
  /// Delete needs `files`, those of the version that its row ids come from.
  static std::unique_ptr<RegisteredWrite> begin(WarehousePtr warehouse, const WriteRequest& request,
                                                const TableDefinition& definition,
                                                WriteRecord record,
                                                std::vector<FileRecord> files = {});
  /// `purpose` is Maintenance, or Plain if a user has asked for it.
  static std::unique_ptr<RegisteredWrite> beginCompaction(WarehousePtr warehouse, int64_t table,
                                                          const TableDefinition& definition,
                                                          WritePurpose purpose);
  /// Of one that is prepared.
  static std::unique_ptr<RegisteredWrite> resume(WarehousePtr warehouse, WriteRecord record);

  /// For those three.
  RegisteredWrite(WarehousePtr warehouse, WriteRecord record)
      : warehouse_(std::move(warehouse)), record_(std::move(record)) {}
  RegisteredWrite(const RegisteredWrite&) = delete;
  RegisteredWrite& operator=(const RegisteredWrite&) = delete;
  ~RegisteredWrite() override;

  int64_t id() const override { return record_.id; }
  bool bringsKeys() const override { return mayBringKeys_ && rows_ > 0; }
  void markMerged() override { mayBringKeys_ = false; }
  void derive(std::string provenance, std::map<int64_t, int64_t> requiredChanges) override;
  TableTurn& turn() const override { return *turn_; }
  const WriteHandle& handle() const override { return handle_; }
  void add(std::string_view message) override;
  uint64_t rows() const override { return rows_; }
  void prepare() override;
  bool abort() override;

  const WriteRecord& record() const { return record_; }
  /// Whether it empties all the partitions that it brings rows to.
  bool replacesRows() const;

  /// For a compaction, which makes its record itself. `deleted` are rows of the file.
  void addFile(const FileRecord& file, std::vector<uint32_t> deleted);
  void removeFile(const FileRecord& file) { record_.removed.push_back(file); }

  /// Does to a list of the table's files what publishing would. False if it would conflict.
  bool applyTo(std::vector<FileRecord>& files);

  /// Publishes all the writes or none. Only Done ends them.
  static Publication publish(std::span<RegisteredWrite* const> writes);

 private:
  /// False if the label is taken.
  bool enter(const WriteRequest& request, const TableDefinition& definition, WritePurpose purpose);
  /// Turns the ids of the rows that its writers deleted into files and records.
  void writeDeletes();
  /// Once it is published. A query that still reads those files caches them again, until they go.
  void uncacheReplaced() const;

  WarehousePtr warehouse_;
  WriteRecord record_;
  std::shared_ptr<TableTurn> turn_ = warehouse_->turn(record_.table);
  bool mayBringKeys_ = false;
  bool sparesOtherPartitions_ = false;
  std::vector<FileRecord> files_;
  /// Held by a write that names rows by their ids.
  std::shared_ptr<const void> rowIdLease_;
  WriteHandle handle_;
  uint64_t rows_ = 0;
  std::map<uint32_t, std::vector<uint32_t>> deleted_;
  /// It is published, prepared, aborted or not yet registered, so its end leaves nothing to undo.
  bool isSettled_ = true;
};

/// Erases the files that `others` has too, with the same deleted rows, and returns their number.
size_t eraseFiles(std::vector<FileRecord>& files, std::span<const FileRecord> others);

/// The internal catalog makes no other kind.
std::vector<RegisteredWrite*> registered(std::span<PendingWrite* const> writes);

}  // namespace tarn
