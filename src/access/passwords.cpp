#include "access/passwords.h"

#include <algorithm>
#include <functional>

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "base/error.h"
#include "base/random_bytes.h"
#include "base/strong_digest.h"

namespace tarn {
namespace {

constexpr char kScheme = 1;
constexpr size_t kSaltBytes = 16;
constexpr size_t kHashBytes = 32;
constexpr int kRounds = 600'000;

/// In a time that does not tell where they differ.
bool areEqual(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

std::string hashWithSalt(const Secret& password, std::string_view salt) {
  const std::string& text = password.reveal();
  std::string hash(kHashBytes, '\0');
  check(PKCS5_PBKDF2_HMAC(text.data(), static_cast<int>(text.size()),
                          reinterpret_cast<const unsigned char*>(salt.data()),
                          static_cast<int>(salt.size()), kRounds, EVP_sha256(), kHashBytes,
                          reinterpret_cast<unsigned char*>(hash.data())) == 1,
        "PBKDF2 hashes");
  return fmt::format("{}{}{}", kScheme, salt, hash);
}

}  // namespace

std::string saltedHashOf(const Secret& password) {
  return hashWithSalt(password, randomBytes(kSaltBytes));
}

bool meetsSaltedHash(const Secret& password, std::string_view saltedHash) {
  return !saltedHash.empty() &&
         areEqual(hashWithSalt(password, saltedHash.substr(1, kSaltBytes)), saltedHash);
}

std::string challengeKeyOf(const Secret& password) {
  return strongDigestOf(strongDigestOf(password.reveal()));
}

bool meetsChallengeKey(const Secret& password, std::string_view key) {
  return areEqual(challengeKeyOf(password), key);
}

bool answersChallenge(std::string_view answer, std::string_view nonce, std::string_view key) {
  std::string digest = strongDigestOf(std::string(key).append(nonce));
  if (answer.size() != digest.size()) {
    return false;
  }
  std::ranges::transform(digest, answer, digest.begin(), std::bit_xor<char>());
  return areEqual(strongDigestOf(digest), key);
}

}  // namespace tarn
