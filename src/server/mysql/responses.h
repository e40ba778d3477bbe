// The payloads that answer a command in the text protocol. A result set is:
//
//   column count, a definition for each column, EOF, a payload for each row, EOF or an error
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"
#include "server/mysql/packet_channel.h"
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
  size_t warnings = 0;

  uint16_t flags() const {
    return (inTransaction ? 0x1 : 0) | (autocommit ? 0x2 : 0) | (moreResults ? 0x8 : 0);
  }
};

void sendOk(PacketChannel& channel, const Status& status, const Effect& effect = {});
void sendEof(PacketChannel& channel, const Status& status);
void sendError(PacketChannel& channel, const Error& error);

/// All that comes before the first row.
void sendResultHeader(PacketChannel& channel, const Schema& schema, const Status& status);
void sendRows(PacketChannel& channel, const Batch& batch);

/// The whole answer to COM_FIELD_LIST.
void sendFieldList(PacketChannel& channel, std::string_view table, const Schema& schema,
                   const Status& status);

}  // namespace tarn::mysql
