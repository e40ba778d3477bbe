// Waiting for many sockets at once.
//
// Asio cannot wait for a socket's end alone, while another reads what arrives on it.
#pragma once

#include <cstdint>
#include <optional>

namespace tarn {

enum class Wakeup : uint8_t { AtBytesOrEnd, AtEnd };

/// Used by one thread. Its calls throw if the system refuses.
class Wakeups {
 public:
  Wakeups();
  Wakeups(const Wakeups&) = delete;
  Wakeups& operator=(const Wakeups&) = delete;
  ~Wakeups();

  /// A new descriptor, for the caller to close. It is readable while takeNext() has one to give.
  int makeSignal() const;

  void add(int socket, Wakeup when) const;
  /// One for which the time has come, and which is then no longer waited for. It does not block.
  std::optional<int> takeNext() const;

 private:
  const int epoll_;
};

}  // namespace tarn
