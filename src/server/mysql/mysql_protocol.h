// MySQL's client/server protocol.
#pragma once

#include <memory>

#include "server/listener.h"

namespace tarn {

class Engine;

/// Gives each client a session of `engine`, which must outlive it.
class MysqlProtocol final : public Protocol {
 public:
  explicit MysqlProtocol(Engine& engine) : engine_(engine) {}

  std::unique_ptr<Conversation> begin(ClientSocket& socket) override;
  void refuse(ClientSocket& socket, const Error& reason) override;

 private:
  Engine& engine_;
};

}  // namespace tarn
