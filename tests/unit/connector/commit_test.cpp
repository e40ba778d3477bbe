// What follows the commit of a write to an internal table. The file system only injects a fault.
#include <new>

#include <gmock/gmock.h>

#include "connector/internal/definition_records.h"
#include "connector/internal/registered_write.h"
#include "format/parquet/parquet_format.h"
#include "meta/metadata_store.h"

namespace tarn {
namespace {

/// Finds no memory for the name by which the caches know a file.
struct StarvedFiles final : FileSystem {
  std::string absolute(std::string_view /*path*/) const override { throw std::bad_alloc(); }
  std::optional<FileStatus> status(std::string_view /*path*/) const override { return {}; }
  std::vector<FolderEntry> list(std::string_view /*folder*/) const override { return {}; }
  std::shared_ptr<const InputFile> open(const FileVersion& /*file*/) const override { return {}; }
  std::unique_ptr<OutputFile> create(std::string_view /*path*/) const override { return {}; }
  void remove(std::string_view /*path*/) const override {}
};

TEST(Commit, StandsThoughTheReplacedFilesCannotLeaveTheCaches) {
  MemoryBudget memory("a test", MemoryBudget::kUnlimited);
  const auto metadata = openSqliteStore(std::nullopt);
  TableStore& store = metadata->tables();
  const auto files = std::make_shared<FileStore>(
      "internal", std::make_shared<Storage>(std::make_shared<StarvedFiles>()),
      std::vector{parquet::makeFormat()}, memory, std::make_shared<PageCache>(memory));
  const auto warehouse = std::make_shared<Warehouse>(store, nullptr, files, std::chrono::hours(1));
  const TableDefinition definition{.columns = {{.name = "n", .type = TypeKind::Int}}};
  ASSERT_TRUE(store.addDatabase("d", Warehouse::now()));
  const int64_t table =
      store.addTable("d", "t", recordOf(definition), NameClaim::Now, Warehouse::now()).value();
  const auto currentFiles = [&] { return store.files(store.state(table).current); };

  testing::internal::CaptureStderr();
  for (const char* path : {"first", "second"}) {
    const auto write =
        RegisteredWrite::beginCompaction(warehouse, table, definition, WritePurpose::Plain);
    for (const FileRecord& old : currentFiles()) {
      write->removeFile(old);
    }
    write->addFile({.data = {.path = path, .bytes = 1, .rows = 1}}, {});
    EXPECT_EQ(RegisteredWrite::publish(std::array{write.get()}), Publication::Done);
  }
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::HasSubstr("Replaced files stay in the caches: std::bad_alloc"));
  ASSERT_EQ(currentFiles().size(), 1);
  EXPECT_EQ(currentFiles().front().data.path, "second");
}

}  // namespace
}  // namespace tarn
