#include "connector/jdbc/mysql/mysql_driver.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "base/names.h"
#include "connector/jdbc/column_appender.h"
#include "connector/jdbc/literal_insert.h"
#include "connector/jdbc/mysql/link.h"
#include "connector/jdbc/mysql/mysql_columns.h"
#include "connector/jdbc/mysql/mysql_dialect.h"
#include "connector/jdbc/native_stream.h"
#include "connector/jdbc/selection.h"
#include "function/checked_cast.h"

namespace tarn::jdbc::mysql {
namespace {

constexpr uint16_t kUsualPort = 3306;

/// Whatever the server's own settings, values are not cut or padded, results are whole, each query
/// sees the present, and a reader may stall for as long as Tarn's own client does.
constexpr std::string_view kSessionSettings =
    "SET NAMES utf8mb4, sql_mode = 'STRICT_ALL_TABLES', time_zone = '+00:00', autocommit = 1, "
    "sql_select_limit = 18446744073709551615, sql_auto_is_null = 0, net_write_timeout = 86400";

/// From the texts that the server sent.
ColumnPtr parsed(const ColumnPtr& texts, const RemoteColumn& column) {
  if (column.type.isBytes()) {
    return texts;
  }
  const auto [values, misfits] = castChecked(texts, column.type);
  if (!misfits.empty() && column.nulls != Nulls::More) {
    throwData("Column '{}' holds {}, which is no {}{}", column.name,
              texts->valueAt(misfits.front()).toString(), column.type.toString(),
              column.type.isTemporal()
                  ? ". With zeroDateTimeBehavior=CONVERT_TO_NULL in 'jdbc_url' it reads as NULL"
                  : "");
  }
  return values;
}

class TextReader {
 public:
  TextReader(Link& link, const std::string& sql, std::span<const RemoteColumn> columns)
      : link_(link), columns_(columns) {
    link_.send(sql);
  }

  void beginBatch(size_t expectedRows) {
    for (const RemoteColumn& column : columns_) {
      texts_.emplace_back(column.type.isBytes() ? column.type : TypeKind::String, expectedRows);
    }
  }

  std::optional<size_t> receive() {
    const std::span<const Link::Cell> row = link_.nextRow();
    if (row.empty()) {
      return std::nullopt;
    }
    if (row.size() != texts_.size()) {
      throwData("A row has other columns than were asked for");
    }
    size_t bytes = 0;
    for (const auto& [cell, column] : std::views::zip(row, texts_)) {
      cell.data() == nullptr ? column.appendNull() : column.appendBytes(cell);
      bytes += cell.size();
    }
    ++rows_;
    return bytes;
  }

  size_t rows() const { return rows_; }

  Batch endBatch() {
    Batch batch{.rows = std::exchange(rows_, 0)};
    for (const auto& [text, column] : std::views::zip(texts_, columns_)) {
      batch.columns.push_back(parsed(std::move(text).finish(), column));
    }
    texts_.clear();
    return batch;
  }

 private:
  Link& link_;
  std::span<const RemoteColumn> columns_;
  std::vector<ColumnAppender> texts_;
  size_t rows_ = 0;
};

struct Choices {
  /// May be empty.
  std::string database;
  ZeroDates zeroDates = ZeroDates::Fail;
};

class MysqlConnection final : public Connection {
 public:
  MysqlConnection(const Destination& destination, Choices choices)
      : link_(destination), choices_(std::move(choices)) {
    link_.run(std::string(kSessionSettings));
  }

  bool isAlive() override { return link_.ping(); }

  std::vector<std::string> databases() override {
    std::vector<std::string> names = firstColumnOf("SHOW DATABASES");
    for (const char* own : {"information_schema", "mysql", "performance_schema", "sys"}) {
      std::erase(names, own);
    }
    return names;
  }

  std::string defaultDatabase() override { return choices_.database; }

  std::vector<std::string> tables(const std::string& database) override {
    return firstColumnOf("SHOW TABLES FROM " + dialect_.quote(database));
  }

