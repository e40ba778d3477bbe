// A write to an internal table: it registers, has its writers make files, and is published.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "catalog/internal_catalog.h"
#include "connector/internal/warehouse.h"

namespace tarn {

class RegisteredWrite final : public PendingWrite {
 public:
  /// `record` names the table and the write's conditions. An Update or Delete needs `files`, those
  /// of the version that its row ids come from.
  RegisteredWrite(WarehousePtr warehouse, WriteKind kind, const TableDefinition& definition,
                  WriteRecord record, std::vector<FileRecord> files = {});
  RegisteredWrite(const RegisteredWrite&) = delete;
  RegisteredWrite& operator=(const RegisteredWrite&) = delete;
  ~RegisteredWrite() override;

  int64_t id() const override { return record_.id; }
  bool bringsKeys() const override { return mayBringKeys_ && rows_ > 0; }
  TableTurn& turn() const override { return warehouse_->turn(record_.table); }
  const WriteHandle& handle() const override { return handle_; }
  void add(std::string_view message) override;
  uint64_t rows() const override { return rows_; }

  const WriteRecord& record() const { return record_; }

  /// Its files take the place of these, which are neighbours and hold the same rows.
  void replace(std::span<const FileRecord> files);

  /// Publishes all the writes or none. Only Done ends them.
  static Publication publish(std::span<RegisteredWrite* const> writes);

 private:
  /// Adds to the rows that are deleted from a file already, and drops a file that has none left.
  void writeDeletes(const FileRecord& file, std::vector<uint32_t> rows);

  WarehousePtr warehouse_;
  bool mayBringKeys_;
  WriteRecord record_;
  std::vector<FileRecord> files_;
  WriteHandle handle_;
  uint64_t rows_ = 0;
  std::map<uint32_t, std::vector<uint32_t>> deleted_;
  bool published_ = false;
};

}  // namespace tarn
