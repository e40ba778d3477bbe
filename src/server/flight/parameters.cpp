#include "server/flight/parameters.h"

#include <utility>

#include <arrow/array/array_base.h>
#include <arrow/compute/cast.h>
#include <arrow/flight/server.h>
#include <arrow/util/byte_size.h>

#include "bridge/arrow_conversion.h"
#include "function/time_zone.h"
#include "server/flight/clients.h"
#include "server/flight/statuses.h"
#include "session/prepared_statement.h"
#include "vector/calendar.h"

namespace tarn::flight_sql {
namespace {

/// Each becomes a node of a syntax tree, which no budget counts.
constexpr size_t kMostValues = 1'000'000;

using ArrowType = std::shared_ptr<arrow::DataType>;

/// A type that holds the same values, and that importSchema() may know.
ArrowType plainTypeOf(const ArrowType& type) {
  constexpr int kUnsignedDigits = 20;
  switch (type->id()) {
    case arrow::Type::UINT8:
    case arrow::Type::UINT16:
    case arrow::Type::UINT32:
      return arrow::int64();
    case arrow::Type::UINT64:
      return arrow::decimal128(kUnsignedDigits, 0);
    case arrow::Type::DECIMAL32:
    case arrow::Type::DECIMAL64:
    case arrow::Type::DECIMAL256: {
      const int scale = static_cast<const arrow::DecimalType&>(*type).scale();
      return arrow::decimal128(Type::kMaxPrecision, scale);
    }
    case arrow::Type::HALF_FLOAT:
      return arrow::float32();
    case arrow::Type::DATE64:
      return arrow::date32();
    // A type that Tarn reads will do for NULLs.
    case arrow::Type::NA:
    case arrow::Type::LARGE_STRING:
    case arrow::Type::STRING_VIEW:
      return arrow::utf8();
    case arrow::Type::LARGE_BINARY:
    case arrow::Type::BINARY_VIEW:
    case arrow::Type::FIXED_SIZE_BINARY:
      return arrow::binary();
    case arrow::Type::LIST:
    case arrow::Type::LARGE_LIST:
    case arrow::Type::FIXED_SIZE_LIST:
      return arrow::list(plainTypeOf(type->field(0)->type()));
    case arrow::Type::DICTIONARY:
      return plainTypeOf(static_cast<const arrow::DictionaryType&>(*type).value_type());
    default:
      return type;
  }
}

ColumnPtr importAs(const arrow::Array& array, const ArrowType& type) {
  const auto plain = require(arrow::compute::Cast(array, type));
  const auto fields = arrow::schema({arrow::field("?", type)});
  const Schema schema = importSchema(*fields);
  if (schema[0].type.is(TypeKind::Unsupported)) {
    throwUser(ErrorCode::NotSupported, "Arrow's {} is not supported", array.type()->ToString());
  }
  return importBatch(*arrow::RecordBatch::Make(fields, array.length(), {plain}), schema).columns[0];
}

/// What one column of parameters stands for.
class ParameterColumn {
 public:
  ParameterColumn(const arrow::Array& array, std::string_view zone) {
    const arrow::DataType& type = *array.type();
    if (arrow::is_time(type.id()) || type.id() == arrow::Type::DURATION) {
      const auto unit = arrow::TimeUnit::MICRO;
      const auto micros = require(arrow::compute::Cast(
          array, arrow::is_time(type.id()) ? arrow::time64(unit) : arrow::duration(unit)));
      values_ = importAs(*micros, arrow::int64());
      isTime_ = true;
    } else if (type.id() == arrow::Type::TIMESTAMP) {
      const auto& timestamp = static_cast<const arrow::TimestampType&>(type);
      values_ = importAs(array, arrow::timestamp(timestamp.unit()));
      clock_ = timestamp.timezone().empty() ? std::nullopt : std::optional(LocalClock(zone));
    } else {
      values_ = importAs(array, plainTypeOf(array.type()));
    }
  }

  Value at(size_t row) {
    Value value = values_->valueAt(row);
    if (value.isNull() || !(isTime_ || clock_)) {
      return value;
    }
    const auto micros = static_cast<int64_t>(value.asInteger());
    return clock_ ? within(value.type(), clock_->toLocal(micros), kMinDateTime, kMaxDateTime)
                  : within(Type::time(Type::kMaxDateTimeScale), micros, -kMaxTime, kMaxTime);
  }

 private:
  static Value within(const Type& type, int64_t micros, int64_t least, int64_t most) {
    if (micros < least || micros > most) {
      throwUser(ErrorCode::OutOfRange, "A value is out of the range of {}", type.toString());
    }
    return Value::integer(type, micros);
  }

