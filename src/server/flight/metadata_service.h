// The half of Flight SQL that describes the server and its tables.
#pragma once

#include <arrow/flight/sql/server.h>

#include "server/flight/replies.h"

namespace tarn::flight_sql {

namespace protocol = arrow::flight::sql;

/// A ticket is the request itself, which is answered with the rights of whoever fetches it.
class MetadataService : public protocol::FlightSqlServerBase {
 protected:
  MetadataService();

 private:
  InfoResult GetFlightInfoCatalogs(Context context, Descriptor descriptor) override;
  StreamResult DoGetCatalogs(Context context) override;

  InfoResult GetFlightInfoSchemas(Context context, const protocol::GetDbSchemas& command,
                                  Descriptor descriptor) override;
  StreamResult DoGetDbSchemas(Context context, const protocol::GetDbSchemas& command) override;

  InfoResult GetFlightInfoTables(Context context, const protocol::GetTables& command,
                                 Descriptor descriptor) override;
  StreamResult DoGetTables(Context context, const protocol::GetTables& command) override;

  InfoResult GetFlightInfoTableTypes(Context context, Descriptor descriptor) override;
  StreamResult DoGetTableTypes(Context context) override;

  InfoResult GetFlightInfoXdbcTypeInfo(Context context, const protocol::GetXdbcTypeInfo& command,
                                       Descriptor descriptor) override;
  StreamResult DoGetXdbcTypeInfo(Context context,
                                 const protocol::GetXdbcTypeInfo& command) override;

  InfoResult GetFlightInfoPrimaryKeys(Context context, const protocol::GetPrimaryKeys& command,
                                      Descriptor descriptor) override;
  StreamResult DoGetPrimaryKeys(Context context, const protocol::GetPrimaryKeys& command) override;

  // No table has foreign keys, so these list none.

  InfoResult GetFlightInfoImportedKeys(Context context, const protocol::GetImportedKeys& command,
                                       Descriptor descriptor) override;
  StreamResult DoGetImportedKeys(Context context,
                                 const protocol::GetImportedKeys& command) override;

  InfoResult GetFlightInfoExportedKeys(Context context, const protocol::GetExportedKeys& command,
                                       Descriptor descriptor) override;
  StreamResult DoGetExportedKeys(Context context,
                                 const protocol::GetExportedKeys& command) override;

  InfoResult GetFlightInfoCrossReference(Context context,
                                         const protocol::GetCrossReference& command,
                                         Descriptor descriptor) override;
  StreamResult DoGetCrossReference(Context context,
                                   const protocol::GetCrossReference& command) override;
};

}  // namespace tarn::flight_sql
