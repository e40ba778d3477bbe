#include "meta/postgres.h"

#include <array>
#include <cerrno>
#include <utility>

#include <libpq-fe.h>
#include <poll.h>
#include <unistd.h>

#include "meta/postgres_dialect.h"

namespace tarn {
namespace {

using std::chrono::milliseconds;

/// PostgreSQL ends the session of a node that stalls for this long within a transaction, and so
/// lets the other writers go on.
constexpr milliseconds kLongestStall{3000};

/// From the catalog pg_type.
constexpr Oid kBoolean = 16;
constexpr Oid kBytes = 17;
constexpr Oid kBigint = 20;
constexpr Oid kInteger = 23;

constexpr int kText = 0;
constexpr int kBinary = 1;
/// The class of SQLSTATEs for a value past one of PostgreSQL's limits.
constexpr std::string_view kLimitExceeded = "54";

std::string_view firstLineOf(std::string_view message) {
  return message.substr(0, message.find('\n'));
}

/// As libpq takes them: a number in decimal, and text as it is.
class Arguments {
 public:
  explicit Arguments(std::span<const SqlParameter> parameters) {
    numbers_.reserve(parameters.size());
    for (const SqlParameter& parameter : parameters) {
      const auto* number = std::get_if<int64_t>(&parameter);
      const std::string_view bytes = number != nullptr
                                         ? numbers_.emplace_back(fmt::to_string(*number))
                                         : std::get<std::string_view>(parameter);
      // A null pointer would bind NULL.
      values_.push_back(bytes.empty() ? "" : bytes.data());
      lengths_.push_back(static_cast<int>(bytes.size()));
      formats_.push_back(number != nullptr ? kText : kBinary);
    }
  }

  int send(PGconn* connection, const std::string& statement) const {
    return PQsendQueryPrepared(connection, statement.c_str(), static_cast<int>(values_.size()),
                               values_.data(), lengths_.data(), formats_.data(), kBinary);
  }

 private:
  std::vector<std::string> numbers_;
  std::vector<const char*> values_;
  std::vector<int> lengths_;
  std::vector<int> formats_;
};

/// In binary form it is big-endian, in two's complement.
int64_t integerIn(std::string_view bytes) {
  uint64_t bits = static_cast<int8_t>(bytes.front()) < 0 ? UINT64_MAX : 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<uint8_t>(byte);
  }
  return static_cast<int64_t>(bits);
}

SqlRow rowOf(const PGresult* result, int row) {
  SqlRow values;
  for (int column = 0; column < PQnfields(result); ++column) {
    check(PQgetisnull(result, row, column) == 0, "the metadata store holds no NULL");
    const std::string_view bytes(PQgetvalue(result, row, column), PQgetlength(result, row, column));
    if (const Oid type = PQftype(result, column);
        type == kBigint || type == kInteger || type == kBoolean) {
      values.cells.emplace_back(integerIn(bytes));
    } else {
      values.cells.emplace_back(std::string(bytes));
    }
  }
  return values;
}

PGconn* connectTo(const PostgresAddress& address) {
  const std::string timeout = fmt::to_string(address.patience.count());
  // The URL overrides what stands before it.
  const auto keywords = std::to_array<const char*>(
      {"fallback_application_name", "target_session_attrs", "dbname", "connect_timeout", nullptr});
  const auto values = std::to_array<const char*>(
      {"tarn", "read-write", address.url.reveal().c_str(), timeout.c_str(), nullptr});
  return PQconnectdbParams(keywords.data(), values.data(), /*expand_dbname=*/1);
}

}  // namespace

Error postgresError(const PostgresAddress& address, std::string_view cause) {
  return {ErrorKind::External, ErrorCode::General,
          fmt::format("Cannot use the metadata store {}: {}", address.name, firstLineOf(cause))};
}

