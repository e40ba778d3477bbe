// MySQL's framing.
//
//   | size (3) | sequence (1) | that many bytes |
//
// A payload of 2^24 - 1 bytes or more goes in full frames and then one that is shorter, if need be
// empty. The sequence counts the frames of one exchange, in both directions.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "server/client_socket.h"
#include "server/mysql/payload.h"

namespace tarn::mysql {

/// Used by one thread. Its calls throw Disconnected.
class PacketChannel {
 public:
  /// For each 64 KB of a request that has begun.
  static constexpr std::chrono::seconds kStallPatience{30};

  /// `patience` is how long a write may block, until setWritePatience() says otherwise.
  PacketChannel(ClientSocket& socket, std::chrono::seconds patience)
      : socket_(socket), writePatience_(patience) {}

  /// Flushes, then waits for a payload. One of over `limit` bytes is skipped, and is an
  /// Error.
  std::string receive(size_t limit, std::chrono::seconds patience);

  /// Queues a payload. Once enough is queued, it blocks until the client has made room.
  void send(std::string_view payload);
  void flush();
  /// Flushes, and frees what a large result has made it take.
  void releaseBuffer();

  void setWritePatience(std::chrono::seconds patience) { writePatience_ = patience; }

 private:
  size_t receiveHeader(std::chrono::seconds patience);

  ClientSocket& socket_;
  std::chrono::seconds writePatience_;
  uint8_t sequence_ = 0;
  PayloadWriter queued_;
};

}  // namespace tarn::mysql
