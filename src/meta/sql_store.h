// The metadata store over any SqlDatabase.
#pragma once

#include <memory>

#include "meta/access_store.h"
#include "meta/metadata_store.h"
#include "meta/schedule_store.h"
#include "meta/sql_table_store.h"
#include "meta/view_store.h"

namespace tarn {

class SqlStore : public MetadataStore {
 public:
  int64_t changeCount() override;

  std::vector<CatalogRecord> catalogs() override;
  bool addCatalog(const CatalogRecord& catalog) override;
  bool changeCatalog(const CatalogRecord& before, const CatalogRecord& after) override;
  bool removeCatalog(std::string_view name) override;

  std::string identity() override;
  bool isBlank() override;
  std::string warehouse() override;
  bool changeWarehouse(std::string_view before, std::string_view after) override;

  AccessStore access() override { return AccessStore(store()); }
  ScheduleStore schedules() override { return ScheduleStore(store()); }
  ViewStore views() override { return ViewStore(store()); }
  StatisticsStore statistics() override;

 private:
  virtual SqlDatabase& store() = 0;
};

}  // namespace tarn
