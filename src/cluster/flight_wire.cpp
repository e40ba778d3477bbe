#include "cluster/flight_wire.h"

#include <algorithm>
#include <cstring>

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <grpc/impl/channel_arg_names.h>

#include "cluster/transport.h"

namespace tarn::flight {
namespace {

/// What gRPC holds for a receiver that is behind.
constexpr int kWindowBytes = 1 << 20;
/// gRPC gathers a piece whole, whatever the window, and Flight then copies it into one block. One
/// of this size stays in the processor's cache meanwhile.
constexpr int kPieceBytes = 512 << 10;
/// A lost node is noticed after one interval without news, and the rest of the node timeout.
constexpr int kPingsPerTimeout = 4;

uint64_t wholeSize(const arrow::flight::FlightStreamChunk& piece) {
  uint64_t size = 0;
  if (!piece.app_metadata || piece.app_metadata->size() != sizeof(size)) {
    throwBroken("it sent a message without a size");
  }
  std::memcpy(&size, piece.app_metadata->data(), sizeof(size));
  return size;
}

std::span<const uint8_t> bytesOf(const arrow::flight::FlightStreamChunk& piece, size_t most) {
  const arrow::RecordBatch* batch = piece.data.get();
  if (batch == nullptr || batch->num_columns() != 1 || std::cmp_greater(batch->num_rows(), most) ||
      batch->column_data(0)->type->id() != arrow::Type::UINT8 || !batch->Validate().ok()) {
    throwBroken("it sent a malformed message");
  }
  return {batch->column_data(0)->GetValues<uint8_t>(1), static_cast<size_t>(batch->num_rows())};
}

}  // namespace

void throwBroken(std::string_view reason) {
  throwError(ErrorKind::External, ErrorCode::NodeLost, "{}", reason);
}

void require(const arrow::Status& status) {
  if (status.ok()) {
    return;
  }
  // Flight wraps gRPC's message in words of its own, and adds a dump of the call.
  constexpr std::string_view kLead = "with message: ";
  std::string_view reason = status.message();
  reason = reason.substr(0, reason.find(". gRPC client debug context"));
  if (const size_t lead = reason.find(kLead); lead != std::string_view::npos) {
    reason.remove_prefix(lead + kLead.size());
  }
  throwBroken(reason);
}

Error currentLoss(std::string_view address) {
  return {ErrorKind::External, ErrorCode::NodeLost,
          fmt::format("Cannot work with the node at {}: {}", address, Error::current().what())};
}

arrow::flight::Location locationOf(const std::string& address, const TransportOptions& options) {
  return require(
      arrow::flight::Location::Parse((options.tls ? "grpc+tls://" : "grpc+tcp://") + address));
}

std::vector<std::pair<std::string, int>> connectionSettings(const TransportOptions& options) {
  const auto timeout = static_cast<int>(options.nodeTimeout.count());
  const int pingInterval = timeout / kPingsPerTimeout;
  return {
      // gRPC's own threads answer pings, so a node that is busy or behind is not taken for lost.
      {GRPC_ARG_KEEPALIVE_TIME_MS, pingInterval},
      // This also sets TCP_USER_TIMEOUT, for a link so full that no ping gets out.
      {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, timeout - pingInterval},
      {"grpc.http2.ping_timeout_ms", timeout - pingInterval},
      {GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1},
      // Zero is no limit.
      {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0},
      {GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0},

      {GRPC_ARG_HTTP2_BDP_PROBE, 0},
      {GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kWindowBytes},
      {GRPC_ARG_HTTP2_MAX_FRAME_SIZE, kWindowBytes},
      {GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, 2 * kPieceBytes},
  };
}

void Wire::sendNote(std::string note) {
  require(writer_.WriteMetadata(arrow::Buffer::FromString(std::move(note))));
}

std::string Wire::receiveNote() {
  const arrow::flight::FlightStreamChunk note = next();
  if (note.data) {
    throwBroken("it is not a node of Tarn");
  }
  return note.app_metadata->ToString();
}

void Wire::send(std::string message) {
  if (!schema_) {
    schema_ = arrow::schema({arrow::field("byte", arrow::uint8(), /*nullable=*/false)});
    require(writer_.Begin(schema_));
  }
  const auto size = arrow::Buffer::FromVector(std::vector<uint64_t>{message.size()});
  const auto bytes = arrow::Buffer::FromString(std::move(message));
  int64_t sent = 0;
  do {
    const int64_t length = std::min<int64_t>(kPieceBytes, bytes->size() - sent);
    const arrow::ArrayDataVector columns = {arrow::ArrayData::Make(
        arrow::uint8(), length, {nullptr, arrow::SliceBuffer(bytes, sent, length)}, 0)};
    require(writer_.WriteWithMetadata(*arrow::RecordBatch::Make(schema_, length, columns), size));
    sent += length;
  } while (sent < bytes->size());
}

std::optional<Buffer> Wire::receive() {
  arrow::flight::FlightStreamChunk piece = next();
  if (!piece.data) {
    return std::nullopt;
  }
  Buffer message = Buffer::allocate(wholeSize(piece));
  for (size_t filled = 0;; piece = next()) {
    const std::span<const uint8_t> bytes = bytesOf(piece, message.size() - filled);
    std::ranges::copy(bytes, message.as<uint8_t>() + filled);
    filled += bytes.size();
    if (filled == message.size()) {
      return message;
    }
  }
}

arrow::flight::FlightStreamChunk Wire::next() {
  arrow::flight::FlightStreamChunk chunk = require(reader_.Next());
  if (!chunk.data && !chunk.app_metadata) {
    throwBroken("it closed the channel, or went silent");
  }
  return chunk;
}

}  // namespace tarn::flight
