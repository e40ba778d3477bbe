#include "connector/jdbc/postgres/postgres_driver.h"

#include <utility>

#include "base/names.h"
#include "connector/jdbc/jdbc_url.h"
#include "connector/jdbc/literal_insert.h"
#include "connector/jdbc/native_stream.h"
#include "connector/jdbc/postgres/copy_decoder.h"
#include "connector/jdbc/postgres/postgres_dialect.h"
#include "connector/jdbc/postgres/postgres_tables.h"

namespace tarn::jdbc::postgres {
namespace {

constexpr uint16_t kUsualPort = 5432;

/// COPY is the server's fastest way out, but does not say what types it sends. The query before it
/// does, and keeps them from changing.
CopyDecoder beginCopy(Link& link, const std::string& sql, std::span<const RemoteColumn> columns) {
  link.send(fmt::format(
      "SELECT * FROM ({0}) AS shape LIMIT 0; COPY ({0}) TO STDOUT (FORMAT binary)", sql));
  const Result shape = link.nextResult();
  std::vector<uint32_t> typeIds(PQnfields(shape.get()));
  for (int column = 0; uint32_t& id : typeIds) {
    id = PQftype(shape.get(), column++);
  }
  link.nextResult();
  return {columns, typeIds};
}

class CopyReader : public CopyDecoder {
 public:
  CopyReader(Link& link, const std::string& sql, std::span<const RemoteColumn> columns)
      : CopyDecoder(beginCopy(link, sql, columns)), link_(link) {}

  std::optional<size_t> receive() {
    return link_.nextCopyRow().transform([this](std::string_view message) {
      decode(message);
      return message.size();
    });
  }

 private:
  Link& link_;
};

struct Destination {
  /// One for each of the URL's addresses.
  std::vector<Secret> connectionStrings;
  Patience patience;
  /// May be empty.
  std::string currentSchema;
};

class PostgresConnection final : public Connection {
 public:
  PostgresConnection(const Secret& connectionString, const Destination& destination,
                     const Dialect& dialect)
      : link_(connectionString, destination.patience),
        destination_(destination),
        dialect_(dialect) {
    // These decide what an inserted time means, and the text of the types that are read as text.
    link_.run(
        "SELECT set_config('TimeZone', 'UTC', false), set_config('DateStyle', 'ISO, YMD', false), "
        "set_config('IntervalStyle', 'postgres', false), "
        "set_config('extra_float_digits', '3', false)");
  }

  bool isAlive() override { return link_.ping(); }
  std::vector<std::string> databases() override { return listSchemas(link_); }

  std::string defaultDatabase() override {
    const std::vector<std::string> chosen = splitList(destination_.currentSchema);
    return chosen.empty() ? textAt(link_.run("SELECT current_schema()"), 0, 0) : chosen.front();
  }

  std::vector<std::string> tables(const std::string& database) override {
    return listTables(link_, database);
  }

  std::optional<RemoteTable> describe(const std::string& database,
                                      const std::string& table) override {
    return describeTable(link_, database, table);
  }

  std::unique_ptr<RowStream> select(const std::string& sql,
                                    const std::vector<RemoteColumn>& columns,
                                    Cancellation& /*cancellation*/) override {
    return std::make_unique<NativeStream<CopyReader>>(CopyReader(link_, sql, columns));
  }

  void insert(const RemoteTable& table, const BatchSupply& rows) override {
    insertLiterals(table, rows, dialect_, appendLiteral,
                   [this](const std::string& sql) { link_.run(sql); });
  }

 private:
  Link link_;
  const Destination& destination_;
  const Dialect& dialect_;
};

std::string connectionString(const Properties& keywords) {
  std::string text;
  for (const auto& [keyword, value] : keywords) {
    text += fmt::format("{}='{}' ", keyword, withBackslashes(value, '\''));
  }
  return text;
}

/// libpq's keywords for the parameters of PostgreSQL's JDBC driver. The login is only what the
/// catalog gives, and never a password, certificate or ticket of the account that runs Tarn.
Properties keywordsOf(JdbcUrl& url, const Login& login, const FileSystem& local) {
  const bool verifies = url.takeTruth("ssl").value_or(false);
  const std::string mode = url.take("sslmode").value_or(verifies ? "verify-full" : "prefer");
  const std::optional<std::string> certificate = url.takeFile("sslcert", local);
  const std::string target = url.take("targetServerType").value_or("any");
  return {
      {"dbname", url.database()},
      {"user", login.user.empty() ? url.take("user").value_or("") : login.user},
      {"password", login.password.reveal()},
      {"passfile", "/dev/null/none"},
      {"require_auth", "!gss,!sspi,!oauth"},
      {"gssencmode", "disable"},
      {"sslmode", mode},
      {"sslrootcert",
       url.takeFile("sslrootcert", local).value_or(mode == "verify-full" ? "system" : "")},
      {"sslcertmode", certificate ? "allow" : "disable"},
      {"sslcert", certificate.value_or("")},
      {"sslkey", url.takeFile("sslkey", local).value_or("/dev/null/none")},
      {"channel_binding", url.take("channelBinding").value_or("prefer")},
      {"target_session_attrs", target == "primary"     ? "primary"
                               : target == "secondary" ? "standby"
                                                       : "any"},
      {"options", url.take("options").value_or("")},
      {"application_name", url.take("ApplicationName").value_or("tarn")},
      {"client_encoding", "UTF8"},
      {"keepalives_idle", "30"},
      {"keepalives_interval", "10"},
      {"keepalives_count", "3"},
  };
}

class PostgresDriver final : public Driver {
 public:
  PostgresDriver(const Login& login, const FileSystem& local) {
    JdbcUrl url(login.url, kUsualPort);
    Properties keywords = keywordsOf(url, login, local);
    destination_.patience = url.takePatience(std::chrono::seconds(1));
    destination_.currentSchema = url.take("currentSchema").value_or("");
    url.requireNothingVital();
    for (const auto& [host, port] : url.addresses()) {
      keywords["host"] = host;
      keywords["port"] = std::to_string(port);
      destination_.connectionStrings.emplace_back(connectionString(keywords));
    }
  }

  const Dialect& dialect() const override { return dialect_; }

  std::unique_ptr<Connection> connect() const override {
    return firstThatAnswers(destination_.connectionStrings, [this](const Secret& text) {
      return std::make_unique<PostgresConnection>(text, destination_, dialect_);
    });
  }

 private:
  PostgresDialect dialect_;
  Destination destination_;
};

}  // namespace

DriverPtr makeDriver(const Login& login, const FileSystem& local) {
  return std::make_shared<PostgresDriver>(login, local);
}

}  // namespace tarn::jdbc::postgres
