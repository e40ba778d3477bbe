// The other half of java/src/main/java/tarn/jdbc/Session.java.
#include "connector/jdbc/bridged/bridged_driver.h"

#include <ranges>

#include <fmt/ranges.h>

#include "base/names.h"
#include "base/work_scope.h"
#include "bridge/java_batches.h"
#include "connector/jdbc/bridged/dialects.h"
#include "connector/jdbc/selection.h"

namespace tarn::jdbc {
namespace {

Schema schemaOf(std::span<const RemoteColumn> columns) {
  Schema schema;
  for (const RemoteColumn& column : columns) {
    schema.push_back({column.name, column.type});
  }
  return schema;
}

DeclaredColumn declaredColumnOf(const JavaObject& column) {
  const JavaObject scale = column.call("scale");
  return {.name = column.call("name").toString(),
          .code = static_cast<JdbcType>(column.call("type").toLong()),
          .typeName = toLowerAscii(column.call("typeName").toString()),
          .size = column.call("size").toLong(),
          .scale = scale ? std::optional(scale.toLong()) : std::nullopt,
          .mayBeNull = column.call("mayBeNull").toBool()};
}

class BridgedRows final : public RowStream {
 public:
  /// `session` has run the query.
  BridgedRows(JavaObject session, JavaBatches batches, Schema schema)
      : unfinished_(std::move(session)), batches_(std::move(batches)), schema_(std::move(schema)) {}

  ~BridgedRows() override { const ClosingJavaObject stopped(std::move(unfinished_)); }

  std::optional<Batch> next(size_t mostRows) override {
    if (isWhole()) {
      return std::nullopt;
    }
    Batch batch = import(unfinished_.call("fetch", {static_cast<int64_t>(mostRows)}).await());
    if (unfinished_.call("hasEnded").toBool()) {
      unfinished_.call("commit").await();
      unfinished_ = {};
    }
    return batch.rows == 0 ? std::nullopt : std::optional(std::move(batch));
  }

  bool isWhole() const override { return !unfinished_; }

  void report(Counters& counters) const override {
    counters.add("Arrow batches", imported_);
    counters.add("Arrow import time", importing_, CounterUnit::Nanoseconds);
  }

 private:
  Batch import(const JavaObject& root) {
    const ScopedTimer timer(importing_);
    ++imported_;
    return batches_.fromJava(root, schema_);
  }

  /// The session, until the result has ended.
  JavaObject unfinished_;
  JavaBatches batches_;
  Schema schema_;
  uint64_t imported_ = 0;
  uint64_t importing_ = 0;
};

class BridgedConnection final : public Connection {
 public:
  BridgedConnection(const JavaBridge& java, const Login& login, const BridgedDialect& dialect)
      : dialect_(dialect), batches_(java), session_(java.create("tarn.jdbc.Session")) {
    Properties properties = dialect.driverProperties();
    if (!login.user.empty()) {
      properties["user"] = login.user;
    }
    if (!login.user.empty() || !login.password.empty()) {
      properties["password"] = login.password.reveal();
    }
    const std::string jar = java.findJar(login.driverUrl, "driver_url");
    dialect.learnQuote(
        ask("connect", {jar, login.checksum, login.driverClass, login.url, properties}).toString());
  }

  bool isAlive() override {
    try {
      return ask("isAlive").toBool();
    } catch (const Error&) {
      throwIfWorkCancelled();
      return false;
    }
  }

  std::vector<std::string> databases() override {
    std::vector<std::string> names = ask("databases").toStrings();
    std::erase_if(names, [this](const std::string& name) { return dialect_.isSystemSchema(name); });
    return names;
  }

  std::string defaultDatabase() override { return ask("defaultDatabase").toString(); }

  std::vector<std::string> tables(const std::string& database) override {
    return ask("tables", {database}).toStrings();
  }

  std::optional<RemoteTable> describe(const std::string& database,
                                      const std::string& table) override {
    RemoteTable found{.database = database, .name = table};
    for (const JavaObject& column : ask("columns", {database, table}).toList()) {
      found.columns.push_back(dialect_.describe(declaredColumnOf(column)));
    }
    return found.columns.empty() ? std::nullopt : std::optional(std::move(found));
  }

  std::unique_ptr<RowStream> select(const std::string& sql,
                                    const std::vector<RemoteColumn>& columns,
                                    Cancellation& /*cancellation*/) override {
    Schema schema = schemaOf(columns);
    ask("select", {sql, batches_.toJava(schema), timeFormsOf(columns)});
    return std::make_unique<BridgedRows>(session_, batches_, std::move(schema));
  }

  void insert(const RemoteTable& table, const BatchSupply& rows) override {
    const std::vector<std::string> names(std::from_range,
                                         std::views::transform(table.columns, &RemoteColumn::name));
    ask("prepareInsert",
        {insertInto(table), table.database, table.name, names, timeFormsOf(table.columns)});
    const Schema schema = schemaOf(table.columns);
    while (const std::optional<Batch> batch = rows()) {
      ask("insert", {batches_.toJava(*batch, schema)});
    }
    // To leave now would be not to know whether the rows are there.
    Cancellation never;
    const WorkScope scope(never);
    ask("commit");
  }

 private:
  JavaObject ask(std::string_view method, std::initializer_list<JavaArgument> arguments = {}) {
    return session_.call(method, arguments).await();
  }

  /// Names of the enum TimeForm.
  std::vector<std::string> timeFormsOf(std::span<const RemoteColumn> columns) const {
    std::vector<std::string> forms;
    for (const RemoteColumn& column : columns) {
      forms.emplace_back(column.isInstant         ? "INSTANT"
                         : dialect_.hasJavaTime() ? "LOCAL"
                                                  : "LEGACY");
    }
    return forms;
  }

  std::string insertInto(const RemoteTable& table) const {
    std::vector<std::string> names;
    std::vector<std::string_view> parameters;
    for (const RemoteColumn& column : table.columns) {
      names.push_back(dialect_.quote(column.name));
      parameters.push_back(dialect_.parameter(column));
    }
    return fmt::format("INSERT INTO {} ({}) VALUES ({})", qualifiedName(table, dialect_),
                       fmt::join(names, ", "), fmt::join(parameters, ", "));
  }

  const BridgedDialect& dialect_;
  JavaBatches batches_;
  ClosingJavaObject session_;
};

class BridgedDriver final : public Driver {
 public:
  BridgedDriver(Login login, std::shared_ptr<const JavaBridge> java)
      : login_(std::move(login)), java_(std::move(java)), dialect_(dialectFor(login_.url)) {}

  const Dialect& dialect() const override { return *dialect_; }

  std::unique_ptr<Connection> connect() const override {
    return std::make_unique<BridgedConnection>(*java_, login_, *dialect_);
  }

 private:
  Login login_;
  std::shared_ptr<const JavaBridge> java_;
  std::unique_ptr<const BridgedDialect> dialect_;
};

}  // namespace

DriverPtr makeBridgedDriver(const Login& login, const std::shared_ptr<JavaBridge>& java) {
  if (login.driverUrl.empty() || login.driverClass.empty()) {
    throwUser(ErrorCode::WrongArguments,
              "This 'jdbc_url' is read through its JDBC driver, so the catalog needs 'driver_url', "
              "the name of the driver's jar, and 'driver_class'");
  }
  return std::make_shared<BridgedDriver>(login, java);
}

}  // namespace tarn::jdbc
