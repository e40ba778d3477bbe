// A channel as one DoExchange of Arrow Flight. Only the two ends of that call include this.
//
// The descriptor's path is the caller's greeting and the service that it wants. The rest of the
// introduction goes as notes: Flight messages that have only metadata. Then each message goes in
// pieces. A piece is a record batch with one column of bytes, which Flight sends without a copy,
// and its metadata is the size of the whole. The callee's last word is a note, and the caller then
// cancels the call. So a call that ends in any other way has broken.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <arrow/flight/types.h>

#include "base/error.h"
#include "cluster/transport_options.h"
#include "vector/buffer.h"

namespace tarn::flight {

/// These throw NodeLost with only the reason, which speaks of the peer as "it".
[[noreturn]] void throwBroken(std::string_view reason);
void require(const arrow::Status& status);

template <typename T>
T require(arrow::Result<T> result) {
  require(result.status());
  return std::move(result).ValueUnsafe();
}

/// The exception in flight, as the loss of that node.
Error currentLoss(std::string_view address);

arrow::flight::Location locationOf(const std::string& address, const TransportOptions& options);
/// The arguments of gRPC that both ends of a connection use.
std::vector<std::pair<std::string, int>> connectionSettings(const TransportOptions& options);

/// One end of a call. One thread may send while another receives. Both throw as require() does.
class Wire {
 public:
  /// Both must outlive it.
  Wire(arrow::flight::MetadataRecordBatchReader& reader,
       arrow::flight::MetadataRecordBatchWriter& writer)
      : reader_(reader), writer_(writer) {}

  void sendNote(std::string note);
  std::string receiveNote();

  void send(std::string message);
  /// Nothing if a note comes instead.
  std::optional<Buffer> receive();

 private:
  arrow::flight::FlightStreamChunk next();

  arrow::flight::MetadataRecordBatchReader& reader_;
  arrow::flight::MetadataRecordBatchWriter& writer_;
  /// Null until the first message is sent.
  std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace tarn::flight
