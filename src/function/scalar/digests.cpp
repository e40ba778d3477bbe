// Hashes of text.
#include <memory>

#include <openssl/evp.h>

#include "base/error.h"
#include "function/families.h"
#include "function/murmur.h"

namespace tarn::functions {
namespace {

/// The digest of all the arguments run together, in hexadecimal.
ScalarKernel digest(const std::string& algorithm) {
  return [algorithm](Arguments arguments, size_t rows) {
    const std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> method(
        EVP_MD_fetch(nullptr, algorithm.c_str(), nullptr), EVP_MD_free);
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                          EVP_MD_CTX_free);
    if (!method || !context) {
      throwError(ErrorKind::External, ErrorCode::General, "OpenSSL does not offer {}", algorithm);
    }
    const std::vector<Operand<StringView>> parts(arguments.begin(), arguments.end());
    std::string out;
    return generateRows<StringView>(
        TypeKind::String, rows, jointValidity(arguments, rows), [&](size_t row) -> Text {
          EVP_DigestInit_ex2(context.get(), method.get(), nullptr);
          for (const Operand<StringView>& part : parts) {
            EVP_DigestUpdate(context.get(), part[row].data(), part[row].size());
          }
          std::array<uint8_t, EVP_MAX_MD_SIZE> bytes{};
          unsigned size = 0;
          check(EVP_DigestFinal_ex(context.get(), bytes.data(), &size) == 1, "a digest failed");
          out.clear();
          for (const uint8_t byte : std::span(bytes).first(size)) {
            constexpr Text kDigits = "0123456789abcdef";
            out.append({kDigits[byte >> 4], kDigits[byte & 0xf]});
          }
          return out;
        });
  };
}

Binder digestOfAll(const std::string& algorithm) {
  return [algorithm](Call call) {
    return bindAllAs(TypeKind::String, call, TypeKind::String, digest(algorithm));
  };
}

MaybeBinding bindSha2(Call call) {
  const std::string bits = literalText(call[1]).value_or("");
  if (bits != "224" && bits != "256" && bits != "384" && bits != "512") {
    throwUser(ErrorCode::WrongArguments, "sha2() takes one of the literals 224, 256, 384 and 512");
  }
  return bindAllAs(TypeKind::String, call, TypeKind::String,
                   [kernel = digest("SHA" + bits)](Arguments arguments, size_t rows) {
                     return kernel(arguments.first(1), rows);
                   });
}

/// Each argument's hash is the seed for the next.
template <typename Word>
Binder chained(const Type& result, Word (*hash)(Text, Word), Word seed) {
  return [=](Call call) {
    return bindAllAs(TypeKind::String, call, result, [=](Arguments arguments, size_t rows) {
      const std::vector<Operand<StringView>> parts(arguments.begin(), arguments.end());
      return generateRows<Word>(result, rows, jointValidity(arguments, rows), [&](size_t row) {
        Word word = seed;
        for (const Operand<StringView>& part : parts) {
          word = hash(part[row].view(), word);
        }
        return word;
      });
    });
  };
}

}  // namespace

void addDigests(Registry& registry) {
  registry.add({"md5 md5sum", "(text, ...) -> STRING", "The MD5 digest of the texts run together.",
                "md5('abc')", "900150983cd24fb0d6963f7d28e17f72"},
               {1}, digestOfAll("MD5"));
  registry.add({"sha1 sha", "(text) -> STRING", "The SHA-1 digest.", "sha1('abc')",
                "a9993e364706816aba3e25717850c26c9cd0d89d"},
               {1, 1}, digestOfAll("SHA1"));
  registry.add({"sha2", "(text, bits) -> STRING", "The SHA-2 digest of 224, 256, 384 or 512 bits.",
                "sha2('abc', 224)", "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7"},
               {2, 2}, bindSha2);
  registry.add({"murmur_hash3_32", "(text, ...) -> INT", "Doris's 32-bit MurmurHash3.",
                "murmur_hash3_32('hello')", "1321743225"},
               {1}, chained<uint32_t>(TypeKind::Int, murmur32, kMurmurSeed32));
  registry.add({"murmur_hash3_64", "(text, ...) -> BIGINT", "Doris's 64-bit MurmurHash3.",
                "murmur_hash3_64('hello', 'world')", "3583109472027628045"},
               {1}, chained<uint64_t>(TypeKind::BigInt, murmur64, 0));
}

}  // namespace tarn::functions
