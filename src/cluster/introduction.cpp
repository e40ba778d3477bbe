#include "cluster/introduction.h"

#include <array>

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "base/error.h"
#include "base/random_bytes.h"

namespace tarn {
namespace {

constexpr std::string_view kFirstLine = "tarn\n";
constexpr size_t kChallengeBytes = 16;
/// A stranger's text goes into the log.
constexpr size_t kMostQuotedBytes = 80;

}  // namespace

Introduction::Introduction(const Credentials& credentials, Side side)
    : credentials_(credentials),
      side_(side),
      greeting_(fmt::format("{}{}\n{}", kFirstLine, credentials.protocol,
                            randomDigits(kChallengeBytes))) {}

Introduction::Objection Introduction::hearGreeting(std::string_view greeting) {
  if (!greeting.starts_with(kFirstLine)) {
    return "it is not a node of Tarn";
  }
  const std::string_view rest = greeting.substr(kFirstLine.size());
  if (const std::string_view protocol = rest.substr(0, rest.find('\n'));
      protocol != credentials_.protocol) {
    return fmt::format("it speaks {:?}, and this node speaks {:?}",
                       protocol.substr(0, kMostQuotedBytes), credentials_.protocol);
  }
  peerGreeting_ = greeting;
  return std::nullopt;
}

Introduction::Objection Introduction::hearProof(std::string_view proof) const {
  const std::string expected = proofBy(side_ == Side::Caller ? Side::Callee : Side::Caller);
  if (proof.size() != expected.size() ||
      CRYPTO_memcmp(proof.data(), expected.data(), expected.size()) != 0) {
    return "its cluster secret differs from this node's";
  }
  return std::nullopt;
}

std::string Introduction::proofBy(Side side) const {
  check(!peerGreeting_.empty(), "a proof answers a greeting");
  const std::string statement =
      fmt::format("{}\n{}\n{}", side == Side::Caller ? "caller" : "callee",
                  side_ == Side::Caller ? greeting_ : peerGreeting_,
                  side_ == Side::Caller ? peerGreeting_ : greeting_);
  const std::string& key = credentials_.secret.reveal();
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  check(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
             reinterpret_cast<const unsigned char*>(statement.data()), statement.size(),
             digest.data(), nullptr) != nullptr,
        "OpenSSL has HMAC-SHA256");
  return {digest.begin(), digest.end()};
}

}  // namespace tarn
