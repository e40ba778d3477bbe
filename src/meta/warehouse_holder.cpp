#include "meta/warehouse_holder.h"

#include <optional>
#include <string>

#include <sys/stat.h>

namespace tarn {
namespace {

namespace fs = std::filesystem;

struct Holder {
  std::string warehouse;
  std::string file;
  /// It tells the store from another that was made in its place.
  int64_t inode = 0;

  bool operator==(const Holder&) const = default;
};

/// Zero if there is no such file.
int64_t inodeOf(const fs::path& file) {
  struct stat status{};
  return ::stat(file.c_str(), &status) == 0 ? static_cast<int64_t>(status.st_ino) : 0;
}

std::optional<Holder> lastHolder(SqlDatabase& store) {
  if (store.query("SELECT 1 FROM sqlite_schema WHERE name = 'warehouse_holder'").empty()) {
    return std::nullopt;
  }
  const SqlRow row = store.query("SELECT warehouse, file, inode FROM warehouse_holder").at(0);
  return Holder{row.text(0), row.text(1), row.integer(2)};
}

}  // namespace

void holdNamedWarehouse(SqlDatabase& store, const fs::path& file) {
  const std::string warehouse = store.query("SELECT warehouse FROM store").at(0).text(0);
  if (warehouse.empty()) {
    return;
  }
  const Holder self{.warehouse = warehouse, .file = fs::canonical(file), .inode = inodeOf(file)};
  const std::optional<Holder> last = lastHolder(store);
  if (last == self) {
    return;
  }
  if (last && last->warehouse == self.warehouse && inodeOf(last->file) == last->inode &&
      !fs::equivalent(last->file, file)) {
    throwUser(ErrorCode::General,
              "This data directory is a copy of '{}', and each would delete the other's files in "
              "the warehouse '{}'. Copy that too, and name the copy with --warehouse. Or, to "
              "replace the original for good, move it away",
              fs::path(last->file).parent_path().string(), self.warehouse);
  }
  store.change([&](SqlConnection& database) {
    database.script(
        "CREATE TABLE IF NOT EXISTS warehouse_holder"
        "  (warehouse TEXT NOT NULL, file TEXT NOT NULL, inode BIGINT NOT NULL);"
        "DELETE FROM warehouse_holder");
    database.run("INSERT INTO warehouse_holder VALUES (?, ?, ?)",
                 {self.warehouse, self.file, self.inode});
    return true;
  });
}

}  // namespace tarn
