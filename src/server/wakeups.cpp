#include "server/wakeups.h"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <sys/epoll.h>
#include <unistd.h>

namespace tarn {
namespace {

int checked(int result) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category());
  }
  return result;
}

}  // namespace

Wakeups::Wakeups() : epoll_(checked(::epoll_create1(EPOLL_CLOEXEC))) {}

Wakeups::~Wakeups() {
  ::close(epoll_);
}

int Wakeups::makeSignal() const {
  return checked(::fcntl(epoll_, F_DUPFD_CLOEXEC, 0));
}

void Wakeups::add(int socket, Wakeup when) const {
  epoll_event event{.events = when == Wakeup::AtEnd ? EPOLLRDHUP : EPOLLRDHUP | EPOLLIN,
                    .data = {.fd = socket}};
  checked(::epoll_ctl(epoll_, EPOLL_CTL_ADD, socket, &event));
}

std::optional<int> Wakeups::takeNext() const {
  epoll_event event{};
  if (::epoll_wait(epoll_, &event, 1, /*timeout=*/0) != 1) {
    return std::nullopt;
  }
  const int socket = event.data.fd;
  ::epoll_ctl(epoll_, EPOLL_CTL_DEL, socket, nullptr);
  return socket;
}

}  // namespace tarn
