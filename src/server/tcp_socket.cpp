#include "server/tcp_socket.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace tarn {
namespace {

/// A client that asks again within this keeps its thread. To start one takes a hundredth as long.
constexpr int kMomentMilliseconds = 20;
constexpr std::chrono::seconds kLingerTime(2);
/// The type of a TLS handshake's record. No request of HTTP begins with this byte.
constexpr char kHandshakeRecord = 0x16;

/// What a system call returns, or zero if it fails.
size_t countOf(auto call) {
  ssize_t count = call();
  while (count < 0 && errno == EINTR) {
    count = call();
  }
  return std::max<ssize_t>(count, 0);
}

}  // namespace

TcpSocket::TcpSocket(int descriptor, std::string clientAddress, uint16_t clientPort,
                     const TlsContext* tls)
    : descriptor_(descriptor),
      clientAddress_(std::move(clientAddress)),
      clientPort_(clientPort),
      tls_(tls) {}

TcpSocket::~TcpSocket() {
  ::close(descriptor_);
}

template <typename Operation>
void TcpSocket::within(std::chrono::seconds patience, Operation operation) {
  deadline_ = Clock::now() + patience;
  const bool succeeded = operation();
  deadline_ = Clock::time_point::max();
  if (!succeeded) {
    throw Disconnected();
  }
}

size_t TcpSocket::receive(std::span<char> bytes) {
  return stream_ ? stream_->readSome(bytes)
                 : countOf([&] { return ::recv(descriptor_, bytes.data(), bytes.size(), 0); });
}

size_t TcpSocket::send(std::string_view bytes) {
  return stream_ ? stream_->writeSome(bytes) : countOf([&] {
    return ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  });
}

void TcpSocket::read(std::span<char> bytes, std::chrono::seconds patience) {
  within(patience, [&] {
    for (size_t count = 1; count > 0 && !bytes.empty(); bytes = bytes.subspan(count)) {
      count = receive(bytes);
    }
    return bytes.empty();
  });
}

void TcpSocket::write(std::string_view bytes, std::chrono::seconds patience) {
  within(patience, [&] {
    for (size_t count = 1; count > 0 && !bytes.empty(); bytes.remove_prefix(count)) {
      count = send(bytes);
    }
    return bytes.empty();
  });
}

size_t TcpSocket::readSome(std::span<char> bytes, std::chrono::seconds patience) {
  size_t count = 0;
  within(patience, [&] {
    count = receive(bytes);
    return count > 0;
  });
  return count;
}

bool TcpSocket::hasRequest(std::chrono::seconds patience) {
  pollfd watched{.fd = descriptor_, .events = POLLIN};
  if ((stream_ && stream_->hasUnread()) || ::poll(&watched, 1, kMomentMilliseconds) > 0) {
    deadline_ = Clock::time_point::max();
    return true;
  }
  deadline_ = Clock::now() + patience;
  pause_ = Wakeup::AtBytesOrEnd;
  return false;
}

void TcpSocket::setBusy(bool isBusy) {
  isBusy_ = isBusy;
  if (isDraining_) {
    throw Disconnected();
  }
}

void TcpSocket::hangUp() {
  ::shutdown(descriptor_, SHUT_RDWR);
}

TlsUse TcpSocket::tlsUse() const {
  if (tls_ == nullptr) {
    return TlsUse::None;
  }
  return tls_->options().isRequired ? TlsUse::Required : TlsUse::Offered;
}

bool TcpSocket::opensWithTls() {
  char first = 0;
  within(kLoginTime,
         [&] { return countOf([&] { return ::recv(descriptor_, &first, 1, MSG_PEEK); }) > 0; });
  return tls_ != nullptr && first == kHandshakeRecord;
}

void TcpSocket::startTls() {
  TlsStream& stream = stream_.emplace(*tls_, descriptor_);
  within(kLoginTime, [&] { return stream.accept(); });
}

int TcpSocket::lend() {
  const int lent = ::fcntl(descriptor_, F_SETFL, O_NONBLOCK) == 0
                       ? ::fcntl(descriptor_, F_DUPFD_CLOEXEC, 0)
                       : -1;
  if (lent < 0) {
    throw std::system_error(errno, std::generic_category());
  }
  return lent;
}

bool TcpSocket::hasEnded() {
  if (isClosed()) {
    return true;
  }
  pause_ = Wakeup::AtEnd;
  return false;
}

void TcpSocket::linger() {
  ::shutdown(descriptor_, SHUT_WR);
  within(kLingerTime, [&] {
    std::array<char, 4096> dropped{};
    while (receive(dropped) > 0) {
    }
    return true;
  });
}

void TcpSocket::hangUpWhenIdle() {
  isDraining_ = true;
  if (!isBusy_) {
    hangUp();
  }
}

bool TcpSocket::isClosed() const {
  pollfd watched{.fd = descriptor_, .events = POLLRDHUP};
  return ::poll(&watched, 1, 0) > 0;
}

bool TcpSocket::isIdleStrangerOf(std::chrono::seconds age) const {
  return isStranger_ && !isBusy_ && Clock::now() >= cameAt_ + age;
}

}  // namespace tarn