  std::optional<RemoteTable> describe(const std::string& database,
                                      const std::string& table) override {
    const auto found = link_.run(
        fmt::format("SELECT table_name, table_rows, table_type FROM information_schema.tables "
                    "WHERE table_schema = {} AND table_name = {}",
                    textLiteral(database), textLiteral(table)));
    const auto entry = std::ranges::find(found, table, [](const auto& row) { return row[0]; });
    if (entry == found.end()) {
      return std::nullopt;
    }
    RemoteTable described{.database = database, .name = table};
    if (const std::string& rows = (*entry)[1]; !rows.empty() && rows != "0") {
      described.rows = std::stod(rows);
    }
    const bool isView = (*entry)[2] != "BASE TABLE";
    for (const auto& row :
         link_.run("SHOW FULL COLUMNS FROM " + qualifiedName(described, dialect_))) {
      described.columns.push_back(
          columnOf({row.at(0), row.at(1), row.at(2), isView || row.at(3) != "NO", isView},
                   choices_.zeroDates));
    }
    return described;
  }

  std::unique_ptr<RowStream> select(const std::string& sql,
                                    const std::vector<RemoteColumn>& columns,
                                    Cancellation& /*cancellation*/) override {
    return std::make_unique<NativeStream<TextReader>>(TextReader(link_, sql, columns));
  }

  void insert(const RemoteTable& table, const BatchSupply& rows) override {
    insertLiterals(table, rows, dialect_, appendLiteral,
                   [this](const std::string& sql) { link_.run(sql); });
  }

 private:
  std::vector<std::string> firstColumnOf(const std::string& sql) {
    const auto first = [](const std::vector<std::string>& row) { return row.front(); };
    return {std::from_range, link_.run(sql) | std::views::transform(first)};
  }

  Link link_;
  MysqlDialect dialect_;
  Choices choices_;
};

/// By the words of MySQL's JDBC driver, or of MariaDB's.
Tls takeTls(JdbcUrl& url) {
  const std::map<std::string, Tls> modes{
      {"disabled", Tls::Disabled},   {"disable", Tls::Disabled},
      {"preferred", Tls::Preferred}, {"required", Tls::Required},
      {"trust", Tls::Required},      {"verify_ca", Tls::Verified},
      {"verify-ca", Tls::Verified},  {"verify_identity", Tls::Verified},
      {"verify-full", Tls::Verified}};
  const std::optional<bool> uses = url.takeTruth("useSSL");
  const bool insists = url.takeTruth("requireSSL").value_or(false);
  const bool verifies = url.takeTruth("verifyServerCertificate").value_or(false);
  if (const std::optional<std::string> mode = url.take("sslMode")) {
    const auto found = modes.find(toLowerAscii(*mode));
    if (found == modes.end()) {
      JdbcUrl::reject("sslMode", "DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY");
    }
    return found->second;
  }
  if (uses == false) {
    return Tls::Disabled;
  }
  if (verifies) {
    return Tls::Verified;
  }
  return uses || insists ? Tls::Required : Tls::Preferred;
}

/// MySQL's JDBC driver fails by default, and MariaDB's gives NULL.
ZeroDates takeZeroDates(JdbcUrl& url, bool isMariaDb) {
  const std::string word = toLowerAscii(
      url.take("zeroDateTimeBehavior").value_or(isMariaDb ? "convert_to_null" : "exception"));
  if (word != "exception" && word != "convert_to_null" && word != "converttonull") {
    JdbcUrl::reject("zeroDateTimeBehavior", "EXCEPTION or CONVERT_TO_NULL");
  }
  return word == "exception" ? ZeroDates::Fail : ZeroDates::ReadAsNull;
}

class MysqlDriver final : public Driver {
 public:
  MysqlDriver(const Login& login, const FileSystem& local) {
    JdbcUrl url(login.url, kUsualPort);
    Destination destination{.user = login.user.empty() ? url.take("user").value_or("") : login.user,
                            .password = login.password,
                            .tls = takeTls(url),
                            .authorityFile = url.takeFile("serverSslCert", local),
                            .patience = url.takePatience(std::chrono::milliseconds(1))};
    choices_ = {url.database(), takeZeroDates(url, login.url.starts_with("jdbc:mariadb:"))};
    url.requireNothingVital();
    for (const JdbcUrl::Address& address : url.addresses()) {
      destination.address = address;
      destinations_.push_back(destination);
    }
  }

  const Dialect& dialect() const override { return dialect_; }

  std::unique_ptr<Connection> connect() const override {
    return firstThatAnswers(destinations_, [this](const Destination& destination) {
      return std::make_unique<MysqlConnection>(destination, choices_);
    });
  }

 private:
  MysqlDialect dialect_;
  std::vector<Destination> destinations_;
  Choices choices_;
};

}  // namespace

DriverPtr makeDriver(const Login& login, const FileSystem& local) {
  return std::make_shared<MysqlDriver>(login, local);
}

}  // namespace tarn::jdbc::mysql
