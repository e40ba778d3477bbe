#include "server/mysql/responses.h"

#include <algorithm>
#include <utility>

#include "server/mysql/field_type.h"

namespace tarn::mysql {
namespace {

constexpr uint8_t kOkHeader = 0x00;
constexpr uint8_t kEofHeader = 0xFE;
constexpr uint8_t kErrorHeader = 0xFF;

constexpr uint16_t kBinaryCollation = 63;
constexpr uint16_t kBinaryFlag = 0x80;
/// In place of a number of decimals: as many as the value needs.
constexpr uint8_t kFloatingDecimals = 31;
/// The length that a column of unbounded text declares.
constexpr uint32_t kTextLength = 0xFF'FFFF;

struct WireType {
  FieldType type;
  /// The most characters that a value prints as. Drivers work out a DECIMAL's precision from it.
  uint32_t length;
  uint8_t decimals = 0;
};

WireType wireType(const Type& type) {
  const auto scale = static_cast<uint8_t>(type.scale());
  const uint32_t point = scale > 0 ? 1 : 0;
  switch (type.kind()) {
    case TypeKind::Null:
      return {FieldType::Null, 0};
    case TypeKind::Boolean:
      return {FieldType::Tiny, 1};
    case TypeKind::TinyInt:
      return {FieldType::Tiny, 4};
    case TypeKind::SmallInt:
      return {FieldType::Short, 6};
    case TypeKind::Int:
      return {FieldType::Long, 11};
    case TypeKind::BigInt:
      return {FieldType::LongLong, 20};
    case TypeKind::Float:
      return {FieldType::Float, 12, kFloatingDecimals};
    case TypeKind::Double:
      return {FieldType::Double, 22, kFloatingDecimals};
    case TypeKind::Decimal:
      return {FieldType::NewDecimal, 1 + type.precision() + point, scale};
    case TypeKind::Date:
      return {FieldType::Date, 10};
    case TypeKind::DateTime:
      return {FieldType::DateTime, 19 + point + scale, scale};
    case TypeKind::Time:
      return {FieldType::Time, 10 + point + scale, scale};
    case TypeKind::Binary:
      return {FieldType::Blob, kTextLength};
    default:
      // As in Doris, LARGEINT and nested types travel as text.
      return {FieldType::VarString, kTextLength};
  }
}

PayloadWriter columnDefinition(std::string_view table, const Field& field) {
  constexpr uint64_t kFixedFieldBytes = 12;
  const auto [type, length, decimals] = wireType(field.type);
  const bool isText = type == FieldType::VarString;
  PayloadWriter payload;
  payload.lengthCoded("def").lengthCoded("");
  // Each name comes twice: as the query calls it, and as it is stored.
  payload.lengthCoded(table).lengthCoded(table).lengthCoded(field.name).lengthCoded(field.name);
  payload.lengthCoded(kFixedFieldBytes).fixed(isText ? kUtf8Collation : kBinaryCollation, 2);
  payload.fixed(length, 4).fixed(std::to_underlying(type), 1).fixed(isText ? 0 : kBinaryFlag, 2);
  payload.fixed(decimals, 1).fixed(0, 2);
  return payload;
}

void sendDefinitions(PacketChannel& channel, const Schema& schema, const Status& status) {
  for (const Field& field : schema) {
    channel.send(columnDefinition("", field).bytes());
  }
  sendEof(channel, status);
}

uint16_t warningCount(const Status& status) {
  return std::min<size_t>(status.warnings, UINT16_MAX);
}

}  // namespace

void sendOk(PacketChannel& channel, const Status& status, const Effect& effect) {
  constexpr uint64_t kLastInsertId = 0;
  PayloadWriter payload;
  payload.fixed(kOkHeader, 1).lengthCoded(effect.rows).lengthCoded(kLastInsertId);
  payload.fixed(status.flags(), 2).fixed(warningCount(status), 2);
  if (!effect.info.empty()) {
    payload.lengthCoded(effect.info);
  }
  channel.send(payload.bytes());
}

void sendEof(PacketChannel& channel, const Status& status) {
  PayloadWriter payload;
  payload.fixed(kEofHeader, 1).fixed(warningCount(status), 2).fixed(status.flags(), 2);
  channel.send(payload.bytes());
}

void sendError(PacketChannel& channel, const Error& error) {
  PayloadWriter payload;
  payload.fixed(kErrorHeader, 1).fixed(std::to_underlying(error.code()), 2);
  channel.send(payload.raw("#").raw(error.sqlState()).raw(error.what()).bytes());
}

void sendResultHeader(PacketChannel& channel, const Schema& schema, const Status& status) {
  channel.send(PayloadWriter().lengthCoded(schema.size()).bytes());
  sendDefinitions(channel, schema, status);
}

void sendRows(PacketChannel& channel, const Batch& batch, RowForm form) {
  RowEncoder encoder(batch, form);
  for (size_t row = 0; row < batch.rows; ++row) {
    channel.send(encoder.encode(row));
  }
}

void sendPrepared(PacketChannel& channel, uint32_t id, const PreparedStatement& statement,
                  const Status& status) {
  // Each execution describes its columns again, so too many to count here can wait for that.
  const Schema columns = statement.schema().size() <= UINT16_MAX ? statement.schema() : Schema();
  const Schema parameters(statement.parameterCount(), {"?", TypeKind::String});
  PayloadWriter payload;
  payload.fixed(kOkHeader, 1).fixed(id, 4).fixed(columns.size(), 2).fixed(parameters.size(), 2);
  channel.send(payload.fixed(0, 1).fixed(warningCount(status), 2).bytes());
  for (const Schema* schema : {&parameters, &columns}) {
    if (!schema->empty()) {
      sendDefinitions(channel, *schema, status);
    }
  }
}

void sendFieldList(PacketChannel& channel, std::string_view table, const Schema& schema,
                   const Status& status) {
  for (const Field& field : schema) {
    // Here a definition ends with the column's default.
    channel.send(columnDefinition(table, field).null().bytes());
  }
  sendEof(channel, status);
}

}  // namespace tarn::mysql