  ColumnPtr values_;
  bool isTime_ = false;
  /// Only for instants.
  std::optional<LocalClock> clock_;
};

size_t valueBytes(const Value& value) {
  size_t bytes = sizeof(Value);
  if (!value.isNull() && value.type().isBytes()) {
    bytes += value.asBytes().size();
  } else if (!value.isNull() && value.type().isNested()) {
    for (const Value& item : value.asNested()) {
      bytes += valueBytes(item);
    }
  }
  return bytes;
}

void appendRows(const arrow::RecordBatch& batch, std::string_view zone, ParameterRows& rows) {
  require(batch.ValidateFull());
  const size_t first = rows.size();
  rows.resize(first + batch.num_rows());
  for (int position = 0; position < batch.num_columns(); ++position) {
    try {
      ParameterColumn column(*batch.column(position), zone);
      for (size_t row = first; row < rows.size(); ++row) {
        rows[row].push_back(column.at(row - first));
      }
    } catch (const Error& error) {
      throw error.within(fmt::format("Parameter {}", position + 1));
    }
  }
}

void requireCount(const PreparedStatement& statement, size_t given) {
  if (given != statement.parameterCount()) {
    throwUser(ErrorCode::WrongArguments, "The statement has {} parameters, and was given {}",
              statement.parameterCount(), given);
  }
}

std::vector<std::shared_ptr<arrow::RecordBatch>> receive(arrow::flight::FlightMessageReader& reader,
                                                         const PreparedStatement& statement) {
  std::vector<std::shared_ptr<arrow::RecordBatch>> batches;
  uint64_t rows = 0;
  uint64_t bytes = 0;
  for (auto chunk = require(reader.Next()); chunk.data || chunk.app_metadata;
       chunk = require(reader.Next())) {
    if (!chunk.data || chunk.data->num_rows() <= 0 || chunk.data->num_columns() == 0) {
      continue;
    }
    requireCount(statement, chunk.data->num_columns());
    rows += chunk.data->num_rows();
    bytes += arrow::util::TotalBufferSize(*chunk.data);
    // The statement is parsed once for each row.
    if (rows > kMostValues / statement.parameterCount() ||
        bytes + (rows * statement.text().size()) > kMaxAllowedPacket) {
      throwError(ErrorKind::Resource, ErrorCode::PacketTooLarge,
                 "One call may bind {} values, and {} with the statement's text counted for each "
                 "row. Bind fewer rows at a time",
                 kMostValues, formatBytes(kMaxAllowedPacket));
    }
    batches.push_back(std::move(chunk.data));
  }
  return batches;
}

/// The rows of a query for each row of parameters in turn.
class Concatenation {
 public:
  Concatenation(std::shared_ptr<const PreparedStatement> statement,
                std::shared_ptr<const ParameterRows> rows, Session& session,
                const ClientSession& owner)
      : owner_(&owner),
        statement_(std::move(statement)),
        rows_(std::move(rows)),
        session_(&session),
        current_(statement_->execute(session, rows_->front())),
        schema_(current_.schema()) {}

  const Schema& schema() const { return schema_; }

  std::optional<Batch> operator()() {
    std::optional<Batch> batch = current_.next();
    while (!batch && ++row_ < rows_->size()) {
      // A cancellation would otherwise be lost if it came just as one query ended.
      owner_->throwIfStopped();
      current_ = {};
      current_ = statement_->execute(*session_, (*rows_)[row_]);
      if (!std::ranges::equal(current_.schema(), schema_, {}, &Field::type, &Field::type)) {
        throwUser(ErrorCode::WrongArguments,
                  "Row {} of the parameters gives a result of other types than the first. Write "
                  "CAST(? AS type)",
                  row_ + 1);
      }
      batch = current_.next();
    }
    return batch;
  }

 private:
  const ClientSession* owner_;
  std::shared_ptr<const PreparedStatement> statement_;
  std::shared_ptr<const ParameterRows> rows_;
  Session* session_;
  Result current_;
  Schema schema_;
  size_t row_ = 0;
};

}  // namespace

ParameterRows readParameters(arrow::flight::FlightMessageReader& reader,
                             const PreparedStatement& statement, Call& call) {
  const auto batches = receive(reader, statement);
  call.stopWaiting();
  // A stream that broke looks like one that ended.
  call.throwIfCancelled();
  if (statement.parameterCount() == 0) {
    return ParameterRows(1);
  }
  if (batches.empty()) {
    const auto fields = reader.GetSchema();
    requireCount(statement, fields.ok() ? (*fields)->num_fields() : 0);
  }
  std::string zone;
  call.session().inspect(
      call, [&](const SessionState& state) { zone = state.variables.settings.timeZone; });
  ParameterRows rows;
  for (const auto& batch : batches) {
    appendRows(*batch, zone, rows);
  }
  return rows;
}

size_t bytesOf(const ParameterRows& rows) {
  size_t bytes = 0;
  for (const Value& value : std::views::join(rows)) {
    bytes += valueBytes(value);
  }
  return bytes;
}

Result query(std::shared_ptr<const PreparedStatement> statement,
             std::shared_ptr<const ParameterRows> rows, Session& session, Call& call) {
  if (!rows) {
    return statement->execute(session, {});
  }
  if (!statement->givesRows() && rows->size() != 1) {
    update(*statement, *rows, session, call);
    return {};
  }
  if (rows->empty()) {
    return {statement->schema(), nullptr};
  }
  Concatenation all(std::move(statement), std::move(rows), session, call.session());
  Schema schema = all.schema();
  return {std::move(schema), std::move(all)};
}

int64_t update(const PreparedStatement& statement, const ParameterRows& rows, Session& session,
               Call& call) {
  if (std::optional<Result> inserted = statement.insertAll(session, rows)) {
    return finish(*std::move(inserted));
  }
  int64_t changed = 0;
  for (const Result::Row& row : rows) {
    call.throwIfCancelled();
    changed += finish(statement.execute(session, row));
  }
  return changed;
}

int64_t finish(Result result) {
  while (result.next()) {
  }
  return static_cast<int64_t>(result.effect().rows);
}

}  // namespace tarn::flight_sql
