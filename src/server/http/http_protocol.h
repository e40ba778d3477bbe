// HTTP/1.1.
#pragma once

#include <memory>

#include "server/listener.h"

namespace tarn {

class Engine;
namespace http {
class Logins;
}  // namespace http

/// Gives each request a session of `engine`, which must outlive it.
class HttpProtocol final : public Protocol {
 public:
  explicit HttpProtocol(Engine& engine);
  ~HttpProtocol() override;

  std::unique_ptr<Conversation> begin(ClientSocket& socket) override;
  void refuse(ClientSocket& socket, const Error& reason) override;

 private:
  Engine& engine_;
  const std::unique_ptr<http::Logins> logins_;
};

}  // namespace tarn
