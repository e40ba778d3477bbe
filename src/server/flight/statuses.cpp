#include "server/flight/statuses.h"

#include <arrow/flight/types.h>

#include "base/error.h"
#include "base/log.h"
#include "server/flight/client_session.h"
#include "server/flight/clients.h"
#include "server/listener.h"
#include "sql/lexer.h"

namespace tarn::flight_sql {
namespace {

using arrow::flight::FlightStatusCode;
using arrow::flight::MakeFlightError;

/// A message goes twice, and escaped, in a trailer of which clients take only 8 KB.
constexpr size_t kMostErrorBytes = 1500;

std::string messageOf(const Error& error) {
  std::string message = asText(error.what());
  if (message.size() > kMostErrorBytes) {
    size_t end = kMostErrorBytes;
    while (continuesCharacter(message[end])) {
      --end;
    }
    message.replace(end, std::string::npos, "...");
  }
  return fmt::format("ERROR {} ({}): {}", std::to_underlying(error.code()), error.sqlState(),
                     message);
}

std::optional<arrow::StatusCode> plainCodeOf(const Error& error) {
  using enum ErrorCode;
  const auto isAmong = [&](std::initializer_list<ErrorCode> codes) {
    return std::ranges::contains(codes, error.code());
  };
  if (isAmong({UnknownTable, UnknownDatabase, NoTableToDrop, NoDatabaseToDrop, FileNotFound,
               ErrorCode::UnknownStatement})) {
    return arrow::StatusCode::KeyError;
  }
  if (isAmong({TableExists, DatabaseExists, FileExists})) {
    return arrow::StatusCode::AlreadyExists;
  }
  if (error.code() == NotSupported) {
    return arrow::StatusCode::NotImplemented;
  }
  return error.kind() == ErrorKind::User || error.kind() == ErrorKind::Data
             ? std::optional(arrow::StatusCode::Invalid)
             : std::nullopt;
}

std::optional<FlightStatusCode> flightCodeOf(const Error& error) {
  const ErrorCode code = error.code();
  if (code == ErrorCode::AccessDenied || code == tlsRequiredError().code()) {
    return FlightStatusCode::Unauthenticated;
  }
  if (error.isDenial()) {
    return FlightStatusCode::Unauthorized;
  }
  if (code == ErrorCode::Cancelled) {
    return FlightStatusCode::Cancelled;
  }
  if (code == ErrorCode::Timeout) {
    return FlightStatusCode::TimedOut;
  }
  // Nothing has been done, and to try again later may succeed.
  if (code == ErrorCode::TooManyConnections || code == ErrorCode::UserLimit ||
      code == ErrorCode::ServerStopping) {
    return FlightStatusCode::Unavailable;
  }
  return error.kind() == ErrorKind::Internal ? std::optional(FlightStatusCode::Internal)
                                             : std::nullopt;
}

}  // namespace

arrow::Status currentStatus() {
  const Error error = Error::current();
  if (error.kind() == ErrorKind::Internal) {
    logError(fmt::format("A call of Flight SQL failed: {}", error.what()));
  }
  if (const std::optional<FlightStatusCode> code = flightCodeOf(error)) {
    return MakeFlightError(*code, messageOf(error));
  }
  return {plainCodeOf(error).value_or(arrow::StatusCode::IOError), messageOf(error)};
}

void require(const arrow::Status& status) {
  if (!status.ok()) {
    throwUser(ErrorCode::WrongArguments, "{}", status.message());
  }
}

}  // namespace tarn::flight_sql
