// AES, with MySQL's way of making a key of any text: it is folded onto the key's length by XOR.
#include <algorithm>
#include <memory>

#include <openssl/err.h>
#include <openssl/evp.h>

#include "base/error.h"
#include "base/names.h"
#include "function/families.h"

namespace tarn::functions {
namespace {

/// Doris's, which also fills what a shorter one leaves.
constexpr Text kDefaultVector = "DORISDORISDORIS_";

/// Of a mode such as AES_256_CBC.
std::shared_ptr<EVP_CIPHER> cipherNamed(Text mode) {
  constexpr auto kChainings =
      std::to_array<Text>({"ECB", "CBC", "CFB", "CFB1", "CFB8", "CTR", "OFB"});
  std::string name = toUpperAscii(mode);
  std::ranges::replace(name, '_', '-');
  name.resize(name.size() - (name.ends_with("CFB128") ? 3 : 0));
  const bool known = name.starts_with("AES-") &&
                     std::ranges::contains(kChainings, name.substr(name.rfind('-') + 1));
  std::shared_ptr<EVP_CIPHER> cipher(
      known ? EVP_CIPHER_fetch(nullptr, name.c_str(), nullptr) : nullptr, EVP_CIPHER_free);
  if (cipher == nullptr) {
    throwUser(ErrorCode::WrongArguments,
              "The mode must be a literal such as 'AES_256_CBC': of 128, 192 or 256 bits, and {}",
              fmt::join(kChainings, ", "));
  }
  return cipher;
}

class Cipher {
 public:
  Cipher(Text mode, bool encrypts) : cipher_(cipherNamed(mode)), encrypts_(encrypts) {}

  bool operator()(std::string& out, Text input, Text keyText, Text vectorText, Text /*mode*/) {
    std::array<uint8_t, EVP_MAX_KEY_LENGTH> key{};
    for (size_t i = 0; i < keyText.size(); ++i) {
      key[i % EVP_CIPHER_get_key_length(cipher_.get())] ^= keyText[i];
    }
    std::array<uint8_t, EVP_MAX_IV_LENGTH> vector{};
    kDefaultVector.copy(reinterpret_cast<char*>(vector.data()), vector.size());
    vectorText.copy(reinterpret_cast<char*>(vector.data()), vector.size());
    if (context_ == nullptr) {
      context_.reset(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    }
    out.resize(input.size() + EVP_MAX_BLOCK_LENGTH);
    auto* bytes = reinterpret_cast<uint8_t*>(out.data());
    int size = 0;
    int rest = 0;
    const bool done = EVP_CipherInit_ex2(context_.get(), cipher_.get(), key.data(), vector.data(),
                                         static_cast<int>(encrypts_), nullptr) == 1 &&
                      EVP_CipherUpdate(context_.get(), bytes, &size,
                                       reinterpret_cast<const uint8_t*>(input.data()),
                                       static_cast<int>(input.size())) == 1 &&
                      EVP_CipherFinal_ex(context_.get(), bytes + size, &rest) == 1;
    out.resize(size + rest);
    ERR_clear_error();
    return done;
  }

 private:
  std::shared_ptr<EVP_CIPHER> cipher_;
  bool encrypts_;
  /// Made on first use, so each batch's copy has its own.
  std::shared_ptr<EVP_CIPHER_CTX> context_;
};

Binder aes(bool encrypts) {
  return [encrypts](Call call) {
    const std::string mode = call.size() == 4 ? literalText(call[3]).value_or("") : "AES_128_ECB";
    return rowwise(Cipher(mode, encrypts))
        .defaulting({Value::string(""), Value::string(mode)})
        .bind(call.size());
  };
}

}  // namespace

void addCiphers(Registry& registry) {
  registry.add({"aes_encrypt", "(text, key[, vector[, mode]]) -> STRING",
                "Encrypts as MySQL does. The mode is 'AES_128_ECB' unless given.",
                "to_base64(aes_encrypt('text', 'F3229A0B371ED2D9441B830D21A390C3'))",
                "wr2JEDVXzL9+2XtRhgIloA=="},
               {2, 4}, aes(true));
  registry.add({"aes_decrypt", "(bytes, key[, vector[, mode]]) -> STRING",
                "The inverse of aes_encrypt. NULL if the padding shows a wrong key.",
                "aes_decrypt(aes_encrypt('text', 'key'), 'key')", "text"},
               {2, 4}, aes(false));
}

}  // namespace tarn::functions
