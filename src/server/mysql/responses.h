// The payloads that answer a command. A result set is:
//
//   column count, a definition for each column, EOF, a payload for each row, EOF or an error
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"
#include "server/mysql/packet_channel.h"
#include "server/mysql/row_encoder.h"
#include "session/prepared_statement.h"
#include "session/result.h"
#include "vector/column.h"

namespace tarn::mysql {

/// utf8mb4_general_ci, the collation of UTF-8 that the oldest clients know.
inline constexpr uint16_t kUtf8Collation = 45;

struct Status {
  bool autocommit = true;
  bool inTransaction = false;
  /// The query has more statements, whose results follow.
  bool moreResults = false;
  bool hasOpenCursor = false;
  bool hasEndedCursor = false;
  size_t warnings = 0;

  uint16_t flags() const {
    return (inTransaction ? 0x1 : 0) | (autocommit ? 0x2 : 0) | (moreResults ? 0x8 : 0) |
           (hasOpenCursor ? 0x40 : 0) | (hasEndedCursor ? 0x80 : 0);
  }
};

void sendOk(PacketChannel& channel, const Status& status, const Effect& effect = {});
void sendEof(PacketChannel& channel, const Status& status);
void sendError(PacketChannel& channel, const Error& error);

/// All that comes before the first row.
void sendResultHeader(PacketChannel& channel, const Schema& schema, const Status& status);
void sendRows(PacketChannel& channel, const Batch& batch, RowForm form);

/// The whole answer to COM_STMT_PREPARE.
void sendPrepared(PacketChannel& channel, uint32_t id, const PreparedStatement& statement,
                  const Status& status);

/// The whole answer to COM_FIELD_LIST.
void sendFieldList(PacketChannel& channel, std::string_view table, const Schema& schema,
                   const Status& status);

}  // namespace tarn::mysql
