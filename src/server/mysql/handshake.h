// The exchange that opens a connection, up to the server's verdict.
//
// The server greets with caching_sha2_password, since MySQL 9's clients may lack the older
// mysql_native_password. That one is given to a client that asks for it only if the account has no
// password, as it could check none against what is stored.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "access/identity.h"
#include "server/mysql/packet_channel.h"

namespace tarn {
class Engine;
}  // namespace tarn

namespace tarn::mysql {

/// For any one step. The listener sets the same limit on all of them together.
inline constexpr std::chrono::seconds kLoginPatience = kLoginTime;

struct LoginRequest {
  Identity identity;
  /// May be empty.
  std::string database;
  /// Whether a query may hold several statements.
  bool multiStatements = false;
  /// Whether it will send its files for LOAD DATA LOCAL.
  bool sendsFiles = false;
};

/// Throws a user error if the client does not follow the protocol, or may not log in. The caller
/// answers the request.
LoginRequest handshake(PacketChannel& channel, ClientSocket& socket, Engine& engine,
                       uint32_t connectionId);

/// The same for COM_CHANGE_USER, of which `fields` is the rest. It tells only who and where.
LoginRequest changeUser(PayloadReader& fields, PacketChannel& channel, ClientSocket& socket,
                        Engine& engine);

}  // namespace tarn::mysql
