// The connectors bind these replies to classes that reject a member which they do not know, so the
// replies have only Doris's oldest.
#include <algorithm>
#include <array>
#include <utility>

#include "base/names.h"
#include "server/http/json.h"
#include "server/http/routes.h"
#include "session/access/statement_privileges.h"
#include "session/browsing.h"
#include "session/session.h"
#include "session/statements/statements.h"

namespace tarn::http {
namespace {

/// The rows of SHOW FRONTENDS of those that take requests. This node is given as the client has
/// called it, which also holds behind a tunnel or a mapped port.
std::vector<ShownRow> servingFrontends(const Call& call) {
  std::vector<ShownRow> nodes = shownRows(call.session, "SHOW FRONTENDS");
  std::erase_if(nodes, [](const ShownRow& node) {
    return node.at("Status") != "Serving" || !node.contains("HttpPort");
  });
  const std::string_view host = call.request.header("host");
  const size_t colon = host.rfind(':');
  const bool hasPort = colon != std::string_view::npos && !host.ends_with(']');
  for (ShownRow& node : nodes) {
    if (node.at("CurrentConnected") == "Yes" && hasPort) {
      node["Host"] = host.substr(0, colon);
      node["HttpPort"] = host.substr(colon + 1);
    }
  }
  return nodes;
}

/// Connectors send their loads to these. In Tarn it is the frontends that take loads.
Reply listBackends(const Call& call) {
  Json backends = Json::array();
  for (const ShownRow& node : servingFrontends(call)) {
    backends.push_back({{"ip", node.at("Host")},
                        {"http_port", numberIn(node.at("HttpPort"), "The Host header's port")},
                        {"is_alive", true}});
  }
  return success({{"backends", std::move(backends)}});
}

Reply listFrontends(const Call& call) {
  constexpr std::array kLabels{"Host", "HttpPort", "QueryPort", "ArrowFlightSqlPort"};
  Json rows = Json::array();
  for (const ShownRow& node : servingFrontends(call)) {
    Json& row = rows.emplace_back();
    for (const char* label : kLabels) {
      row.push_back(node.contains(label) ? node.at(label) : "-1");
    }
  }
  return success({{"columnNames", kLabels}, {"rows", std::move(rows)}});
}

/// Of the table that the path names, with the columns that the user sees.
TableDefinition namedTable(const Call& call) {
  const ast::ShowColumns statement{.table = ast::NamedTable{.name = call.names}};
  TableDefinition table;
  call.session.perform(
      [&](StatementContext& context) {
        authorize(statement, context);
        table = shownColumns(statement, context);
      },
      {}, fmt::format("GET {}", call.request.path));
  return table;
}

/// As Doris's PrimitiveType prints.
std::string dorisTypeOf(const ColumnDefinition& column) {
  constexpr int kMaxDecimal32Digits = 9;
  const Type& type = column.type;
  switch (type.kind()) {
    case TypeKind::Decimal:
      if (type.precision() <= kMaxDecimal32Digits) {
        return "DECIMAL32";
      }
      return type.precision() <= Type::kMaxShortPrecision ? "DECIMAL64" : "DECIMAL128";
    case TypeKind::Date:
      return "DATEV2";
    case TypeKind::DateTime:
      return "DATETIMEV2";
    case TypeKind::String:
      if (column.mostBytes == 0) {
        return "STRING";
      }
      return column.isChar ? "CHAR" : "VARCHAR";
    default: {
      const std::string text = type.toString();
      return toUpperAscii(text.substr(0, text.find_first_of("(<")));
    }
  }
}

Reply showSchema(const Call& call) {
  const TableDefinition table = namedTable(call);
  Json columns = Json::array();
  for (const ColumnDefinition& column : table.columns) {
    Json& shown = columns.emplace_back(Json{{"name", column.name},
                                            {"type", dorisTypeOf(column)},
                                            {"comment", column.comment},
                                            {"aggregation_type", column.aggregate}});
    if (column.type.is(TypeKind::Decimal)) {
      shown["precision"] = std::to_string(column.type.precision());
      shown["scale"] = std::to_string(column.type.scale());
    }
  }
  // Flink sends deletes only to a table with UNIQUE_KEYS.
  const char* keys = table.findKey(KeyKind::Unique) != nullptr      ? "UNIQUE_KEYS"
                     : table.findKey(KeyKind::Aggregate) != nullptr ? "AGG_KEYS"
                                                                    : "DUP_KEYS";
  return success({{"status", 200}, {"keysType", keys}, {"properties", std::move(columns)}});
}

/// Whether a column can be added or dropped without rewriting the table. A no has the status 200.
Reply judgeSchemaChange(const Call& call) {
  const Json change = objectIn(call.request);
  const TableDefinition table = namedTable(call);
  const Json column = change.value("columnName", Json());
  const auto holdsColumn = [&](KeyKind kind) {
    const TableKey* key = table.findKey(kind);
    return key != nullptr && std::ranges::any_of(key->columns, [&](const std::string& name) {
             return equalsIgnoreCase(name, column.get<std::string>());
           });
  };
  constexpr std::array kKeys{KeyKind::Primary, KeyKind::Unique, KeyKind::Aggregate,
                             KeyKind::Duplicate};
  if (change.value("isDropColumn", Json()) == true && column.is_string() &&
      std::ranges::any_of(kKeys, holdsColumn)) {
    return jsonReply({{"code", 1},
                      {"msg", "Error"},
                      {"data", fmt::format("Column '{}' is part of the table's key",
                                           column.get<std::string>())}});
  }
  return success(nullptr);
}

}  // namespace

std::span<const Route> connectorRoutes() {
  using enum Admission;
  static constexpr auto kRoutes = std::to_array<Route>(
      {{"GET", "/api/backends", User, listBackends},
       {"GET", "/rest/v2/manager/node/frontends", User, listFrontends},
       {"GET", "/api/*/*/_schema", User, showSchema},
       {"GET", "/api/*/*/*/_schema", User, showSchema},
       {"GET", "/api/enable_light_schema_change/*/*", User, judgeSchemaChange}});
  return kRoutes;
}

}  // namespace tarn::http
