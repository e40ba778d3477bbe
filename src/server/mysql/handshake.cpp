#include "server/mysql/handshake.h"

#include <optional>
#include <utility>

#include "base/error.h"
#include "base/random_bytes.h"
#include "server/listener.h"
#include "server/mysql/responses.h"
#include "session/access/access_control.h"
#include "session/engine.h"
#include "session/version.h"

namespace tarn::mysql {
namespace {

constexpr std::string_view kCachingSha2Plugin = "caching_sha2_password";
constexpr std::string_view kNativePlugin = "mysql_native_password";

// What caching_sha2_password says to the answer of its challenge.
constexpr std::string_view kChallengeMet = "\x01\x03";
constexpr std::string_view kSendPassword = "\x01\x04";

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
  constexpr int kPrintable = '~' - '!' + 1;
  std::string nonce = randomBytes(kNonceBytes);
  for (char& byte : nonce) {
    byte = static_cast<char>('!' + (static_cast<uint8_t>(byte) % kPrintable));
  }
  return nonce;
}

/// For no password both plugins send nothing, except that MySQL's own library sends one zero.
bool provesPassword(std::string_view answer) {
  return !answer.empty() && answer != std::string_view("\0", 1);
}

/// What a client says to the greeting.
struct Response {
  uint64_t capabilities = 0;
  std::string user;
  std::string answer;
  std::string database;
  std::string plugin;

  bool has(uint32_t capability) const { return (capabilities & capability) != 0; }
};

Response parseResponse(std::string_view payload) {
  // The client's packet limit, its collation, and padding. Text is UTF-8 whatever it says.
  constexpr size_t kUnusedBytes = 4 + 1 + 23;

  PayloadReader fields(payload);
  Response response{.capabilities = fields.fixed(4)};
  if (!response.has(kProtocol41) || !response.has(kSecureConnection)) {
    throwUser(ErrorCode::BadHandshake, "Bad handshake: Tarn speaks protocol 4.1");
  }
  fields.raw(kUnusedBytes);
  response.user = fields.terminated();
  response.answer =
      fields.raw(response.has(kLengthCodedAuth) ? fields.lengthCoded() : fields.fixed(1));
  if (response.has(kConnectWithDatabase)) {
    response.database = fields.terminated();
  }
  response.plugin = response.has(kPluginAuth) ? fields.terminated() : kCachingSha2Plugin;
  return response;
}

class Login {
 public:
  Login(PacketChannel& channel, ClientSocket& socket, Authenticator& authenticator)
      : channel_(channel), socket_(socket), authenticator_(authenticator) {}

  void greet(uint32_t connectionId) {
    constexpr size_t kReservedBytes = 10;
    const uint32_t capabilities = kServerCapabilities | (offersTls() ? kTls : 0);
    PayloadWriter payload;
    payload.fixed(kProtocolVersion, 1).terminated(kMysqlVersion).fixed(connectionId, 4);
    payload.terminated(nonce_.substr(0, kNonceFirstPiece));
    payload.fixed(capabilities, 2).fixed(kUtf8Collation, 1).fixed(Status().flags(), 2);
    payload.fixed(capabilities >> 16, 2).fixed(kNonceBytes + 1, 1);
    payload.raw(std::string(kReservedBytes, '\0')).terminated(nonce_.substr(kNonceFirstPiece));
    channel_.send(payload.terminated(kCachingSha2Plugin).bytes());
  }

  /// A client that wants TLS sends only the start of its response, and then all of it within TLS.
  Response awaitResponse() {
    const std::string payload = receive();
    if ((PayloadReader(payload).fixed(4) & kTls) == 0) {
      if (socket_.tlsUse() == TlsUse::Required) {
        throw tlsRequiredError();
      }
      return parseResponse(payload);
    }
    if (!offersTls()) {
      throwUser(ErrorCode::BadHandshake, "Bad handshake: this server offers no TLS");
    }
    socket_.startTls();
    return parseResponse(receive());
  }

  Identity authenticate(const Response& response) {
    const Claim claim{.user = response.user,
                      .host = socket_.clientAddress(),
                      .isOnLoopback = isLoopback(socket_.clientAddress())};
    // Clients follow only one switch, and many do not show before it whether they have a password.
    if (response.plugin == kNativePlugin && !authenticator_.needsPassword(claim)) {
      const std::string answer = switchTo(kNativePlugin);
      return authenticator_.byPassword(claim, provesPassword(answer) ? Secret(answer) : Secret());
    }
    const std::string answer =
        response.plugin == kCachingSha2Plugin ? response.answer : switchTo(kCachingSha2Plugin);
    if (!provesPassword(answer)) {
      return authenticator_.byPassword(claim, {});
    }
    if (std::optional<Identity> identity = authenticator_.byChallenge(claim, nonce_, answer)) {
      channel_.send(kChallengeMet);
      return *std::move(identity);
    }
    return authenticator_.byPassword(claim, askForPassword(claim));
  }

 private:
  bool offersTls() const { return socket_.tlsUse() != TlsUse::None; }
  std::string receive() { return channel_.receive(kLongestLoginPacket, kLoginPatience); }

  /// Asks the client to answer again with `plugin`, and returns its answer.
  std::string switchTo(std::string_view plugin) {
    PayloadWriter payload;
    channel_.send(
        payload.fixed(kAuthSwitchHeader, 1).terminated(plugin).terminated(nonce_).bytes());
    return receive();
  }

  Secret askForPassword(const Claim& claim) {
    if (!socket_.isEncrypted()) {
      throwUser(ErrorCode::AccessDenied,
                "Access denied for user '{}': a password that was set under --require-tls can be "
                "checked only over TLS",
                claim.user);
    }
    channel_.send(kSendPassword);
    std::string password = receive();
    if (password.ends_with('\0')) {
      password.pop_back();
    }
    return Secret(std::move(password));
  }

  PacketChannel& channel_;
  ClientSocket& socket_;
  Authenticator& authenticator_;
  const std::string nonce_ = makeNonce();
};

}  // namespace

LoginRequest handshake(PacketChannel& channel, ClientSocket& socket, Engine& engine,
                       uint32_t connectionId) {
  Login login(channel, socket, engine.access().authenticator());
  login.greet(connectionId);
  const Response response = login.awaitResponse();
  Identity identity = login.authenticate(response);
  socket.noteLogin();
  return {.identity = std::move(identity),
          .database = response.database,
          .multiStatements = response.has(kMultiStatements),
          .sendsFiles = response.has(kLocalFiles)};
}

LoginRequest changeUser(PayloadReader& fields, PacketChannel& channel, ClientSocket& socket,
                        Engine& engine) {
  constexpr size_t kCollationBytes = 2;
  Response response{.user = std::string(fields.terminated())};
  // Its answer is to a nonce that has been used, so it is asked again.
  fields.raw(fields.fixed(1));
  response.database = fields.terminated();
  fields.raw(kCollationBytes);
  response.plugin = fields.terminated() == kNativePlugin ? kNativePlugin : "";
  return {
      .identity = Login(channel, socket, engine.access().authenticator()).authenticate(response),
      .database = response.database};
}

}  // namespace tarn::mysql
