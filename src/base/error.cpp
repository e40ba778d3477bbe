#include "base/error.h"

#include <filesystem>
#include <new>
#include <system_error>

namespace tarn {

Error Error::current() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorKind::Resource, ErrorCode::OutOfMemory, "The machine is out of memory"};
  } catch (const std::system_error& error) {
    return {ErrorKind::External, ErrorCode::General, error.what()};
  } catch (const std::exception& error) {
    return {ErrorKind::Internal, ErrorCode::General,
            fmt::format("Internal error: {}", error.what())};
  } catch (...) {
    return {ErrorKind::Internal, ErrorCode::General, "Internal error: unknown exception"};
  }
}

std::string_view Error::sqlState() const {
  switch (code_) {
    case ErrorCode::OutOfMemory:
      return "HY001";
    case ErrorCode::TooManyConnections:
      return "08004";
    case ErrorCode::BadHandshake:
    case ErrorCode::ServerStopping:
    case ErrorCode::UnknownCommand:
    case ErrorCode::PacketTooLarge:
      return "08S01";
    case ErrorCode::AccessDenied:
      return "28000";
    case ErrorCode::NoDatabaseSelected:
      return "3D000";
    case ErrorCode::AmbiguousColumn:
    case ErrorCode::NullNotAllowed:
      return "23000";
    case ErrorCode::UnknownColumn:
      return "42S22";
    case ErrorCode::DuplicateColumn:
      return "42S21";
    case ErrorCode::UnknownTable:
    case ErrorCode::NoTableToDrop:
      return "42S02";
    case ErrorCode::UnknownDatabase:
    case ErrorCode::UngroupedColumn:
    case ErrorCode::Syntax:
    case ErrorCode::EmptyQuery:
    case ErrorCode::DuplicateAlias:
    case ErrorCode::WrongValueForVariable:
    case ErrorCode::NotSupported:
    case ErrorCode::UnknownFunction:
    case ErrorCode::DuplicateIndex:
    case ErrorCode::InvalidDefault:
    case ErrorCode::UnknownKeyColumn:
    case ErrorCode::NoIndexToDrop:
    case ErrorCode::ColumnNamedTwice:
    case ErrorCode::DatabaseDenied:
    case ErrorCode::TableDenied:
    case ErrorCode::ColumnDenied:
    case ErrorCode::PrivilegeNeeded:
    case ErrorCode::NoSuchGrant:
    case ErrorCode::UserLimit:
    case ErrorCode::TooManyStatements:
      return "42000";
    case ErrorCode::ColumnCountMismatch:
    case ErrorCode::OperandColumns:
    case ErrorCode::SubqueryRows:
      return "21000";
    case ErrorCode::WrongValue:
      return "22007";
    case ErrorCode::TableExists:
      return "42S01";
    case ErrorCode::ValueCountMismatch:
      return "21S01";
    case ErrorCode::DataTooLong:
      return "22001";
    case ErrorCode::WriteConflict:
      return "40001";
    case ErrorCode::Cancelled:
      return "70100";
    case ErrorCode::OutOfRange:
      return "22003";
    default:
      return "HY000";
  }
}

bool Error::isDenial() const {
  using enum ErrorCode;
  return code_ == DatabaseDenied || code_ == TableDenied || code_ == ColumnDenied ||
         code_ == KillDenied || code_ == PrivilegeNeeded;
}

Error Error::within(std::string_view context) const {
  return {kind_, code_, fmt::format("{}: {}", context, what())};
}

void detail::throwError(ErrorKind kind, ErrorCode code, fmt::string_view format,
                        fmt::format_args arguments) {
  throw Error(kind, code, fmt::vformat(format, arguments));
}

void throwInternal(std::string_view what, std::source_location where) {
  throwError(ErrorKind::Internal, ErrorCode::General, "Internal error: {} ({}:{})", what,
             std::filesystem::path(where.file_name()).filename().string(), where.line());
}

}  // namespace tarn
