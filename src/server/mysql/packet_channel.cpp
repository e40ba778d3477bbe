#include "server/mysql/packet_channel.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/memory_budget.h"

namespace tarn::mysql {
namespace {

constexpr size_t kFullFrame = 0xFF'FFFF;
/// The unit of reading and writing: large enough to make system calls cheap, and small enough that
/// memory follows the bytes that really arrive.
constexpr size_t kChunkBytes = size_t{64} << 10;

}  // namespace

std::string PacketChannel::receive(size_t limit, std::chrono::seconds patience) {
  flush();
  std::string payload;
  size_t total = 0;
  for (size_t frame = kFullFrame; frame == kFullFrame;) {
    frame = receiveHeader(patience);
    total += frame;
    for (size_t left = frame; left > 0;) {
      // A client reads no answer until it has sent everything, so the excess is read and dropped.
      const size_t kept = total > limit ? 0 : payload.size();
      const size_t size = std::min(left, kChunkBytes);
      payload.resize(kept + size);
      socket_.read(std::span(payload).subspan(kept), patience);
      left -= size;
    }
  }
  if (total > limit) {
    throwError(ErrorKind::Resource, ErrorCode::PacketTooLarge,
               "The client sent a packet of {}, and max_allowed_packet is {}", formatBytes(total),
               formatBytes(limit));
  }
  return payload;
}

size_t PacketChannel::receiveHeader(std::chrono::seconds patience) {
  std::array<char, 4> bytes{};
  socket_.read(bytes, patience);
  PayloadReader header({bytes.data(), bytes.size()});
  const size_t size = header.fixed(3);
  sequence_ = static_cast<uint8_t>(header.fixed(1) + 1);
  return size;
}

void PacketChannel::send(std::string_view payload) {
  for (size_t frame = kFullFrame; frame == kFullFrame; payload.remove_prefix(frame)) {
    frame = std::min(payload.size(), kFullFrame);
    queued_.fixed(frame | (size_t{sequence_++} << 24), 4).raw(payload.substr(0, frame));
    if (queued_.bytes().size() >= kChunkBytes) {
      flush();
    }
  }
}

void PacketChannel::flush() {
  if (!queued_.bytes().empty()) {
    socket_.write(queued_.bytes(), writePatience_);
    queued_.clear();
  }
}

void PacketChannel::releaseBuffer() {
  flush();
  std::ignore = std::exchange(queued_, {});
}

}  // namespace tarn::mysql
