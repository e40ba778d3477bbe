#include "connector/iceberg_rest/rest_catalog.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "connector/iceberg_rest/publication.h"
#include "connector/lake/json_tree.h"
#include "io/http_client.h"

namespace tarn::iceberg_rest {
namespace {

constexpr int kOk = 200;
constexpr int kNoContent = 204;

/// The calls that it answers beside the one for this list. It asks for no prefix.
constexpr auto kEndpoints = std::to_array<std::string_view>({
    "GET /v1/{prefix}/namespaces",
    "GET /v1/{prefix}/namespaces/{namespace}",
    "HEAD /v1/{prefix}/namespaces/{namespace}",
    "GET /v1/{prefix}/namespaces/{namespace}/tables",
    "GET /v1/{prefix}/namespaces/{namespace}/tables/{table}",
    "HEAD /v1/{prefix}/namespaces/{namespace}/tables/{table}",
});

/// A message may quote bytes that are not UTF-8, and those are replaced.
HttpReply replyWith(const JsonTree& body, int status = kOk) {
  return {status, jsonText(body)};
}

/// Clients choose their exception by both.
struct Failure {
  int status = 0;
  std::string_view type;
};

Failure failureOf(const Error& error) {
  if (error.kind() != ErrorKind::User) {
    return {500, "InternalServerError"};
  }
  if (error.isDenial()) {
    return {403, "ForbiddenException"};
  }
  switch (error.code()) {
    case ErrorCode::UnknownDatabase:
      return {404, "NoSuchNamespaceException"};
    case ErrorCode::UnknownTable:
      return {404, "NoSuchTableException"};
    default:
      return {400, "BadRequestException"};
  }
}

/// Iceberg's Java client writes a space as a plus sign, even in a path, and escapes a real one.
std::string unescape(std::string escaped) {
  std::ranges::replace(escaped, '+', ' ');
  return unescapePercents(escaped);
}

/// A path, cut at its slashes before it is unescaped, since a name may hold one.
class Path {
 public:
  explicit Path(std::string_view path) {
    for (const auto part : path | std::views::split('/') | std::views::drop(1)) {
      parts_.push_back(unescape(std::string(std::from_range, part)));
    }
  }

  /// "*" stands for any name.
  bool is(std::initializer_list<std::string_view> pattern) const {
    return std::ranges::equal(pattern, parts_, [](std::string_view wanted, std::string_view part) {
      return wanted == "*" || wanted == part;
    });
  }

  /// Of a path that has one.
  const std::string& database() const { return parts_.at(2); }
  const std::string& table() const { return parts_.at(4); }

 private:
  std::vector<std::string> parts_;
};

class RestCatalog final : public HttpService {
 public:
  RestCatalog(WarehousePtr warehouse, std::string storeIdentity)
      : warehouse_(std::move(warehouse)), storeIdentity_(std::move(storeIdentity)) {}

  HttpReply answer(const HttpRequest& request) const override {
    try {
      return route(request);
    } catch (...) {
      const Error error = Error::current();
      if (error.kind() == ErrorKind::Internal) {
        logError(fmt::format("The Iceberg catalog: {}", error.what()));
      }
      const auto [status, type] = failureOf(error);
      return replyWith({{"error", {{"message", error.what()}, {"type", type}, {"code", status}}}},
                       status);
    }
  }

