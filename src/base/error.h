// The one exception type that ends a statement, and the helpers that throw it.
#pragma once

#include <cstdint>
#include <exception>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace tarn {

/// Who can mend the fault.
enum class ErrorKind : uint8_t {
  User,      ///< The statement is wrong, or was cancelled.
  Data,      ///< A file's contents are wrong. The message names the file, and the column or line.
  Resource,  ///< Memory, disk or a stated limit ran out.
  External,  ///< The operating system or another service failed.
  Internal,  ///< A bug in Tarn. Bad input is never this.
};

/// MySQL's error numbers, which drivers and BI tools act on.
enum class ErrorCode : uint16_t {
  DatabaseExists = 1007,
  NoDatabaseToDrop = 1008,
  FileNotFound = 1017,
  OutOfMemory = 1037,
  TooManyConnections = 1040,
  BadHandshake = 1043,
  DatabaseDenied = 1044,
  AccessDenied = 1045,
  NoDatabaseSelected = 1046,
  UnknownCommand = 1047,
  NullNotAllowed = 1048,
  UnknownDatabase = 1049,
  TableExists = 1050,
  NoTableToDrop = 1051,
  AmbiguousColumn = 1052,
  ServerStopping = 1053,
  UnknownColumn = 1054,
  UngroupedColumn = 1055,
  DuplicateColumn = 1060,
  DuplicateIndex = 1061,
  Syntax = 1064,
  EmptyQuery = 1065,
  DuplicateAlias = 1066,
  InvalidDefault = 1067,
  UnknownKeyColumn = 1072,
  FileExists = 1086,
  NoIndexToDrop = 1091,
  UnknownConnection = 1094,
  KillDenied = 1095,
  General = 1105,
  ColumnNamedTwice = 1110,
  MisplacedAggregate = 1111,
  ValueCountMismatch = 1136,
  NoSuchGrant = 1141,
  TableDenied = 1142,
  ColumnDenied = 1143,
  UnknownTable = 1146,
  PacketTooLarge = 1153,
  /// Another node died, hangs, refuses this one or cannot be reached.
  NodeLost = 1158,
  UnknownVariable = 1193,
  WrongArguments = 1210,
  WriteConflict = 1213,
  ColumnCountMismatch = 1222,
  UserLimit = 1226,
  PrivilegeNeeded = 1227,
  WrongValueForVariable = 1231,
  NotSupported = 1235,
  ReadOnlyVariable = 1238,
  OperandColumns = 1241,
  SubqueryRows = 1242,
  UnknownStatement = 1243,
  WrongValue = 1292,
  UnknownTimeZone = 1298,
  UnknownFunction = 1305,
  Cancelled = 1317,
  WrongObject = 1347,
  InvalidView = 1356,
  NoDefault = 1364,
  IncorrectValue = 1366,
  TooManyParameters = 1390,
  AccountOperation = 1396,
  DataTooLong = 1406,
  NoOpenCursor = 1421,
  TooManyStatements = 1461,
  OutOfRange = 1690,
  Timeout = 3024,
  TlsRequired = 3159,
};

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, ErrorCode code, const std::string& message)
      : std::runtime_error(message), kind_(kind), code_(code) {}

  /// The exception in flight as an Error. Only call it inside a catch block.
  static Error current();

  ErrorKind kind() const { return kind_; }
  ErrorCode code() const { return code_; }
  /// The five-character SQLSTATE that MySQL pairs with the code.
  std::string_view sqlState() const;

  /// Whether it says that a user who has logged in lacks a privilege.
  bool isDenial() const;
  /// Whether what was read is damaged or of a kind that Tarn cannot read. An outage is neither.
  bool isUnreadable() const { return kind_ == ErrorKind::Data || code_ == ErrorCode::NotSupported; }

  /// The same error, with "context: " before its message.
  Error within(std::string_view context) const;

 private:
  ErrorKind kind_;
  ErrorCode code_;
};

namespace detail {
[[noreturn]] void throwError(ErrorKind kind, ErrorCode code, fmt::string_view format,
                             fmt::format_args arguments);
}  // namespace detail

template <typename... Args>
[[noreturn]] void throwError(ErrorKind kind, ErrorCode code, fmt::format_string<Args...> format,
                             Args&&... arguments) {
  detail::throwError(kind, code, format.str, fmt::make_format_args(arguments...));
}

template <typename... Args>
[[noreturn]] void throwUser(ErrorCode code, fmt::format_string<Args...> format,
                            Args&&... arguments) {
  detail::throwError(ErrorKind::User, code, format.str, fmt::make_format_args(arguments...));
}

template <typename... Args>
[[noreturn]] void throwData(fmt::format_string<Args...> format, Args&&... arguments) {
  detail::throwError(ErrorKind::Data, ErrorCode::General, format.str,
                     fmt::make_format_args(arguments...));
}

[[noreturn]] void throwInternal(std::string_view what,
                                std::source_location where = std::source_location::current());

/// States an invariant. It is checked in every build, so keep it out of per-row loops.
inline void check(bool holds, std::string_view what,
                  std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]] {
    throwInternal(what, where);
  }
}

}  // namespace tarn