Postgres::Postgres(const PostgresAddress& address)
    : address_(address), handle_(connectTo(address), PQfinish) {
  if (PQstatus(handle_.get()) != CONNECTION_OK || PQsetnonblocking(handle_.get(), 1) != 0) {
    throw postgresError(address_, PQerrorMessage(handle_.get()));
  }
  // Otherwise libpq prints them.
  PQsetNoticeProcessor(handle_.get(), [](void* /*context*/, const char* /*notice*/) {}, nullptr);
  // The server gives up a statement just before this side would, and can say why. A commit that is
  // not synchronous could be undone while nodes live on, and its ids be given again.
  const milliseconds patience = address_.patience;
  script(
      fmt::format("SET search_path = tarn; SET default_transaction_isolation = 'read committed';"
                  "SET synchronous_commit = on; SET idle_in_transaction_session_timeout = {};"
                  "SET statement_timeout = {}; SET tcp_user_timeout = {}",
                  kLongestStall.count(), (patience * 9 / 10).count(), patience.count()));
}

void Postgres::script(std::string_view sql) {
  receive(PQsendQuery(handle_.get(), toPostgresScript(sql).c_str()));
}

SqlRows Postgres::execute(std::string_view sql, std::span<const SqlParameter> parameters) {
  const std::string& statement = prepare(sql, parameters);
  const Result result = receive(Arguments(parameters).send(handle_.get(), statement));
  SqlRows rows;
  for (int row = 0; row < PQntuples(result.get()); ++row) {
    rows.push_back(rowOf(result.get(), row));
  }
  return rows;
}

bool Postgres::reset() {
  try {
    if (handle_ && PQtransactionStatus(handle_.get()) != PQTRANS_IDLE) {
      script("ROLLBACK");
    }
    return handle_ != nullptr;
  } catch (const Error&) {
    return false;
  }
}

const std::string& Postgres::prepare(std::string_view sql,
                                     std::span<const SqlParameter> parameters) {
  if (const auto found = prepared_.find(sql); found != prepared_.end()) {
    return found->second;
  }
  std::vector<Oid> types;
  for (const SqlParameter& parameter : parameters) {
    types.push_back(std::holds_alternative<int64_t>(parameter) ? kBigint : kBytes);
  }
  std::string statement = fmt::to_string(prepared_.size());
  receive(PQsendPrepare(handle_.get(), statement.c_str(), toPostgresStatement(sql).c_str(),
                        static_cast<int>(types.size()), types.data()));
  return prepared_.emplace(sql, std::move(statement)).first->second;
}

Postgres::Result Postgres::receive(int sent) {
  PGconn* connection = handle_.get();
  int unsent = sent == 1 ? PQflush(connection) : -1;
  for (; unsent == 1; unsent = PQflush(connection)) {
    await(POLLIN | POLLOUT);
  }
  // A script has a result for each statement, up to the first that fails.
  Result last(nullptr, PQclear);
  while (unsent == 0) {
    if (PQisBusy(connection) != 0) {
      await(POLLIN);
    } else if (PGresult* next = PQgetResult(connection)) {
      last.reset(next);
    } else {
      break;
    }
  }
  if (!last || PQstatus(connection) != CONNECTION_OK) {
    throwLost(PQerrorMessage(connection));
  }
  if (const ExecStatusType status = PQresultStatus(last.get());
      status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
    const Error error = postgresError(address_, PQresultErrorMessage(last.get()));
    const char* state = PQresultErrorField(last.get(), PG_DIAG_SQLSTATE);
    const bool isTooLong = state != nullptr && std::string_view(state).starts_with(kLimitExceeded);
    throw Error(isTooLong ? ErrorKind::User : error.kind(), error.code(), error.what());
  }
  return last;
}

void Postgres::await(int16_t events) {
  pollfd socket{.fd = PQsocket(handle_.get()), .events = events};
  const auto patience = static_cast<int>(milliseconds(address_.patience).count());
  if (socket.fd >= 0 && TEMP_FAILURE_RETRY(::poll(&socket, 1, patience)) <= 0) {
    throwLost(fmt::format("it has not answered for {} seconds", address_.patience.count()));
  }
  if (PQconsumeInput(handle_.get()) == 0) {
    throwLost(PQerrorMessage(handle_.get()));
  }
}

void Postgres::throwLost(std::string_view cause) {
  const Error error = postgresError(address_, cause);
  handle_.reset();
  throw ConnectionLost(error);
}

}  // namespace tarn