 private:
  HttpReply route(const HttpRequest& request) const {
    if (!warehouse_) {
      throwUser(ErrorCode::NotSupported,
                "There is nothing to publish: start Tarn with --data-dir, so that its tables lie "
                "in files that others can read");
    }
    const bool onlyAsksIfExists = request.method == "HEAD";
    if (request.method != "GET" && !onlyAsksIfExists) {
      throwUser(ErrorCode::PrivilegeNeeded,
                "Tarn's Iceberg catalog is read-only. Change its tables with SQL");
    }
    const Path path(request.path);
    if (path.is({"v1", "config"})) {
      return replyWith({{"defaults", JsonTree::object()},
                        {"overrides", JsonTree::object()},
                        {"endpoints", kEndpoints}});
    }
    if (path.is({"v1", "namespaces"})) {
      return listNamespaces(request);
    }
    if (path.is({"v1", "namespaces", "*"})) {
      requireDatabase(path.database(), request);
      return onlyAsksIfExists ? HttpReply{.status = kNoContent}
                              : replyWith({{"namespace", JsonTree::array({path.database()})},
                                           {"properties", JsonTree::object()}});
    }
    if (path.is({"v1", "namespaces", "*", "tables"})) {
      return listTables(path.database(), request);
    }
    if (path.is({"v1", "namespaces", "*", "tables", "*"})) {
      request.requireAllRows(path.database(), path.table());
      const TableRecord table = findTable(path);
      return onlyAsksIfExists ? HttpReply{.status = kNoContent} : loadTable(path, table);
    }
    throwUser(ErrorCode::NotSupported,
              "Tarn's Iceberg catalog has no '{}'. /v1/config lists what it answers", request.path);
  }

  void requireDatabase(const std::string& name, const HttpRequest& request) const {
    if (!request.sees(name, "") || !std::ranges::contains(warehouse_->tables().databases(), name)) {
      throwUser(ErrorCode::UnknownDatabase, "Unknown database '{}'", name);
    }
  }

  HttpReply listNamespaces(const HttpRequest& request) const {
    const Properties& parameters = request.parameters;
    JsonTree namespaces = JsonTree::array();
    if (const auto parent = parameters.find("parent");
        parent != parameters.end() && !parent->second.empty()) {
      // Databases do not nest.
      requireDatabase(parent->second, request);
    } else {
      for (const std::string& database : warehouse_->tables().databases()) {
        if (request.sees(database, "")) {
          namespaces.push_back(JsonTree::array({database}));
        }
      }
    }
    return replyWith({{"namespaces", namespaces}});
  }

  HttpReply listTables(const std::string& database, const HttpRequest& request) const {
    requireDatabase(database, request);
    JsonTree identifiers = JsonTree::array();
    for (const TableEntry& entry : warehouse_->tables().tables(database)) {
      if (!entry.isView && request.sees(database, entry.name)) {
        identifiers.push_back({{"namespace", JsonTree::array({database})}, {"name", entry.name}});
      }
    }
    return replyWith({{"identifiers", identifiers}});
  }

  TableRecord findTable(const Path& path) const {
    TableStore& tables = warehouse_->tables();
    const std::optional<TableState> state = tables.find(path.database(), path.table());
    if (!state) {
      throwUser(ErrorCode::UnknownTable, "Unknown table '{}.{}'", path.database(), path.table());
    }
    TableRecord record = tables.definition(state->current.table);
    if (record.options.view) {
      throwUser(ErrorCode::UnknownTable,
                "'{}.{}' is a view, which has no files to publish. Store its rows with CREATE "
                "TABLE AS SELECT",
                path.database(), path.table());
    }
    return record;
  }

  HttpReply loadTable(const Path& path, const TableRecord& table) const {
    try {
      const PublishedTable published = publishTable(*warehouse_, storeIdentity_, table);
      return replyWith({{"metadata-location", published.metadataUri},
                        {"metadata", parseTree(published.metadata)},
                        {"config", JsonTree::object()}});
    } catch (const Error& error) {
      throw error.within(
          fmt::format("Cannot publish '{}.{}' as Iceberg", path.database(), path.table()));
    }
  }

  WarehousePtr warehouse_;
  std::string storeIdentity_;
};

}  // namespace

std::shared_ptr<const HttpService> makeCatalog(WarehousePtr warehouse, std::string storeIdentity) {
  return std::make_shared<RestCatalog>(std::move(warehouse), std::move(storeIdentity));
}

}  // namespace tarn::iceberg_rest
