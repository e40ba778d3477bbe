#include "connector/iceberg/rest/rest_connector.h"

#include <set>
#include <utility>

#include "base/names.h"
#include "connector/iceberg/rest/rest_client.h"
#include "connector/iceberg/snapshot.h"
#include "connector/iceberg/write/new_metadata.h"
#include "connector/iceberg/write/writable_table.h"
#include "connector/lake/json_tree.h"

namespace tarn::iceberg {
namespace {

constexpr long kRequestTimeout = 408;
constexpr long kConflict = 409;
/// Between the levels of a namespace in a URL.
constexpr char kLevelSeparator = '\x1f';
constexpr size_t kDeepestNamespace = 32;

/// A server may take two dots for a step up.
std::string segmentOf(std::string_view name) {
  if (name.empty() || name == "." || name == "..") {
    throwUser(ErrorCode::WrongArguments, "'{}' cannot be a name in an Iceberg REST catalog", name);
  }
  return escapeForUrl(name);
}

/// The keys that a service has sent with a table, or else `own`.
StorageOptions withVendedKeys(const Json& loaded, const StorageOptions& own) {
  const std::string_view location = loaded["metadata"]["location"].text();
  Json keys = loaded["config"];
  std::optional<size_t> longest;
  for (const Json& offer : loaded["storage-credentials"].items()) {
    const std::string_view prefix = offer["prefix"].text();
    if (joinPath(location, "").starts_with(prefix) && prefix.size() > longest) {
      longest = prefix.size();
      keys = offer["config"];
    }
  }
  if (!keys["s3.access-key-id"]) {
    return own;
  }
  const auto setting = [&](std::string_view key) {
    const Json value = keys[key] ? keys[key] : loaded["config"][key];
    return value ? value.spelling() : "";
  };
  const std::string region =
      setting(setting("client.region").empty() ? "s3.region" : "client.region");
  Properties vended = {
      {"s3.access_key", setting("s3.access-key-id")},
      {"s3.secret_key", setting("s3.secret-access-key")},
      {"s3.session_token", setting("s3.session-token")},
      {"s3.endpoint", own.endpoint.empty() ? setting("s3.endpoint") : own.endpoint},
      {"s3.region", own.region.empty() ? region : own.region},
      {"use_path_style", own.usesPathStyle ? "true" : setting("s3.path-style-access")}};
  return takeStorageOptions(vended);
}

class RestHome final : public TableHome {
 public:
  /// `client` outlives it.
  RestHome(const RestClient& client, FileStorePtr store, Settings settings, std::string path)
      : client_(client),
        store_(std::move(store)),
        settings_(std::move(settings)),
        path_(std::move(path)) {}

  MetadataPtr load() const override {
    const std::optional<Json> loaded = client_.get(path_);
    if (!loaded) {
      return nullptr;
    }
    const RestOptions& options = client_.options();
    const Json document = (*loaded)["metadata"];
    const std::string file((*loaded)["metadata-location"].textOr(""));
    // A service may reuse a file's name, or have no files.
    return std::make_shared<Metadata>(
        LakeStorage(
            store_,
            options.usesVendedKeys ? withVendedKeys(*loaded, options.storage) : options.storage,
            settings_),
        document, file, digestOf(options.uri + document.dump()), std::nullopt);
  }

  CommitOutcome commit(const Metadata& base, std::string_view snapshot) const override {
    using enum CommitOutcome::Kind;
    const JsonTree added = parseTree(snapshot);
    JsonTree reference = {{"action", "set-snapshot-ref"}, {"ref-name", "main"}, {"type", "branch"}};
    if (const Json before = base.document()["refs"]["main"]) {
      reference.update(parseTree(before.dump()));
    }
    reference["snapshot-id"] = added["snapshot-id"];
    const JsonTree request = {
        {"requirements",
         {{{"type", "assert-table-uuid"}, {"uuid", base.document()["table-uuid"].text()}},
          {{"type", "assert-default-spec-id"}, {"default-spec-id", base.defaultSpecId()}},
          {{"type", "assert-ref-snapshot-id"},
           {"ref", "main"},
           {"snapshot-id", added.value("parent-snapshot-id", JsonTree())}}}},
        {"updates", {{{"action", "add-snapshot"}, {"snapshot", added}}, reference}}};
    client_.connect();
    HttpAnswer answer;
    try {
      answer = client_.send("POST", path_, jsonText(request));
    } catch (const Error& error) {
      return {Unknown, error};
    }
    if (answer.isSuccess() || answer.status == kConflict) {
      return {.kind = answer.status == kConflict ? Conflict : Done};
    }
    const bool isFinal = answer.status / 100 == 4 && answer.status != kRequestTimeout;
    return {isFinal ? Refused : Unknown, client_.errorOf(answer)};
  }

 private:
  const RestClient& client_;
  FileStorePtr store_;
  Settings settings_;
  std::string path_;
};

class RestCatalog final : public Catalog, private CatalogWriter {
 public:
  RestCatalog(FileStorePtr store, std::string name, RestOptions options)
      : store_(std::move(store)),
        name_(std::move(name)),
        client_(std::move(options), store_->storage()) {}

