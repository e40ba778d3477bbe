#include "connector/hive/sasl_transport.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include <thrift/transport/TVirtualTransport.h>

#include "base/error.h"
#include "base/names.h"
#include "io/kerberos/security_context.h"

namespace tarn::hive {
namespace {

using apache::thrift::transport::TTransport;
using apache::thrift::transport::TVirtualTransport;

enum class SaslStatus : char { Start = 1, Ok = 2, Bad = 3, Error = 4, Complete = 5 };

/// In the order of their bits.
constexpr auto kProtectionNames =
    std::to_array<std::string_view>({"authentication", "integrity", "privacy"});
/// An offer or a choice is four bytes: the protections, and then the largest token that it takes.
constexpr int kSizeBits = 24;
constexpr uint32_t kLargestToken = (uint32_t{1} << kSizeBits) - 1;
/// Java puts a whole answer into one frame, whatever size was agreed.
constexpr uint32_t kLongestFrame = uint32_t{1} << 30;
/// A frame grows as it arrives, so that a false length takes no memory.
constexpr size_t kPieceBytes = size_t{1} << 20;

std::string bigEndianBytes(uint32_t number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(number)>>(std::byteswap(number));
  return {bytes.begin(), bytes.end()};
}

[[noreturn]] void fail(std::string_view cause) {
  throwError(ErrorKind::External, ErrorCode::General, "{}", cause);
}

uint32_t numberOf(std::string_view bytes) {
  uint32_t number = 0;
  if (bytes.size() != sizeof(number)) {
    fail("it does not speak SASL");
  }
  std::memcpy(&number, bytes.data(), sizeof(number));
  return std::byteswap(number);
}

class SaslTransport final : public TVirtualTransport<SaslTransport> {
 public:
  SaslTransport(std::shared_ptr<TTransport> socket, SaslOptions options)
      : socket_(std::move(socket)), options_(std::move(options)) {}

  void open() override {
    socket_->open();
    context_ = std::make_unique<SecurityContext>(options_.login->ticket(), options_.service,
                                                 SecurityContext::Kind::Mutual);
    say(SaslStatus::Start, "GSSAPI");
    std::string token;
    while (!context_->isEstablished()) {
      say(SaslStatus::Ok, context_->step(token));
      token = hear(SaslStatus::Ok);
    }
    say(SaslStatus::Complete, context_->wrap(choose(context_->unwrap(token, false)), false));
    hear(SaslStatus::Complete);
  }

  uint32_t read(uint8_t* into, uint32_t most) {
    while (unread_.empty()) {
      frame_ = receive(numberOf(receive(sizeof(uint32_t))));
      if (wraps()) {
        frame_ = context_->unwrap(frame_, encrypts());
      }
      unread_ = frame_;
    }
    const size_t count = unread_.copy(reinterpret_cast<char*>(into), most);
    unread_.remove_prefix(count);
    return count;
  }

  void write(const uint8_t* bytes, uint32_t count) {
    unsent_.append(reinterpret_cast<const char*>(bytes), count);
  }

  void flush() override {
    const std::string all = std::exchange(unsent_, {});
    for (size_t start = 0; start < all.size(); start += longestMessage_) {
      const std::string part = all.substr(start, longestMessage_);
      const std::string payload = wraps() ? context_->wrap(part, encrypts()) : part;
      send(bigEndianBytes(payload.size()) + payload);
    }
  }

 private:
  bool wraps() const { return protection_ != Protections::kAuthentication; }
  bool encrypts() const { return protection_ == Protections::kPrivacy; }

  /// Returns the answer to the server's offer.
  std::string choose(std::string_view offerBytes) {
    const uint32_t offer = numberOf(offerBytes);
    protection_ = std::bit_floor((offer >> kSizeBits) & options_.accepted.bits);
    if (protection_ == 0) {
      fail("it offers none of the protections in 'hadoop.rpc.protection'");
    }
    if (wraps()) {
      longestMessage_ = context_->longestMessage(offer & kLargestToken, encrypts());
    }
    if (longestMessage_ == 0) {
      fail("it takes no message of any length");
    }
    return bigEndianBytes((protection_ << kSizeBits) | (wraps() ? kLargestToken : 0));
  }

  void say(SaslStatus status, const std::string& payload) {
    send(std::to_underlying(status) + bigEndianBytes(payload.size()) + payload);
  }

  std::string hear(SaslStatus expected) {
    const auto status = static_cast<SaslStatus>(receive(1).front());
    if (status != expected && status != SaslStatus::Bad && status != SaslStatus::Error) {
      fail("it does not speak SASL");
    }
    std::string payload = receive(numberOf(receive(sizeof(uint32_t))));
    if (status != expected) {
      fail(fmt::format("it does not take the Kerberos login as '{}' for the service '{}': {}",
                       options_.login->account().principal, options_.service, payload));
    }
    return payload;
  }

  void send(std::string_view bytes) {
    socket_->write(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    socket_->flush();
  }

  std::string receive(uint32_t count) {
    if (count > kLongestFrame) {
      fail("an answer has over a gigabyte");
    }
    std::string bytes;
    for (size_t start = 0; start < count; start = bytes.size()) {
      bytes.resize(std::min<size_t>(count, start + kPieceBytes));
      socket_->readAll(reinterpret_cast<uint8_t*>(&bytes[start]), bytes.size() - start);
    }
    return bytes;
  }

  std::shared_ptr<TTransport> socket_;
  SaslOptions options_;
  std::unique_ptr<SecurityContext> context_;
  uint32_t protection_ = 0;
  size_t longestMessage_ = kLargestToken;
  std::string unsent_;
  std::string frame_;
  /// The end of `frame_`.
  std::string_view unread_;
};

}  // namespace

std::optional<Protections> Protections::parse(std::string_view list) {
  Protections protections{.bits = 0};
  for (const std::string& word : splitList(toLowerAscii(list))) {
    const auto* name = std::ranges::find(kProtectionNames, word);
    if (name == kProtectionNames.end()) {
      return std::nullopt;
    }
    protections.bits |= 1U << (name - kProtectionNames.begin());
  }
  return protections.bits == 0 ? std::nullopt : std::optional(protections);
}

std::shared_ptr<TTransport> makeSaslTransport(std::shared_ptr<TTransport> socket,
                                              std::string_view host, SaslOptions options) {
  constexpr std::string_view kAnyHost = "_HOST";
  if (const size_t at = options.service.find(kAnyHost); at != std::string::npos) {
    options.service.replace(at, kAnyHost.size(), toLowerAscii(host));
  }
  return std::make_shared<SaslTransport>(std::move(socket), std::move(options));
}

}  // namespace tarn::hive
