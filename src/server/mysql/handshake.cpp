#include "server/mysql/handshake.h"

#include <algorithm>
#include <random>

#include "base/error.h"
#include "server/listener.h"
#include "server/mysql/responses.h"
#include "session/access/access_control.h"
#include "session/engine.h"
#include "session/version.h"

namespace tarn::mysql {
namespace {

using namespace std::string_view_literals;

constexpr auto kCachingSha2Plugin = "caching_sha2_password"sv;
constexpr auto kNativePlugin = "mysql_native_password"sv;

constexpr auto kChallengeMet = "\x01\x03"sv;

constexpr uint8_t kProtocolVersion = 10;
constexpr uint8_t kAuthSwitchHeader = 0xFE;
constexpr size_t kNonceBytes = 20;
/// The greeting carries the nonce in two pieces.
constexpr size_t kNonceFirstPiece = 8;
constexpr size_t kLongestLoginPacket = size_t{64} << 10;

// Capabilities. Each side names its own, and those in common hold.
constexpr uint32_t kLongPassword = 1U << 0;
constexpr uint32_t kLongFlag = 1U << 2;
constexpr uint32_t kConnectWithDatabase = 1U << 3;
constexpr uint32_t kLocalFiles = 1U << 7;
constexpr uint32_t kProtocol41 = 1U << 9;
constexpr uint32_t kTls = 1U << 11;
constexpr uint32_t kTransactions = 1U << 13;
constexpr uint32_t kSecureConnection = 1U << 15;
constexpr uint32_t kMultiStatements = 1U << 16;
constexpr uint32_t kMultiResults = 1U << 17;
constexpr uint32_t kPluginAuth = 1U << 19;
constexpr uint32_t kLengthCodedAuth = 1U << 21;

constexpr uint32_t kServerCapabilities =
    kLongPassword | kLongFlag | kConnectWithDatabase | kLocalFiles | kProtocol41 | kTransactions |
    kSecureConnection | kMultiStatements | kMultiResults | kPluginAuth | kLengthCodedAuth;

/// Printable, because some clients read it as a terminated string.
std::string makeNonce() {
  std::random_device random;
  std::uniform_int_distribution<int> printable('!', '~');
  std::string nonce(kNonceBytes, '\0');
  std::ranges::generate(nonce, [&] { return static_cast<char>(printable(random)); });
  return nonce;
}

void greet(PacketChannel& channel, uint32_t connectionId, std::string_view nonce) {
  constexpr size_t kReservedBytes = 10;
  PayloadWriter payload;
  payload.fixed(kProtocolVersion, 1).terminated(kMysqlVersion).fixed(connectionId, 4);
  payload.terminated(nonce.substr(0, kNonceFirstPiece));
  payload.fixed(kServerCapabilities, 2).fixed(kUtf8Collation, 1).fixed(Status().flags(), 2);
  payload.fixed(kServerCapabilities >> 16, 2).fixed(kNonceBytes + 1, 1);
  payload.raw(std::string(kReservedBytes, '\0')).terminated(nonce.substr(kNonceFirstPiece));
  channel.send(payload.terminated(kCachingSha2Plugin).bytes());
}

/// Asks the client to answer again with `plugin`, and returns its answer.
std::string switchPlugin(PacketChannel& channel, std::string_view plugin, std::string_view nonce) {
  PayloadWriter payload;
  channel.send(payload.fixed(kAuthSwitchHeader, 1).terminated(plugin).terminated(nonce).bytes());
  return channel.receive(kLongestLoginPacket, kLoginPatience);
}

/// For no password both plugins send nothing, except that MySQL's own library sends one zero.
bool provesPassword(std::string_view answer) {
  return !answer.empty() && answer != "\0"sv;
}

}  // namespace

LoginRequest handshake(PacketChannel& channel, ClientSocket& socket, Engine& engine,
                       uint32_t connectionId) {
  // The client's packet limit, its collation, and padding. Text is UTF-8 whatever it says.
  constexpr size_t kUnusedBytes = 4 + 1 + 23;

  const std::string nonce = makeNonce();
  greet(channel, connectionId, nonce);
  const std::string response = channel.receive(kLongestLoginPacket, kLoginPatience);
  PayloadReader fields(response);
  const uint64_t capabilities = fields.fixed(4);
  const auto has = [&](uint32_t capability) { return (capabilities & capability) != 0; };
  if (!has(kProtocol41) || !has(kSecureConnection) || has(kTls)) {
    throwUser(ErrorCode::BadHandshake, "Bad handshake: Tarn speaks protocol 4.1, without TLS");
  }
  fields.raw(kUnusedBytes);

  const Claim claim{.user = std::string(fields.terminated()),
                    .host = socket.clientAddress(),
                    .isOnLoopback = isLoopback(socket.clientAddress())};
  LoginRequest request{.multiStatements = has(kMultiStatements), .sendsFiles = has(kLocalFiles)};
  std::string answer(fields.raw(has(kLengthCodedAuth) ? fields.lengthCoded() : fields.fixed(1)));
  if (has(kConnectWithDatabase)) {
    request.database = fields.terminated();
  }
  // A client whose plugin is not the greeting's has not answered the nonce, and waits to be asked.
  if (const std::string_view plugin = fields.terminated();
      has(kPluginAuth) && plugin != kCachingSha2Plugin) {
    answer = switchPlugin(channel, plugin == kNativePlugin ? plugin : kCachingSha2Plugin, nonce);
  }
  Authenticator& authenticator = engine.access().authenticator();
  if (!provesPassword(answer)) {
    request.identity = authenticator.byPassword(claim, {});
    return request;
  }
  const std::optional<Identity> identity = authenticator.byChallenge(claim, nonce, answer);
  if (!identity) {
    throwUser(ErrorCode::AccessDenied, "Access denied for user '{}': log in over TLS", claim.user);
  }
  channel.send(kChallengeMet);
  request.identity = *identity;
  return request;
}

}  // namespace tarn::mysql