  std::vector<std::string> databases() const override {
    std::set<std::string> names;
    addNamespaces({}, names);
    return {std::from_range, names};
  }

  std::vector<std::string> tables(std::string_view database) const override {
    std::set<std::string> names;
    for (const Json& table : client_.list(pathOf(database) + "/tables", "identifiers")) {
      names.emplace(table["name"].text());
    }
    return {std::from_range, names};
  }

  TablePtr findTable(std::string_view database, std::string_view table,
                     const Settings& settings) const override {
    const std::string name = fmt::format("{}.{}.{}", name_, database, table);
    const MetadataPtr metadata =
        withinTable(name, [&] { return homeOf(database, table, settings)->load(); });
    return metadata ? openLakeTable(metadata->storage(), name, [&] { return openTable(metadata); })
                    : nullptr;
  }

  const CatalogWriter* writer() const override { return this; }

 private:
  bool createDatabase(std::string_view name, const Properties& properties) const override {
    return change("POST", "namespaces",
                  jsonText(JsonTree{{"namespace", levelsOf(name)}, {"properties", properties}}),
                  kConflict);
  }

  bool dropDatabase(std::string_view name) const override {
    return change("DELETE", pathOf(name), "", kNotFound);
  }

  bool createTable(std::string_view database, std::string_view name,
                   const NewTable& table) const override {
    TableDraft draft = TableDraft::of(table, *store_);
    // Some services take a second request for the same table as a success.
    if (client_.get(pathOf(database, name))) {
      return false;
    }
    draft.properties["format-version"] = "2";
    JsonTree request = {{"name", name},
                        {"schema", parseTree(draft.schema)},
                        {"partition-spec", parseTree(draft.spec)},
                        {"properties", draft.properties}};
    if (const std::string& folder = client_.options().tableFolder;
        draft.location || !folder.empty()) {
      request["location"] = draft.location.value_or(
          joinPath(folder, fmt::format("{}.db/{}", segmentOf(database), segmentOf(name))));
    }
    return change("POST", pathOf(database) + "/tables", jsonText(request), kConflict);
  }

  bool dropTable(std::string_view database, std::string_view name) const override {
    return change("DELETE", pathOf(database, name), "", kNotFound);
  }

  std::unique_ptr<WritableTable> open(std::string_view database, std::string_view table,
                                      const Settings& settings) const override {
    return openWritable(fmt::format("{}.{}.{}", name_, database, table),
                        homeOf(database, table, settings));
  }

  /// False if the service answers with the status `declined`.
  bool change(std::string_view method, std::string_view path, std::string body,
              long declined) const {
    const HttpAnswer answer = client_.send(method, path, std::move(body));
    if (answer.status / 100 != 2 && answer.status != declined) {
      throw client_.errorOf(answer);
    }
    return answer.status != declined;
  }

  void addNamespaces(const std::vector<std::string>& parent, std::set<std::string>& names) const {
    const std::string query = parent.empty() ? "" : "?parent=" + joinLevels(parent);
    for (const Json& found : client_.list("namespaces" + query, "namespaces")) {
      const std::vector<std::string> levels(std::from_range,
                                            found.items() | std::views::transform(&Json::spelling));
      const bool isNew = names.insert(fmt::to_string(fmt::join(levels, "."))).second;
      if (isNew && client_.options().hasNestedNamespaces && levels.size() < kDeepestNamespace) {
        addNamespaces(levels, names);
      }
    }
  }

  std::vector<std::string> levelsOf(std::string_view database) const {
    return client_.options().hasNestedNamespaces
               ? database | std::views::split('.') | std::ranges::to<std::vector<std::string>>()
               : std::vector{std::string(database)};
  }

  static std::string joinLevels(const std::vector<std::string>& levels) {
    return segmentOf(levels | std::views::join_with(kLevelSeparator) |
                     std::ranges::to<std::string>());
  }

  std::string pathOf(std::string_view database) const {
    return "namespaces/" + joinLevels(levelsOf(database));
  }

  std::string pathOf(std::string_view database, std::string_view table) const {
    return fmt::format("{}/tables/{}", pathOf(database), segmentOf(table));
  }

  std::unique_ptr<const TableHome> homeOf(std::string_view database, std::string_view table,
                                          const Settings& settings) const {
    return std::make_unique<RestHome>(client_, store_, settings, pathOf(database, table));
  }

  FileStorePtr store_;
  std::string name_;
  RestClient client_;
};

class RestConnector final : public Connector {
 public:
  RestConnector(FileStorePtr store, RestOptions (*readOptions)(Properties))
      : store_(std::move(store)), readOptions_(readOptions) {}

  Properties validate(const Properties& properties) const override {
    readOptions_(properties);
    return properties;
  }

  std::shared_ptr<const Catalog> open(const std::string& name,
                                      const Properties& properties) const override {
    return std::make_shared<RestCatalog>(store_, name, readOptions_(properties));
  }

 private:
  FileStorePtr store_;
  RestOptions (*readOptions_)(Properties);
};

}  // namespace

std::shared_ptr<const Connector> makeRestConnector(FileStorePtr store,
                                                   RestOptions (*readOptions)(Properties)) {
  return std::make_shared<RestConnector>(std::move(store), readOptions);
}

}  // namespace tarn::iceberg
