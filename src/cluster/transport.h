// How nodes talk: channels of messages, between two nodes that know the cluster's secret.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/error.h"
#include "vector/buffer.h"

namespace tarn {

/// Messages arrive whole and in order. One thread may send while another receives. Once the peer is
/// lost, or has been silent for the node timeout, both throw NodeLost with its address: neither
/// ever hangs on a dead peer. Destroying a channel that has not ended closes it.
class Channel {
 public:
  virtual ~Channel() = default;

  /// Blocks while the peer is about a megabyte behind. Throws NodeLost if it has closed.
  virtual void send(std::string message) = 0;
  /// Nothing once the handler at the other end has returned, and all that it sent has arrived.
  virtual std::optional<Buffer> receive() = 0;
};

/// The end of the node that called.
class OutgoingChannel : public Channel {
 public:
  /// From any thread, and without blocking. Every call at both ends, present or future, throws.
  virtual void close() = 0;
};

/// Serves one channel on a thread of its own, and may block. It must not throw.
using ChannelHandler = std::function<void(Channel&)>;

/// Thread-safe. It outlives its channels.
class Transport {
 public:
  virtual ~Transport() = default;

  /// "host:port", where other nodes reach this one.
  virtual std::string address() const = 0;
  /// Does not wait for the peer. The channel's first call does, and sends nothing before each node
  /// has proved the secret to the other, and they have found that they speak one protocol.
  virtual std::unique_ptr<OutgoingChannel> connect(const std::string& address) = 0;

  /// Once. Until then, peers are refused.
  virtual void serve(ChannelHandler handler) = 0;
  /// Breaks the channels that it serves, and returns when their handlers have.
  virtual void stop() = 0;
};

}  // namespace tarn
