#include "meta/postgres_store.h"

#include "meta/postgres_coordination.h"
#include "meta/postgres_database.h"
#include "meta/postgres_nodes.h"
#include "meta/sql_store.h"

namespace tarn {
namespace {

class PostgresStore final : public SqlStore {
 public:
  PostgresStore(const PostgresAddress& address, const std::vector<Secret>& keys)
      : database_(address, keys), nodes_(address) {
    database_.secrets().bringUpToDate(database_);
  }

  TableStore& tables() override { return *tables_; }
  NodeStore* nodes() override { return &nodes_; }
  Coordination* coordination() override { return &coordination_; }

 private:
  SqlDatabase& store() override { return database_; }

  PostgresDatabase database_;
  PostgresNodes nodes_;
  PostgresCoordination coordination_{database_, nodes_};
  std::unique_ptr<TableStore> tables_ = makeSqlTableStore(database_, &coordination_);
};

}  // namespace

std::unique_ptr<MetadataStore> openPostgresStore(const std::string& url,
                                                 const std::vector<Secret>& keys) {
  return std::make_unique<PostgresStore>(PostgresAddress::parse(url), keys);
}

}  // namespace tarn
