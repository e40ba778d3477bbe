#include "server/flight/metadata_service.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>

#include <arrow/flight/sql/column_metadata.h>
#include <arrow/ipc/writer.h>
#include <arrow/type.h>

#include "base/names.h"
#include "bridge/arrow_conversion.h"
#include "server/flight/client_session.h"
#include "server/flight/clients.h"
#include "server/flight/grpc_server.h"
#include "server/flight/listings.h"
#include "server/flight/server_facts.h"
#include "server/flight/statuses.h"
#include "session/statement_context.h"

namespace tarn::flight_sql {
namespace {

using protocol::SqlSchema;
using ArrowSchemaPtr = std::shared_ptr<arrow::Schema>;

/// The values of a listing's row, by the names of their columns.
using Entry = std::map<std::string_view, Value>;
using Entries = std::vector<Entry>;

Value text(std::string_view value) {
  return Value::string(std::string(value));
}

Entry entryOf(const TableName& name) {
  return {{"catalog_name", text(name.catalog)},
          {"db_schema_name", text(name.database)},
          {"table_name", text(name.table)}};
}

InfoResult offer(const ArrowSchemaPtr& schema, Descriptor descriptor) {
  return infoOf(*schema, descriptor, descriptor.cmd);
}

/// Streams those of the entries' values that `fields` names.
StreamResult list(Context context, const ArrowSchemaPtr& fields,
                  const std::function<Entries(StatementContext&)>& lister) {
  return guarded([&] {
    Entries entries;
    Call& call = callOf(context);
    call.session().use(call, [&](Session& session) {
      session.perform([&](StatementContext& statement) { entries = lister(statement); }, {},
                      "A metadata call of Flight SQL");
    });
    const Schema schema = importSchema(*fields);
    std::vector<Result::Row> rows;
    for (const Entry& entry : entries) {
      Result::Row& row = rows.emplace_back();
      for (const Field& field : schema) {
        row.push_back(entry.at(field.name));
      }
    }
    return streamOf(context, Result::ofRows(schema, rows), fields);
  });
}

/// Such as "VARCHAR" of varchar(30).
std::string typeNameOf(const ColumnDefinition& column) {
  const std::string declared = column.typeText();
  return declared == "text" ? "STRING"
                            : toUpperAscii(declared.substr(0, declared.find_first_of("(<")));
}

std::shared_ptr<arrow::Field> fieldOf(const ColumnDefinition& column, const TableName& table) {
  auto facts = protocol::ColumnMetadata::Builder();
  facts.CatalogName(table.catalog).SchemaName(table.database).TableName(table.table);
  facts.TypeName(typeNameOf(column)).Remarks(column.comment);
  if (column.type.is(TypeKind::Decimal)) {
    facts.Precision(column.type.precision()).Scale(column.type.scale());
  } else if (column.type.is(TypeKind::DateTime)) {
    facts.Scale(column.type.scale());
  } else if (column.mostBytes > 0) {
    facts.Precision(static_cast<int32_t>(column.mostBytes));
  }
  const auto type = exportSchema({{column.name, column.type}}, LargeInts::AsText)->field(0)->type();
  return arrow::field(column.name, type, column.nullable, facts.Build().metadata_map());
}

Value serializedSchemaOf(const TableName& table, StatementContext& statement) {
  arrow::FieldVector fields;
  for (const ColumnDefinition& column : listColumns(table, statement)) {
    fields.push_back(fieldOf(column, table));
  }
  return Value::bytes(TypeKind::Binary,
                      require(arrow::ipc::SerializeSchema(arrow::Schema(fields)))->ToString());
}

const ArrowSchemaPtr& schemaFor(const protocol::GetTables& command) {
  return command.include_schema ? SqlSchema::GetTablesSchemaWithIncludedSchema()
                                : SqlSchema::GetTablesSchema();
}

}  // namespace

MetadataService::MetadataService() {
  for (const auto& [id, fact] : serverFacts()) {
    RegisterSqlInfo(id, fact);
  }
}

InfoResult MetadataService::GetFlightInfoCatalogs(Context /*context*/, Descriptor descriptor) {
  return offer(SqlSchema::GetCatalogsSchema(), descriptor);
}

StreamResult MetadataService::DoGetCatalogs(Context context) {
  return list(context, SqlSchema::GetCatalogsSchema(), [](StatementContext& statement) {
    Entries entries;
    for (const std::string& catalog : listCatalogs({}, statement)) {
      entries.push_back(entryOf({.catalog = catalog}));
    }
    return entries;
  });
}

InfoResult MetadataService::GetFlightInfoSchemas(Context /*context*/,
                                                 const protocol::GetDbSchemas& /*command*/,
                                                 Descriptor descriptor) {
  return offer(SqlSchema::GetDbSchemasSchema(), descriptor);
}

StreamResult MetadataService::DoGetDbSchemas(Context context,
                                             const protocol::GetDbSchemas& command) {
  const NameFilter filter{.catalog = command.catalog, .database = command.db_schema_filter_pattern};
  return list(context, SqlSchema::GetDbSchemasSchema(), [&](StatementContext& statement) {
    return std::ranges::to<Entries>(listDatabases(filter, statement) |
                                    std::views::transform(entryOf));
  });
}

InfoResult MetadataService::GetFlightInfoTables(Context /*context*/,
                                                const protocol::GetTables& command,
                                                Descriptor descriptor) {
  return offer(schemaFor(command), descriptor);
}

StreamResult MetadataService::DoGetTables(Context context, const protocol::GetTables& command) {
  const NameFilter filter{command.catalog, command.db_schema_filter_pattern,
                          command.table_name_filter_pattern};
  return list(context, schemaFor(command), [&](StatementContext& statement) {
    Entries entries;
    for (const auto& [name, type] : listTables(filter, statement)) {
      if (!command.table_types.empty() && !std::ranges::contains(command.table_types, type)) {
        continue;
      }
      Entry& entry = entries.emplace_back(entryOf(name));
      entry["table_type"] = text(type);
      if (command.include_schema) {
        entry["table_schema"] = serializedSchemaOf(name, statement);
      }
    }
    return entries;
  });
}

InfoResult MetadataService::GetFlightInfoTableTypes(Context /*context*/, Descriptor descriptor) {
  return offer(SqlSchema::GetTableTypesSchema(), descriptor);
}

StreamResult MetadataService::DoGetTableTypes(Context context) {
  std::vector<Result::Row> rows;
  for (const std::string_view type : std::ranges::to<std::set>(kTableTypes)) {
    rows.push_back({text(type)});
  }
  return streamOf(context, Result::ofRows(textColumns({"table_type"}), rows),
                  SqlSchema::GetTableTypesSchema());
}

InfoResult MetadataService::GetFlightInfoXdbcTypeInfo(Context /*context*/,
                                                      const protocol::GetXdbcTypeInfo& /*command*/,
                                                      Descriptor descriptor) {
  return offer(SqlSchema::GetXdbcTypeInfoSchema(), descriptor);
}

StreamResult MetadataService::DoGetXdbcTypeInfo(Context context,
                                                const protocol::GetXdbcTypeInfo& command) {
  return streamOf(context, listTypes(command.data_type), SqlSchema::GetXdbcTypeInfoSchema());
}

InfoResult MetadataService::GetFlightInfoPrimaryKeys(Context /*context*/,
                                                     const protocol::GetPrimaryKeys& /*command*/,
                                                     Descriptor descriptor) {
  return offer(SqlSchema::GetPrimaryKeysSchema(), descriptor);
}

StreamResult MetadataService::DoGetPrimaryKeys(Context context,
                                               const protocol::GetPrimaryKeys& command) {
  return list(context, SqlSchema::GetPrimaryKeysSchema(), [&](StatementContext& statement) {
    const protocol::TableRef& asked = command.table_ref;
    Entries entries;
    for (TableName name : listDatabases({.catalog = asked.catalog}, statement)) {
      name.table = asked.table;
      if (asked.db_schema.value_or(name.database) != name.database) {
        continue;
      }
      for (int place = 0; const std::string& column : listKey(name, statement)) {
        Entry& entry = entries.emplace_back(entryOf(name));
        entry["column_name"] = text(column);
        entry["key_name"] = text("PRIMARY");
        entry["key_sequence"] = Value::integer(TypeKind::Int, ++place);
      }
    }
    return entries;
  });
}

InfoResult MetadataService::GetFlightInfoImportedKeys(Context /*context*/,
                                                      const protocol::GetImportedKeys& /*command*/,
                                                      Descriptor descriptor) {
  return offer(SqlSchema::GetImportedKeysSchema(), descriptor);
}

StreamResult MetadataService::DoGetImportedKeys(Context context,
                                                const protocol::GetImportedKeys& /*command*/) {
  return streamOf(context, {}, SqlSchema::GetImportedKeysSchema());
}

InfoResult MetadataService::GetFlightInfoExportedKeys(Context /*context*/,
                                                      const protocol::GetExportedKeys& /*command*/,
                                                      Descriptor descriptor) {
  return offer(SqlSchema::GetExportedKeysSchema(), descriptor);
}

StreamResult MetadataService::DoGetExportedKeys(Context context,
                                                const protocol::GetExportedKeys& /*command*/) {
  return streamOf(context, {}, SqlSchema::GetExportedKeysSchema());
}

InfoResult MetadataService::GetFlightInfoCrossReference(
    Context /*context*/, const protocol::GetCrossReference& /*command*/, Descriptor descriptor) {
  return offer(SqlSchema::GetCrossReferenceSchema(), descriptor);
}

StreamResult MetadataService::DoGetCrossReference(Context context,
                                                  const protocol::GetCrossReference& /*command*/) {
  return streamOf(context, {}, SqlSchema::GetCrossReferenceSchema());
}

}  // namespace tarn::flight_sql
