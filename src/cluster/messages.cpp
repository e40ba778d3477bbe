// A message ends in a byte that says what it is, which leaves its start aligned for batches.
#include "cluster/messages.h"

#include <utility>

namespace tarn::cluster {
namespace {

constexpr char kBytes = 'b';
constexpr char kFailure = 'f';
constexpr std::string_view kOnNode = "On node ";

struct Failure {
  ErrorKind kind = ErrorKind::Internal;
  ErrorCode code = ErrorCode::General;
  std::string message;
};

/// A wrong statement or a damaged file would fail in the same way anywhere.
bool dependsOnNode(const Error& error) {
  return error.kind() != ErrorKind::User && error.kind() != ErrorKind::Data;
}

}  // namespace

void closeOn(Event& event, const std::shared_ptr<OutgoingChannel>& channel) {
  event.subscribe([weak = std::weak_ptr(channel)] {
    if (const auto open = weak.lock()) {
      open->close();
    }
  });
}

void sendBytes(Channel& channel, std::string bytes) {
  bytes += kBytes;
  channel.send(std::move(bytes));
}

void sendFailure(Channel& channel, const Error& error, std::string_view node) {
  const bool needsNode =
      dependsOnNode(error) && !std::string_view(error.what()).starts_with(kOnNode);
  const Error told = needsNode ? error.within(fmt::format("{}{}", kOnNode, node)) : error;
  channel.send(serialize(Failure{told.kind(), told.code(), told.what()}) + kFailure);
}

Buffer receiveBytes(Channel& channel) {
  const std::optional<Buffer> message = channel.receive();
  if (!message || message->size() == 0) {
    throwError(ErrorKind::External, ErrorCode::NodeLost,
               "Another node hung up in the middle of a query");
  }
  const Buffer bytes = message->slice(0, message->size() - 1);
  if (message->as<char>()[bytes.size()] == kFailure) {
    const auto failure = deserialize<Failure>({bytes.as<char>(), bytes.size()});
    throw RelayedError(failure.kind, failure.code, failure.message);
  }
  return bytes;
}

}  // namespace tarn::cluster
